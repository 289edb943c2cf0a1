//! The board features of the published controllers.

use crate::board::{bit_length, height_of};
use crate::rules::named;
use crate::{Board, Position, Shape};

/// A field of `Features`, as a whole number.
trait Count {
    fn to_count(self) -> u32;
    fn from_count(count: u32) -> Self;
}

impl Count for u32 {
    #[inline]
    fn to_count(self) -> u32 {
        self
    }

    #[inline]
    fn from_count(count: u32) -> Self {
        count
    }
}

/// A landing height is counted in half rows.
impl Count for f64 {
    #[inline]
    fn to_count(self) -> u32 {
        (2.0 * self) as u32
    }

    #[inline]
    fn from_count(count: u32) -> Self {
        // Vectors convert signed numbers in one instruction.
        f64::from(count as i32) / 2.0
    }
}

/// Declares each feature once, as a variant of `Feature` and a field of `Features`.
macro_rules! features {
    ($($(#[$doc:meta])* $variant:ident $field:ident: $type:ty,)*) => {
        /// The name of one field of [`Features`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $($(#[$doc])* $variant,)*
        }

        impl Feature {
            /// Every feature. The first nine are those of the published controllers, in their order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that scripts, params and the protocol use.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)*
                }
            }
        }

        /// What a move and the board after it look like, once full rows have collapsed.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct Features {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Features {
            /// One field, by name.
            #[inline]
            pub fn get(&self, feature: Feature) -> f64 {
                match feature {
                    $(Feature::$variant => f64::from(self.$field),)*
                }
            }

            /// One field, as [`Batch::counts`](crate::Batch::counts) gives it.
            #[inline]
            pub(crate) fn count_of(&self, feature: Feature) -> u32 {
                match feature {
                    $(Feature::$variant => self.$field.to_count(),)*
                }
            }

            #[inline(always)]
            pub(crate) fn from_counts(count: impl Fn(Feature) -> u32) -> Self {
                Self { $($field: Count::from_count(count(Feature::$variant)),)* }
            }
        }

        /// Repeats a statement for every feature in order. Unlike in a loop, the feature is a
        /// constant each time, so that the compiler keeps only the code for that one.
        macro_rules! for_each_feature {
            (|$feature:ident| $statement:expr) => {
                $({
                    let $feature = $crate::Feature::$variant;
                    $statement;
                })*
            };
        }
        pub(crate) use for_each_feature;
    };
}

features! {
    /// The height of the piece's middle where it locked; a flat piece on the floor has 0.
    LandingHeight landing_height: f64,
    /// The rows cleared, multiplied by the number of the piece's cells that were in them.
    ErodedCells eroded_cells: u32,
    /// Changes between filled and empty along all rows. The walls count as filled.
    RowTransitions row_transitions: u32,
    /// Changes between filled and empty up all columns, from a filled floor to an empty sky.
    ColumnTransitions column_transitions: u32,
    /// Empty cells below the top of their column.
    Holes holes: u32,
    /// Each empty cell between two filled ones counts 1, and 1 more for each empty cell in the
    /// unbroken run beneath it. The walls count as filled.
    Wells wells: u32,
    /// Filled cells that lie above the lowest hole of their column.
    HoleDepth hole_depth: u32,
    /// Rows with one hole or more.
    RowsWithHoles rows_with_holes: u32,
    /// How many of the steps -2, -1, 0, 1 and 2 occur between neighbouring columns.
    Diversity diversity: u32,
    /// The height of the highest column.
    MaxHeight max_height: u32,
    /// The sum of the columns' heights.
    AggregateHeight aggregate_height: u32,
    /// The sum of the differences in height between neighbouring columns.
    Bumpiness bumpiness: u32,
    /// The rows that the move cleared.
    RowsCleared rows_cleared: u32,
}

named!(Feature, "a feature");

