//! The beam search. Each depth takes the best positions first, and stops when its time is up.

use std::time::{Duration, Instant};

use tetris_sdk::abi::UNTIMED;
use tetris_sdk::versus::{Field, Move, Piece, VISIBLE_HEIGHT, View};

use super::value;
use super::weights::Params;

const MAX_WIDTH: usize = 20_000;
/// A low guess at the time that one position's moves take. It bounds how many positions are kept.
const POSITION_TIME: Duration = Duration::from_micros(2);
const LOST: f32 = -1000.0;

#[derive(Clone, Copy)]
struct Node {
    field: Field,
    hold: Option<Piece>,
    /// The index of the current piece.
    next: u8,
    /// Garbage that waits, and garbage that has risen. The board does not show the latter.
    pending: u8,
    risen: u8,
    reward: f32,
    first: Move,
}

/// A position that has been rated. Few are kept, so it is only made again if it is.
#[derive(Clone, Copy)]
struct Child {
    value: f32,
    parent: u32,
    played: Move,
}

#[derive(Default)]
pub struct Search {
    nodes: Vec<Node>,
    parents: Vec<Node>,
    children: Vec<Child>,
    seen: Vec<u64>,
}

/// What holds throughout one depth.
struct Depth<'a> {
    params: &'a Params,
    pieces: &'a [Piece],
    for_attack: f32,
    discount: f32,
}

impl Depth<'_> {
    /// The position after a move, and whether the move loses.
    #[inline(always)]
    fn after(&self, mut node: Node, played: Move) -> (Node, bool) {
        let current = self.pieces.get(usize::from(node.next)).copied();
        if current != Some(played.location.piece) {
            node.next += u8::from(std::mem::replace(&mut node.hold, current).is_none());
        }
        node.next += 1;
        let combo = node.field.combo;
        let clear = node.field.play(played);
        node.reward +=
            self.discount * value::reward(self.params, played, clear, combo, self.for_attack);
        node.pending = node.pending.saturating_sub(clear.attack as u8);
        if clear.rows == 0 {
            node.risen += std::mem::take(&mut node.pending);
        }
        let middle = node.field.board.columns[3..7].iter().fold(0, |any, column| any | column);
        let room = (VISIBLE_HEIGHT as u32).saturating_sub(node.risen.into());
        (node, clear.tops_out || room == 0 || middle >> room != 0)
    }

    /// The current piece, and the one that holding gives.
    #[inline(always)]
    fn choices(&self, node: &Node) -> impl Iterator<Item = Piece> + use<> {
        let piece = |ahead: usize| self.pieces.get(usize::from(node.next) + ahead).copied();
        let other = node.hold.or(piece(1)).filter(|&other| Some(other) != piece(0));
        piece(0).into_iter().chain(other)
    }
}

impl Search {
    #[inline(always)]
    pub fn best(&mut self, view: &View, params: &Params) -> Move {
        let pieces = [&[view.piece][..], &view.queue].concat();
        let is_timed = view.time_to_go < Duration::from_millis(UNTIMED as u64);
        let time = view.time_to_go.mul_f32(params.time_share.clamp(0.0, 1.0));
        let (start, depths) = (Instant::now(), pieces.len() as u32);
        let width = match is_timed {
            true => (time / depths).div_duration_f32(POSITION_TIME) as usize,
            false => params.width as usize,
        };
        let width = width.clamp(1, MAX_WIDTH);
        let threat = (view.opponent.board.height() + view.opponent_pending).clamp(10, 20) - 10;
        let for_attack = params.attack + params.pressure * threat as f32;

        let (field, hold, pending) = (view.field, view.hold, view.pending.min(40) as u8);
        let first = view.moves().first().copied().unwrap_or_default();
        self.nodes.clear();
        self.nodes.push(Node { field, hold, next: 0, pending, risen: 0, reward: 0.0, first });
        let mut best = first;
        for number in 0..depths {
            let discount = 1.0 - params.haste * number as f32;
            let depth = Depth { params, pieces: &pieces, for_attack, discount };
            let share = time.saturating_sub(start.elapsed()) / (depths - number);
            self.expand(&depth, width, is_timed.then(|| Instant::now() + share));
            self.select(&depth, if number + 1 == depths { 1 } else { width }, number == 0);
            let Some(node) = self.nodes.first() else { break };
            best = node.first;
        }
        best
    }

    /// Rates the moves of each position, and keeps enough of the best for the next depth.
    #[inline(always)]
    fn expand(&mut self, depth: &Depth<'_>, width: usize, deadline: Option<Instant>) {
        // Different orders of moves give the same position, so more than `width` are needed.
        let (kept, mut threshold) = (2 * width, f32::NEG_INFINITY);
        let (children, mut moves) = (&mut self.children, Vec::with_capacity(128));
        children.clear();
        for (parent, node) in (0..).zip(&self.nodes) {
            moves.clear();
            for piece in depth.choices(node) {
                node.field.board.each_move(piece, |played| moves.push(played));
            }
            for &played in &moves {
                let (after, loses) = depth.after(*node, played);
                let garbage = u32::from(after.pending + after.risen);
                let value = after.reward
                    + value::position(depth.params, &after.field, after.hold, garbage)
                    + if loses { LOST } else { 0.0 };
                if value > threshold {
                    children.push(Child { value, parent, played });
                }
            }
            if children.len() > 2 * kept {
                threshold = children.select_nth_unstable_by(kept, best_first).1.value;
                children.truncate(kept);
            }
            if parent % 4 == 3 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
    }

    /// Makes the best children the positions of the next depth, each once and the best first.
    #[inline(always)]
    fn select(&mut self, depth: &Depth<'_>, width: usize, is_first: bool) {
        std::mem::swap(&mut self.nodes, &mut self.parents);
        self.nodes.clear();
        self.seen.clear();
        self.seen.resize((8 * width).next_power_of_two(), 0);
        if self.children.len() > 2 * width {
            self.children.select_nth_unstable_by(2 * width, best_first);
            self.children.truncate(2 * width);
        }
        self.children.sort_unstable_by(best_first);
        for child in &self.children {
            let (mut node, loses) = depth.after(self.parents[child.parent as usize], child.played);
            if is_first {
                node.first = child.played;
            }
            node.reward += if loses { LOST } else { 0.0 };
            let (key, slots) = (key(&node), self.seen.len());
            if std::mem::replace(&mut self.seen[(key >> 40) as usize % slots], key) != key {
                self.nodes.push(node);
            }
            if self.nodes.len() == width {
                break;
            }
        }
    }
}

#[inline(always)]
fn best_first(a: &Child, b: &Child) -> std::cmp::Ordering {
    b.value.total_cmp(&a.value)
}

#[inline(always)]
fn key(node: &Node) -> u64 {
    let Field { board, combo, back_to_back } = node.field;
    let hold = node.hold.map_or(7, |piece| piece as u8);
    let rest = [hold, node.next, node.pending, node.risen, combo as u8, back_to_back.into(), 0, 1];
    let mix =
        |key: u64, word: u64| (key.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    board.columns.into_iter().fold(u64::from_le_bytes(rest), mix)
}
