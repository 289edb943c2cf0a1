//! Plays the ladder's missing games and then the final's, and publishes the standings.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use tetris_engine::model::machine_kind;
use tetris_engine::model::results::Results;
use tetris_engine::model::spec::{Contestant, Match};
use tetris_engine::model::version::Version;
use tetris_engine::schedule::{MatchOptions, MatchRun, Plan, play_match};
use tetris_engine::standings::Standings;
use tetris_engine::store::{Change, Entrant, Store};

use crate::contest::{Contest, Phase, RETRY_AFTER, lock};
use crate::matchmaking;

const PRUNE_EVERY: Duration = Duration::from_secs(10 * 60);

/// What anybody may see, made once for all readers.
#[derive(Default)]
pub struct Published {
    pub phase: Phase,
    /// The ladder's, or the final's once that is played. `None` while nobody has played.
    pub results: Option<Results>,
    pub section: String,
    pub json: Vec<u8>,
    /// Counts the publications.
    pub number: u64,
}

struct Ladder<'a> {
    contest: &'a Contest,
    store: Store,
    /// The ladder as it was last stored. An entrant's older version stays on it until the new one has played.
    shown: Vec<Contestant>,
    /// What the last step that found nothing to do was based on.
    settled: Option<(Vec<Entrant>, Stage)>,
    /// When the machine last failed at each version's games.
    failed: HashMap<String, Instant>,
    pruned: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Ladder { is_open: bool },
    Final,
    Closed,
}

impl Stage {
    fn phase(self) -> Phase {
        match self {
            Self::Ladder { is_open: true } => Phase::Open,
            Self::Ladder { is_open: false } | Self::Final => Phase::Final,
            Self::Closed => Phase::Closed,
        }
    }
}

pub fn work(contest: &Contest) {
    let (_playing, mut ladder) = (lock(&contest.playing), None);
    contest.keep_working(|| match &mut ladder {
        Some(ladder) => Ladder::step(ladder),
        None => {
            ladder = Some(Ladder::open(contest)?);
            Ok(true)
        }
    });
}

/// Publishes what the result file holds, so that the first reader after a start has standings.
pub fn publish_stored(contest: &Contest) -> Result<()> {
    let mut ladder = Ladder::open(contest)?;
    match ladder.stage()?.phase() {
        Phase::Closed => ladder.publish(Phase::Closed, Some(contest.name())),
        phase => ladder.publish_ladder(&ladder.store.entrants(contest.name())?, phase).map(drop),
    }
}

impl<'a> Ladder<'a> {
    fn open(contest: &'a Contest) -> Result<Self> {
        let store = Store::open(&contest.options.db, contest.options.scheduler.host.clone())?;
        let stored = store.match_if_any(&contest.house.of.name)?;
        Ok(Self {
            contest,
            store,
            shown: stored.map(|of| of.contestants).unwrap_or_default(),
            settled: None,
            failed: HashMap::new(),
            pruned: Instant::now(),
        })
    }

    fn stage(&self) -> Result<Stage> {
        let (contest, store) = (self.contest, &self.store);
        Ok(match contest.is_open(store)? {
            _ if store.is_closed(contest.name())? => Stage::Closed,
            false if store.queue(contest.name())?.is_empty() => Stage::Final,
            is_open => Stage::Ladder { is_open },
        })
    }

    fn step(&mut self) -> Result<bool> {
        let (contest, store) = (self.contest, &self.store);
        if self.pruned.elapsed() > PRUNE_EVERY
            && let Ok(_machine) = contest.machine.try_write()
        {
            tetris_entry::cache::tidy_again()?;
            self.pruned = Instant::now();
        }
        let stage = self.stage()?;
        let state = (store.entrants(contest.name())?, stage);
        if self.settled.as_ref() == Some(&state) {
            return Ok(false);
        }
        self.settled = None;
        let is_done = match stage {
            Stage::Closed => self.publish(Phase::Closed, Some(contest.name())).map(|()| true)?,
            Stage::Final => self.play_final(&state.0)?,
            Stage::Ladder { .. } => self.play_next(&state.0, stage.phase())?,
        };
        self.settled = is_done.then_some(state);
        Ok(!is_done && self.failed.is_empty())
    }

