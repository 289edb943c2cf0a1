//! The replays of a versus match: each contestant's first win, loss, draw and fault, and those that
//! the user names.

use std::io;

use anyhow::Result;
use serde_json::{Value, json};
use tetris_common::text::{printable, printable_lines};
use tetris_engine::model::results::GameId;
use tetris_engine::model::versus::{self, Cell, Replay, Scene, WIN};
use tetris_engine::standings::{Standings, is_fault};
use tetris_engine::store::Store;
use tetris_engine::words;

use super::frames::compressed;
use super::replays::{MAX_BYTES, Replays};

/// A generous guess at one compressed turn.
const TURN_BYTES: usize = 60;
const MAX_DETAIL_CHARACTERS: usize = 300;

/// `only` is the one contestant whose games are wanted.
pub fn choose(
    store: &Store,
    standings: &Standings<'_>,
    chosen: &[GameId],
    only: Option<usize>,
) -> Result<Replays> {
    let (results, of) = (standings.results, &standings.results.of);
    let mut picks = vec![Vec::<(&str, usize)>::new(); of.contestants.len()];
    // A replay shows the pieces.
    for (index, game) in results.games.iter().enumerate().filter(|_| !of.is_sealed()) {
        let contestant = of.slot(index).contestant;
        let Some(game) = game.as_ref().filter(|_| only.is_none_or(|it| it == contestant)) else {
            continue;
        };
        let kind = if is_fault(game) { "fault" } else { versus::result(game.score) };
        if chosen.contains(&game.id) || picks[contestant].iter().all(|pick| pick.0 != kind) {
            picks[contestant].push((kind, index));
        }
    }
    let max_turns =
        (MAX_BYTES / TURN_BYTES / picks.iter().map(Vec::len).sum::<usize>().max(1)).max(2);
    let (mut replays, mut games) = (Replays::default(), Vec::new());
    for row in &standings.overall.rows {
        let mut links = Vec::new();
        for &(kind, index) in &picks[row.index] {
            let (Some(game), slot) = (&results.games[index], of.slot(index)) else { continue };
            let seed = of.seed + of.seed_number(slot.game);
            let replay = Replay::new(&of.scenarios[slot.scenario], seed, store.record(game.id)?);
            let frames = match replay.and_then(Scene::all).and_then(|all| packed(&all, max_turns)) {
                Ok(frames) => frames,
                Err(error) => {
                    replays
                        .notes
                        .push(format!("The game {} cannot be replayed ({error}).", game.id));
                    continue;
                }
            };
            // The two sides of a game have neighbouring slots.
            let mut sides = [index, index ^ 1].map(|index| {
                let name = printable(&of.contestants[of.slot(index).contestant].name);
                let detail = results.games[index].as_ref().and_then(|game| game.detail.as_deref());
                let detail = words::cut(detail.unwrap_or_default(), MAX_DETAIL_CHARACTERS);
                json!({"name": name, "detail": printable_lines(&detail)})
            });
            let label = format!(
                "{kind} against {}, seed {seed}",
                sides[1]["name"].as_str().unwrap_or_default()
            );
            sides.rotate_left(slot.seat());
            let link = format!("#game-{}", game.id);
            let title = format!("{}: {label}", printable(&row.contestant.name));
            games.push(json!({"id": game.id.to_string(), "title": title, "sides": sides, "frames": frames}));
            links.push(json!({"link": link, "label": label}));
            replays.links.insert((row.index, game.id), link);
            let best = replays.best.entry((row.index, None)).or_insert(game.id);
            *best = if game.score.points == WIN { game.id } else { *best };
        }
        replays.listed.extend(
            (!links.is_empty()).then(|| json!({"name": row.contestant.name, "games": links})),
        );
    }
    Ok(Replays { data: games.into(), ..replays })
}

/// The last scenes, as `assets/versus.js` describes them.
fn packed(scenes: &[Scene], most: usize) -> io::Result<String> {
    let side = |scene: &Scene, seat: usize| {
        let view = scene.game.view(seat);
        let letter = |cell: &Cell| match cell {
            Cell::Empty => ".",
            Cell::Garbage => "G",
            Cell::Of(piece) => piece.name(),
        };
        let queue: String =
            [view.piece].iter().chain(&view.queue).map(|piece| piece.name()).collect();
        json!([
            scene.rows[seat].iter().flatten().map(letter).collect::<String>(),
            queue,
            view.hold.map_or("", |piece| piece.name()),
            view.pending,
            scene.game.totals(seat).attack,
            scene.verdict(seat).unwrap_or(&scene.attacks[seat]),
        ])
    };
    let frame = |scene: &Scene| json!([scene.game.turns(), side(scene, 0), side(scene, 1)]);
    let frames: Value = scenes[scenes.len().saturating_sub(most)..].iter().map(frame).collect();
    compressed(frames.to_string().as_bytes())
}
