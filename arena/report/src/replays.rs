//! Chooses the games that the player offers: each contestant's best and worst, its first fault, and
//! those that the user names.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use serde_json::{Value, json};
use tetris_common::text::{printable, printable_lines};
use tetris_engine::model::results::{GameId, Results, Slot, Summary};
use tetris_engine::model::spec::{Match, Scenario};
use tetris_engine::position::Position;
use tetris_engine::standings::{Standings, is_fault};
use tetris_engine::store::Store;
use tetris_engine::words;
use tetris_sdk::{Piece, Turn};

use super::frames;

/// For all replays together.
pub const MAX_BYTES: usize = 1_600_000;
/// What a replay takes if it is not shortened, on a small board.
const USUAL_BYTES: usize = 6000;
const MAX_OUTPUT_CHARACTERS: usize = 4096;

#[derive(Default)]
pub struct Replays {
    /// For the player's script.
    pub data: Value,
    /// Of games that could not be replayed.
    pub notes: Vec<String>,
    /// For the page's list of links.
    pub listed: Vec<Value>,
    /// By contestant and game. Entries of one version share their games.
    pub links: HashMap<(usize, GameId), String>,
    /// By contestant and scenario. No scenario stands for all.
    pub best: HashMap<(usize, Option<usize>), GameId>,
}

impl Replays {
    /// The address of the game, if the player has it.
    pub fn link(&self, contestant: usize, id: GameId) -> Option<String> {
        self.links.get(&(contestant, id)).cloned()
    }

    /// The address of the contestant's best game, if the player has it.
    pub fn best(&self, contestant: usize, scenario: Option<usize>) -> Option<String> {
        self.link(contestant, *self.best.get(&(contestant, scenario))?)
    }
}

/// Why a game is offered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    Best,
    Worst,
    FirstFault,
    Chosen,
}

impl Reason {
    fn label(self) -> &'static str {
        match self {
            Self::Best => "Best",
            Self::Worst => "Worst",
            Self::FirstFault => "First fault",
            Self::Chosen => "Chosen",
        }
    }
}

#[derive(Clone, Copy)]
struct Pick<'a> {
    why: Reason,
    slot: Slot,
    game: &'a Summary,
}

pub fn choose(
    store: &Store,
    standings: &Standings<'_>,
    chosen: &[GameId],
    host: &dyn tetris_common::Host,
) -> Result<Replays> {
    let (results, of) = (standings.results, &standings.results.of);
    if of.is_versus() {
        return super::versus::choose(store, standings, chosen, None);
    }
    // A replay shows the pieces.
    let picks = if of.is_sealed() {
        vec![Vec::new(); of.contestants.len()]
    } else {
        picks(results, chosen)
    };
    let max_bytes = MAX_BYTES / picks.iter().map(Vec::len).sum::<usize>().max(1);
    let mut replays = Replays::default();
    let (mut contestants, mut scenarios, mut damaged) = (Vec::new(), BTreeMap::new(), Vec::new());
    let mut shown = HashSet::new();
    for row in &standings.overall.rows {
        let bests = picks[row.index].iter().filter(|pick| pick.why == Reason::Best);
        replays.best.extend(
            bests.clone().map(|pick| ((row.index, Some(pick.slot.scenario)), pick.game.id)),
        );
        replays.best.extend(
            bests
                .max_by_key(|pick| pick.game.score.points)
                .map(|pick| ((row.index, None), pick.game.id)),
        );

        let (mut games, mut links) = (Vec::new(), Vec::new());
        for &Pick { why, slot, game } in &picks[row.index] {
            let (scenario, seed) = (&of.scenarios[slot.scenario], of.seed + slot.game);
            match frames::packed(scenario, seed, store.record(game.id)?, game.score, max_bytes) {
                Ok(frames) => {
                    let entry = (!shown.insert(game.id)).then(|| (row.index + 1).to_string());
                    let suffix = entry.iter().map(|entry| format!("&entry={entry}"));
                    let link = format!("#game-{}{}", game.id, String::from_iter(suffix));
                    let place = if of.scenarios.len() > 1 {
                        format!(" in {}", tetris_common::width::shortened(&scenario.name, 24))
                    } else {
                        String::new()
                    };
                    links.push(json!({"link": link, "label": format!("{}{place}, seed {seed}", why.label())}));
                    replays.links.insert((row.index, game.id), link);
                    let [detail, output] = last_words(store, game, max_bytes)?;
                    scenarios.entry(slot.scenario).or_insert_with(|| scenario_data(scenario));
                    games.push(json!({
                        "id": game.id.to_string(),
                        "entry": entry.unwrap_or_default(),
                        "why": why.label(),
                        "detail": detail,
                        "output": output,
                        "scenario": slot.scenario,
                        "seed": seed,
                        "points": game.score.points,
                        "end": game.end.name(),
                        "frames": frames,
                    }));
                }
                Err(error) => damaged.push(format!("game {} ({error})", game.id)),
            }
        }
        if !games.is_empty() {
            contestants.push(json!({"name": printable(&row.contestant.name), "games": games}));
            replays.listed.push(json!({"name": row.contestant.name, "games": links}));
        }
    }
    if let Some(first) = damaged.first() {
        let note = format!(
            "{} of the chosen games cannot be replayed, such as {first}. \"arena verify\" checks every record.",
            damaged.len()
        );
        host.warn(&note.to_string());
        replays.notes.push(note);
    }
    replays.data = json!({"scenarios": scenarios, "contestants": contestants});
    Ok(replays)
}

