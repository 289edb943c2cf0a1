//! Takes an upload: refuses it as early as possible, and sends a receipt only once it is on the disk.

use std::io::Seek;
use std::time::{Duration, SystemTime};

use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::extract::{Multipart, Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tetris_common::cache;
use tetris_engine::store::{Entrant, Store, Submission};
use tokio::io::AsyncWriteExt;

use super::access::Visitor;
use super::{Answer, Problem, Site, page};
use crate::contest::Contest;
use crate::tokens;

const MAX_BYTES: usize = 32 << 20;
pub const MAX_REQUEST_BYTES: usize = MAX_BYTES + (64 << 10);
/// For all uploads of one entrant.
const MAX_TOTAL_BYTES: u64 = 256 << 20;
const MAX_NAME_CHARACTERS: usize = 60;
const HOUR: Duration = Duration::from_secs(60 * 60);
/// An upload that stalls for this long is given up.
const PATIENCE: Duration = Duration::from_secs(20);

type Form = Result<Multipart, MultipartRejection>;

pub fn limits(contest: &Contest) -> Value {
    json!({"size": MAX_BYTES >> 20, "total": MAX_TOTAL_BYTES >> 20, "per_hour": contest.options.loaded.submissions_per_hour})
}

pub async fn from_program(
    State(site): State<Site>,
    visitor: Visitor,
    headers: HeaderMap,
    form: Form,
) -> Answer {
    let Submission { id, sha256, received, .. } =
        take(&site, visitor.entrant()?.id, false, &headers, form).await?;
    Ok((
        StatusCode::ACCEPTED,
        page::json(&json!({"id": id, "sha256": sha256, "received": page::iso(received)})),
    )
        .into_response())
}

pub async fn from_entrant(
    State(site): State<Site>,
    visitor: Visitor,
    headers: HeaderMap,
    form: Form,
) -> Answer {
    take(&site, visitor.entrant()?.id, false, &headers, form).await.map(to_receipt)
}

pub async fn from_organiser(
    State(site): State<Site>,
    visitor: Visitor,
    Path(id): Path<i64>,
    headers: HeaderMap,
    form: Form,
) -> Answer {
    visitor.require_organiser()?;
    take(&site, id, true, &headers, form).await.map(to_receipt)
}

fn to_receipt(submission: Submission) -> axum::response::Response {
    Redirect::to(&format!("/submissions/{}", submission.id)).into_response()
}

fn too_large() -> Problem {
    let message = format!(
        "An upload has at most {} MiB. Leave out build folders and installed packages.",
        MAX_BYTES >> 20
    );
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

async fn take(
    site: &Site,
    id: i64,
    is_organiser: bool,
    headers: &HeaderMap,
    form: Form,
) -> Answer<Submission> {
    let length = headers
        .get(header::CONTENT_LENGTH)
        .and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    if length > Some(MAX_REQUEST_BYTES) {
        return Err(too_large());
    }
    site.read(move |site, store| may_upload(&site.contest, store, id, is_organiser, 0)).await?;
    let _turn = site.turn_of(id).await;
    let Received { name, sha256, size, mut file } = receive(form.map_err(|_| no_file())?).await?;
    site.write(move |contest, store| {
        let entrant = may_upload(contest, store, id, is_organiser, size)?;
        file.rewind()?;
        let number = store.add_submission(id, &name, &sha256, file)?;
        if is_organiser {
            store.log_action(
                contest.name(),
                &format!("Uploaded {name} for {}, as submission {number}.", entrant.name),
            )?;
        }
        tracing::info!(submission = number, size, "received");
        Ok(store.submission(number)?.expect("it was just added").0)
    })
    .await
}

/// The organiser may upload for somebody after the deadline, and at any rate.
fn may_upload(
    contest: &Contest,
    store: &Store,
    id: i64,
    is_organiser: bool,
    size: u64,
) -> Answer<Entrant> {
    let refuse = |message: String| Err(Problem::new(StatusCode::FORBIDDEN, message));
    let entrant = store.entrant(contest.name(), id)?.filter(|one| !one.is_organiser());
    let entrant =
        entrant.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "There is no such entrant."))?;
    if let Some(reason) = &entrant.disqualified {
        return refuse(format!("{} is disqualified: {reason}", entrant.name));
    }
    if store.is_closed(contest.name())? || !is_organiser && !contest.is_open(store)? {
        return refuse("The deadline has passed, so uploads have stopped.".into());
    }
    if is_organiser {
        return Ok(entrant);
    }
    let (earlier, per_hour) = (store.submissions(id)?, contest.options.loaded.submissions_per_hour);
    if earlier.iter().map(|one| one.size).sum::<u64>() + size > MAX_TOTAL_BYTES {
        let message = format!(
            "All your uploads together have at most {} MiB. Ask the organiser to upload this one.",
            MAX_TOTAL_BYTES >> 20
        );
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    let Some(wait) = earlier
        .get(per_hour as usize - 1)
        .and_then(|one| (one.received + HOUR).duration_since(SystemTime::now()).ok())
    else {
        return Ok(entrant);
    };
    let message = format!(
        "The limit is {per_hour} in an hour. You can upload again in {} min.",
        wait.as_secs() / 60 + 1
    );
    let mut problem = Problem::new(StatusCode::TOO_MANY_REQUESTS, message);
    problem.retry_after = Some(wait.as_secs() + 1);
    Err(problem)
}

struct Received {
    name: String,
    sha256: String,
    size: u64,
    file: std::fs::File,
}

fn no_file() -> Problem {
    Problem::new(
        StatusCode::BAD_REQUEST,
        "The upload has no file, or an empty one. Choose a file; with curl, write -F file=@bot.rhai.",
    )
}

async fn in_time<T>(part: impl Future<Output = Result<T, MultipartError>>) -> Answer<T> {
    match tokio::time::timeout(PATIENCE, part).await {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) if error.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
        Ok(Err(_)) => {
            Err(Problem::new(StatusCode::BAD_REQUEST, "The upload broke off. Send it again."))
        }
        Err(_) => {
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "The upload stalled. Send it again."))
        }
    }
}

