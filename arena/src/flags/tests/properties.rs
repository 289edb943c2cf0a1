//! Seeded properties of the parsers: what is written reads back, and nothing panics.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;
use tetris_common::numbers;
use tetris_common::text::grouped;
use tetris_engine::manifest::values;
use tetris_sdk::{Order, Piece, PieceIndex};

use super::*;

const EVERY_KEY: &str = include_str!("../../../../tests/fixtures/release/every-key.yaml");

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "\n", "\n  ", "\n- ", " ", "\t", "\u{a0}", ": ", ":", "- ", "? ", "[", "]", "{", "}", ",", "#",
    " ##", "'", "\"", "\\", "&a ", "*a ", "<<: ", "! ", "!a,", "!!int ", "|", ">", "---\n", "...\n", "%",
    "é", "日", "\u{301}", "\u{feff}", "\u{202e}", "\\e", "~", "0", "e9", "pieces: ", "",
];

proptest! {
    #![proptest_config(crate::seeded::cases(400))]

    #[test]
    fn a_count_reads_back_however_it_is_grouped(
        count in (any::<u64>(), 12..64).prop_map(|(bits, shift)| bits >> shift),
        mark in select(&["", ",", "_"][..]),
    ) {
        let read = |text: &str| numbers::count(text, 0..=u64::MAX);
        prop_assert_eq!(read(&grouped(count).replace(',', mark)), Ok(count));
        prop_assert_eq!(read(&format!("{count:e}")), Ok(count));
        prop_assert!(read(&(count.to_string() + ".5")).is_err());
    }

    #[test]
    fn a_duration_reads_back(nanoseconds in 1..2_000_000_000_000_000_u64) {
        let time = Duration::from_nanos(nanoseconds);
        let in_seconds = format!("{}.{:09}s", time.as_secs(), time.subsec_nanos());
        for text in [in_seconds, humantime::format_duration(time).to_string()] {
            prop_assert_eq!(numbers::duration(&text), Ok(time));
        }
    }

    #[test]
    fn a_size_reads_back(quarters in 4..4096_u64, (unit, shift) in select(&[("MiB", 18), (" g", 28)][..])) {
        let text = format!("{}{unit}", quarters as f64 / 4.0);
        prop_assert_eq!(numbers::size(&text), Ok(quarters << shift));
    }

    #[test]
    fn pieces_and_orders_read_back(
        boxes in prop::collection::vec(any::<[[bool; 7]; 7]>(), 1..5),
        indices in prop::collection::vec(0..128_usize, 1..20),
    ) {
        let pieces: Vec<Piece> = boxes.into_iter().flat_map(Piece::from_box).collect();
        let text = Vec::from_iter(pieces.iter().map(Piece::to_string)).join(",");
        prop_assert_eq!(values::pieces(&text), Ok(values::Pieces(pieces)));
        let order = Order::List(indices.iter().copied().filter_map(PieceIndex::new).collect());
        prop_assert_eq!(values::order(&format!("{indices:?}")), Ok(order));
    }

    #[test]
    fn a_param_reads_back_from_a_file_and_a_flag(key in "[a-z][a-zA-Z0-9_]{0,4}", value in "[\\PC&&[^\u{fffd}\u{2028}\u{2029}]]*") {
        let expected = pairs(&[(&key, &value)]);
        let keys = format!("params: {{{key}: {}}}", Value::from(value.as_str()));
        prop_assert_eq!(&entry(&keys).params, &expected);
        if !value.contains('=') {
            let flag = shlex::try_quote(&format!("{key}={value}")).unwrap().into_owned();
            let loaded = command_line(&format!("lowest --params {flag}")).unwrap();
            prop_assert_eq!(&loaded.manifest.contestants[0].params, &expected);
        }
    }

    #[test]
    fn any_bytes_are_refused_with_a_place(bytes in any::<Vec<u8>>()) {
        prop_assert!(saved(bytes, "").unwrap_err().contains("cup.yaml:"));
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(2000))]

    #[test]
    fn a_value_is_in_range_or_refused_in_one_line(
        text in "[0-9]{0,45}[0-9.,_ e+-]{0,6}[0-9]{0,3}(s|ms|m|y|GiB|µs)?|[#./, \n]{0,12}|.{0,8}",
    ) {
        let time = numbers::duration(&text).map(|time| !time.is_zero() && time.as_millis() < 1 << 31);
        for verdict in [
            time,
            values::side(&text).map(|side| (1..=256).contains(&side)),
            numbers::size(&text).map(|bytes| bytes >= 1 << 20),
            values::pieces(&text).map(|pieces| !pieces.0.is_empty()),
            values::order(&text).map(|order| order != Order::List(Vec::new())),
            values::command(&text).map(|words| !words[0].is_empty()),
        ] {
            prop_assert!(verdict.unwrap_or_else(|message| !message.contains(char::is_control)));
        }
    }

    #[test]
    fn a_damaged_manifest_is_read_or_refused_with_a_place(
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(SCRAPS)), 1..4),
    ) {
        let mut text: Vec<char> = EVERY_KEY.chars().collect();
        for (at, cut, scrap) in edits {
            let at = at.index(text.len() - cut);
            text.splice(at..at + cut, scrap.chars());
        }
        match saved(String::from_iter(text), "") {
            Ok(loaded) => prop_assert!(loaded.at_contestant(0, None, "").contains("cup.yaml:")),
            Err(message) => {
                prop_assert!(message.contains("cup.yaml:"), "{}", message);
                prop_assert_eq!(tetris_common::text::printable_lines(&message), message.as_str());
            }
        }
    }
}
