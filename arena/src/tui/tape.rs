//! The latest stretch of a game, in a bounded amount of memory, for going back and forth in.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use tetris_engine::model::record::Answer;

use super::feed::{Ending, Event};
use super::heights::HeightGraph;
use super::printed::OutputLog;
use super::scene::Scene;

/// A step back replays at most one chapter.
const CHAPTER_ANSWERS: usize = 2048;
const CHAPTERS: usize = 128;

/// A run of pieces without a gap.
struct Chapter {
    start: Scene,
    answers: Vec<Answer>,
    pieces: Vec<FinishedPiece>,
}

struct FinishedPiece {
    /// Where its answers end, and the clock by then.
    end: usize,
    think: Option<Duration>,
    /// Of the stack as the piece appeared.
    height: u16,
}

impl Chapter {
    fn numbers(&self) -> Range<u64> {
        self.start.piece()..self.start.piece() + self.pieces.len() as u64
    }
}

/// A game that has ended has a last piece that did not lock, perhaps with no answers.
pub struct Tape {
    /// Never empty, and only the last may have no pieces.
    chapters: VecDeque<Chapter>,
    head: Scene,
    ending: Option<Ending>,
    /// Of the whole game, not only of the chapters that are kept.
    pub graph: HeightGraph,
    pub output: OutputLog,
}

impl Tape {
    pub fn new(start: Scene) -> Self {
        let (graph, output) = Default::default();
        let mut tape = Self { chapters: VecDeque::new(), head: start, ending: None, graph, output };
        tape.open_chapter();
        tape
    }

    pub fn push(&mut self, event: Event) {
        let chapter = self.chapters.back_mut().expect("there is always a chapter");
        let (piece, height) = (self.head.piece(), self.head.game.board().max_height() as u16);
        let mut finish_piece = |chapter: &mut Chapter, think| {
            chapter.pieces.push(FinishedPiece { end: chapter.answers.len(), think, height });
            self.graph.record(piece, height);
        };
        match event {
            Event::Answer(answer, think) => {
                chapter.answers.push(answer);
                if self.head.apply(answer) {
                    finish_piece(chapter, think);
                    if chapter.answers.len() >= CHAPTER_ANSWERS {
                        self.open_chapter();
                    }
                }
            }
            Event::Skip(snapshot) => {
                self.head = Scene::new(snapshot.resume(self.head.game.clone()));
                self.open_chapter();
            }
            Event::Printed(output) => self.output.push(output),
            Event::End(ending) => {
                finish_piece(chapter, None);
                self.ending = Some(ending);
            }
        }
    }

    /// Forgets the piece that appears in `scene` and all later ones, so that they can be replaced.
    pub fn truncate(&mut self, scene: Scene) {
        let piece = scene.piece();
        self.chapters.retain(|chapter| chapter.start.piece() < piece);
        if let Some(last) = self.chapters.back_mut() {
            last.pieces.truncate((piece - last.start.piece()) as usize);
        }
        self.graph.truncate(piece);
        self.output.truncate(piece);
        (self.head, self.ending) = (scene, None);
        self.open_chapter();
    }

    /// Each piece that is kept, with the height of the stack as it appeared.
    pub fn heights(&self) -> Vec<(u64, u16)> {
        let heights = self.chapters.iter().flat_map(|chapter| {
            chapter.numbers().zip(chapter.pieces.iter().map(|piece| piece.height))
        });
        heights.collect()
    }

    /// Whether many more answers can come before the earliest are forgotten.
    pub fn has_room(&self) -> bool {
        self.chapters.len() < CHAPTERS / 8
    }

