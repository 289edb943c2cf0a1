//! The layout of the `game` that `versus` is given.

use super::inference::Inference;
use super::schema::{Case, Schema};
use super::typed::Type;
use crate::versus::{CANDIDATE, GAME, Key, Kind};

pub fn schema(inference: &mut Inference) -> Schema {
    record(GAME, inference)
}

fn record<Of>(keys: &[Key<Of>], inference: &mut Inference) -> Schema {
    let ty = Type::Record(keys.iter().map(|key| key.0.into()).collect());
    let parts = keys.iter().map(|&(key, kind, _)| part(key, kind, inference)).collect();
    Schema(vec![Case { ty, parts }])
}

fn part(key: &str, kind: Kind, inference: &mut Inference) -> Schema {
    let any = |types: Vec<Type>| {
        Schema(types.into_iter().map(|ty| Case { ty, parts: Vec::new() }).collect())
    };
    let elements = match kind {
        Kind::Int => return Type::Int.into(),
        Kind::Bool => return Type::Bool.into(),
        Kind::Board => return Type::Board.into(),
        Kind::Piece => return Type::Piece.into(),
        Kind::OptionalPiece => return any(vec![Type::Unit, Type::Piece]),
        Kind::Name(names) => {
            return any(names().into_iter().map(|it| Type::Text(it.into())).collect());
        }
        Kind::Pieces => Type::Piece.into(),
        Kind::Candidates => record(CANDIDATE, inference),
    };
    let family = inference.family(super::lower::site(("versus", key)));
    inference.families.widen_elements(family, elements);
    Type::Array(family).into()
}
