//! Fills in a draft's defaults, and checks that its parts go together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tetris_common::bad_input;
use tetris_common::problem::{quoted, suggestion};
use tetris_common::text::grouped;
use tetris_common::yaml::{Document, KeyLocations, Map, Span};
use tetris_entry::Trust;
use tetris_entry::program::Protocol;
use tetris_player::RuleSet;
use tetris_sdk::{Order, Setup, Turn};

use super::bounds;
use super::draft::{Draft, EntryDraft, LimitKeys, ScenarioKeys};
use crate::model::spec::{Entry, Limits, Manifest, Ranking, SEED_LIMIT, Scenario, Seed, Source};

const DEFAULT_GAMES: u64 = 10;

/// What is wrong, and the key whose value it is about. A flag has no key.
pub struct Mistake(pub Option<Span>, pub String);

impl From<Mistake> for anyhow::Error {
    fn from(Mistake(_, message): Mistake) -> Self {
        bad_input!("{message}")
    }
}

pub fn manifest(
    draft: &Map<Draft>,
    default_name: &str,
    file: &Document,
) -> Result<Manifest, Mistake> {
    let Map { keys: draft, locations } = draft;
    let at = |key, message| Mistake(locations.first_of(&[key]), message);
    let packages = draft.packages.clone().unwrap_or_default();
    let (mut contestants, mut names) = (Vec::new(), Names::new("contestants", file));
    for draft in &draft.contestants {
        let entry = entry(draft)
            .map_err(|Mistake(key, why)| Mistake(key.or(locations.get("contestants")), why))?;
        names.claim(&entry.name, &draft.locations)?;
        contestants.push(Entry { packages: packages.clone(), ..entry });
    }

    let games = draft.games.unwrap_or(DEFAULT_GAMES);
    let seed = draft.seed.unwrap_or(Seed::Fixed(1));
    if matches!(seed, Seed::Fixed(first) if first + games > SEED_LIMIT) {
        let message = format!(
            "the last game's seed would not be below 2^53; with {} games, the seed is at most {}",
            grouped(games),
            SEED_LIMIT - games
        );
        return Err(at("seed", message));
    }
    let has_tbp = draft.contestants.iter().any(|one| one.protocol == Some(Protocol::Tbp));
    let rules = if has_tbp { RuleSet::Versus } else { RuleSet::default() };
    let scenarios = scenarios(&draft.scenarios, rules, file)?;
    let is_versus = scenarios.iter().any(|scenario| scenario.is_versus);
    check_versus(draft, is_versus, &contestants).map_err(|(key, message)| at(key, message))?;
    let opponents = match draft.gauntlet {
        Some(_) => 2,
        None if is_versus => contestants.len().saturating_sub(1),
        None => 1,
    };
    let planned = games.saturating_mul((contestants.len() * opponents * scenarios.len()) as u64);
    if planned > bounds::PLANNED_GAMES {
        let message = format!(
            "the match has {} games in all, past the limit of {}; lower `games`, or split it",
            grouped(planned),
            grouped(bounds::PLANNED_GAMES)
        );
        return Err(at("games", message));
    }
    Ok(Manifest {
        name: draft.name.as_deref().unwrap_or(default_name).to_owned(),
        games,
        seed,
        gauntlet: draft.gauntlet.clone(),
        ranking: if is_versus { Ranking::Rating } else { draft.ranking.unwrap_or_default() },
        record: draft.record.unwrap_or_default(),
        contestants,
        scenarios,
        limits: draft.limits.keys.limits(),
        packages,
    })
}

/// The error has the key at fault.
fn check_versus(
    draft: &Draft,
    is_versus: bool,
    contestants: &[Entry],
) -> Result<(), (&'static str, String)> {
    let names: Vec<_> = contestants.iter().map(|one| one.name.as_str()).collect();
    Err(match &draft.gauntlet {
        Some(_) if !is_versus => ("gauntlet", "a gauntlet needs the rules `versus`".into()),
        Some(name) if !names.contains(&name.as_str()) => (
            "gauntlet",
            format!(
                "gauntlet: no contestant is named {}; {}",
                quoted(name),
                suggestion(name, &names)
            ),
        ),
        _ if is_versus && draft.ranking.is_some() => {
            ("ranking", "versus is ranked by rating; leave `ranking` out".into())
        }
        _ if is_versus && names.len() > bounds::VERSUS_CONTESTANTS => {
            let most = bounds::VERSUS_CONTESTANTS;
            ("contestants", format!("a versus match has at most {most} contestants; split it"))
        }
        _ => return Ok(()),
    })
}

/// The names that are taken, each with the key that gave it.
struct Names<'a> {
    kind: &'a str,
    file: &'a Document,
    taken: HashMap<String, Option<Span>>,
}

impl<'a> Names<'a> {
    fn new(kind: &'a str, file: &'a Document) -> Self {
        Self { kind, file, taken: HashMap::new() }
    }

