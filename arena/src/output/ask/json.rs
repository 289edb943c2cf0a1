//! A reply for programs.

use serde_json::{Map, Value, json};
use tetris_engine::ask::{Question, Reply};
use tetris_engine::position::Landing;
use tetris_engine::position::ranking::Rated;
use tetris_sdk::{Feature, Game, Move};

pub fn json(name: &str, question: &Question, reply: &Reply, candidates: &[&Rated]) -> Value {
    let (game, expectation) = (question.position.game(), &question.position.expectation);
    let (view, failure) = (game.view(), reply.landing.as_ref().err());
    let candidate = |rated: &&Rated| {
        // JSON has no infinity.
        let rating = match rated.rating.is_finite() {
            true => json!(rated.rating),
            false => json!(rated.rating.to_string()),
        };
        let rank = json!({"rank": rated.rank, "rating": rating, "played": rated.is_played});
        merged([rank, landing(&game, Some(&rated.landing))])
    };
    let is_right =
        reply.landing.as_ref().is_ok_and(|it| expectation.objection(&game, it).is_none());
    merged([
        json!({
            "contestant": name,
            "version": question.version.id,
            "rules": view.setup().rules().name(),
            "width": view.setup().width(),
            "height": view.setup().height(),
            "piece": view.piece_index().get(),
            "next": view.next_piece_index().map(|next| next.get()),
        }),
        landing(&game, reply.landing.as_ref().ok()),
        json!({
            "moves": reply.moves().map(move_name).collect::<Vec<_>>(),
            "candidates": candidates.iter().map(candidate).collect::<Vec<_>>(),
            "accepted": expectation.is_stated().then_some(is_right),
            "output": reply.output,
            "end": failure.map(|failure| failure.end.name()),
            "detail": failure.and_then(|failure| failure.detail.as_ref()),
        }),
    ])
}

/// As the protocol spells it.
pub fn move_name(answer: Move) -> &'static str {
    match answer {
        Move::None => "none",
        Move::Left => "left",
        Move::Right => "right",
        Move::Drop => "drop",
        Move::Clockwise => "clockwise",
        Move::CounterClockwise => "counter_clockwise",
    }
}

fn landing(game: &Game, landing: Option<&Landing>) -> Value {
    let features = |landing: &Landing| -> Map<_, _> {
        let features = landing.features(game);
        Feature::ALL.iter().map(|&one| (one.name().into(), features.get(one).into())).collect()
    };
    json!({
        "turns": landing.map(|landing| landing.turns.get()),
        "column": landing.map(|landing| landing.pose.position.column),
        "row": landing.map(|landing| landing.pose.position.row),
        "tops_out": landing.map(Landing::tops_out),
        "features": landing.map(features),
    })
}

/// One object with the keys of all these, in their order.
fn merged(objects: impl IntoIterator<Item = Value>) -> Value {
    objects.into_iter().flat_map(|object| object.as_object().cloned().unwrap_or_default()).collect()
}
