//! Parts of the report, for a site that is to look like it.

use anyhow::Result;
use minijinja::context;
use serde_json::{Value, json};
use tetris_common::{Host, text};
use tetris_engine::standings::Standings;
use tetris_engine::store::Store;
use tetris_engine::words;

pub use crate::page::{PLAYER_SCRIPT, STYLES, VERSUS_SCRIPT, templates, value};
use crate::{page, replays, scopes, versus};

fn render(template: &str, content: &Value) -> Result<String> {
    Ok(templates(&page::TEMPLATES)?
        .get_template(template)?
        .render(context! { report => value(content) })?)
}

/// The section with the standings. `link` gives the address of a contestant's games.
pub fn standings(
    standings: &Standings<'_>,
    with_prizes: bool,
    link: impl Fn(&str) -> String,
) -> Result<String> {
    let of = &standings.results.of;
    let mut scopes =
        scopes::gather(standings, &|index, _| Some(link(&of.contestants[index].name)), false);
    for scope in scopes.views.iter_mut().filter(|_| !with_prizes) {
        scope["prizes"] = json!([]);
        scope["rows"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .for_each(|row| row["prize"] = Value::Null);
    }
    let notes: Vec<_> =
        standings.notes.iter().map(|note| &note.text).chain(&scopes.notes).collect();
    let content = json!({
        "ranking": of.ranking,
        "notes": notes,
        "close_mark": words::CLOSE_MARK,
        "close_legend": words::CLOSE_LEGEND,
        "nothing_to_rank": words::NOTHING_TO_RANK,
        "scopes": scopes.views,
        "seal": words::seal(of),
        "refused": [],
    });
    render("standings.html", &content)
}

/// The section with the replay viewer, and its data. A versus match has those of `contestant` alone.
pub fn player(
    store: &Store,
    standings: &Standings<'_>,
    contestant: usize,
    host: &dyn Host,
) -> Result<String> {
    let of = &standings.results.of;
    let replays = match of.is_versus() {
        true => versus::choose(store, standings, &[], Some(contestant))?,
        false => replays::choose(store, standings, &[], host)?,
    };
    let content = json!({"replays": replays.listed, "name_in_shell": text::shell_word(&of.name), "is_sealed": of.is_sealed(), "is_versus": of.is_versus()});
    let (section, data) = (render("player.html", &content)?, page::script_data(&replays.data));
    Ok(format!(r#"{section}<script type="application/json" id="replay-data">{data}</script>"#))
}
