//! Measures a command's calls so that other programs do not cost it time, and its own threads and
//! processes do not win it any.
//!
//! A call is charged its wall time less the time that other programs or the host held the core, and
//! never less than the processor time that the command's whole process tree has used since the last call.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tetris_common::usage::{self, Load, Usage};
use tetris_player::Charge;

/// If less than this is unexplained, nothing else has run, and `/proc` need not be read.
const NEGLIGIBLE: Duration = Duration::from_micros(50);
/// The threads are read at least this often, so that their old waits cannot add up.
const MAX_CENSUS_AGE: Duration = Duration::from_millis(5);
/// If more tasks than this have started between two censuses, they are not looked up.
const MAX_NEW_TASKS: u32 = 64;
/// The host's time is costly to read. It is read after a call that was idle for this long, and
/// otherwise just often enough that old stalls cannot add up.
const STALL: Duration = Duration::from_millis(5);
const MAX_STOLEN_AGE: Duration = Duration::from_millis(100);

pub struct Meter {
    keeper: u32,
    /// The processor time of each of the command's processes, and of this thread, at `read_at`.
    processes: HashMap<u32, Duration>,
    own: Duration,
    read_at: Instant,
    census: Census,
    /// The command's processor time since the census.
    used_since_census: Duration,
    /// What it used while it was meant to be paused. Its next call pays for that.
    out_of_turn: Duration,
    /// The last [`usage::stolen_time`], and when it was read.
    stolen: (Option<(u32, Duration)>, Instant),
}

/// What `/proc` said of every thread at one moment.
struct Census {
    at: Instant,
    threads: HashMap<String, Usage>,
    own_wait: Duration,
    /// The processor time of children that have ended and been waited for.
    reaped: Duration,
    load: Load,
    processes: Vec<u32>,
}

impl Census {
    fn take(keeper: u32) -> Self {
        // First, so that any task which the listing misses has a later number.
        let load = Load::read().unwrap_or_default();
        let (mut threads, mut processes) = (HashMap::new(), Vec::new());
        for (process, folders) in usage::process_tree(keeper).skip(1) {
            processes.push(process);
            threads.extend(folders.into_iter().map(|it| (it.clone(), Usage::of_thread(&it))));
        }
        let reaped = processes.iter().map(|&process| usage::reaped_time(process)).sum();
        let own_wait = Usage::of_thread("thread-self").waited;
        Self { at: Instant::now(), threads, own_wait, reaped, load, processes }
    }

    /// Whether a process of the command's could have run and vanished unseen since `before`. Its
    /// time would look like another program's. Any task that came and went could be such a
    /// process, unless other programs are seen to want every core.
    fn may_miss_work(&self, before: &Self) -> bool {
        let now = Load::read().unwrap_or_default();
        let is_alive = |task| std::path::Path::new(&format!("/proc/{task}")).exists();
        let all_live = now.last_task.wrapping_sub(before.load.last_task) <= MAX_NEW_TASKS
            && (before.load.last_task + 1..=now.last_task).all(is_alive)
            && before.processes.iter().all(|process| self.processes.contains(process));
        let own = || 1 + self.threads.keys().filter(|thread| usage::is_running(thread)).count();
        !all_live && now.runnable.saturating_sub(own()) < usage::online_processors()
    }
}

impl Meter {
    /// For the command that this keeper has started. The calling thread makes the calls.
    pub fn start(keeper: u32) -> Self {
        let (census, zero) = (Census::take(keeper), Duration::ZERO);
        let (processes, own, read_at) = (HashMap::new(), usage::thread_time(), Instant::now());
        let mut meter = Self {
            keeper,
            processes,
            own,
            read_at,
            census,
            used_since_census: zero,
            out_of_turn: zero,
            stolen: (usage::stolen_time(), read_at),
        };
        meter.read_processes();
        meter.used_since_census = zero;
        meter
    }

    /// The command has been paused until now, so that time is no part of its next call.
    pub fn resume(&mut self) {
        let stray = self.measure(Duration::ZERO).time;
        self.out_of_turn += stray;
    }

    /// The charge for a call that has just returned after this wall time.
    pub fn charge(&mut self, wall: Duration) -> Charge {
        let charge = self.measure(wall);
        Charge { time: charge.time + std::mem::take(&mut self.out_of_turn), ..charge }
    }