    /// Publishes all that has been played, and plays one more contestant's games. Says whether none was left.
    fn play_next(&mut self, entrants: &[Entrant], phase: Phase) -> Result<bool> {
        self.failed.retain(|_, since| since.elapsed() < RETRY_AFTER);
        let mut waiting = self.publish_ladder(entrants, phase)?;
        let again = self.take_replays(entrants, |of| of)?;
        let is_done = waiting.is_empty() && again.is_empty() && self.failed.is_empty();
        waiting.retain(|of| !self.failed.contains_key(&of.contestants[0].version));
        // The oldest submission has waited longest, so nobody gets ahead by uploading often.
        waiting.sort_by_key(|of| {
            entrants
                .iter()
                .find(|it| it.name == of.contestants[0].name)
                .and_then(|it| it.active.clone())
        });
        let next = waiting.into_iter().take(1).map(|of| (of, false));
        for (of, is_fresh) in again.into_iter().map(|of| (of, true)).chain(next) {
            let version = of.contestants[0].version.clone();
            if let Err(error) = self.play(of, is_fresh) {
                self.contest.report(&error);
                self.failed.insert(version, Instant::now());
            }
        }
        Ok(is_done)
    }

    /// The games of each contestant that is to play them again, as `stage` makes them of the ladder's.
    /// The request is cleared first, so that a kill cannot make it count twice.
    fn take_replays(
        &self,
        entrants: &[Entrant],
        stage: impl Fn(Match) -> Match,
    ) -> Result<Vec<Match>> {
        let (contest, mut replays) = (self.contest, Vec::new());
        let all = stage(contest.ladder_of(contest.contestants(entrants)));
        for entrant in entrants.iter().filter(|one| one.plays_again) {
            self.store.change_entrant(contest.name(), entrant.id, Change::PlaysAgain(false))?;
            let Some(index) = all.contestants.iter().position(|one| one.name == entrant.name)
            else {
                continue;
            };
            let mut own = all.clone();
            own.contestants.swap(0, index);
            replays.push(match own.is_versus() {
                true => {
                    own.pairings.retain(|pairing| pairing[0] == 0);
                    matchmaking::played_part(
                        &own,
                        &self.store.missing(&own, Some(&machine_kind()))?,
                    )
                }
                false => Match { contestants: own.contestants[..1].into(), ..own },
            });
        }
        Ok(replays)
    }

    /// The cache may have been pruned, so each program is staged again from the result file.
    fn plan(&self, of: Match) -> Result<Plan> {
        let version = |one: &Contestant| self.store.version(&one.version).map(Arc::<Version>::new);
        Ok(Plan {
            versions: of.contestants.iter().map(version).collect::<Result<_>>()?,
            of,
            matched: Vec::new(),
        })
    }

    fn play(&self, of: Match, is_fresh: bool) -> Result<()> {
        let wanted = if is_fresh {
            vec![true; of.slot_count()]
        } else {
            self.store.missing(&of, Some(&machine_kind()))?
        };
        self.plan(of)?
            .play(&self.store, &self.contest.options.scheduler, &wanted, |_, _| {
                Ok(ControlFlow::Continue(()))
            })
            .map(drop)
    }

    /// Returns the parts of the ladder that are still to be played.
    fn publish_ladder(&mut self, entrants: &[Entrant], phase: Phase) -> Result<Vec<Match>> {
        let (contest, store, machine) = (self.contest, &self.store, machine_kind());
        let (of, waiting) = match contest.house.of.is_versus() {
            true => self.versus_ladder(entrants)?,
            false => self.solo_ladder(entrants)?,
        };
        if store.match_if_any(&of.name)?.as_ref() != Some(&of) {
            let new: Vec<_> =
                of.contestants.iter().filter(|one| !self.shown.contains(one)).cloned().collect();
            let new = self.plan(contest.ladder_of(new))?;
            store.transaction(|| {
                store.forget_runs(&of.name)?;
                store.add_contestants(&new.of.contestants, &new.versions)?;
                if of.slot_count() == 0 {
                    Ok(())
                } else {
                    store.add_match(&of, &[], Some(&machine), &[])
                }
            })?;
        }
        self.publish(phase, Some(&*of.name).filter(|_| of.slot_count() > 0))?;
        self.shown = of.contestants;
        Ok(waiting)
    }