    fn claim(&mut self, name: &str, locations: &KeyLocations) -> Result<(), Mistake> {
        let key = locations.first_of(&["name", "builtin", "path", "command"]);
        let Some(first) = self.taken.insert(name.to_owned(), key) else { return Ok(()) };
        let first = first.and_then(|key| self.file.place(key));
        let first =
            first.map(|at| format!(" (the other is at line {})", at.line)).unwrap_or_default();
        let (kind, name) = (self.kind, quoted(name));
        Err(Mistake(
            key,
            format!("two {kind} are named {name}{first}; give each a `name` of its own"),
        ))
    }
}

/// `name`, or the first of `name-2`, `name-3` and so on that is free. It is then taken.
pub fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let (mut free, mut number) = (name.to_owned(), 1);
    while !taken.insert(free.clone()) {
        number += 1;
        free = format!("{name}-{number}");
    }
    free
}

pub fn entry(draft: &EntryDraft) -> Result<Entry, Mistake> {
    let EntryDraft { folder, locations, .. } = draft;
    let source = match (&draft.builtin, &draft.path, &draft.command, draft.stored.clone()) {
        (Some(name), None, None, _) => Source::Builtin(name.clone()),
        (None, Some(path), None, _) => Source::Path(folder.join(as_it_exists(folder, path))),
        (None, None, Some(words), _) => Source::Command {
            words: words.clone(),
            protocol: draft.protocol.unwrap_or_default(),
            files: draft.files.iter().map(|file| as_it_exists(folder, file)).collect(),
            folder: if folder.as_os_str().is_empty() { ".".into() } else { folder.clone() },
        },
        (None, None, None, Some((name, selector))) => Source::Stored { name, selector },
        (None, None, None, None) => {
            let message = "a contestant needs one of `builtin`, `path` and `command`";
            return Err(Mistake(
                locations.first_of(&["builtin", "path", "command", "name"]),
                message.into(),
            ));
        }
        _ => {
            let message = "a contestant has only one of `builtin`, `path` and `command`; start \
                           the next contestant with a dash";
            return Err(Mistake(locations.first_of(&["command", "path"]), message.into()));
        }
    };
    if !draft.files.is_empty() && draft.command.is_none() {
        let message = "`files` are what a `command` reads, and this contestant is not one";
        return Err(Mistake(locations.first_of(&["files"]), message.into()));
    }
    if draft.protocol.is_some() && draft.command.is_none() {
        let message = "`protocol` is what a `command` speaks; write `command` in place of `path`, \
                       or put both keys in the entry's entry.yaml";
        return Err(Mistake(locations.first_of(&["protocol"]), message.into()));
    }
    let name = draft.name.clone().unwrap_or_else(|| default_name(&source));
    Ok(Entry {
        trust: match draft.confine_build {
            Some(false) => Trust::Full,
            _ if draft.is_received => Trust::Received,
            _ => Trust::Named,
        },
        build_files: draft.build_files.clone(),
        packages: Default::default(),
        note: draft.note.clone(),
        author: draft.author.clone().unwrap_or_else(|| name.clone()),
        name,
        recent_winner: draft.recent_winner.unwrap_or_default(),
        source,
        params: draft
            .params
            .0
            .iter()
            .map(|(key, value)| (key.text.clone(), value.text.clone()))
            .collect(),
    })
}

/// A path typed on Windows has `\` for `/`, and one typed as for a shell may start with `~`.
pub fn as_it_exists(folder: &Path, path: &Path) -> PathBuf {
    let Some(typed) = path.to_str().filter(|_| !folder.join(path).exists()) else {
        return path.to_owned();
    };
    let typed = typed.replace('\\', "/");
    match (typed.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => typed.into(),
    }
}

fn default_name(source: &Source) -> String {
    match source {
        Source::Builtin(name) => name.clone(),
        Source::Path(path) => stem(path),
        // `python3 bot.py` is `bot`, and `./bot model.json` is too.
        Source::Command { words, folder, .. } => {
            let file = words.iter().find(|word| folder.join(word).is_file() && !is_tool(word));
            let missing = || words[1..].iter().find(|word| Path::new(word).extension().is_some());
            stem(Path::new(file.or_else(missing).unwrap_or(&words[0])))
        }
        Source::Stored { name, selector } => format!("{name}@{selector}"),
    }
}

fn is_tool(word: &str) -> bool {
    Path::new(word).parent().is_some_and(|folder| folder.ends_with("bin"))
}

