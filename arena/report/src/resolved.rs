//! A match written out as a manifest, with every default filled in.

use std::time::Duration;

use serde_json::json;
use tetris_common::text::yaml_scalar as scalar;
use tetris_engine::model::spec::{Contestant, Match, Scenario};
use tetris_engine::words;
use tetris_sdk::Order;

pub fn manifest(of: &Match) -> String {
    let mut lines = vec![
        format!("name: {}", scalar(&of.name)),
        format!("games: {}", of.games),
        format!(
            "seed: {}{}",
            of.seed_of(0).map_or("sealed".into(), |seed| seed.to_string()),
            if of.seed_is_drawn { "  # drawn at random" } else { "" }
        ),
        format!("record: {}", json!(of.record).as_str().unwrap_or_default()),
    ];
    if !of.is_versus() {
        lines.insert(3, format!("ranking: {}", json!(of.ranking).as_str().unwrap_or_default()));
    }
    let count = of.contestants.len();
    let is_gauntlet = |&index: &usize| {
        count > 2
            && of.pairings.len() == count - 1
            && of.pairings.iter().all(|pair| pair.contains(&index))
    };
    lines.extend(
        (0..count)
            .find(is_gauntlet)
            .map(|index| format!("gauntlet: {}", scalar(&of.contestants[index].name))),
    );
    lines.push("contestants:".into());
    lines.extend(of.contestants.iter().map(|one| item(contestant(one))));
    lines.push("scenarios:".into());
    lines.extend(of.scenarios.iter().map(|one| item(scenario(one, of.is_sealed()))));
    lines.push(format!(
        "limits:\n  memory: {}\n  startup: {}\n  grace: {}",
        size(of.limits.memory),
        duration(of.limits.startup),
        duration(of.limits.grace)
    ));
    lines.join("\n")
}

fn item(entries: Vec<(&str, String)>) -> String {
    let lines: Vec<_> = entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
    format!("  - {}", lines.join("\n    "))
}

fn contestant(one: &Contestant) -> Vec<(&str, String)> {
    let keyed = one
        .source
        .split_once(": ")
        .filter(|(key, _)| ["builtin", "path", "command", "tbp"].contains(key));
    let source = match keyed.unwrap_or(("path", &one.source)) {
        ("command" | "tbp", line) => (
            "command",
            list(shlex::split(line).unwrap_or_default().iter().map(|word| scalar(word))),
        ),
        (key, value) => (key, scalar(value)),
    };
    let params: Vec<_> = one
        .params
        .iter()
        .map(|(key, value)| format!("{}: {}", scalar(key), scalar(value)))
        .collect();
    let mut entries = vec![("name", scalar(&one.name)), source];
    entries.extend(matches!(keyed, Some(("tbp", _))).then(|| ("protocol", "tbp".into())));
    let files = one.files.iter().map(|file| scalar(file));
    entries.extend((!one.files.is_empty()).then(|| ("files", list(files))));
    entries.extend((!params.is_empty()).then(|| ("params", format!("{{{}}}", params.join(", ")))));
    entries.extend([
        ("author", scalar(&one.author)),
        ("recent_winner", one.recent_winner.to_string()),
    ]);
    entries
}

fn scenario(one: &Scenario, is_sealed: bool) -> Vec<(&str, String)> {
    let drawings = || list(one.setup.pieces().iter().map(|piece| scalar(&piece.to_string())));
    let order = match &one.order {
        Order::Bag => "bag".into(),
        Order::List(_) if is_sealed => "sealed".into(),
        Order::List(indices) => list(indices.iter().map(|index| index.get().to_string())),
        _ => "uniform".into(),
    };
    vec![
        ("name", scalar(&one.name)),
        ("rules", one.rules().to_string()),
        ("width", one.setup.width().to_string()),
        ("height", one.setup.height().to_string()),
        ("pieces", words::piece_set(one).map_or_else(drawings, str::to_owned)),
        ("order", order),
        ("time", one.time.map_or("none".into(), duration)),
        ("time_per_piece", one.time_per_piece.map_or("none".into(), duration)),
        ("max_pieces", one.max_pieces.map_or("none".into(), |most| most.to_string())),
    ]
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn duration(time: Duration) -> String {
    humantime::format_duration(time).to_string()
}

fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    let (shift, unit) =
        units.into_iter().find(|(shift, _)| bytes.trailing_zeros() >= *shift).unwrap_or((0, "B"));
    format!("{}{unit}", bytes >> shift)
}