    /// The pairings that have been played, and the next to play.
    fn versus_ladder(&self, entrants: &[Entrant]) -> Result<(Match, Vec<Match>)> {
        let (contest, machine) = (self.contest, machine_kind());
        let all = contest.ladder_of(contest.contestants(entrants));
        let of = matchmaking::played_part(&all, &self.store.missing(&all, Some(&machine))?);
        let can_play = |index: usize| !self.failed.contains_key(&of.contestants[index].version);
        let next =
            matchmaking::next_pairing(&self.store.results_of(&of, Some(&machine))?, can_play);
        let two = |pair: [usize; 2]| pair.map(|index| of.contestants[index].clone()).into();
        let next = next.map(|pair| contest.ladder_of(two(pair)));
        Ok((of, next.into_iter().collect()))
    }

    /// The contestants that have played, and each that has not.
    fn solo_ladder(&self, entrants: &[Entrant]) -> Result<(Match, Vec<Match>)> {
        let (contest, store, machine) = (self.contest, &self.store, machine_kind());
        let has_played = |one: &Contestant| {
            anyhow::Ok(
                !store
                    .missing(&contest.ladder_of(vec![one.clone()]), Some(&machine))?
                    .contains(&true),
            )
        };
        let (mut ready, mut waiting) = (Vec::new(), Vec::new());
        for wanted in contest.contestants(entrants) {
            if has_played(&wanted)? {
                ready.push(wanted);
                continue;
            }
            if let Some(older) = self.shown.iter().find(|one| one.name == wanted.name)
                && has_played(older)?
            {
                ready.push(older.clone());
            }
            waiting.push(contest.ladder_of(vec![wanted]));
        }
        Ok((contest.ladder_of(ready), waiting))
    }

    /// Says whether every game was played.
    fn play_final(&mut self, entrants: &[Entrant]) -> Result<bool> {
        let contest = self.contest;
        let _no_builds = contest.machine.write().unwrap_or_else(PoisonError::into_inner);
        for late in self.publish_ladder(entrants, Phase::Final)? {
            self.play(late, false)?;
        }
        self.publish_ladder(entrants, Phase::Final)?;
        let final_of = |ladder| {
            let mut of = Match { name: contest.name().into(), ..ladder };
            contest.secret.apply(&mut of);
            of
        };
        for again in self.take_replays(entrants, final_of)? {
            self.play(again, true)?;
        }
        let mut plan = self.plan(final_of(contest.ladder_of(contest.contestants(entrants))))?;
        if plan.of.slot_count() == 0 {
            return Ok(true);
        }
        let options =
            MatchOptions { slurm: contest.options.slurm.clone(), ..MatchOptions::default() };
        let run = play_match(&mut plan, &self.store, &options, &contest.options.scheduler)?;
        anyhow::ensure!(
            matches!(run, MatchRun::Played { is_whole: true, .. }),
            "the final lacks games, which will be tried again"
        );
        self.publish(Phase::Played, Some(contest.name())).map(|()| true)
    }

    fn publish(&self, phase: Phase, name: Option<&str>) -> Result<()> {
        let contest = self.contest;
        let results =
            name.map(|name| self.store.in_public(|| self.store.results(Some(name)))).transpose()?;
        let (section, json) = match results.as_ref().map(Standings::new) {
            Some(standings) => {
                let is_final = matches!(phase, Phase::Played | Phase::Closed);
                (
                    tetris_report::parts::standings(
                        &standings,
                        is_final,
                        crate::web::contestant_link,
                    )?,
                    (contest.options.standings_json)(&standings)?,
                )
            }
            None => (
                String::new(),
                json!({"match": contest.house.of.name, "standings": []}).to_string().into(),
            ),
        };
        let mut published = lock(&contest.published);
        if (published.phase, &published.json) != (phase, &json) {
            tracing::info!(?phase, "published the standings");
            *published =
                Arc::new(Published { phase, results, section, json, number: published.number + 1 });
        }
        Ok(())
    }
}
