//! The game, boards, pieces and candidates: the compiled twins of `board.rs` and `game.rs`.

use std::rc::Rc;

use tetris_sdk::{Feature, Move, Piece, Shape, Turn};

use super::super::ir::{Bounds, Comparison, Helper, Input, IntOp, Kind, Op, Value};
use super::super::layout::{self, SIDE};
use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer};
use crate::board::MAX_COORDINATE;
use crate::compile::ir::Row;
use crate::engine::Api;

impl Lowerer<'_, '_> {
    pub(super) fn input(&mut self, input: Input) -> Value {
        let pieces = self.setup.pieces().len() as i64;
        let (kind, bounds) = match input {
            Input::Board | Input::Candidates => (Kind::List, Bounds::I64),
            Input::Count => (Kind::Int, Bounds(0, layout::max_candidates(self.setup) as i64)),
            Input::Piece | Input::NextPiece => (Kind::Int, Bounds(0, pieces - 1)),
            Input::Points | Input::TimeToGo | Input::Registers => (Kind::Int, Bounds::I64),
            Input::IsNewPiece => (Kind::Int, Bounds(0, 1)),
            Input::Shape => (Kind::Int, Bounds(0, 4 * pieces - 1)),
            Input::Row | Input::Column => (Kind::Int, Bounds(-MAX_COORDINATE, MAX_COORDINATE)),
        };
        self.b.declare(Op::Input(input), kind, bounds)
    }

    pub(super) fn game_board(&mut self) -> Typed {
        Typed::new(Type::Board, &[self.input(Input::Board), self.b.int(0)])
    }

    /// The next piece as a `Piece` or as an `Int`, unless the rules hide it.
    pub(super) fn next_piece(&mut self, ty: Type) -> Typed {
        if !self.setup.rules().shows_next_piece() {
            return Typed::unit();
        }
        Typed::new(ty, &[self.input(Input::NextPiece)])
    }

    /// One number of a board or a candidate.
    pub(super) fn entry(&mut self, of: &Typed, row: Row) -> Value {
        let offset = self.b.int(0);
        self.entry_at(of, row, offset)
    }

    pub(super) fn entry_at(&mut self, of: &Typed, row: Row, offset: Value) -> Value {
        let list = of.slots[0];
        let index = if matches!(row, Row::Id | Row::Length) { self.b.int(0) } else { of.slots[1] };
        let is_candidate = matches!(
            self.b.program[list].op,
            Op::Input(Input::Candidates) | Op::Call(Helper::Candidates, _)
        );
        let bounds = row.bounds(self.setup, is_candidate);
        self.b.bounded(Op::Entry { list, row, offset, index }, Kind::Int, bounds)
    }

    pub(super) fn coordinate(&mut self, number: Value) -> Value {
        self.b.clamp(number, Bounds(-MAX_COORDINATE, MAX_COORDINATE))
    }

    /// `None` for one that is left to Rhai.
    pub(super) fn property(&mut self, of: &Typed, name: &str) -> Flow<Option<Typed>> {
        let (width, height) = (self.setup.width(), self.setup.height());
        let value = match (&of.ty, name) {
            (ty, "len" | "is_empty") if ty.is_array() => {
                return self.array_function(name, std::slice::from_ref(of)).map(Some);
            }
            (Type::Int, "is_zero" | "is_odd" | "is_even")
            | (Type::Float, "is_zero" | "is_nan" | "is_finite" | "is_infinite")
            | (Type::Float, "floor" | "ceiling" | "round" | "int" | "fraction") => {
                return self.builtin(name, std::slice::from_ref(of)).map(Some);
            }
            (Type::Board | Type::Draft | Type::Setup, "width") => self.b.int(width as i64),
            (Type::Board | Type::Draft | Type::Setup, "height") => self.b.int(height as i64),
            (Type::Draft, _) => {
                let board = self.finished(of);
                return self.property(&board, name);
            }
            (Type::Board, "heights") => return Ok(Some(Typed::new(Type::Heights, &of.slots))),
            (Type::Board, _) if let Some(&feature) = feature(name) => {
                let value = self.entry(of, Row::Feature(feature));
                if feature == Feature::LandingHeight { self.b.scaled(value, 1) } else { value }
            }
            (Type::Falling, "turns") => of.slots[0],
            (Type::Falling, "position") => {
                return Ok(Some(Typed::new(Type::Position, &of.slots[1..])));
            }
            (Type::Shape, "width") => self.of_shape(of.slots[0], |shape| shape.width()),
            (Type::Shape, "height") => self.of_shape(of.slots[0], |shape| shape.height()),
            (Type::Shape, "cells") => return Ok(Some(Typed::new(Type::Cells, &of.slots))),
            (Type::Candidate, _) => return Ok(self.of_candidate(of, name)),
            (Type::Game, "reachable") => {
                let arguments =
                    [self.game_board(), Typed::new(Type::Piece, &[self.input(Input::Piece)])];
                return self.board_function(name, &arguments).map(Some);
            }
            (Type::Game | Type::Setup, _) => return Ok(self.of_game(&of.ty, name)),
            _ => return Ok(None),
        };
        Ok(Some(self.scalar(value)))
    }

