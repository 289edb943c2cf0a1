//! Links an entry's library, and lets the linker choose among the files that may not belong in it.

use anyhow::Result;

use super::compiler::{Compilers, Object};
use super::project::{Role, Unit};
use crate::job::Job;

/// All of the author's own code is tried first, because nothing refers to a file that only has a
/// static constructor. If that does not link, the linker takes only what the interface needs.
pub fn library(job: &Job, compilers: &Compilers, units: &[Unit]) -> Result<()> {
    let (own, spare) = units.split_at(units.partition_point(|unit| unit.role != Role::Spare));
    let mut objects = Objects { job, compilers, made: Vec::new(), errors: String::new() };
    let linked = match own {
        [only] => compilers.build_alone(job, only)?,
        _ => {
            objects.compile(own)?;
            compilers.link(job, &objects.made, &[])?.map(drop)
        }
    };
    let Err(first_error) = linked else { return Ok(()) };
    if units.len() == 1 {
        return Err(job.compile_error(&first_error));
    }
    objects.compile(if own.len() == 1 { units } else { spare })?;

    let Objects { made, errors, .. } = objects;
    let (required, offered) =
        made.split_at(made.partition_point(|it| it.unit.role == Role::Required));
    // A file that does not compile explains a missing function better than the linker does.
    let taken = compilers
        .link(job, required, offered)?
        .map_err(|said| job.compile_error(&(errors + &said)))?;

    // The linker takes the first file that has a name. That must not be a matter of chance.
    let mut reversed = offered.to_vec();
    let is_tied = |a: &Object, b: &Object| {
        (a.unit.role, a.unit.is_companion) == (b.unit.role, b.unit.is_companion)
    };
    reversed
        .chunk_by_mut(is_tied)
        .filter(|tied| tied[0].unit.role == Role::Helper)
        .for_each(<[_]>::reverse);
    if !is_duplicate(&first_error) {
        return Ok(());
    }
    match compilers.link(job, required, &reversed)? {
        Ok(others) if others != taken => {
            let names: Vec<_> = taken.symmetric_difference(&others).map(String::as_str).collect();
            Err(job.compile_error(&format!(
                "two of its files ({}) define the same name; remove the file that the entry does not \
                 use, or list the right ones in a Makefile\n{first_error}",
                names.join(", ")
            )))
        }
        _ => compilers
            .link(job, required, offered)?
            .map(drop)
            .map_err(|said| job.compile_error(&said)),
    }
}

fn is_duplicate(link_error: &str) -> bool {
    link_error.contains("multiple definition") || link_error.contains("duplicate symbol")
}

struct Objects<'a> {
    job: &'a Job<'a>,
    compilers: &'a Compilers,
    made: Vec<Object<'a>>,
    /// The compiler's message about the first file of the author's own that did not compile.
    errors: String,
}

impl<'a> Objects<'a> {
    fn compile(&mut self, units: &'a [Unit]) -> Result<()> {
        for unit in units {
            match self.compilers.compile(self.job, unit, self.made.len())? {
                Ok(object) => self.made.push(object),
                Err(said) if unit.role == Role::Required => {
                    return Err(self.job.compile_error(&said));
                }
                Err(said)
                    if self.errors.is_empty()
                        && (unit.role == Role::Helper || unit.is_companion) =>
                {
                    self.errors = said
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}
