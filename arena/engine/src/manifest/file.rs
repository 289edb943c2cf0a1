//! From a manifest's text to its draft, with the checks that need the text itself.

use std::path::Path;

use tetris_common::problem::{Place, Problem, quoted};
use tetris_common::yaml::{self, Document, Map, Pairs};

use super::draft::Draft;
use super::{drawings, resolve, values};

pub fn draft(file: &Document) -> Result<Map<Draft>, Problem> {
    let mut draft: Map<Draft> = file.read()?.ok_or_else(|| {
        let message = "the manifest is empty; start with `contestants: [{builtin: dellacherie}]`";
        Problem::new(Place { line: 1, column: 0, length: 1 }, message)
    })?;
    let folder = Path::new(&file.page.name).parent().unwrap_or(Path::new(""));
    for contestant in &mut draft.keys.contestants {
        check_params(file, &contestant.params, contestant.locations.get("params"))?;
        contestant.folder = folder.into();
        // A pattern's matches lose the manifest's folder, so it is joined here.
        for path in &mut contestant.build_files {
            *path = folder.join(resolve::as_it_exists(folder, path));
        }
    }
    let lines: Vec<&str> = file.page.text.lines().collect();
    let mut pieces =
        draft.keys.scenarios.iter().filter_map(|one| file.place(one.locations.get("pieces")?));
    match pieces.find_map(|key| drawings::lost_in_comment(&lines, key)) {
        Some(place) => Err(Problem::new(place, yaml::QUOTE_DRAWINGS)),
        None => Ok(draft),
    }
}

fn check_params(file: &Document, params: &Pairs, whole: Option<yaml::Span>) -> Result<(), Problem> {
    for (key, value) in &params.0 {
        let at_key = |why| Problem::new(key.span.or(whole).and_then(|key| file.place(key)), why);
        values::param_key(&key.text).and_then(|_| values::word(&value.text)).map_err(at_key)?;
        if file.is_missing(value) {
            let fix = Pairs::explain_missing_value(&key.text);
            return Err(at_key(format!("the param {} has no value; {fix}", quoted(&key.text))));
        }
    }
    Ok(())
}