    fn measure(&mut self, wall: Duration) -> Charge {
        let (now, own_total) = (Instant::now(), usage::thread_time());
        let elapsed = now - std::mem::replace(&mut self.read_at, now);
        let own = own_total.saturating_sub(std::mem::replace(&mut self.own, own_total));
        let mut used = self.read_processes();
        let is_explained = elapsed.saturating_sub(used + own) < NEGLIGIBLE;
        if is_explained && now.saturating_duration_since(self.census.at) < MAX_CENSUS_AGE {
            return Charge { time: wall.max(used), ..Charge::default() };
        }

        let before = std::mem::replace(&mut self.census, Census::take(self.keeper));
        used += self.read_processes();
        let change = |(thread, after): (&String, &Usage)| {
            after.since(before.threads.get(thread).copied().unwrap_or_default())
        };
        let threads: Vec<_> = self.census.threads.iter().map(change).collect();
        let own_wait = self.census.own_wait.saturating_sub(before.own_wait);
        let waited = wait_for_others(&threads, own_wait, used, own)
            .saturating_sub(elapsed.saturating_sub(wall + own));
        let unexplained = wall.saturating_sub(used);
        let waited = waited.min(unexplained);
        // Threads and processes that have ended take their waits with them.
        let all = std::mem::take(&mut self.used_since_census)
            + self.census.reaped.saturating_sub(before.reaped);
        let ended = all.saturating_sub(threads.iter().map(|thread| thread.ran).sum());
        let is_sure = waited.is_zero() || !self.census.may_miss_work(&before);
        let refunded = if is_sure { waited } else { Duration::ZERO };
        let stolen = self.stolen_during(unexplained - waited);
        let doubtful = (waited + ended).min(unexplained - stolen) - refunded;
        let refunded = refunded + stolen;
        Charge { time: (wall - refunded).max(used), refunded, doubtful }
    }

    /// How much of a call's idle time a virtual machine's host may have taken.
    fn stolen_during(&mut self, idle: Duration) -> Duration {
        if idle < STALL && self.stolen.1.elapsed() < MAX_STOLEN_AGE {
            return Duration::ZERO;
        }
        let now = usage::stolen_time();
        let (before, _) = std::mem::replace(&mut self.stolen, (now, Instant::now()));
        let on_one_core = now.zip(before).filter(|(now, before)| now.0 == before.0);
        on_one_core.map_or(Duration::ZERO, |(now, before)| now.1.saturating_sub(before.1).min(idle))
    }

    /// The processor time that the listed processes have used since they were last read.
    fn read_processes(&mut self) -> Duration {
        let mut used = Duration::ZERO;
        self.processes.retain(|process, _| self.census.processes.contains(process));
        for &process in &self.census.processes {
            let Some(total) = usage::process_time(process) else { continue };
            used += total.saturating_sub(self.processes.insert(process, total).unwrap_or_default());
        }
        self.used_since_census += used;
        used
    }
}

/// The waits that the command's own work and the caller's cannot explain. The command has `used`
/// processor time since the last call, and the calling thread `own`.
fn wait_for_others(
    threads: &[Usage],
    own_wait: Duration,
    used: Duration,
    own: Duration,
) -> Duration {
    let ran: Duration = threads.iter().map(|thread| thread.ran).sum();
    let unexplained = |thread: &Usage| {
        let siblings = (ran.max(used) - thread.ran).min(used);
        thread.waited.saturating_sub(siblings + own)
    };
    threads.iter().map(unexplained).sum::<Duration>() + own_wait.saturating_sub(used)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_wait_for_each_other_earn_no_refund() {
        let ms = Duration::from_millis;
        for (what, threads, own_wait, expected) in [
            ("alone", &[(10, 0)][..], 0, 0),
            ("the caller waits for the command", &[(10, 0)], 10, 0),
            ("beside a busy loop", &[(10, 9)], 0, 9),
            ("three busy threads", &[(10, 20), (10, 20), (10, 20)], 0, 0),
            ("a compiler thread and a busy loop", &[(10, 9), (2, 10)], 0, 7),
        ] {
            let usage = |&(ran, waited)| Usage { ran: ms(ran), waited: ms(waited) };
            let threads: Vec<_> = threads.iter().map(usage).collect();
            let used = threads.iter().map(|thread| thread.ran).sum();
            assert_eq!(
                wait_for_others(&threads, ms(own_wait), used, ms(0)),
                ms(expected),
                "{what}"
            );
        }
    }
}
