//! `arena serve`: a contest that entrants enter in a browser. This crate promises no API.
//!
//! A request only reads or records something in the result file. `review` takes uploads from the
//! queue there, and `ladder` plays whatever games the active versions lack. Both are safe to run
//! twice, so a restart after a kill needs no recovery.

mod contest;
mod entrants;
mod ladder;
mod matchmaking;
mod review;
mod tokens;
mod web;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Result;
use tetris_common::{bad_input, host_failure};

pub use contest::Options;
pub use entrants::{Invitation, invite};
pub use tokens::link;

/// Where the server listens unless it is told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

/// A contest that is ready to be served.
pub struct Server {
    contest: Arc<contest::Contest>,
    pub organiser_link: String,
}

impl Server {
    /// Builds the house's contestants, draws the final's seed, and makes a new link for the organiser.
    pub fn start(options: Options) -> Result<Self> {
        if let Some(lack) = tetris_sandbox::missing_guards().first() {
            return Err(bad_input!(
                "the server plays strangers' code, and {lack}; run it on a current Linux"
            ));
        }
        let (contest, token) = (contest::Contest::open(options)?, tokens::draw()?);
        contest.write(|store| {
            store.set_contest_address(contest.name(), &contest.options.address)?;
            store.set_organiser(contest.name(), &tokens::hash(&token))
        })?;
        ladder::publish_stored(&contest)?;
        Ok(Self {
            organiser_link: link(&contest.options.address, &token),
            contest: Arc::new(contest),
        })
    }

    /// Serves until the host cancels the work.
    pub fn run(self, listener: TcpListener) -> Result<()> {
        // With two, one slow build leaves the queue moving.
        let reviewers = self.contest.options.scheduler.jobs().max(2);
        let jobs = std::iter::repeat_n(review::work as fn(&contest::Contest), reviewers)
            .chain([ladder::work as fn(&contest::Contest)]);
        for job in jobs {
            let contest = self.contest.clone();
            let started = std::thread::Builder::new().spawn(move || job(&contest));
            started.map_err(|error| host_failure!("cannot start a thread: {error}"))?;
        }
        web::serve(self.contest.clone(), listener)?;
        self.contest.wait_for_games_to_stop();
        Ok(())
    }
}