    fn open_chapter(&mut self) {
        self.chapters.pop_back_if(|last| last.pieces.is_empty());
        if self.chapters.len() == CHAPTERS {
            self.chapters.pop_front();
        }
        let start = self.head.clone();
        self.chapters.push_back(Chapter { start, answers: Vec::new(), pieces: Vec::new() });
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// From the first piece that is still kept, to the first that is still to come.
    pub fn pieces(&self) -> Range<u64> {
        self.chapters[0].start.piece()..self.head.piece() + u64::from(self.ending.is_some())
    }

    /// The pieces that the record leaves out around this one, or just before it.
    pub fn gap_at(&self, piece: u64) -> Option<Range<u64>> {
        let after = self.chapters.partition_point(|chapter| chapter.start.piece() < piece);
        let before = self.chapters[after.checked_sub(1)?].numbers();
        let gap = before.end..self.chapters.get(after)?.start.piece();
        (!gap.is_empty() && piece >= gap.start).then_some(gap)
    }

    fn chapter(&self, piece: u64) -> &Chapter {
        let after = self.chapters.partition_point(|chapter| chapter.start.piece() <= piece);
        &self.chapters[after.saturating_sub(1)]
    }

    /// A piece's answers, and the clock after them. There are none until it is finished.
    pub fn answers(&self, piece: u64) -> (&[Answer], Option<Duration>) {
        let chapter = self.chapter(piece);
        if !chapter.numbers().contains(&piece) {
            return (&[], None);
        }
        let index = (piece - chapter.start.piece()) as usize;
        let start = index.checked_sub(1).map_or(0, |before| chapter.pieces[before].end);
        let FinishedPiece { end, think, .. } = chapter.pieces[index];
        (&chapter.answers[start..end], think)
    }

    /// Moves `scene`, which is at the start of a piece, to the start of this one.
    pub fn seek(&self, scene: &mut Scene, piece: u64) {
        let chapter = self.chapter(piece);
        if !(chapter.start.piece()..=piece).contains(&scene.piece()) {
            scene.clone_from(&chapter.start);
        }
        for number in scene.piece()..piece.min(chapter.numbers().end) {
            self.answers(number).0.iter().for_each(|&answer| _ = scene.apply(answer));
        }
    }
}

#[cfg(test)]
mod tests {
    use tetris_sdk::{Game, Order, Placement, Rules, Score, Setup, Turn};

    use super::*;
    use tetris_engine::model::record::Snapshot;

    /// Dots, dropped from left to right on three columns.
    fn dots() -> (Scene, impl Fn(u64) -> Event) {
        let setup = Setup::new(Rules::Research, 3, 2, vec!["#".parse().unwrap()]).unwrap();
        let drop = |piece| Answer::Placement(Placement::new(Turn::NONE, piece as usize % 3));
        (Scene::new(Game::new(&setup, &Order::Uniform, 1)), move |at| Event::Answer(drop(at), None))
    }

    #[test]
    fn an_endless_game_keeps_only_its_latest_pieces_and_seeks_to_any_of_them() {
        let ((mut scene, answer), capacity) = (dots(), (CHAPTERS * CHAPTER_ANSWERS) as u64);
        let mut tape = Tape::new(scene.clone());
        (0..capacity + 5000).for_each(|piece| tape.push(answer(piece)));
        let kept = tape.pieces();
        assert!((capacity - CHAPTER_ANSWERS as u64..=capacity).contains(&(kept.end - kept.start)));
        for piece in
            [kept.end - 1, kept.start, kept.start + 1, capacity, capacity - 1, capacity + 1]
        {
            tape.seek(&mut scene, piece);
            assert_eq!((scene.piece(), scene.game.score().rows), (piece, piece / 3));
            assert_eq!(tape.gap_at(piece), None);
        }
    }

    #[test]
    fn a_gap_is_known_from_within_and_from_its_far_side() {
        let (mut scene, answer) = dots();
        let mut tape = Tape::new(scene.clone());
        (0..3).for_each(|piece| tape.push(answer(piece)));
        let score = Score { pieces: 9, ..Score::default() };
        tape.push(Event::Skip(Snapshot { board: scene.game.board().clone(), score }));
        (9..12).for_each(|piece| tape.push(answer(piece)));
        let gaps = [2, 3, 8, 9, 10].map(|piece| tape.gap_at(piece));
        assert_eq!(gaps, [None, Some(3..9), Some(3..9), Some(3..9), None]);
        tape.seek(&mut scene, 11);
        assert_eq!((scene.piece(), tape.pieces()), (11, 0..12));
    }
}
