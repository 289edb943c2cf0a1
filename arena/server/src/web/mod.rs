//! The site: its addresses, and the headers of every answer.

mod access;
mod connections;
mod entrant;
mod organiser;
mod page;
mod problem;
mod public;
mod submission;
mod upload;

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{get, post};
use tetris_engine::store::Store;

use self::problem::{Answer, Problem};
pub use self::public::contestant_link;
use crate::contest::{Contest, lock};

/// For a form that is not an upload.
const MAX_FORM_BYTES: usize = 256 << 10;
/// Each may hold a connection to the result file.
const MAX_THREADS: usize = 8;

const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

/// What every request can use.
#[derive(Clone)]
struct Site {
    contest: Arc<Contest>,
    pages: Arc<page::Pages>,
    kept: Arc<public::Kept>,
    /// By entrant. Whoever holds one does slow work, so no entrant can occupy several threads.
    turns: Arc<Mutex<HashMap<i64, Arc<tokio::sync::Mutex<()>>>>>,
}

impl Site {
    /// Does work that may wait for the disk on a thread of its own.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Site) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let site = self.clone();
        tokio::task::spawn_blocking(move || work(&site)).await?
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Site, &Store) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        self.run(|site| site.contest.read(|store| Ok(work(site, store)))?).await
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Contest, &Store) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        self.run(|site| {
            site.contest
                .write(|store| work(&site.contest, store).map_err(Problem::carried))
                .map_err(Problem::from_error)
        })
        .await
    }

    async fn turn_of(&self, entrant: i64) -> tokio::sync::OwnedMutexGuard<()> {
        let turn = lock(&self.turns).entry(entrant).or_default().clone();
        turn.lock_owned().await
    }
}

pub fn serve(contest: Arc<Contest>, listener: TcpListener) -> Result<()> {
    let site = Site {
        contest: contest.clone(),
        pages: Arc::new(page::Pages::new()?),
        kept: Arc::default(),
        turns: Arc::default(),
    };
    let uploads = Router::new()
        .route("/api/submissions", post(upload::from_program))
        .route("/me", post(upload::from_entrant))
        .route("/organiser/entrants/{id}/upload", post(upload::from_organiser))
        .layer(DefaultBodyLimit::max(upload::MAX_REQUEST_BYTES));
    let router = Router::new()
        .route("/", get(public::ladder))
        .route("/rules", get(public::rules))
        .route("/contestant", get(public::contestant))
        .route("/report", get(public::report))
        .route("/export.db", get(public::export))
        .route("/starters/{name}", get(public::starter))
        .route("/assets/{name}", get(page::asset))
        .route("/api/standings", get(public::standings))
        .route("/api/submissions/{id}", get(submission::status))
        .route("/enter/{token}", get(access::enter))
        .route("/me", get(entrant::home))
        .route("/submissions/{id}", get(submission::show).post(submission::act))
        .route("/submissions/{id}/file", get(submission::file))
        .route("/organiser", get(organiser::home).post(organiser::act))
        .route("/organiser/entrants/{id}", get(organiser::entrant).post(organiser::act_on_entrant))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .merge(uploads)
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "There is no such page."))
        .layer(middleware::from_fn_with_state(site.clone(), finish))
        .with_state(site);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_THREADS)
        .enable_all()
        .build()?;
    let served = runtime.block_on(connections::accept(listener, router, contest.host()));
    runtime.shutdown_background();
    served
}

/// Words a problem for its audience, and adds the headers. A link's token is kept out of the log.
async fn finish(State(site): State<Site>, request: Request, next: Next) -> Response {
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let mut response = next.run(request).await;
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        response = problem.shown(&site, path.starts_with("/api/"));
    }
    let is_known = response.status() != StatusCode::NOT_FOUND && !path.starts_with("/enter");
    tracing::debug!(%method, path = if is_known { &path } else { "-" }, status = response.status().as_u16());
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