/// Writes the form's `file`, or else the editor's `script`, to a file that has no name.
async fn receive(mut form: Multipart) -> Answer<Received> {
    while let Some(mut field) = in_time(form.next_field()).await? {
        let name = match field.name() {
            Some("file") => safe_name(field.file_name().unwrap_or_default()),
            Some("script") => "bot.rhai".into(),
            _ => continue,
        };
        let file = cache::folder("servers")
            .and_then(|folder| Ok(tempfile::tempfile_in(folder)?))
            .map_err(Problem::not_stored)?;
        let (mut file, mut hasher, mut size) = (tokio::fs::File::from_std(file), Sha256::new(), 0);
        while let Some(chunk) = in_time(field.chunk()).await? {
            size += chunk.len();
            if size > MAX_BYTES {
                return Err(too_large());
            }
            hasher.update(&chunk);
            file.write_all(&chunk).await.map_err(Problem::not_stored)?;
        }
        file.flush().await.map_err(Problem::not_stored)?;
        if size > 0 {
            return Ok(Received {
                name,
                sha256: tokens::hex(&hasher.finalize()),
                size: size as u64,
                file: file.into_std().await,
            });
        }
    }
    Err(no_file())
}

/// A name that is one plain file wherever it is used. Its end is kept, for the extension.
fn safe_name(sent: &str) -> String {
    let last = sent.rsplit(['/', '\\']).next().unwrap_or_default();
    let kept = last.chars().skip(last.chars().count().saturating_sub(MAX_NAME_CHARACTERS));
    let name: String = kept
        .map(|sign| if sign.is_alphanumeric() || "._+".contains(sign) { sign } else { '_' })
        .collect();
    if name.starts_with(char::is_alphanumeric) { name } else { format!("bot{name}") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_files_name_stays_in_its_folder() {
        let names = ["../../a.c", "C:\\x\\my bot.tar.gz", "..", "-o.c", "", "<b>\n.py"]
            .map(super::safe_name);
        assert_eq!(names, ["a.c", "my_bot.tar.gz", "bot..", "bot_o.c", "bot", "bot_b__.py"]);
    }
}
