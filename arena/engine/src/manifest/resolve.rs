//! Fills in a draft's defaults, and checks that its parts go together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tetris_sdk::{Order, Rules, Setup, Turn};

use super::bounds;
use super::draft::{Draft, EntryDraft, Places, ScenarioDraft};
use super::keys::{LimitFlags, ScenarioFlags};
use super::problem::{Problem, quoted};
use crate::common::text::grouped;
use crate::model::spec::{Entry, Limits, Manifest, SEED_LIMIT, Scenario, Seed, Source, Trust};

const DEFAULT_GAMES: u64 = 10;

/// The manifest is whole only if no problem was added.
pub fn manifest(draft: &Draft, default_name: &str, problems: &mut Vec<Problem>) -> Manifest {
    let Draft { settings, contestants, places, .. } = draft;
    if contestants.is_empty() && !places.has_fault {
        let message = "the match has no contestants; list them under `contestants`, each with \
                       one of `builtin`, `path` and `command`";
        problems.push(Problem::new(places.of(&["contestants"]), message));
    }
    let (mut entries, mut names) = (Vec::new(), Names::default());
    for draft in contestants {
        match entry(draft) {
            Ok(entry) => {
                problems.extend(names.claim("contestants", &entry.name, &draft.places));
                entries.push(entry);
            }
            Err(problem) if !draft.places.has_fault => problems.push(problem),
            Err(_) => {}
        }
    }

    let games = settings.games.unwrap_or(DEFAULT_GAMES);
    let seed = settings.seed.unwrap_or(Seed::Fixed(1));
    if matches!(seed, Seed::Fixed(first) if first + games > SEED_LIMIT) {
        let message = format!(
            "the last game's seed would not be below 2^53; with {} games, the seed is at most {}",
            grouped(games),
            SEED_LIMIT - games
        );
        problems.push(Problem::new(places.of(&["seed"]), message));
    }
    let planned = games.saturating_mul((contestants.len() * draft.scenarios.len()) as u64);
    if planned > bounds::PLANNED_GAMES {
        let message = format!(
            "the match has {} games in all, past the limit of {}; lower `games`, or split it",
            grouped(planned),
            grouped(bounds::PLANNED_GAMES)
        );
        problems.push(Problem::new(places.of(&["games"]), message));
    }

    Manifest {
        name: settings.name.as_deref().unwrap_or(default_name).to_owned(),
        games,
        seed,
        ranking: settings.ranking.unwrap_or_default(),
        record: settings.record.unwrap_or_default(),
        contestants: entries,
        scenarios: scenarios(&draft.scenarios, problems),
        limits: limits(&draft.limits),
    }
}

/// The names that are taken, each with its line.
#[derive(Default)]
struct Names(HashMap<String, Option<usize>>);

impl Names {
    fn claim(&mut self, kind: &str, name: &str, places: &Places) -> Option<Problem> {
        let place = places.of(&["name", "builtin", "path", "command"]);
        let first = self.0.insert(name.to_owned(), place.map(|place| place.line))?;
        let first = first.map(|line| format!(" (the other is at line {line})")).unwrap_or_default();
        let name = quoted(name);
        let message = format!("two {kind} are named {name}{first}; give each a `name` of its own");
        Some(Problem::new(place, message))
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

pub fn entry(draft: &EntryDraft) -> Result<Entry, Problem> {
    let EntryDraft { folder, places, .. } = draft;
    let source = match (&draft.builtin, &draft.path, &draft.command, draft.stored.clone()) {
        (Some(name), None, None, _) => Source::Builtin(name.clone()),
        (None, Some(path), None, _) => Source::Path(folder.join(as_it_exists(folder, path))),
        (None, None, Some(words), _) => Source::Command {
            words: words.clone(),
            files: draft.files.iter().map(|file| as_it_exists(folder, file)).collect(),
            folder: if folder.as_os_str().is_empty() { ".".into() } else { folder.clone() },
        },
        (None, None, None, Some((name, selector))) => Source::Stored { name, selector },
        (None, None, None, None) => {
            let message = "a contestant needs one of `builtin`, `path` and `command`";
            return Err(Problem::new(places.of(&["builtin", "path", "command", "name"]), message));
        }
        _ => {
            let message = "a contestant has only one of `builtin`, `path` and `command`; start \
                           the next contestant with a dash";
            return Err(Problem::new(places.of(&["command", "path"]), message));
        }
    };
    if !draft.files.is_empty() && draft.command.is_none() {
        let message = "`files` are what a `command` reads, and this contestant is not one";
        return Err(Problem::new(places.of(&["files"]), message));
    }
    let name = draft.name.clone().unwrap_or_else(|| default_name(&source));
    Ok(Entry {
        trust: match draft.confine_build {
            Some(false) => Trust::Full,
            _ if draft.is_received => Trust::Received,
            _ => Trust::Named,
        },
        build_files: draft.build_files.clone(),
        author: draft.author.clone().unwrap_or_else(|| name.clone()),
        name,
        recent_winner: draft.recent_winner.unwrap_or_default(),
        source,
        params: draft.params.clone(),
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

fn scenarios(drafts: &[ScenarioDraft], problems: &mut Vec<Problem>) -> Vec<Scenario> {
    let mut taken: HashSet<String> = drafts.iter().filter_map(|draft| draft.name.clone()).collect();
    let (mut scenarios, mut names) = (Vec::new(), Names::default());
    for ScenarioDraft { name, keys, places } in drafts {
        problems.extend(name.as_ref().and_then(|name| names.claim("scenarios", name, places)));
        match scenario(keys, Rules::default(), places) {
            Ok(mut scenario) => {
                if let Some(name) = name {
                    scenario.name = name.clone();
                } else if drafts.len() > 1 {
                    let setup = &scenario.setup;
                    let name = format!("{}-{}x{}", setup.rules(), setup.width(), setup.height());
                    scenario.name = free_name(&name, &mut taken);
                }
                scenarios.push(scenario);
            }
            Err(problem) if !places.has_fault => problems.push(problem),
            Err(_) => {}
        }
    }
    scenarios
}

pub fn scenario(keys: &ScenarioFlags, rules: Rules, places: &Places) -> Result<Scenario, Problem> {
    let Scenario { name, setup, order, time, max_pieces } =
        Scenario::standard(keys.rules.unwrap_or(rules));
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
        return Err(Problem::new(places.of(&["width", "pieces"]), message));
    }
    if let Order::List(list) = &order
        && let Some(index) = list.iter().find(|index| index.get() >= pieces.len())
    {
        let (index, last) = (index.get(), pieces.len() - 1);
        let message =
            format!("order: there is no piece {index}; the pieces count from 0 to {last}");
        return Err(Problem::new(places.of(&["order"]), message));
    }
    let height = keys.height.unwrap_or(setup.height());
    Ok(Scenario {
        name,
        setup: Setup::new(setup.rules(), width, height, pieces.to_vec())
            .map_err(|fault| Problem::new(places.whole, fault.to_string()))?,
        order,
        time: keys.time.map_or(time, |given| given.0),
        max_pieces: keys.max_pieces.map_or(max_pieces, |given| given.0),
    })
}

pub fn limits(keys: &LimitFlags) -> Limits {
    let otherwise = Limits::default();
    Limits {
        memory: keys.memory.unwrap_or(otherwise.memory),
        startup: keys.startup.unwrap_or(otherwise.startup),
        grace: keys.grace.unwrap_or(otherwise.grace),
    }
}