/// The detail of a fault, and the end of what was printed before it.
fn last_words(store: &Store, game: &Summary, max_characters: usize) -> Result<[String; 2]> {
    if !is_fault(game) {
        return Ok(Default::default());
    }
    let max = max_characters.clamp(200, MAX_OUTPUT_CHARACTERS);
    let output = store.game_by_id(game.id)?.output;
    let start = output.char_indices().rev().nth(max - 1).map_or(0, |(at, _)| at);
    let detail = words::cut(game.detail.as_deref().unwrap_or_default(), max);
    Ok([&detail, &output[start..]].map(|text| printable_lines(text).into_owned()))
}

/// By contestant. Each scenario has its own best and worst if there is room for them.
fn picks<'a>(results: &'a Results, chosen: &[GameId]) -> Vec<Vec<Pick<'a>>> {
    let of = &results.of;
    let groups = if has_room_by_scenario(of) { of.scenarios.len() } else { 1 };
    let mut extremes = vec![vec![None::<[Pick<'_>; 2]>; groups]; of.contestants.len()];
    let mut faults = vec![None; of.contestants.len()];
    let mut named = vec![Vec::new(); of.contestants.len()];
    for (index, game) in results.games.iter().enumerate() {
        let (Some(game), slot) = (game, of.slot(index)) else { continue };
        let pick = |why| Pick { why, slot, game };
        let [best, worst] = extremes[slot.contestant][slot.scenario % groups]
            .get_or_insert([pick(Reason::Best), pick(Reason::Worst)]);
        if game.score.points > best.game.score.points {
            *best = pick(Reason::Best);
        } else if game.score.points <= worst.game.score.points {
            *worst = pick(Reason::Worst);
        }
        if chosen.contains(&game.id) {
            named[slot.contestant].push(pick(Reason::Chosen));
        }
        if is_fault(game) {
            faults[slot.contestant].get_or_insert(pick(Reason::FirstFault));
        }
    }
    let join = |((extremes, fault), named): ((Vec<Option<[_; 2]>>, _), _)| {
        let mut seen = HashSet::new();
        let all = extremes.into_iter().flatten().flatten().chain(fault).chain(named);
        all.filter(|pick: &Pick<'_>| seen.insert(pick.game.id)).collect()
    };
    extremes.into_iter().zip(faults).zip(named).map(join).collect()
}

fn has_room_by_scenario(of: &Match) -> bool {
    // However short a replay is, it holds a whole board.
    let bytes =
        |scenario: &Scenario| USUAL_BYTES.max(scenario.setup.width() * scenario.setup.height() / 2);
    2 * of.contestants.len() * of.scenarios.iter().map(bytes).sum::<usize>() <= MAX_BYTES
}

fn scenario_data(scenario: &Scenario) -> Value {
    let shapes = |piece: &Piece| Turn::ALL.map(|turns| piece.shape(turns).to_string());
    let position = Position::from_game(scenario, &scenario.game(0)).to_string();
    let settings: Vec<_> =
        position.lines().take_while(|line| !line.starts_with("points:")).collect();
    json!({
        "settings": settings.join("\n"),
        "name": printable(&scenario.name),
        "width": scenario.setup.width(),
        "height": scenario.setup.height(),
        "shapes": scenario.setup.pieces().iter().flat_map(shapes).collect::<Vec<_>>(),
    })
}