    pub(super) fn of_candidate(&mut self, of: &Typed, name: &str) -> Option<Typed> {
        let mut rows = |ty: Type, rows: &[Row]| {
            Typed::new(ty, &rows.iter().map(|&row| self.entry(of, row)).collect::<Vec<_>>())
        };
        Some(match name {
            "after" => Typed::new(Type::Board, &of.slots),
            "turns" => rows(Type::Int, &[Row::Turns]),
            "column" => rows(Type::Int, &[Row::Column]),
            "shape" => rows(Type::Shape, &[Row::Shape]),
            "position" => rows(Type::Position, &[Row::Start, Row::Column]),
            "landing" => rows(Type::Position, &[Row::Landing, Row::Column]),
            "slides" => {
                let slides = self.entry(of, Row::Slides);
                let slides = self.b.compare_with(Comparison::Ne, slides, 0);
                self.scalar(slides)
            }
            "tops_out" => {
                let row = self.entry(of, Row::Landing);
                let tops_out = self.b.compare_with(Comparison::Lt, row, 0);
                self.scalar(tops_out)
            }
            _ => return None,
        })
    }

    fn of_game(&mut self, ty: &Type, name: &str) -> Option<Typed> {
        let mut inputs = |ty: Type, inputs: &[Input]| {
            Typed::new(ty, &inputs.iter().map(|&input| self.input(input)).collect::<Vec<_>>())
        };
        Some(match (ty, name) {
            (Type::Game, "setup") => Typed::new(Type::Setup, &[]),
            (Type::Game, "piece") => inputs(Type::Piece, &[Input::Piece]),
            (Type::Game, "piece_index") => inputs(Type::Int, &[Input::Piece]),
            (Type::Game, "points") => inputs(Type::Int, &[Input::Points]),
            (Type::Game, "time_to_go") => inputs(Type::Int, &[Input::TimeToGo]),
            (Type::Game, "candidates") => {
                inputs(Type::Candidates, &[Input::Candidates, Input::Count])
            }
            (Type::Game, "falling") => {
                inputs(Type::Falling, &[Input::Shape, Input::Row, Input::Column])
            }
            (Type::Game, "is_new_piece") => {
                let number = self.input(Input::IsNewPiece);
                let is_new = self.b.compare_with(Comparison::Ne, number, 0);
                self.scalar(is_new)
            }
            (Type::Game, "board") => self.game_board(),
            (Type::Game, "next_piece") => self.next_piece(Type::Piece),
            (Type::Game, "next_piece_index") => self.next_piece(Type::Int),
            (Type::Setup, "rules") => Typed::new(Type::Text(self.setup.rules().name().into()), &[]),
            (Type::Setup, "pieces") => {
                let piece = |index| Typed::new(Type::Piece, &[self.b.int(index as i64)]);
                Typed::tuple((0..self.setup.pieces().len()).map(piece).collect())
            }
            _ => return None,
        })
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> + use<> {
        let pieces = self.setup.pieces().to_vec();
        pieces.into_iter().flat_map(|piece| Turn::ALL.map(|turns| *piece.shape(turns)))
    }

    fn look_up(&mut self, table: impl Iterator<Item = usize>, index: Value) -> Value {
        let table: Rc<[i64]> = table.map(|number| number as i64).collect();
        self.work += table.len() / 16;
        let bounds = Bounds(0, table.iter().copied().max().unwrap_or(0));
        self.b.lookup(&table, Kind::Int, bounds, index)
    }

    pub(super) fn of_shape(&mut self, shape: Value, measure: impl Fn(&Shape) -> usize) -> Value {
        self.look_up(self.shapes().map(|shape| measure(&shape)), shape)
    }

    /// One of `shape.cells`.
    pub(super) fn cell(&mut self, shape: Value, index: Value) -> Typed {
        let count = (SIDE * SIDE) as usize;
        let first = self.b.arithmetic_with(IntOp::Mul, shape, SIDE * SIDE);
        let at = self.b.arithmetic(IntOp::Add, first, index);
        let padded = |shape: Shape| {
            shape.cells().chain(std::iter::repeat((0, 0))).take(count).collect::<Vec<_>>()
        };
        let cells: Vec<_> = self.shapes().flat_map(padded).collect();
        let row = self.look_up(cells.iter().map(|cell| cell.0), at);
        Typed::new(Type::Position, &[row, self.look_up(cells.iter().map(|cell| cell.1), at)])
    }

    /// `None` for a type that compiled code does not compare.
    pub(super) fn are_equal(&mut self, a: &Typed, b: &Typed) -> Flow<Option<Value>> {
        if a.ty == Type::Candidate {
            return self.are_same_candidate(a, b).map(Some);
        }
        let (shapes, pieces): (Vec<_>, _) = (self.shapes().collect(), self.setup.pieces());
        let first_shape = |shape: &Shape| shapes.iter().take_while(|it| *it != shape).count();
        let first_piece = |piece: &Piece| pieces.iter().take_while(|it| *it != piece).count();
        let mut key = |of: &Typed| match of.ty {
            Type::Position | Type::Falling => Some(of.slots.clone()),
            Type::Shape => Some(vec![self.of_shape(of.slots[0], first_shape)]),
            Type::Piece => Some(vec![self.look_up(pieces.iter().map(first_piece), of.slots[0])]),
            _ => None,
        };
        let Some((a, b)) = key(a).zip(key(b)) else { return Ok(None) };
        Ok(Some(a.into_iter().zip(b).fold(self.b.bool(true), |all, (a, b)| {
            let is_equal = self.b.compare(Comparison::Eq, a, b);
            self.b.logic(IntOp::And, all, is_equal)
        })))
    }

    /// Two candidates of one list differ, and so do two with other placements.
    fn are_same_candidate(&mut self, a: &Typed, b: &Typed) -> Flow<Value> {
        let mut same = |row| {
            let (a, b) = (self.entry(a, row), self.entry(b, row));
            self.b.compare(Comparison::Eq, a, b)
        };
        let [list, column, turns] = [Row::Id, Row::Column, Row::Turns].map(&mut same);
        let (index, placement) = (
            self.b.compare(Comparison::Eq, a.slots[1], b.slots[1]),
            self.b.logic(IntOp::And, column, turns),
        );
        let other_list = self.b.not(list);
        let is_doubtful = self.b.logic(IntOp::And, other_list, placement);
        let is_same = self.branch(is_doubtful, &mut |this, is_doubtful| match is_doubtful {
            true => this.fall_back("==", &[a.clone(), b.clone()]),
            false => Ok(Typed::new(Type::Bool, &[this.b.logic(IntOp::And, list, index)])),
        })?;
        Ok(is_same.slots[0])
    }

    pub(super) fn board_function(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        use Type::{Board, Int, Piece, Position, Shape};
        let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
        let slot = |index: usize| arguments[index].slots[0];
        let value = match (name, &types[..]) {
            _ if self.script.api == Api::Homework && crate::board::is_move(name) => {
                return self.bail();
            }
            ("is_filled", [Type::Draft, Int, Int]) => {
                self.ask(Helper::IsFilled, arguments, Kind::Bool)
            }
            (_, [Type::Draft, ..]) => {
                let board = self.finished(&arguments[0]);
                return self.board_function(name, &[&[board], &arguments[1..]].concat());
            }
            ("new_board", [Int, Int])
                if [0, 1].map(|at| self.b.known(slot(at)))
                    == [self.setup.width(), self.setup.height()].map(|it| Some(it as i64)) =>
            {
                return Ok(Typed::new(
                    Board,
                    &[self.help(Helper::NewBoard, Vec::new(), Kind::List), self.b.int(0)],
                ));
            }
            ("steer", [Type::Falling, _]) => return self.steer(&arguments[0], &arguments[1]),
            ("reachable", [Board, Piece]) => {
                self.require_scalar()?;
                let family = self.inference.family(self.site());
                self.inference.families.widen_elements(family, Type::Candidate.into());
                if !self.inference.families.elements(family).is(&Type::Candidate) {
                    return self.fall_back(name, arguments);
                }
                let arguments = [arguments, &[self.int(family)]].concat();
                return Ok(Typed::new(
                    Type::Array(family),
                    &[self.ask(Helper::Reachable, &arguments, Kind::Int)],
                ));
            }
            ("is_filled", [Board, Int, Int]) => self.is_filled(&arguments[0], slot(1), slot(2)),
            ("is_filled", [Shape, Int, Int]) => self.covers(slot(0), slot(1), slot(2)),
            ("column_height", [Board, Int]) => {
                let column = self.b.require(slot(1), Bounds(0, self.setup.width() as i64 - 1));
                self.entry_at(&arguments[0], Row::Heights, column)
            }
            ("new_position", [Int, Int]) => {
                let slots = [self.coordinate(slot(0)), self.coordinate(slot(1))];
                return Ok(Typed::new(Position, &slots));
            }
            ("shape", [Piece, Int]) => {
                let turns = self.b.require(slot(1), Bounds(0, 3));
                let first = self.b.arithmetic_with(IntOp::Mul, slot(0), 4);
                return Ok(Typed::new(Shape, &[self.b.arithmetic(IntOp::Add, first, turns)]));
            }
            ("after", [Board, Shape, Position]) => {
                let candidate = self.candidate_of(arguments);
                return Ok(candidate.unwrap_or_else(|| self.new_board(Helper::After, arguments)));
            }
            ("collapse_rows", [Board]) => {
                return Ok(self.new_board(Helper::CollapseRows, arguments));
            }
            ("candidates", [Board, Piece]) => {
                let list = self.ask(Helper::Candidates, arguments, Kind::List);
                let length = self.entry(&Typed::new(Board, &[list]), Row::Length);
                return Ok(Typed::new(Type::Candidates, &[list, length]));
            }
            ("landing", [Board, Shape, Position]) => {
                let row = match self.candidate_of(arguments) {
                    Some(candidate) => self.entry(&candidate, Row::Landing),
                    None => self.ask(Helper::LandingRow, arguments, Kind::Int),
                };
                return Ok(Typed::new(Position, &[row, arguments[2].slots[1]]));
            }
            ("fits", [Board, Shape, Position]) => self.ask(Helper::Fits, arguments, Kind::Bool),
            ("is_legal_position", [Board, Shape, Position]) => {
                self.ask(Helper::IsLegalPosition, arguments, Kind::Bool)
            }
            _ => return self.no_function(name, arguments),
        };
        Ok(self.scalar(value))
    }

    /// The pilot's next move, as `Falling::steer` gives it.
    fn steer(&mut self, falling: &Typed, goal: &Typed) -> Flow {
        let [turns, column, _] = self.placement(goal)?;
        let (turns, column) =
            (self.b.require(turns, Bounds(0, 3)), self.b.arithmetic_with(IntOp::Max, column, 0));
        let difference = self.b.arithmetic(IntOp::Sub, turns, falling.slots[0]);
        let (left, mut answer) =
            (self.b.arithmetic_with(IntOp::And, difference, 3), self.b.int(Move::Drop as i64));
        for (holds, other) in [
            (self.b.compare(Comparison::Lt, column, falling.slots[2]), Move::Left),
            (self.b.compare(Comparison::Gt, column, falling.slots[2]), Move::Right),
            (self.b.compare_with(Comparison::Ne, left, 0), Move::Clockwise),
            (self.b.compare_with(Comparison::Eq, left, 3), Move::CounterClockwise),
        ] {
            let other = self.b.int(other as i64);
            answer = self.b.select(holds, other, answer);
        }
        Ok(self.scalar(answer))
    }

    pub(super) fn require_on_board(&mut self, row: Value, column: Value) {
        self.b.require(row, Bounds(0, self.setup.height() as i64 - 1));
        self.b.require(column, Bounds(0, self.setup.width() as i64 - 1));
    }

    /// The board, in a form that can be changed in place.
    pub(super) fn draft(&mut self, board: &Typed) -> Typed {
        if board.ty == Type::Draft {
            return board.clone();
        }
        Typed::new(Type::Draft, &self.new_board(Helper::Draft, std::slice::from_ref(board)).slots)
    }

    /// A copy of a draft, with its features.
    pub(super) fn finished(&mut self, draft: &Typed) -> Typed {
        self.new_board(Helper::CopyBoard, std::slice::from_ref(draft))
    }

    /// Only a variable can be a draft, and no part of one.
    pub(super) fn without_drafts(&mut self, value: &Typed) -> Flow {
        if value.cases().iter().all(|case| case.ty != Type::Draft) {
            return Ok(value.clone());
        }
        self.each(value, &mut |this, it| {
            Ok(if it.ty == Type::Draft { this.finished(it) } else { it.clone() })
        })
    }

    /// Calls a helper whose first argument is a board.
    pub(super) fn ask(&mut self, helper: Helper, arguments: &[Typed], kind: Kind) -> Value {
        let mut slots: Vec<_> = arguments.iter().flat_map(|it| it.slots.clone()).collect();
        slots[0] = self.entry(&arguments[0], Row::Id);
        self.help(helper, slots, kind)
    }

    fn new_board(&mut self, helper: Helper, arguments: &[Typed]) -> Typed {
        Typed::new(Type::Board, &[self.ask(helper, arguments, Kind::List), self.b.int(0)])
    }

    /// If a board is given the shape and the position of one of its own candidates, the board that
    /// the candidate leaves. Its features have been computed with those of the others.
    fn candidate_of(&self, arguments: &[Typed]) -> Option<Typed> {
        let [board, shape, position] = arguments else { return None };
        let entry = |value: Value, rows: &[Row]| match self.b.program[value].op {
            Op::Entry { list, row, index, .. } if rows.contains(&row) => Some((list, index)),
            _ => None,
        };
        let (list, index) = entry(shape.slots[0], &[Row::Shape])?;
        let is_own =
            |found: (Value, Value)| self.b.same(found.0, list) && self.b.same(found.1, index);
        let is_parent = match &self.b.program[list].op {
            Op::Input(_) => matches!(self.b.program[board.slots[0]].op, Op::Input(Input::Board)),
            Op::Call(Helper::Candidates, of) => {
                self.b.same(entry(of[0], &[Row::Id])?.0, board.slots[0])
                    && self.b.same(of[1], board.slots[1])
            }
            _ => false,
        };
        (is_parent
            && is_own(entry(position.slots[0], &[Row::Start, Row::Landing])?)
            && is_own(entry(position.slots[1], &[Row::Column])?))
        .then(|| Typed::new(Type::Board, &[list, index]))
    }

    /// Whether the cell is inside a grid of this size, and the nearest cell that is.
    fn within(&mut self, cell: [Value; 2], size: [i64; 2]) -> (Value, [Value; 2]) {
        let bounds = size.map(|side| Bounds(0, side - 1));
        let [row, column] = [0, 1].map(|axis| self.b.is_within(cell[axis], bounds[axis]));
        let is_inside = self.b.logic(IntOp::And, row, column);
        (is_inside, [0, 1].map(|axis| self.b.clamp(cell[axis], bounds[axis])))
    }

    fn is_filled(&mut self, board: &Typed, row: Value, column: Value) -> Value {
        let (width, height) = (self.setup.width() as i64, self.setup.height() as i64);
        let (is_inside, [row, column]) = self.within([row, column], [height, width]);
        let floor = self.b.int(height - 1);
        let level = self.b.arithmetic(IntOp::Sub, floor, row);
        let words = layout::words(self.setup) as i64;
        let first = self.b.arithmetic_with(IntOp::Mul, column, words);
        let word = self.b.arithmetic_with(IntOp::Div, level, 32);
        let offset = self.b.arithmetic(IntOp::Add, first, word);
        let bit = if words == 1 { level } else { self.b.arithmetic_with(IntOp::Rem, level, 32) };
        let cells = self.entry_at(board, Row::Cells, offset);
        let is_set = self.b.define(Op::Bit(cells, bit), Kind::Bool);
        self.b.logic(IntOp::And, is_inside, is_set)
    }

    fn covers(&mut self, shape: Value, row: Value, column: Value) -> Value {
        let (is_inside, [row, column]) = self.within([row, column], [SIDE; 2]);
        let columns = |shape: Shape| {
            let cell = move |row, column| usize::from(shape.is_filled(row, column)) << row;
            let side = 0..SIDE as usize;
            side.clone().map(move |column| side.clone().map(|row| cell(row, column)).sum())
        };
        let first = self.b.arithmetic_with(IntOp::Mul, shape, SIDE);
        let at = self.b.arithmetic(IntOp::Add, first, column);
        let cells = self.look_up(self.shapes().flat_map(columns), at);
        let is_set = self.b.define(Op::Bit(cells, row), Kind::Bool);
        self.b.logic(IntOp::And, is_inside, is_set)
    }
}

/// Scripts know a feature only by its exact name.
fn feature(name: &str) -> Option<&'static Feature> {
    Feature::ALL.iter().find(|feature| feature.name() == name)
}
