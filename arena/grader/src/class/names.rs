//! The names that Canvas, Moodle and Blackboard give to the files in a download.

use std::collections::{HashMap, HashSet};

use super::canvas;
use super::tree::{Content, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
}

/// A student, as the course system knows them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Account {
    pub system: System,
    pub name: String,
    pub id: String,
    pub identity: Identity,
}

/// How surely an account's id says who the student is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Identity {
    Certain,
    /// The file's name can also be read as having this other id.
    Or(String),
    /// Canvas keeps to itself whose id it is.
    Anonymous,
}

/// What the name of one file or folder in a download says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upload {
    pub account: Account,
    /// Larger for a later upload: Canvas's file id, or Blackboard's time as YYYYMMDDHHMMSS.
    pub order: u64,
    pub is_late: bool,
    /// The student's name for it. Empty for Moodle's folders.
    pub original: String,
}

/// Blackboard adds this file to each attempt.
pub const RECEIPT: &str = "receipt.txt";

/// The upload that each of these files is; `None` unless they are a download.
pub fn uploads(nodes: &[Node]) -> Option<Vec<Option<Upload>>> {
    let readings: Vec<_> = nodes.iter().map(|node| readings(&node.name)).collect();
    let mut uploads: Vec<_> = readings.iter().map(|own| canvas::choose(own, &readings)).collect();
    let of = |system| {
        nodes.iter().zip(&uploads).filter_map(move |(node, upload)| {
            Some((node, upload.as_ref().filter(|upload| upload.account.system == system)?))
        })
    };
    // Screenshots and dated files look like Canvas's names, but hold no code or repeat the ids.
    let mut ids = HashSet::new();
    let mut canvas_files =
        of(System::Canvas).filter(|(node, _)| !matches!(node.content, Content::Folder(_)));
    let is_canvas = of(System::Canvas).any(|(node, _)| node.has_code())
        && canvas_files.all(|(_, upload)| ids.insert((upload.account.clone(), upload.order)));
    let usernames = usernames(&of(System::Blackboard).collect::<Vec<_>>());
    for slot in &mut uploads {
        match slot.as_mut().map(|upload| &mut upload.account) {
            Some(Account { system: System::Canvas, .. }) if !is_canvas => *slot = None,
            Some(Account { system: System::Blackboard, name, id, .. }) => {
                *id = usernames[id].clone();
                name.clone_from(id);
            }
            _ => {}
        }
    }
    uploads.iter().any(Option::is_some).then_some(uploads)
}

pub fn is_upload(name: &str) -> bool {
    !name.starts_with("._") && !readings(name).is_empty()
}

fn readings(name: &str) -> Vec<Upload> {
    moodle(name)
        .or_else(|| blackboard(name))
        .map_or_else(|| canvas::readings(name), |one| vec![one])
}

