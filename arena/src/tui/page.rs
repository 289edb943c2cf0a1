//! What is on the screen, in the game's terms. `draw` finds the room and the characters for it.

use tetris_common::text::counted;
use tetris_grader::Disagreement;
use tetris_sdk::{End, Score};

use super::feed::Ending;
use super::follower::Analysis;
use super::heights::HeightGraph;
use super::printed::Output;
use super::scene::Picture;

/// A key's name, and what it does.
pub type Hint = (&'static str, &'static str);

/// Any text here may be a user's; it is made harmless when it is drawn.
pub struct Page<'a> {
    /// For the terminal's title bar.
    pub title: String,
    pub heading: String,
    /// At least one, all of one scenario.
    pub panes: Vec<Pane<'a>>,
    /// How many candidates to show, if there is room.
    pub candidates: usize,
    pub status: String,
    /// The most useful first: the bottom line has as many as fit.
    pub hints: Vec<Hint>,
    /// Every key, if the user has asked for them.
    pub help: Option<&'static [Hint]>,
    /// For the top of the screen. It may have several lines.
    pub notice: Option<String>,
    pub disagreement: Option<&'a Disagreement>,
}

/// One board and what stands beside it.
pub struct Pane<'a> {
    pub name: &'a str,
    pub picture: Picture<'a>,
    /// Labels and values, for below the score.
    pub figures: Vec<(&'static str, String)>,
    /// Lines to lay over the board.
    pub banner: Vec<String>,
    /// How the game ended, for the frame, where it hides no cell.
    pub end: Option<End>,
    pub ranking: Option<&'a Analysis>,
    /// Whether the ranking is of the piece in the picture.
    pub is_ranking_current: bool,
    pub details: Option<Details<'a>>,
}

/// What `arena watch` shows beside or below a board, if there is room.
pub struct Details<'a> {
    pub heights: &'a HeightGraph,
    /// The piece that is shown, from 0.
    pub piece: u64,
    pub printed: Option<&'a Output>,
}

/// As in "topped out".
pub fn in_words(end: End) -> String {
    end.name().replace('_', " ")
}

/// As in "120 points, 6 pieces, 1 row".
pub fn score_in_words(Score { points, pieces, rows, .. }: Score) -> String {
    [counted(points, "point"), counted(pieces, "piece"), counted(rows, "row")].join(", ")
}

impl Ending {
    /// As in "mine: crashed: stack overflow".
    pub fn account(&self, name: &str) -> String {
        let detail = self.detail.as_ref().map(|detail| format!(": {detail}"));
        format!("{name}: {}{}", in_words(self.end), detail.unwrap_or_default())
    }

    /// Tells an author all that is known of a fault, once the terminal has been restored.
    pub fn report(&self, name: &str) {
        if self.detail.is_some() {
            let output = match self.output.trim_end() {
                "" => String::new(),
                output => format!("\nits last output was:\n    {}", output.replace('\n', "\n    ")),
            };
            crate::note!("{}{output}", self.account(name));
        }
    }
}
