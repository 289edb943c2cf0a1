//! The lines that the arena sends.

use serde::Serialize;
use serde_json::{Value, json};
use tetris_player::{Params, RuleSet};
use tetris_sdk::{Board, Candidate, Feature, Features, Piece, Setup, Turn, View, versus};

use super::VERSION;

/// Makes each message in one buffer. `type` comes first and there are no spaces, as clients that
/// parse lazily are promised.
#[derive(Default)]
pub struct Writer {
    line: Vec<u8>,
    /// The settled cells as JSON, which stay the same through a piece's ticks.
    board: Vec<u8>,
}

impl Writer {
    pub fn hello(&mut self, rules: RuleSet, params: &Params) -> &[u8] {
        let params: Value = params.iter().cloned().collect();
        let name = rules.solo().name();
        let mut hello =
            json!({"type": "hello", "protocol": VERSION, "rules": name, "params": params});
        if rules == RuleSet::Versus {
            hello["versus"] = true.into();
        }
        self.whole(hello)
    }

    pub fn init(&mut self, setup: &Setup, to_go_ms: u64) -> &[u8] {
        self.whole(json!({
            "type": "init",
            "width": setup.width(),
            "height": setup.height(),
            "time_to_go": to_go_ms,
            "pieces": setup.pieces().iter().map(piece).collect::<Value>(),
        }))
    }

    pub fn term(&mut self, points: u64) -> &[u8] {
        self.whole(json!({"type": "term", "points": points}))
    }

    /// `tick`, `place` or `rate`.
    pub fn view(
        &mut self,
        kind: &str,
        view: &View,
        to_go_ms: u64,
        [with_candidates, with_slides]: [bool; 2],
    ) -> &[u8] {
        if view.is_new_piece() || self.board.is_empty() {
            write_board(&mut self.board, view.board());
        }
        self.line.clear();
        let mut message = Object::open(&mut self.line);
        message.field("type", kind);
        message.field("piece_index", view.piece_index().get());
        message.field("next_piece_index", view.next_piece_index().map(|index| index.get()));
        message.field("points", view.points());
        message.field("time_to_go", to_go_ms);
        message.field("is_new_piece", view.is_new_piece());
        let mut falling = Object::open(message.key("falling"));
        falling.field("turns", view.falling().turns.get());
        falling.field("row", view.falling().position.row);
        falling.field("column", view.falling().position.column);
        falling.close();
        message.key("board").extend(&self.board);
        if with_candidates {
            write_candidates(&mut message, view, view.candidates().collect());
        }
        if with_slides {
            let mut slides = Object::open(message.key("slides"));
            write_candidates(
                &mut slides,
                view,
                view.reachable().into_iter().filter(|it| it.slides).collect(),
            );
            slides.close();
        }
        message.close();
        self.line.push(b'\n');
        &self.line
    }

    pub fn versus(&mut self, view: &versus::View) -> &[u8] {
        let names = |pieces: &[versus::Piece]| Vec::from_iter(pieces.iter().map(|it| it.name()));
        self.line.clear();
        let mut message = Object::open(&mut self.line);
        message.field("type", versus::NAME);
        message.field("time_to_go", view.time_to_go.as_millis());
        message.field("piece", view.piece.name());
        message.field("queue", names(&view.queue));
        message.field("hold", view.hold.map(versus::Piece::name));
        message.field("bag", names(&view.bag));
        let sides =
            [("", view.field, view.pending), ("opponent_", view.opponent, view.opponent_pending)];
        for (side, field, pending) in sides {
            message.field(&format!("{side}pending"), pending);
            message.field(&format!("{side}combo"), field.combo);
            message.field(&format!("{side}back_to_back"), field.back_to_back);
            write_board(&mut self.board, &field.board.to_solo());
            message.key(&format!("{side}board")).extend(&self.board);
        }
        let all = view.candidates();
        let mut lists = Object::open(message.key("candidates"));
        lists.list("piece", &all, |it| it.location.piece.name());
        lists.list("orientation", &all, |it| it.location.orientation.name());
        lists.list("x", &all, |it| it.location.x);
        lists.list("y", &all, |it| it.location.y);
        lists.list("spin", &all, |it| it.spin.name());
        lists.list("attack", &all, |it| it.attack);
        lists.list("tops_out", &all, |it| u8::from(it.tops_out));
        lists.close();
        write_features(&mut message, &Vec::from_iter(all.iter().map(|it| it.features)));
        message.close();
        self.line.push(b'\n');
        &self.line
    }

    fn whole(&mut self, message: Value) -> &[u8] {
        self.line = format!("{message}\n").into();
        &self.line
    }
}

fn piece(piece: &Piece) -> Value {
    let cells = piece.to_box();
    let shapes = Turn::ALL.map(|turns| {
        let shape = piece.shape(turns);
        rows(shape.height(), shape.width(), |row, column| shape.is_filled(row, column))
    });
    json!({"box": rows(7, 7, |row, column| cells[row][column]), "shapes": shapes})
}

fn write_board(json: &mut Vec<u8>, board: &Board) {
    json.clear();
    write(json, rows(board.height(), board.width(), |row, column| board.is_filled(row, column)));
}

fn rows(height: usize, width: usize, is_filled: impl Fn(usize, usize) -> bool) -> Vec<String> {
    let row =
        |row| (0..width).map(|column| if is_filled(row, column) { '#' } else { '.' }).collect();
    (0..height).map(row).collect()
}

/// A list for each property, rather than an object for each candidate: a quarter of the bytes.
fn write_candidates(message: &mut Object, view: &View, candidates: Vec<Candidate>) {
    let mut lists = Object::open(message.key("candidates"));
    lists.list("turns", &candidates, |candidate| candidate.placement.turns.get());
    lists.list("column", &candidates, |candidate| candidate.placement.column);
    lists.list("row", &candidates, |candidate| candidate.position.row);
    lists.list("landing_row", &candidates, |candidate| candidate.landing.row);
    lists.close();

    let after =
        |candidate: &Candidate| Features::after(view.board(), &candidate.shape, candidate.landing);
    write_features(message, &Vec::from_iter(candidates.iter().map(after)));
}

fn write_features(message: &mut Object, features: &[Features]) {
    let mut lists = Object::open(message.key("features"));
    for &feature in Feature::ALL {
        if feature == Feature::LandingHeight {
            lists.list(feature.name(), features, |features| features.landing_height);
        } else {
            lists.list(feature.name(), features, |features| features.get(feature) as u32);
        }
    }
    lists.close();
}

/// A JSON object that is being written.
struct Object<'a> {
    json: &'a mut Vec<u8>,
    is_empty: bool,
}

impl<'a> Object<'a> {
    fn open(json: &'a mut Vec<u8>) -> Self {
        json.push(b'{');
        Self { json, is_empty: true }
    }

    /// Gives where the key's value goes.
    fn key(&mut self, key: &str) -> &mut Vec<u8> {
        if !std::mem::take(&mut self.is_empty) {
            self.json.push(b',');
        }
        write(self.json, key);
        self.json.push(b':');
        self.json
    }

    fn field(&mut self, key: &str, value: impl Serialize) {
        write(self.key(key), value);
    }

    fn list<T, V: Serialize>(&mut self, key: &str, items: &[T], value: impl Fn(&T) -> V) {
        self.field(key, items.iter().map(value).collect::<Vec<_>>());
    }

    fn close(self) {
        self.json.push(b'}');
    }
}

fn write(json: &mut Vec<u8>, value: impl Serialize) {
    serde_json::to_writer(json, &value).expect("plain data goes into memory");
}
