//! `arena invite`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::table::{Cell, Table};
use tetris_common::{bad_input, text};
use tetris_engine::manifest;
use tetris_engine::store::Store;
use tetris_server::{DEFAULT_ADDRESS, Invitation};

use crate::flags::DbFlag;
use crate::output::{self, Format, FormatFlags};
use crate::{console, note};

const MAX_ROSTER_BYTES: u64 = 4 << 20;
/// The headings of a roster's column of names, the best first.
const HEADINGS: [&str; 7] = ["entrant", "team", "name", "fullname", "student", "username", "email"];

/// Make a private link for each entrant of a contest that `arena serve` runs
///
/// A link is shown only once. Inviting somebody again changes nothing, unless you add --renew.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  arena invite cup.yaml ann bo\n  arena invite cup.yaml --roster class.csv --format csv"
)]
pub struct Args {
    /// The contest's manifest
    manifest: PathBuf,

    /// The entrants' names, as the ladder will show them
    #[arg(required_unless_present = "roster")]
    names: Vec<String>,

    /// A CSV file with a column of names, or a list with one name on each line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// Replace the links of those who have one. Their old links stop working
    #[arg(long)]
    renew: bool,

    /// The site's address [default: where the contest was last served, or else http://127.0.0.1:8080]
    #[arg(long, value_parser = super::serve::url)]
    url: Option<String>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(Args { manifest, mut names, roster, renew, url, db, format }: Args) -> Result<ExitCode> {
    let manifest = manifest::load_contest(Some(&manifest))?.manifest;
    names.extend(roster.as_deref().map(read_roster).transpose()?.into_iter().flatten());
    let store = Store::open(&db.path, console::host())?;
    let address = url
        .or(store.contest_address(&manifest.name)?)
        .unwrap_or_else(|| format!("http://{DEFAULT_ADDRESS}"));
    let invitations = tetris_server::invite(&store, &manifest, &names, renew)?;
    store.flush()?;
    let is_for_people = format.format() == Format::Table;
    let mut table = Table::new(
        ["entrant", "token", "link"].into_iter().filter(|key| !is_for_people || *key != "token"),
    );
    for Invitation { entrant, token } in invitations {
        if token.is_none() {
            note!("{} has a link already; --renew replaces it", text::printable(&entrant));
        }
        let link = token.as_ref().map(|token| tetris_server::link(&address, token));
        table.row(
            [Some(Cell::Text(entrant)), (!is_for_people).then(|| token.into()), Some(link.into())]
                .into_iter()
                .flatten(),
        );
    }
    output::print_table(&table, format.format())?;
    Ok(ExitCode::SUCCESS)
}

fn read_roster(path: &Path) -> Result<Vec<String>> {
    let text = text::read(path, MAX_ROSTER_BYTES)?;
    let first = text.lines().find(|line| line.contains([';', '\t', ','])).unwrap_or_default();
    let delimiter = [b';', b'\t', b',']
        .into_iter()
        .max_by_key(|&sign| first.matches(char::from(sign)).count())
        .unwrap_or(b',');
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let rows = reader
        .into_records()
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| bad_input!("{}: {error}", path.display()))?;
    let plain = |heading: &str| heading.to_lowercase().replace([' ', '_', '-'], "");
    // A title or a comment above the headings has a single cell.
    let is_headings = |row: &csv::StringRecord| {
        row.iter().filter(|cell| !cell.is_empty()).count() > 1
            || row == &rows[0] && row.iter().any(|cell| HEADINGS.contains(&plain(cell).as_str()))
    };
    let rows = &rows[rows.iter().position(is_headings).unwrap_or(0)..];
    let headings: Vec<_> = rows.iter().take(1).flatten().map(plain).collect();
    let column = |wanted: &[&str]| {
        wanted.iter().find_map(|name| headings.iter().position(|one| one == name))
    };
    let in_parts =
        column(&["firstname", "givenname"]).zip(column(&["lastname", "surname", "familyname"]));
    let (columns, skipped) = match (column(&HEADINGS[..5]), in_parts, column(&HEADINGS)) {
        (Some(at), ..) | (None, None, Some(at)) => (vec![at], 1),
        (None, Some((first, last)), _) => (vec![first, last], 1),
        _ if headings.len() == 1 => (vec![0], 0),
        _ => {
            return Err(bad_input!(
                "{}, line {}: no column has the heading `name`; add one, or put one name on each line",
                path.display(),
                rows.first().and_then(|row| row.position()).map_or(1, |at| at.line())
            ));
        }
    };
    let name = |row: &csv::StringRecord| {
        columns.iter().filter_map(|&at| row.get(at)).collect::<Vec<_>>().join(" ")
    };
    // Canvas puts this row under the headings of a gradebook.
    Ok(rows
        .iter()
        .skip(skipped)
        .map(name)
        .filter(|name| !name.trim().is_empty() && name != "Points Possible")
        .collect())
}
