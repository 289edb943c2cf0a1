//! Fills the templates, which escape all text, and makes the other kinds of answer.

use std::time::SystemTime;

use axum::body::Body;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use include_dir::{Dir, include_dir};
use minijinja::{Environment, Value, context};
use serde_json::{Value as Json, json};
use tetris_report::parts;
use tokio_util::io::{InspectReader, ReaderStream};

use super::{Answer, Problem, Site};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/templates");

pub struct Pages(Environment<'static>);

impl Pages {
    pub fn new() -> anyhow::Result<Self> {
        parts::templates(&TEMPLATES).map(Self)
    }
}

impl Site {
    /// `sections` are HTML from the report's own templates.
    pub fn html(&self, template: &str, content: Json, sections: &[&str]) -> Answer<String> {
        let sections: Value =
            sections.iter().map(|html| Value::from_safe_string(html.to_string())).collect();
        let contest = parts::value(
            &json!({"name": self.contest.name(), "phase": self.contest.published().phase}),
        );
        Ok(self
            .pages
            .0
            .get_template(template)?
            .render(context! { contest, page => parts::value(&content), sections })?)
    }

    pub fn page(&self, template: &str, content: Json, sections: &[&str]) -> Answer {
        Ok(Html(self.html(template, content, sections)?).into_response())
    }
}

pub fn json(value: &Json) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

pub fn iso(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

/// For the templates' `when`.
pub fn moment(time: SystemTime) -> Json {
    json!({"iso": iso(time), "text": tetris_report::date(time)})
}

/// A file to be saved, and never to be shown. Its name has only safe characters.
pub fn attachment(name: &str, body: impl Into<Body>) -> Response {
    let name =
        name.replace(|sign: char| !sign.is_ascii_alphanumeric() && !"._-".contains(sign), "_");
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    (headers, body.into()).into_response()
}

/// A file is sent from the disk, so that a slow reader holds no memory. `held` lasts as long.
pub fn streamed(file: std::fs::File, held: impl Send + 'static) -> Body {
    let keep = move |_: &[u8]| _ = &held;
    Body::from_stream(ReaderStream::with_capacity(
        InspectReader::new(tokio::fs::File::from_std(file), keep),
        64 << 10,
    ))
}

pub async fn asset(Path(name): Path<String>) -> Answer {
    let (kind, text) = match &*name {
        "site.css" => ("text/css", parts::STYLES.concat() + include_str!("../../assets/site.css")),
        "site.js" => ("text/javascript", include_str!("../../assets/site.js").into()),
        "player.js" => ("text/javascript", parts::PLAYER_SCRIPT.into()),
        "versus.js" => ("text/javascript", parts::VERSUS_SCRIPT.into()),
        _ => return Err(Problem::new(StatusCode::NOT_FOUND, "There is no such file.")),
    };
    Ok((
        [
            (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
            (header::CACHE_CONTROL, "max-age=600".into()),
        ],
        text,
    )
        .into_response())
}
