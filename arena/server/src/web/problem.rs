//! Why a request was refused, or failed.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tetris_common::error::is_bad_input;

use super::Site;

pub type Answer<T = Response> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub struct Problem {
    status: StatusCode,
    message: String,
    /// For the organiser alone, since it may name the machine's files.
    cause: Option<String>,
    /// In seconds.
    pub retry_after: Option<u64>,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), cause: None, retry_after: None }
    }

    /// The error of a check of what somebody has typed.
    pub fn from_input(error: anyhow::Error) -> Self {
        if is_bad_input(&error) {
            Self::new(StatusCode::BAD_REQUEST, format!("Nothing was changed: {error}."))
        } else {
            error.into()
        }
    }

    /// The error of a write: a problem that has passed through a transaction, or the disk's failure.
    pub fn from_error(error: anyhow::Error) -> Self {
        error.downcast::<Carried>().map_or_else(Self::not_stored, |carried| carried.0)
    }

    pub fn not_stored(error: impl std::fmt::Display) -> Self {
        let message = "The server cannot store this now, most likely because its disk is full. Nothing that it had before is lost. Try again later, and tell the organiser.";
        Self {
            cause: Some(format!("{error:#}")),
            ..Self::new(StatusCode::INSUFFICIENT_STORAGE, message)
        }
    }

    /// The answer, as JSON or as a page.
    pub fn shown(self, site: &Site, is_json: bool) -> Response {
        self.cause.iter().for_each(|cause| site.contest.report(&anyhow::anyhow!("{cause}")));
        let mut response = match is_json {
            true => super::page::json(&json!({"error": self.message})),
            false => {
                let content =
                    json!({"title": self.status.canonical_reason(), "message": self.message});
                site.page("problem.html", content, &[])
                    .unwrap_or_else(|_| self.message.into_response())
            }
        };
        *response.status_mut() = self.status;
        response.headers_mut().extend(
            self.retry_after.map(|seconds| (header::RETRY_AFTER, HeaderValue::from(seconds))),
        );
        response
    }
}

/// A problem on its way through code that knows only `anyhow`.
#[derive(Debug)]
struct Carried(Problem);

impl std::fmt::Display for Carried {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl Problem {
    /// Rolls a transaction back. A failure within one is a failure to store.
    pub fn carried(self) -> anyhow::Error {
        anyhow::Error::msg(Carried(self.cause.clone().map_or(self, Self::not_stored)))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Problem {
    fn from(error: E) -> Self {
        let message = "The server has failed at this. The organiser's page says why.";
        Self {
            cause: Some(format!("{:#}", error.into())),
            ..Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
        }
    }
}

/// The site's last step puts the words in.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (axum::Extension(self), ()).into_response()
    }
}
