//! Splits a plan by seed, so that all contestants play a seed on the same machine.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use tetris_common::text::grouped;

use crate::model::spec::Match;

/// One of `count` parts of a plan: every `count`th seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    pub number: u64,
    pub count: u64,
}

impl Shard {
    /// The one of `count` shards that has the slot with this index.
    pub fn of_slot(of: &Match, index: usize, count: u64) -> Self {
        Self { number: of.seed_number(of.slot(index).game) % count + 1, count }
    }

    /// For each slot, whether it is this shard's.
    pub fn slots(self, of: &Match) -> impl Iterator<Item = bool> {
        (0..of.slot_count()).map(move |index| Self::of_slot(of, index, self.count) == self)
    }

    /// Takes the other shards' slots out of `wanted`.
    pub fn narrow(self, of: &Match, wanted: &mut [bool]) {
        wanted.iter_mut().zip(self.slots(of)).for_each(|(wanted, is_own)| *wanted &= is_own);
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').map(|(i, n)| (i.trim().parse(), n.trim().parse()));
        match numbers {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => {
                Ok(Self { number, count })
            }
            _ => Err("give I/N with I from 1 to N, such as 2/8".into()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// As in "4 of 40 games are missing, on seeds 2, 6". `None` if none is.
pub fn describe_missing(of: &Match, missing: &[bool]) -> Option<String> {
    const MAX_LISTED: usize = 10;
    let indices = || (0..missing.len()).filter(|&index| missing[index]);
    // Sealed seeds are counted from 1, as in the standings.
    let (first, sealed) = of.seed_of(0).map_or((1, "sealed "), |seed| (seed, ""));
    let seeds = ranges(indices().map(|index| first + of.seed_number(of.slot(index).game)));
    let is_one_seed = matches!(&seeds[..], [only] if only.start() == only.end());
    let count = of.games_in(indices().count() as u64);
    (count > 0).then(|| {
        format!(
            "{} of {} games {} missing, on {sealed}{} {}{}{}",
            grouped(count),
            grouped(of.games_in(missing.len() as u64)),
            if count == 1 { "is" } else { "are" },
            if is_one_seed { "seed" } else { "seeds" },
            if of.is_sealed() { "#" } else { "" },
            list(&seeds[..seeds.len().min(MAX_LISTED)], ", "),
            if seeds.len() > MAX_LISTED { " and more" } else { "" },
        )
    })
}

/// Joins numbers that never fall into runs.
pub(super) fn ranges(numbers: impl Iterator<Item = u64>) -> Vec<RangeInclusive<u64>> {
    let mut ranges: Vec<RangeInclusive<u64>> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some(last) if number <= last.end() + 1 => *last = *last.start()..=number,
            _ => ranges.push(number..=number),
        }
    }
    ranges
}

/// As in "1-3,5".
pub(super) fn list(ranges: &[RangeInclusive<u64>], separator: &str) -> String {
    let show = |range: &RangeInclusive<u64>| match (range.start(), range.end()) {
        (start, end) if start == end => start.to_string(),
        (start, end) => format!("{start}-{end}"),
    };
    ranges.iter().map(show).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn runs_are_joined() {
        assert_eq!(list(&ranges([1, 1, 2, 3, 5, 7, 8].into_iter()), ","), "1-3,5,7-8");
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn a_shard_parses_if_it_is_one_of_its_count(number in 0..9_u64, count in 0..9_u64) {
            let shard = Shard { number, count };
            let expected = (number >= 1 && number <= count).then_some(shard);
            prop_assert_eq!(shard.to_string().parse().ok(), expected);
        }

        #[test]
        fn no_text_parses_to_a_shard_out_of_range(text in "[-+0-9/ é.]{0,24}") {
            if let Ok(Shard { number, count }) = text.parse() {
                prop_assert!((1..=count).contains(&number));
            }
        }
    }
}
