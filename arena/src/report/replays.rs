//! Chooses the games that the player offers: each contestant's best and worst, and its first fault.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use serde_json::{Value, json};
use tetris_engine::common::text::printable;
use tetris_engine::model::results::{GameId, Results, Slot, Summary};
use tetris_engine::model::spec::{Match, Scenario};
use tetris_engine::standings::{Standings, is_fault};
use tetris_engine::store::Store;
use tetris_sdk::{Piece, Turn};

use super::frames;

/// For all replays together.
const MAX_BYTES: usize = 1_600_000;
/// What a replay takes if it is not shortened, on a small board.
const USUAL_BYTES: usize = 6000;

pub struct Replays {
    /// For the player's script.
    pub data: Value,
    /// Of games that could not be replayed.
    pub notes: Vec<String>,
    shown: HashSet<GameId>,
    /// By contestant and scenario. No scenario stands for all.
    best: HashMap<(usize, Option<usize>), GameId>,
}

impl Replays {
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    pub fn has(&self, id: GameId) -> bool {
        self.shown.contains(&id)
    }

    /// The id of the contestant's best game, if the player has it.
    pub fn best(&self, contestant: usize, scenario: Option<usize>) -> Option<String> {
        self.best.get(&(contestant, scenario)).filter(|id| self.has(**id)).map(GameId::to_string)
    }
}

#[derive(Clone, Copy)]
struct Pick<'a> {
    why: &'static str,
    slot: Slot,
    game: &'a Summary,
}

pub fn of(store: &Store, standings: &Standings<'_>) -> Result<Replays> {
    let (results, of) = (standings.results, &standings.results.of);
    // A replay shows the pieces.
    let picks =
        if of.is_sealed() { vec![Vec::new(); of.contestants.len()] } else { picks(results) };
    let max_bytes = MAX_BYTES / picks.iter().map(Vec::len).sum::<usize>().max(1);
    let mut replays = Replays {
        data: Value::Null,
        notes: Vec::new(),
        shown: HashSet::new(),
        best: HashMap::new(),
    };
    let (mut contestants, mut scenarios, mut damaged) = (Vec::new(), BTreeMap::new(), Vec::new());
    for row in &standings.overall.rows {
        let bests = picks[row.index].iter().filter(|pick| pick.why == "Best");
        replays.best.extend(
            bests.clone().map(|pick| ((row.index, Some(pick.slot.scenario)), pick.game.id)),
        );
        replays.best.extend(
            bests
                .max_by_key(|pick| pick.game.score.points)
                .map(|pick| ((row.index, None), pick.game.id)),
        );

        let mut games = Vec::new();
        for &Pick { why, slot, game } in &picks[row.index] {
            let (scenario, seed) = (&of.scenarios[slot.scenario], of.seed + slot.game);
            match frames::packed(scenario, seed, store.record(game.id)?, game.score, max_bytes) {
                Ok(frames) => {
                    replays.shown.insert(game.id);
                    scenarios.entry(slot.scenario).or_insert_with(|| scenario_data(scenario));
                    games.push(json!({
                        "id": game.id.to_string(),
                        "why": why,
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
        }
    }
    if let Some(first) = damaged.first() {
        let note = format!(
            "{} of the chosen games cannot be replayed, such as {first}. \"arena verify\" checks every record.",
            damaged.len()
        );
        crate::warn!("{note}");
        replays.notes.push(note);
    }
    replays.data = json!({"scenarios": scenarios, "contestants": contestants});
    Ok(replays)
}

/// By contestant. Each scenario has its own best and worst if there is room for them.
fn picks(results: &Results) -> Vec<Vec<Pick<'_>>> {
    let of = &results.of;
    let groups = if has_room_by_scenario(of) { of.scenarios.len() } else { 1 };
    let mut extremes = vec![vec![None::<[Pick<'_>; 2]>; groups]; of.contestants.len()];
    let mut faults = vec![None; of.contestants.len()];
    for (index, game) in results.games.iter().enumerate() {
        let (Some(game), slot) = (game, of.slot(index)) else { continue };
        let pick = |why| Pick { why, slot, game };
        let [best, worst] = extremes[slot.contestant][slot.scenario % groups]
            .get_or_insert([pick("Best"), pick("Worst")]);
        if game.score.points > best.game.score.points {
            *best = pick("Best");
        } else if game.score.points <= worst.game.score.points {
            *worst = pick("Worst");
        }
        if is_fault(game) {
            faults[slot.contestant].get_or_insert(pick("First fault"));
        }
    }
    let join = |(extremes, fault): (Vec<Option<[_; 2]>>, _)| {
        let mut seen = HashSet::new();
        let all = extremes.into_iter().flatten().flatten().chain(fault);
        all.filter(|pick: &Pick<'_>| seen.insert(pick.game.id)).collect()
    };
    extremes.into_iter().zip(faults).map(join).collect()
}

fn has_room_by_scenario(of: &Match) -> bool {
    // However short a replay is, it holds a whole board.
    let bytes =
        |scenario: &Scenario| USUAL_BYTES.max(scenario.setup.width() * scenario.setup.height() / 2);
    2 * of.contestants.len() * of.scenarios.iter().map(bytes).sum::<usize>() <= MAX_BYTES
}

fn scenario_data(scenario: &Scenario) -> Value {
    let shapes = |piece: &Piece| Turn::ALL.map(|turns| piece.shape(turns).to_string());
    json!({
        "name": printable(&scenario.name),
        "width": scenario.setup.width(),
        "height": scenario.setup.height(),
        "shapes": scenario.setup.pieces().iter().flat_map(shapes).collect::<Vec<_>>(),
    })
}
