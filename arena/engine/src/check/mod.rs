//! Tries a contestant on the boards, pieces and clocks that authors tend to forget.

mod cases;
pub mod positions;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use tetris_common::text::counted;
use tetris_player::{Hotspot, RuleSet};
use tetris_sdk::{End, Rules};

use crate::model::outcome::Outcome;
use crate::model::record::Replay;
use crate::model::spec::{Limits, RecordMode};
use crate::model::version::Version;
use crate::model::versus;
use crate::runner::{Finish, Job, Scheduler};
use crate::schedule::Admitted;
use crate::standings::{is_faulty_end, notable_share};

pub use self::cases::Case;

pub const SEED: u64 = 1;
/// Bots give up a versus game that is lost, which is no fault from this height on.
const HOPELESS_HEIGHT: u32 = 16;

/// How a case went.
#[derive(Debug)]
pub struct Finding {
    pub has_passed: bool,
    /// Unescaped.
    pub account: String,
    /// About a case that has passed.
    pub warning: Option<String>,
}

/// Where a compiled script needed the interpreter, over all cases.
#[derive(Default)]
pub struct Profile {
    think: Duration,
    hotspots: Vec<Hotspot>,
}

impl Profile {
    fn add(&mut self, outcome: &Outcome) {
        self.think += outcome.think;
        for hotspot in &outcome.hotspots {
            match self.hotspots.iter_mut().find(|known| known.place == hotspot.place) {
                Some(known) => known.time = known.time.saturating_add(hotspot.time),
                None => self.hotspots.push(hotspot.clone()),
            }
        }
    }

    /// The share of the thinking time that was interpreted, if that is worth a remark.
    pub fn notable_share(&self) -> Option<f64> {
        let times = self.hotspots.iter().map(|hotspot| hotspot.time);
        notable_share(times.fold(Duration::ZERO, Duration::saturating_add), self.think, 1)
    }

    /// Each place with its share of the thinking time, the costliest first.
    pub fn places(&self) -> Vec<(&str, f64)> {
        let share = |hotspot: &Hotspot| hotspot.time.div_duration_f64(self.think).min(1.0);
        let mut places: Vec<_> =
            self.hotspots.iter().map(|it| (it.place.as_str(), share(it))).collect();
        places.sort_by(|a, b| b.1.total_cmp(&a.1));
        places
    }
}

impl Finding {
    fn passed(account: String) -> Self {
        Self { has_passed: true, account, warning: None }
    }

    fn failed(account: String) -> Self {
        Self { has_passed: false, account, warning: None }
    }
}

pub struct Check {
    pub contestant: Admitted,
    /// `None` is the challenge, and one game of each other rule set that the contestant can play.
    pub rules: Option<RuleSet>,
    pub limits: Limits,
    pub scheduler: Scheduler,
}

impl Check {
    /// Plays the cases, and reports each in their fixed order.
    pub fn run(
        &self,
        profile: &mut Profile,
        mut report: impl FnMut(&Case, Finding) -> Result<()>,
    ) -> Result<Finish> {
        let rules = self.rules.unwrap_or_default();
        if rules == RuleSet::Versus {
            return self.play_cases(&Case::versus(), profile, &mut report);
        }
        let mut cases: Vec<Case> = Case::awkward(rules).collect();
        if self.rules.is_none() && self.contestant.abilities.place {
            let others = Rules::ALL.iter().map(|&other| other.into());
            cases.extend(others.filter(|&other| other != rules).map(Case::under));
        }
        let repeated = Case::repeated(rules);
        let job = self.job(&repeated)?;

        let Some(first) = self.play_one(&job)? else { return Ok(Finish::Interrupted) };
        profile.add(&first);
        let first_ended = SystemTime::now();

        let finish = self.play_cases(&cases, profile, &mut report)?;
        if finish != Finish::Done {
            return Ok(finish);
        }

        wait_for_the_second_after(first_ended);
        let Some(second) = self.play_one(&job)? else { return Ok(Finish::Interrupted) };
        report(&repeated, compare(&job, [first, second])?)?;
        Ok(Finish::Done)
    }