/// A file's name without its extension, or a folder's whole name.
pub fn stem(path: &Path) -> String {
    let whole = if path.file_name().is_some() { None } else { path.canonicalize().ok() };
    let path = whole.as_deref().unwrap_or(path);
    let stem = if path.is_dir() { path.file_name() } else { path.file_stem() };
    stem.unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub(super) fn scenarios(
    drafts: &[Map<ScenarioKeys>],
    default_rules: RuleSet,
    file: &Document,
) -> Result<Vec<Scenario>, Mistake> {
    let mut taken: HashSet<String> =
        drafts.iter().filter_map(|draft| draft.keys.name.clone()).collect();
    let (mut scenarios, mut names) = (Vec::<Scenario>::new(), Names::new("scenarios", file));
    for Map { keys, locations } in drafts {
        let mut scenario = scenario(keys, default_rules, locations)?;
        if scenarios.first().is_some_and(|first| first.is_versus != scenario.is_versus) {
            let message = "versus has standings of its own, so it cannot share a match with the \
                           other rules; give each a manifest";
            return Err(Mistake(locations.first_of(&["rules"]), message.into()));
        }
        if let Some(name) = &keys.name {
            names.claim(name, locations)?;
            scenario.name = name.clone();
        } else if drafts.len() > 1 {
            let setup = &scenario.setup;
            let name = match (scenario.is_versus, scenario.time_per_piece) {
                (true, Some(time)) => format!("versus-{}", humantime::format_duration(time)),
                _ => format!("{}-{}x{}", scenario.rules(), setup.width(), setup.height()),
            };
            scenario.name = free_name(&name, &mut taken);
        }
        scenarios.push(scenario);
    }
    Ok(scenarios)
}

fn scenario(
    keys: &ScenarioKeys,
    rules: RuleSet,
    locations: &KeyLocations,
) -> Result<Scenario, Mistake> {
    let standard = Scenario::standard(keys.rules.unwrap_or(rules));
    if standard.is_versus {
        return versus_scenario(keys, standard, locations);
    }
    let Scenario { name, setup, order, time, max_pieces, .. } = standard;
    let width = keys.width.unwrap_or(setup.width());
    let pieces = keys.pieces.as_ref().map_or(setup.pieces(), |pieces| &pieces.0);
    let order = keys.order.clone().unwrap_or(order);

    let widest = pieces.iter().max_by_key(|piece| piece.shape(Turn::NONE).width());
    if let Some(piece) = widest.filter(|piece| piece.shape(Turn::NONE).width() > width) {
        let message = format!(
            "the piece `{piece}` is wider than the board's {width} columns; raise `width` to {}, \
             or use other `pieces`",
            piece.shape(Turn::NONE).width()
        );
        return Err(Mistake(locations.first_of(&["width", "pieces"]), message));
    }
    if let Order::List(list) = &order
        && let Some(index) = list.iter().find(|index| index.get() >= pieces.len())
    {
        let (index, last) = (index.get(), pieces.len() - 1);
        let message =
            format!("order: there is no piece {index}; the pieces count from 0 to {last}");
        return Err(Mistake(locations.first_of(&["order"]), message));
    }
    let time_per_piece = keys.time_per_piece.and_then(|given| given.0);
    let height = keys.height.unwrap_or(setup.height());
    Ok(Scenario {
        name,
        setup: Setup::new(setup.rules(), width, height, pieces.to_vec())
            .map_err(|fault| Mistake(locations.first_of(&[]), fault.to_string()))?,
        order,
        time: keys.time.map_or(time.filter(|_| time_per_piece.is_none()), |given| given.0),
        time_per_piece,
        max_pieces: keys.max_pieces.map_or(max_pieces, |given| given.0),
        ..standard
    })
}

fn versus_scenario(
    keys: &ScenarioKeys,
    standard: Scenario,
    locations: &KeyLocations,
) -> Result<Scenario, Mistake> {
    let setup = &standard.setup;
    let changes = [
        ("width", keys.width.is_some_and(|given| given != setup.width())),
        ("height", keys.height.is_some_and(|given| given != setup.height())),
        ("pieces", keys.pieces.as_ref().is_some_and(|given| given.0 != setup.pieces())),
        ("order", keys.order.as_ref().is_some_and(|given| *given != standard.order)),
        ("time", keys.time.is_some_and(|given| given.0.is_some())),
    ];
    if let Some((key, _)) = changes.into_iter().find(|(_, is_changed)| *is_changed) {
        let message = format!(
            "versus is played on 10x40 with bags of tetrominoes, and is timed by `time_per_piece`; leave `{key}` out"
        );
        return Err(Mistake(locations.first_of(&[key]), message));
    }
    Ok(Scenario {
        time_per_piece: keys.time_per_piece.map_or(standard.time_per_piece, |given| given.0),
        max_pieces: keys.max_pieces.map_or(standard.max_pieces, |given| given.0),
        ..standard
    })
}

impl ScenarioKeys {
    pub fn scenario(&self, default_rules: impl Into<RuleSet>) -> anyhow::Result<Scenario> {
        Ok(scenario(self, default_rules.into(), &KeyLocations::default())?)
    }
}

impl LimitKeys {
    pub fn limits(&self) -> Limits {
        let otherwise = Limits::default();
        Limits {
            memory: self.memory.unwrap_or(otherwise.memory),
            startup: self.startup.unwrap_or(otherwise.startup),
            grace: self.grace.unwrap_or(otherwise.grace),
        }
    }
}
