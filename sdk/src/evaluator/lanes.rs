//! What the kernel needs of a vector, and plain arrays that provide it on any machine.

use std::array::from_fn;

use super::table::GROUP;

/// Unsigned numbers side by side, one for each placement. Arithmetic wraps.
pub(super) trait Lanes: Copy {
    /// How many there are. It divides [`GROUP`].
    const COUNT: usize;
    /// The bits in each.
    const BITS: usize;
    /// An `f32` for each lane.
    type Ratings: Copy;
    /// A number of bits to move up by, in each lane.
    type Lift: Copy;

    /// The low bits of `value`, in every lane.
    fn splat(value: u64) -> Self;
    /// Part number `part` of a group.
    fn load(from: &[u16; GROUP], part: usize) -> Self;
    fn store(self, into: &mut [u16; GROUP], part: usize);
    /// Writes the lanes to the start of `into`.
    fn store_counts(self, into: &mut [u32]);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `self & !other`.
    fn without(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn up(self, bits: u32) -> Self;
    fn down(self, bits: u32) -> Self;
    fn is_zero(self) -> bool;

    /// Asks the compiler to compute a running sum here, rather than keep its terms.
    #[inline(always)]
    fn pin(self) -> Self {
        self
    }

    fn lift(self) -> Self::Lift;
    /// A lane whose bits do not all fit means nothing.
    fn load_lifted(from: &[u16; GROUP], part: usize, lift: Self::Lift) -> Self;
    /// The low five bits are those of `1 << self`, or 0 if `self` has wrapped below 0.
    /// The other bits mean nothing.
    fn low_power_of_two(self) -> Self;

    /// The set bits, counted in a form that can be added up 30 times before [`Self::total`].
    fn tally(self) -> Self;
    /// The number that a sum of tallies stands for.
    #[inline(always)]
    fn total(self) -> Self {
        self
    }

    /// Sets every bit below the highest. Also gives the number of bits that are then set.
    #[inline(always)]
    fn fill_down(mut self) -> (Self, Self) {
        for round in 0..Self::BITS.ilog2() {
            self = self.or(self.down(1 << round));
        }
        (self, self.tally().total())
    }

    fn no_ratings() -> Self::Ratings;
    /// `ratings + weight * self`, rounded after each operation as `Weights::rate` is.
    fn weigh(self, weight: f32, ratings: Self::Ratings) -> Self::Ratings;
    /// Stores the ratings, with minus infinity in the lanes where `self` is not 0. Returns the
    /// highest, and the first lane that has it.
    fn rank(self, ratings: Self::Ratings, into: &mut [f32; GROUP], part: usize) -> (f32, usize);
}

/// Writes methods that work lane by lane.
macro_rules! lanewise {
    ($($name:ident($a:ident $(, $b:ident)?) $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(mut self $(, $b: Self)?) -> Self {
            for lane in 0..Self::COUNT {
                let $a = self[lane];
                $(let $b = $b[lane];)?
                self[lane] = $body;
            }
            self
        }
    )*};
}

/// The compiler makes of these whatever vector instructions the target has.
macro_rules! arrays {
    ($([$lane:ty; $count:literal]),*) => {$(
        impl Lanes for [$lane; $count] {
            const COUNT: usize = $count;
            const BITS: usize = <$lane>::BITS as usize;
            type Ratings = [f32; $count];
            type Lift = Self;

            #[inline(always)]
            fn splat(value: u64) -> Self {
                [value as $lane; $count]
            }

            #[inline(always)]
            fn load(from: &[u16; GROUP], part: usize) -> Self {
                from.as_chunks::<$count>().0[part].map(<$lane>::from)
            }

            #[inline(always)]
            fn store(self, into: &mut [u16; GROUP], part: usize) {
                into.as_chunks_mut().0[part] = self.map(|lane| lane as u16);
            }

            #[inline(always)]
            fn store_counts(self, into: &mut [u32]) {
                into[..$count].copy_from_slice(&self.map(|lane| lane as u32));
            }

            #[inline(always)]
            fn load_lifted(from: &[u16; GROUP], part: usize, lift: Self) -> Self {
                Self::load(from, part).mul(lift)
            }

            lanewise! {
                and(a, b) a & b;
                or(a, b) a | b;
                xor(a, b) a ^ b;
                without(a, b) a & !b;
                add(a, b) a.wrapping_add(b);
                sub(a, b) a.wrapping_sub(b);
                saturating_sub(a, b) a.saturating_sub(b);
                mul(a, b) a.wrapping_mul(b);
                max(a, b) Ord::max(a, b);
                lift(a) <$lane>::wrapping_shl(1, a as u32);
                low_power_of_two(a) <$lane>::wrapping_shl(1, Ord::min(a, 5) as u32);
                tally(a) a.count_ones() as $lane;
            }

            #[inline(always)]
            fn up(self, bits: u32) -> Self {
                self.map(|lane| lane.wrapping_shl(bits))
            }

            #[inline(always)]
            fn down(self, bits: u32) -> Self {
                self.map(|lane| lane.wrapping_shr(bits))
            }

            #[inline(always)]
            fn is_zero(self) -> bool {
                self.iter().fold(0, |any, lane| any | lane) == 0
            }

            #[inline(always)]
            fn no_ratings() -> Self::Ratings {
                [0.0; $count]
            }

            #[inline(always)]
            fn weigh(self, weight: f32, ratings: Self::Ratings) -> Self::Ratings {
                from_fn(|lane| ratings[lane] + weight * self[lane] as i32 as f32)
            }

            #[inline(always)]
            fn rank(self, ratings: Self::Ratings, into: &mut [f32; GROUP], part: usize) -> (f32, usize) {
                let ratings: Self::Ratings =
                    from_fn(|lane| if self[lane] == 0 { ratings[lane] } else { f32::NEG_INFINITY });
                into.as_chunks_mut().0[part] = ratings;
                let mut best = (ratings[0], 0);
                for (lane, &rating) in ratings.iter().enumerate() {
                    best = std::hint::select_unpredictable(rating > best.0, (rating, lane), best);
                }
                best
            }
        }
    )*};
}

arrays!([u16; 8], [u32; 8], [u64; 4]);
