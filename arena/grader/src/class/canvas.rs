//! The names in a Canvas download: `lastfirst_[LATE_]USERID_FILEID_original`.
//!
//! Under anonymous grading they are `[LATE_]anon_Qx7pK_FILEID_original`. Typed text and links have
//! no file id. A group's name may end in a number and a file's name may begin with one, so three
//! numbers in a row can be read in two ways.

use super::names::{Account, Identity, System, Upload, is_id};

/// A group is seldom numbered higher, and a user's id is seldom lower.
const MAX_GROUP_DIGITS: usize = 2;

/// The ways to read a name: none, one, or two.
pub fn readings(name: &str) -> Vec<Upload> {
    let words: Vec<_> = name.split('_').collect();
    let Some(at) = (0..words.len()).find(|&at| read_at(&words, at).is_some()) else {
        return Vec::new();
    };
    let first = read_at(&words, at).expect("it was just found");
    // Canvas joins up any number inside a name, so only one at its end can be taken for an id.
    let may_be_name = !first.is_late && first.account.identity == Identity::Certain;
    let second = may_be_name.then(|| read_at(&words, at + 1)).flatten();
    [first].into_iter().chain(second).collect()
}

/// With the user's id at this word.
fn read_at(words: &[&str], at: usize) -> Option<Upload> {
    let (&user, rest) = words.get(at..)?.split_first()?;
    let is_anonymous = matches!(words[..at], ["anon"] | ["LATE", "anon"])
        && user.len() == 5
        && user.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let (order, original) = match *rest {
        _ if !is_id(user) && !is_anonymous => return None,
        [file, ref original @ ..] if is_id(file) && !original.is_empty() => {
            (file.parse().ok()?, original.join("_"))
        }
        [page @ ("text.html" | "link.html")] => (0, page.into()),
        _ => return None,
    };
    let (name, is_late) = match &words[..at] {
        start if is_anonymous => (format!("anon_{user}"), start[0] == "LATE"),
        [name @ .., "LATE"] => (name.join("_"), true),
        [name @ .., "late"] if !name.is_empty() => (name.join("_"), true),
        name => (name.join("_"), false),
    };
    let name = if name.is_empty() { user.into() } else { name };
    let identity = if is_anonymous { Identity::Anonymous } else { Identity::Certain };
    let account = Account { system: System::Canvas, name, id: user.into(), identity };
    Some(Upload { account, order, is_late, original })
}

/// The right one of a file's `own` readings, judged by those of `all` files in the download.
pub fn choose(own: &[Upload], all: &[Vec<Upload>]) -> Option<Upload> {
    let [early, late] = own else { return own.first().cloned() };
    let digits = |upload: &Upload| (upload.account.id.len(), upload.order.to_string().len());
    let plain = || all.iter().filter(|readings| readings.len() == 1).map(|readings| &readings[0]);
    // A file's id is unique, and a student's other files show the student's id.
    let is_repeated = |readings: &&Vec<Upload>| {
        readings.first().is_some_and(|it| (&it.account, it.order) == (&early.account, early.order))
    };
    if all.iter().filter(is_repeated).count() > 1 {
        return Some(late.clone());
    }
    if let Some(known) = own.iter().find(|one| plain().any(|other| other.account == one.account)) {
        return Some(known.clone());
    }
    // The ids of one course are of about one length.
    let fits = |one: &Upload| plain().any(|other| digits(other) == digits(one));
    let is_group = digits(early).0 <= MAX_GROUP_DIGITS && digits(late).0 > MAX_GROUP_DIGITS;
    let (likely, other) = match (fits(early), fits(late)) {
        (true, false) => return Some(early.clone()),
        (false, true) => return Some(late.clone()),
        (false, false) if is_group => return Some(late.clone()),
        _ => (early, late),
    };
    let identity = Identity::Or(other.account.id.clone());
    Some(Upload { account: Account { identity, ..likely.account.clone() }, ..likely.clone() })
}
