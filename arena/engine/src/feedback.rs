//! What an entrant may be told of their own entry, even while the round is sealed.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use tetris_common::{host_failure, text};
use tetris_entry::BuildOptions;
use tetris_sdk::End;

use crate::check::{Check, Profile};
use crate::model::spec::{Contestant, Entry, Limits, Match, Scenario, Source};
use crate::runner::{Finish, Job, Scheduler};
use crate::schedule::{Admission, Admitted};
use crate::standings::is_faulty_end;
use crate::store::{Filter, Store};

/// How many games of each scenario stand in for those of a sealed round.
const PRACTICE_GAMES: u64 = 3;
const MAX_ERRORS: usize = 10;

/// The text for one entrant, which is safe for a terminal.
pub struct Feedback {
    pub name: String,
    pub text: String,
}

/// Gives `deliver` the feedback of each contestant of a match, and of each entry that it refused.
pub fn for_match(
    store: &Store,
    name: &str,
    scheduler: &Scheduler,
    mut deliver: impl FnMut(Feedback) -> Result<()>,
) -> Result<()> {
    let of = store.stored_match(name)?;
    let mut send = |name: &str, sections: Vec<(&str, String)>| {
        let sections: String = sections
            .iter()
            .map(|(title, text)| format!("\n== {title}\n\n{}\n", text.trim_end()))
            .collect();
        let text =
            text::printable_lines(&format!("Feedback for {name} in {}\n{sections}", of.name))
                .into_owned();
        deliver(Feedback { name: name.into(), text })
    };
    for entry in &of.refused {
        send(
            &entry.name,
            vec![(
                "Build",
                format!("Your entry was refused, so it did not play:\n{}", entry.reason),
            )],
        )?;
    }
    let mut progress = scheduler.host.progress(of.contestants.len() as u64, "entries");
    for (done, contestant) in (1..).zip(&of.contestants) {
        send(&contestant.name, sections(store, &of, contestant, scheduler)?)?;
        progress(done);
    }
    Ok(())
}

fn sections(
    store: &Store,
    of: &Match,
    contestant: &Contestant,
    scheduler: &Scheduler,
) -> Result<Vec<(&'static str, String)>> {
    let Contestant { name, version, note, refused_update, .. } = contestant;
    let short = &version[..crate::store::SHORT_HASH.min(version.len())];
    let mut build = match refused_update {
        Some(why) => format!(
            "Your newest entry was refused:\n{why}\n\nYour last good version, {short}, played instead.\n"
        ),
        None => {
            format!("Your entry was built and loaded without errors. Its version is {short}.\n")
        }
    };
    build.extend(note.as_deref());
    let rules = Scenario::rule_sets(&of.scenarios);
    let admission = Admission {
        rules: &rules,
        limits: of.limits,
        build: BuildOptions::default(),
        db: store.path(),
        host: &*scheduler.host,
    };
    let source = Source::Stored { name: name.clone(), selector: version.clone() };
    let admitted = match admission.try_admit(&Entry::new(name.clone(), source, Vec::new()))? {
        Ok(admitted) => admitted,
        Err(refusal) => {
            return Ok(vec![
                ("Build", build),
                ("Check", format!("It cannot be loaded now: {refusal}")),
            ]);
        }
    };
    let mut errors = stored_errors(store, of, contestant)?;
    let mut games = String::new();
    if of.is_sealed() {
        games = format!(
            "The round's games are sealed. These are practice games, on the seeds from 1 to {}.\n",
            PRACTICE_GAMES.min(of.games)
        );
        errors.extend(practice_errors(of, &admitted, scheduler)?);
    }
    errors.truncate(MAX_ERRORS);
    games += &if errors.is_empty() { "No game had an error.".into() } else { errors.join("\n") };
    let check = Check::for_match(admitted, &of.scenarios, of.limits, scheduler);
    Ok(vec![("Build", build), ("Check", check.to_text()?.1), ("Games", games)])
}

impl Check {
    /// The cases under the rules of a match's first scenario.
    pub fn for_match(
        contestant: Admitted,
        scenarios: &[Scenario],
        limits: Limits,
        scheduler: &Scheduler,
    ) -> Self {
        let rules = scenarios.first().map(|first| first.rules());
        Self { contestant, rules, limits, scheduler: scheduler.clone() }
    }

    /// Whether every case passed, and a line for each.
    pub fn to_text(&self) -> Result<(bool, String)> {
        let (mut profile, mut has_passed, mut lines) = (Profile::default(), true, String::new());
        require_done(self.run(&mut profile, |case, finding| {
            has_passed &= finding.has_passed;
            lines += &format!(
                "{}  {:13}  {}\n",
                if finding.has_passed { "pass" } else { "FAIL" },
                case.name,
                finding.account
            );
            if !finding.has_passed {
                lines += &format!(
                    "      To reproduce: arena run YOUR_ENTRY {} --games 1\n",
                    text::shell_line(&case.flags)
                );
            }
            lines.extend(finding.warning.map(|warning| format!("      {warning}\n")));
            Ok(())
        })?)?;
        for (place, share) in
            profile.places().into_iter().take(5).filter(|_| profile.notable_share().is_some())
        {
            lines +=
                &format!("Interpreted for {:.0}% of the thinking time: {place}\n", 100.0 * share);
        }
        Ok((has_passed, lines))
    }
}

fn require_done(finish: Finish) -> Result<()> {
    if finish == Finish::Done { Ok(()) } else { Err(host_failure!("interrupted")) }
}

fn error(
    scenario: &str,
    seed: u64,
    end: End,
    detail: Option<&str>,
    output: &str,
) -> Option<String> {
    let printed = if output.is_empty() {
        String::new()
    } else {
        format!("The end of its output:\n{}\n", output.trim_end())
    };
    (is_faulty_end(end) || detail.is_some()).then(|| {
        format!("{scenario}, seed {seed}: {end}: {}\n{printed}", detail.unwrap_or("no detail"))
    })
}

/// The store gives no seed for a sealed game, nor anything that its contestant wrote.
fn stored_errors(store: &Store, of: &Match, contestant: &Contestant) -> Result<Vec<String>> {
    let filter = Filter {
        contestant: Some(contestant.name.clone()),
        of_match: Some(of.name.clone()),
        ..Filter::default()
    };
    let mut errors = Vec::new();
    store.each_game(&filter, u64::MAX, |game| {
        let seed =
            game.seed.filter(|_| game.version == contestant.version && errors.len() < MAX_ERRORS);
        errors.extend(seed.and_then(|seed| {
            error(&game.scenario.name, seed, game.end, game.detail.as_deref(), &game.output)
        }));
        Ok(())
    })?;
    Ok(errors)
}

fn practice_errors(of: &Match, admitted: &Admitted, scheduler: &Scheduler) -> Result<Vec<String>> {
    let games = of
        .scenarios
        .iter()
        .flat_map(|scenario| (1..=PRACTICE_GAMES.min(of.games)).map(move |seed| (scenario, seed)));
    let jobs = games.map(|(scenario, seed)| {
        (
            (scenario, seed),
            Job::new(admitted.version.clone(), Arc::new(scenario.clone()), seed, of.limits),
        )
    });
    let mut errors = Vec::new();
    require_done(scheduler.play(jobs, |(scenario, seed), outcome| {
        errors.extend(error(
            &scenario.name,
            seed,
            outcome.end,
            outcome.detail.as_deref(),
            &outcome.output,
        ));
        Ok(ControlFlow::Continue(()))
    })?)?;
    errors.sort();
    Ok(errors)
}
