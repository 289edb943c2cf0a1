//! A set of rows, as bits. Higher bits are further down, so that a carry is a fall.

use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rows<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Rows<WORDS> {
    pub const NONE: Self = Self([0; WORDS]);

    /// Empty if `row` is out of range.
    #[inline]
    pub fn only(row: i64) -> Self {
        Self::from_fn(|word| if row >> 6 == word as i64 { 1 << (row & 63) } else { 0 })
    }

    /// The rows before `end`.
    #[inline]
    pub fn before(end: i64) -> Self {
        Self::from_fn(|word| ((1u128 << (end - 64 * word as i64).clamp(0, 64)) - 1) as u64)
    }

    /// Turns a board's column over, so that its cell at the level `top` becomes row 0. `top` is less
    /// than the number of rows.
    #[inline]
    pub fn from_column(column: &[u64], top: i64) -> Self {
        let word = |at: i64| column.get(at as usize).map_or(0, |&bits| u128::from(bits));
        Self::from_fn(|at| {
            let lowest = top - 64 * at as i64 - 63;
            let pair = word(lowest >> 6) | word((lowest >> 6) + 1) << 64;
            ((pair >> (lowest & 63)) as u64).reverse_bits()
        })
    }

    #[inline]
    fn from_fn(word: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(word))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Each row moved up by `rows`, which is less than 64.
    #[inline]
    pub fn up(self, rows: usize) -> Self {
        let spill = |at| self.0.get(at + 1).map_or(0, |&lower: &u64| lower << 1 << (63 - rows));
        Self::from_fn(|at| self.0[at] >> rows | spill(at))
    }

    /// Each row moved down by one.
    #[inline]
    pub fn down(self) -> Self {
        Self::from_fn(|at| self.0[at] << 1 | if at > 0 { self.0[at - 1] >> 63 } else { 0 })
    }

    /// These rows, and all that they pass or rest in as they fall. `falls` are the rows from which
    /// a piece can fall.
    #[inline]
    pub fn fallen(self, falls: Self) -> Self {
        let mut carry = false;
        let sum = Self::from_fn(|at| {
            let sum;
            (sum, carry) = falls.0[at].carrying_add(self.0[at] & falls.0[at], carry);
            sum
        });
        self | (sum ^ falls)
    }

    /// From the top.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = i32> {
        let (mut left, mut at) = (self.0, 0);
        std::iter::from_fn(move || {
            while *left.get(at)? == 0 {
                at += 1;
            }
            let row = 64 * at as i32 + left[at].trailing_zeros() as i32;
            left[at] &= left[at] - 1;
            Some(row)
        })
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl<const WORDS: usize> $operator for Rows<WORDS> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|at| self.0[at].$method(other.0[at]))
            }
        }
    )*};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const WORDS: usize> Not for Rows<WORDS> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::from_fn(|at| !self.0[at])
    }
}