impl Features {
    /// The features of a board as it stands. Those of a move are 0.
    ///
    /// ```
    /// let features = tetris_sdk::Features::of(&"#../.#.".parse()?);
    /// assert_eq!((features.holes, features.max_height, features.bumpiness), (1, 2, 2));
    /// # Ok::<(), tetris_sdk::BoardError>(())
    /// ```
    pub fn of(board: &Board) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = crate::evaluator::CpuFeatures::detect() {
            return cpu.features(board);
        }
        Self::count(board)
    }

    /// Inlined into a caller that may enable the processor's instructions for counting bits.
    #[inline(always)]
    pub(crate) fn count(board: &Board) -> Self {
        // Only the words that the stack reaches are read. A constant lets the compiler drop their loops.
        let words = if board.width() == 1 { board.words } else { board.max_height() / 64 + 1 };
        let mut found =
            if words == 1 { Self::count_words(board, 1) } else { Self::count_words(board, words) };
        found.row_transitions += 2 * board.height().saturating_sub(64 * words) as u32;
        found
    }

    #[inline(always)]
    fn count_words(board: &Board, words: usize) -> Self {
        const MAX_WORDS: usize = Board::MAX_SIDE / 64 + 1;
        let below = |height: usize, word: usize| {
            ((1u128 << height.saturating_sub(word * 64).min(64)) - 1) as u64
        };
        let wall: [u64; MAX_WORDS] = std::array::from_fn(|word| below(board.height(), word));
        let wall = &wall[..words];
        let mut found = Self { max_height: board.max_height() as u32, ..Self::default() };
        let (mut holed_rows, mut steps) = ([0u64; MAX_WORDS], 0u32);
        let (mut left, mut left_height) = (wall, None);
        let mut columns =
            board.columns().chunks_exact(board.words).map(|all| &all[..words]).peekable();
        while let Some(words) = columns.next() {
            let (right, height) = (columns.peek().copied().unwrap_or(wall), height_of(words));
            // What each word needs to know of those below it.
            let (mut carry, mut solid, mut height_below) = (1, true, 0);
            for (word, &cells) in words.iter().enumerate() {
                let holes = !cells & below(height, word);
                found.row_transitions += (cells ^ left[word]).count_ones();
                found.column_transitions += (cells ^ (cells << 1 | carry)).count_ones();
                found.holes += holes.count_ones();
                found.hole_depth +=
                    (cells & if solid { cells.wrapping_add(1) } else { !0 }).count_ones();
                holed_rows[word] |= holes;
                let mut wells = !cells & left[word] & right[word];
                while wells != 0 {
                    let beneath = cells & (wells ^ (wells - 1));
                    let floor =
                        if beneath == 0 { height_below } else { word * 64 + bit_length(beneath) };
                    found.wells += (word * 64 + wells.trailing_zeros() as usize + 1 - floor) as u32;
                    wells &= wells - 1;
                }
                (carry, solid) = (cells >> 63, solid && cells == !0);
                if cells != 0 {
                    height_below = word * 64 + bit_length(cells);
                }
            }
            found.aggregate_height += height as u32;
            if let Some(left_height) = left_height {
                found.bumpiness += height.abs_diff(left_height) as u32;
                steps |= 1 << (height + 2).wrapping_sub(left_height).min(5);
            }
            (left, left_height) = (words, Some(height));
        }
        found.row_transitions +=
            left.iter().zip(wall).map(|(cells, wall)| (cells ^ wall).count_ones()).sum::<u32>();
        found.rows_with_holes = holed_rows.iter().map(|rows| rows.count_ones()).sum();
        found.diversity = (steps & 0b11111).count_ones();
        found
    }

    /// The features of letting `shape` fall from `position`. If it tops out, its cells above the
    /// board are left out, and no row is cleared.
    ///
    /// ```
    /// use tetris_sdk::{Features, Piece, Position, Turn};
    ///
    /// let (board, square) = ("..../..../#..#".parse()?, "##/##".parse::<Piece>()?);
    /// let after = Features::after(&board, square.shape(Turn::NONE), Position::new(0, 1));
    /// assert_eq!((after.landing_height, after.eroded_cells, after.max_height), (0.5, 2, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn after(board: &Board, shape: &Shape, position: Position) -> Self {
        match &board.measured {
            Some((known, at, features)) if known == shape && *at == position => *features,
            _ => Self::count_after(board, shape, position),
        }
    }

    fn count_after(board: &Board, shape: &Shape, position: Position) -> Self {
        crate::batch_chooser::HAS_MEASURED.set(true);
        let landing = board.rest(shape, position);
        let level =
            |at: Position| board.height() as i64 - i64::from(at.row) - shape.height() as i64;
        let Some(landing) = landing.filter(|landing| landing.row >= 0) else {
            let (mut after, landing) = (board.clone(), landing.unwrap_or(position));
            after.add_piece(shape, landing);
            return Self::of(&after).with_move(shape, level(landing), 0);
        };
        #[cfg(target_arch = "x86_64")]
        if let Some(found) = crate::evaluator::CpuFeatures::detect().and_then(|cpu| {
            cpu.features_after(board, shape, landing.column as usize, level(landing) as usize)
        }) {
            return found;
        }
        let mut after = board.clone();
        let full = after.lock(shape, landing);
        Self::of(&after).with_move(shape, level(landing), full)
    }

    /// Adds the features of the move. `full` has the rows cleared; bit 0 is the shape's lowest.
    #[inline(always)]
    pub(crate) fn with_move(self, shape: &Shape, level: i64, full: u8) -> Self {
        let own_cells = (shape.packed() & u64::from_ne_bytes([full; 8])).count_ones();
        Self {
            landing_height: (2 * level + i64::from(shape.height) - 1) as f64 / 2.0,
            eroded_cells: full.count_ones() * own_cells,
            rows_cleared: full.count_ones(),
            ..self
        }
    }
}