pub(super) fn is_id(word: &str) -> bool {
    !word.starts_with('0') && !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Full Name_ID_assignsubmission_file_`, which is a folder or the start of a file's name. A group
/// has its own name and id there, and the group of those who are in none has no id.
fn moodle(name: &str) -> Option<Upload> {
    let (student, rest) = name.split_once("_assignsubmission_")?;
    let (name, id) = student.rsplit_once('_').filter(|(_, id)| is_id(id)).unwrap_or((student, ""));
    let original = rest.split_once('_').map_or("", |(_, original)| original).into();
    let (name, id, identity) = (name.into(), id.into(), Identity::Certain);
    let account = Account { system: System::Moodle, name, id, identity };
    Some(Upload { account, order: 0, is_late: false, original })
}

/// `Assignment_user_attempt_YYYY-MM-DD-HH-MM-SS_original`. The word "attempt" is in the teacher's
/// language. Until [`usernames`] has split them, the id holds both the assignment and the user.
fn blackboard(name: &str) -> Option<Upload> {
    const TIME: &[u8] = b"0000-00-00-00-00-00";
    name.match_indices('_').find_map(|(at, _)| {
        let (time, rest) = name[at + 1..].split_at_checked(TIME.len())?;
        let fits = |(byte, &form): (u8, &u8)| {
            if form == b'0' { byte.is_ascii_digit() } else { byte == form }
        };
        let original = if rest == ".txt" { RECEIPT } else { rest.strip_prefix('_')? };
        let (id, word) = name[..at].rsplit_once('_')?;
        if !time.bytes().zip(TIME).all(fits)
            || !word.chars().all(char::is_alphabetic)
            || !id.contains('_')
        {
            return None;
        }
        let (name, id, identity) = (String::new(), id.into(), Identity::Certain);
        let account = Account { system: System::Blackboard, name, id, identity };
        Some(Upload {
            account,
            order: time.replace('-', "").parse().ok()?,
            is_late: false,
            original: original.into(),
        })
    })
}

/// The user in each `Assignment_user`, where both parts may hold underscores. A receipt begins
/// `Name: Ann Lee (user)`. Without one, the assignment is the part that all the names share.
fn usernames(uploads: &[(&Node, &Upload)]) -> HashMap<String, String> {
    let ids = || uploads.iter().map(|(_, upload)| upload.account.id.as_str());
    let from_receipt = |(node, upload): &(&Node, &Upload)| {
        let Content::Text(line) = &node.content else { return None };
        let user = line.trim_end().strip_suffix(')')?.rsplit_once('(')?.1;
        let assignment = upload.account.id.strip_suffix(user)?;
        (upload.original == RECEIPT && assignment.ends_with('_')).then(|| assignment.to_owned())
    };
    let shared = || {
        let first = ids().next()?;
        let starts = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
        starts.into_iter().find(|start| ids().all(|id| id.starts_with(start))).map(String::from)
    };
    let assignment = uploads.iter().find_map(from_receipt).or_else(shared);
    let user = |id: &str| {
        let user = assignment.as_ref().and_then(|assignment| id.strip_prefix(assignment));
        user.or_else(|| id.rsplit('_').next()).unwrap_or(id).to_owned()
    };
    ids().map(|id| (id.to_owned(), user(id))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &[&str]) -> Vec<String> {
        let node = |name: &&str| {
            let content = match name.rsplit('.').next() {
                Some("txt") => Content::Text("Name: Bo Li (s_bo)".into()),
                Some("png") => Content::Other,
                _ => Content::Rhai(String::new()),
            };
            Node { name: (*name).into(), content }
        };
        let shown = |Upload { account, order, is_late, original }| {
            format!("{}|{}|{order}|{is_late}|{original}", account.name, account.id)
        };
        uploads(&names.iter().map(node).collect::<Vec<_>>())
            .into_iter()
            .flatten()
            .flatten()
            .map(shown)
            .collect()
    }

    #[test]
    fn each_systems_names_are_read() {
        for (name, expected) in [
            ("leeann_12_34_my_1_2_hw (1).java", "leeann|12|34|false|my_1_2_hw (1).java"),
            ("de_la_cruz_LATE_12_34_Tetris-2.java", "de_la_cruz|12|34|true|Tetris-2.java"),
            ("late_12_34_a.java", "late|12|34|false|a.java"),
            ("LATE_12_34_a.java", "12|12|34|true|a.java"),
            ("anon_Qx7pK_9001_Tetris.java", "anon_Qx7pK|Qx7pK|9001|false|Tetris.java"),
            ("LATE_anon_0x7pK_9001_1_a.java", "anon_0x7pK|0x7pK|9001|true|1_a.java"),
            ("team_2_12345_67890_a.java", "team_2|12345|67890|false|a.java"),
            ("team_2_LATE_12345_67890_a.java", "team_2|12345|67890|true|a.java"),
            ("leeann_12345_67890_9_a.java", "leeann|12345|67890|false|9_a.java"),
            ("Default group_assignsubmission_file", "Default group||0|false|"),
            ("leeann_12_text.html", "leeann|12|0|false|text.html"),
            ("Zoë O'Neil_77_assignsubmission_file", "Zoë O'Neil|77|0|false|"),
            ("Ann_Lee_77_assignsubmission_file_", "Ann_Lee|77|0|false|"),
            ("Ann Lee_77_assignsubmission_file_my_hw.zip", "Ann Lee|77|0|false|my_hw.zip"),
            (
                "HW_9_2_alee_attempt_2026-03-01-23-59-00_a_b.java",
                "alee|alee|20260301235900|false|a_b.java",
            ),
            (
                "HW 9_s_bo_attempt_2026-03-01-23-59-00.txt",
                "s_bo|s_bo|20260301235900|false|receipt.txt",
            ),
        ] {
            assert_eq!(read(&[name]), [expected]);
        }
    }

    #[test]
    fn other_files_show_which_of_three_numbers_are_the_ids() {
        for (names, expected) in [
            (["lab_2026_71_800_a.java", "lab_2026_71_801_b.java"], "lab_2026|71|"),
            (["lab_2026_71_800_a.java", "libo_72_802_b.java"], "lab_2026|71|"),
            (["leeann_7_100_2026_a.java", "leeann_7_101_b.java"], "leeann|7|"),
            (["leeann_7_100_2026_a.java", "libo_8_101_b.java"], "leeann|7|"),
        ] {
            assert!(read(&names)[0].starts_with(expected), "{:?}", read(&names));
        }
    }

    #[test]
    fn a_username_with_underscores_is_found_without_a_receipt() {
        let found = read(&[
            "HW_9_ann_lee_attempt_2026-03-01-23-59-00_a",
            "HW_9_bo_lee_attempt_2026-03-01-23-59-00_a",
        ]);
        assert!(found[0].starts_with("ann_lee|") && found[1].starts_with("bo_lee|"), "{found:?}");
    }

    #[test]
    fn names_that_only_look_like_a_download_are_not_one() {
        for names in [
            &["Screenshot_2026_11_12.png"][..],
            &["hw_9_2026_ann.java", "hw_9_2026_bo.java"],
            &["a_1_b.java"],
        ] {
            assert_eq!(read(names), [""; 0]);
        }
    }
}
