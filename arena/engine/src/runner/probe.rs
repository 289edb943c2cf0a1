//! Finds out whether a contestant loads, before any game is planned for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tetris_common::{Host, host_failure};
use tetris_entry::program::Kind;
use tetris_player::{Abilities, Refusal, RuleSet};

use super::blame;
use super::channel::Phase;
use super::ending::{Ending, Stop};
use super::supervise::{FROZEN, LOOK_EVERY, spawn};
use super::watchdog::{Progress, Watchdog};
use super::wire::Report;
use crate::model::spec::{Limits, Scenario};
use crate::model::version::Version;

/// Loads a contestant in a runner and gives it its params, without playing.
pub fn probe(
    version: &Arc<Version>,
    rules: RuleSet,
    limits: Limits,
    host: &dyn Host,
) -> Result<Result<Abilities, Refusal>> {
    tetris_sandbox::warn_of_missing_guards(host);
    let scenario = Arc::new(Scenario::standard(rules));
    let mut runner = spawn(version, Arc::clone(&scenario), limits, None, |_| {})?;
    let mut watchdog = Watchdog::new(runner.id(), &scenario, limits, false);
    let stop = loop {
        let before = Instant::now();
        if runner.wait(LOOK_EVERY)? || runner.shared().phase() == Phase::Done {
            break None;
        }
        if host.is_cancelled() {
            bail!("interrupted");
        }
        if before.elapsed() > FROZEN {
            watchdog.excuse(before.elapsed());
        }
        if let Some(reason) =
            watchdog.check(Progress { phase: Phase::Loading, written: 0, think: Duration::ZERO })
        {
            break Some(Stop::Overstay(reason));
        }
        if runner.has_filled_scratch() {
            break Some(Stop::FullScratch);
        }
    };
    let ending = Ending::find(&mut runner, stop, &version.program, limits)?;
    let mut refusal = match Report::receive(runner.shared()) {
        _ if ending.has_filled_scratch => return Ok(Err(Refusal::new(ending.detail))),
        Some(Report::Loaded(abilities)) => return Ok(Ok(abilities)),
        Some(Report::Refused(refusal)) => refusal,
        Some(Report::HostFailed(why)) if version.program.kind != Kind::Library => {
            return Err(host_failure!("{why}"));
        }
        _ => Refusal::new(ending.detail),
    };
    refusal.message = runner.without_paths(&refusal.message);
    let output = runner.output();
    drop(runner);
    blame::check_failure(&version.program, limits)?;
    let lines: Vec<_> = output.trim_end().lines().collect();
    refusal.output =
        lines[lines.len().saturating_sub(12)..].iter().map(|&line| line.into()).collect();
    Ok(Err(refusal))
}
