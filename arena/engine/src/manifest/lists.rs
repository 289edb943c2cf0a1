//! Reads the keys of a scenario whose values may be lists.

use tetris_sdk::Order;

use super::fields::Fields;
use super::problem::{Place, Problem};
use super::values::{self, Pieces};
use super::yaml::Value;
use super::{bounds, hints};

pub fn order(fields: &mut Fields, key: &'static str) -> Option<Order> {
    let node = fields.node(key)?;
    fields.list_or_text((key, node), values::piece_index, values::order_list, values::order)
}

pub fn pieces(fields: &mut Fields, key: &'static str) -> Option<Pieces> {
    let pair = fields.pair(key)?;
    let drawings = match &pair.node.value {
        Value::List(items) => items.as_slice(),
        _ => std::slice::from_ref(&pair.node),
    };
    // A drawing without quotes may have lost a row, or all of itself, to a comment.
    let is_open = |text: &str| !text.starts_with(char::is_alphabetic);
    let open = drawings.iter().filter(|node| node.bare_text().is_some_and(is_open));
    let lost: Vec<Place> = open
        .take(bounds::PIECE_TYPES)
        .filter_map(|node| {
            hints::drawing_in_comment(fields.lines, node.place.line, pair.place.column)
        })
        .collect();
    for &place in &lost {
        fields.fault(Problem::new(place, hints::QUOTE_DRAWINGS));
    }
    if !lost.is_empty() || pair.node.is_null() {
        return None;
    }
    let piece = |text: &str| match text {
        "" => Err(format!("this piece is empty. {}", hints::QUOTE_DRAWINGS)),
        _ => values::piece(text),
    };
    fields.list_or_text((key, &pair.node), piece, values::piece_list, values::pieces)
}