    fn play_cases(
        &self,
        cases: &[Case],
        profile: &mut Profile,
        report: &mut dyn FnMut(&Case, Finding) -> Result<()>,
    ) -> Result<Finish> {
        let jobs = cases.iter().map(|case| self.job(case)).collect::<Result<Vec<_>>>()?;
        let (mut waiting, mut reported) = (BTreeMap::new(), 0);
        self.scheduler.play(jobs.iter().cloned().enumerate(), |index, mut outcome| {
            profile.add(&outcome);
            let mut finding = judge(&outcome);
            if outcome.opponent.is_some() && outcome.end == End::IllegalPlacement {
                let job = &jobs[index];
                let game = versus::Replay::new(&job.scenario, job.seed, outcome.record.reader()?)?
                    .finish()?;
                let view = game.view(job.seat);
                finding.has_passed = view.field.board.height() + view.pending >= HOPELESS_HEIGHT;
            }
            waiting.insert(index, finding);
            while let Some(finding) = waiting.remove(&reported) {
                report(&cases[reported], finding)?;
                reported += 1;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn job(&self, case: &Case) -> Result<Job> {
        let job =
            Job::new(self.contestant.version.clone(), case.scenario()?.into(), SEED, self.limits);
        Ok(Job { opponent: case.opponent().and_then(Version::builtin).map(Into::into), ..job })
    }

    fn play_one(&self, job: &Job) -> Result<Option<Outcome>> {
        let mut played = None;
        self.scheduler.play(
            [((), Job { record: RecordMode::Full, ..job.clone() })],
            |(), outcome| {
                played = Some(outcome);
                Ok(ControlFlow::Continue(()))
            },
        )?;
        Ok(played)
    }
}

/// `srand(time(NULL))` gives two games the same numbers if they start in the same second.
fn wait_for_the_second_after(moment: SystemTime) {
    // The coarse clock that `time` reads can be a few milliseconds behind.
    const LAG: Duration = Duration::from_millis(20);
    let into_second = moment.duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos();
    let wait = Duration::from_secs(1) + LAG - Duration::from_nanos(into_second.into());
    std::thread::sleep(wait.saturating_sub(moment.elapsed().unwrap_or_default()));
}

/// Topping out and running out of time are ways to lose, not faults.
fn judge(outcome: &Outcome) -> Finding {
    let (pieces, rows) =
        (counted(outcome.score.pieces, "piece"), counted(outcome.score.rows, "row"));
    let account = format!("{} after {pieces} and {rows}", outcome.end);
    let has_failed = is_faulty_end(outcome.end) || outcome.failed_after_game;
    match (has_failed, outcome.detail.clone()) {
        (true, Some(detail)) => Finding::failed(format!("{account}: {detail}")),
        (true, None) => Finding::failed(account),
        // A remark on a legal end, such as a late last answer.
        (false, warning) => Finding { warning, ..Finding::passed(account) },
    }
}

fn compare(job: &Job, mut games: [Outcome; 2]) -> Result<Finding> {
    if let Some(failure) = games.iter().map(judge).find(|finding| !finding.has_passed) {
        return Ok(failure);
    }
    let [first, second] = &mut games;
    let mut first = Replay::new(&job.scenario, job.seed, first.record.reader()?)?;
    let mut second = Replay::new(&job.scenario, job.seed, second.record.reader()?)?;
    loop {
        let pieces = first.game().score().pieces;
        return Ok(match (first.step()?, second.step()?) {
            (None, None) => Finding::passed(format!(
                "the same answers twice, over {}",
                counted(pieces, "piece")
            )),
            (one, other) if one == other => continue,
            _ => Finding::failed(format!(
                "two equal games got different answers for piece {}",
                pieces + 1
            )),
        });
    }
}
