//! Finds the file that one source file names, as its author's computer would have.

use std::path::{Path, PathBuf};

use super::SourceTree;
use crate::language::is_code;
use crate::sources::{below, common_folder, find_file, folder_of, tidy};

impl SourceTree {
    /// The file that `relative` names from the folder of the file `from`, in any letter case. It may
    /// be one that is not listed, and if it lies outside the root, its name is an absolute path.
    pub fn beside(&self, from: &str, relative: &str) -> Option<String> {
        let (root, from) = (self.absolute(""), self.absolute(from));
        let wanted = tidy(&folder_of(&from).join(relative));
        let listed = || self.named(wanted.strip_prefix(&root).ok()?.to_str()?);
        let unlisted = || {
            if relative.starts_with('/') {
                return Some(wanted.clone())
                    .filter(|file| file.is_file() && self.reach.covers(file));
            }
            // A linked file may have its helpers beside the link or beside its target.
            let origin = std::path::absolute(&self.origin).ok().filter(|_| self.is_single_file);
            let mut places = [from.clone()].into_iter().chain(from.canonicalize()).chain(origin);
            let found = places.find_map(|file| find_file(folder_of(&file), relative))?;
            let tidied = Some(tidy(&found)).filter(|tidied| tidied.is_file());
            // A compiler's errors quote what it reads, and only code beside a file is meant for that.
            let is_allowed =
                |file: &PathBuf| self.reach.covers(file) || is_code(file) && self.may_read(file);
            tidied.or_else(|| found.canonicalize().ok()).filter(is_allowed)
        };
        listed().or_else(|| Some(below(&root, &unlisted()?)))
    }

    /// The listed file whose name ends with these folders and this file name, in any letter case.
    /// Of several, it is the one nearest to the file `from`.
    pub fn nearest(&self, from: &str, ending: &str) -> Option<String> {
        let has_ending = |name: &&String| {
            let parts =
                name.len().checked_sub(ending.len()).and_then(|at| name.split_at_checked(at));
            parts.is_some_and(|(start, end)| {
                end.eq_ignore_ascii_case(ending) && (start.is_empty() || start.ends_with('/'))
            })
        };
        let matches = self.names.iter().filter(has_ending);
        let rank = |name: &&String| {
            let shared = name.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
            let is_side_code = crate::find::is_side_code(name);
            (std::cmp::Reverse(shared), is_side_code, !name.ends_with(ending), name.len())
        };
        matches.min_by_key(rank).filter(|_| !ending.is_empty()).cloned()
    }

    /// Gives each of these files a name from their nearest common folder, so that where the entry
    /// lies leaves no trace in its build.
    pub fn stager<'a, Names: Iterator<Item = &'a String>>(
        &'a self,
        names: Names,
    ) -> impl Fn(&str) -> String + use<'a, Names> {
        let paths: Vec<_> = names.map(|name| self.absolute(name)).collect();
        let first = paths.first().map_or(Path::new("/"), |first| folder_of(first));
        let common = common_folder(first, paths.iter());
        move |name| below(&common, &self.absolute(name))
    }

    fn named(&self, name: &str) -> Option<String> {
        if self.contains(name) {
            return Some(name.into());
        }
        self.names.iter().find(|known| known.eq_ignore_ascii_case(name)).cloned()
    }

    fn absolute(&self, name: &str) -> PathBuf {
        let path = self.root.join(name);
        tidy(&std::path::absolute(&path).unwrap_or(path))
    }
}
