//! The rule sets, and what a contestant is told before a game.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{Board, BoardError, Piece, PieceIndex, Turn};

/// Which game is played.
///
/// ```
/// use tetris_sdk::Rules;
///
/// assert_eq!("Homework".parse(), Ok(Rules::Homework));
/// assert_eq!(Rules::default().to_string(), "challenge");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// One move per tick, with points for drops and rows.
    #[default]
    Challenge,
    /// One placement per piece, and a point per piece.
    Homework,
    /// One placement per piece with the next piece hidden, and a point per row.
    Research,
}

impl Rules {
    /// Every rule set.
    pub const ALL: &[Self] = &[Self::Challenge, Self::Homework, Self::Research];

    /// The name that manifests use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Challenge => "challenge",
            Self::Homework => "homework",
            Self::Research => "research",
        }
    }

    /// Whether a piece is steered with one move per tick. Otherwise the answer is a placement.
    #[inline]
    pub const fn is_played_by_ticks(self) -> bool {
        match self {
            Self::Challenge => true,
            Self::Homework | Self::Research => false,
        }
    }

    /// Whether a contestant is told the next piece.
    #[inline]
    pub const fn shows_next_piece(self) -> bool {
        match self {
            Self::Challenge | Self::Homework => true,
            Self::Research => false,
        }
    }

    /// Whether a piece starts in the top row of the board, where it must fit. Otherwise it starts
    /// above the board.
    #[inline]
    pub const fn starts_on_board(self) -> bool {
        match self {
            Self::Homework => true,
            Self::Challenge | Self::Research => false,
        }
    }

    /// Whether turns that give the same shape are separate candidates.
    #[inline]
    pub const fn lists_repeated_turns(self) -> bool {
        match self {
            Self::Homework => true,
            Self::Challenge | Self::Research => false,
        }
    }

    /// Whether it earns more to clear several rows at once. Otherwise only survival counts.
    #[inline]
    pub const fn rewards_multiple_rows(self) -> bool {
        match self {
            Self::Challenge => true,
            Self::Homework | Self::Research => false,
        }
    }

    /// Whether the score stands for how long a contestant survives, so that a game which a limit
    /// cuts short understates it.
    #[inline]
    pub const fn measures_lifetime(self) -> bool {
        match self {
            Self::Research => true,
            Self::Challenge | Self::Homework => false,
        }
    }

    /// The thinking time of a game whose scenario sets none. `None` means untimed.
    pub const fn default_time(self) -> Option<Duration> {
        match self {
            Self::Challenge => Some(Duration::from_secs(1)),
            Self::Homework | Self::Research => None,
        }
    }

    /// The piece limit of a game whose scenario sets none.
    pub const fn default_max_pieces(self) -> Option<u64> {
        match self {
            Self::Homework => Some(100_000),
            Self::Challenge | Self::Research => None,
        }
    }
}

/// Gives an enum that has `ALL` and `name` its text form. Reading ignores letter case.
macro_rules! named {
    ($type:ty, $kind:literal) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::UnknownName;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let found = Self::ALL.iter().find(|one| one.name().eq_ignore_ascii_case(text));
                let names = || Self::ALL.iter().map(|one| one.name());
                found.copied().ok_or_else(|| $crate::UnknownName::new(text, $kind, names()))
            }
        }
    };
}
pub(crate) use named;

named!(Rules, "a rule set");

/// A name that is not one of a fixed set. Its message lists the set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName(String);

impl UnknownName {
    pub(crate) fn new(text: &str, kind: &str, names: impl Iterator<Item = &'static str>) -> Self {
        Self(format!("`{text}` is not {kind}; use one of {}", names.collect::<Vec<_>>().join(", ")))
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownName {}

/// The rules, the board's size and the piece types: all that is known before the first piece.
///
/// ```
/// use tetris_sdk::{Piece, Rules, Setup, SetupError};
///
/// let setup = Setup::new(Rules::Research, 12, 30, Piece::pentominoes())?;
/// assert_eq!(setup.pieces().len(), 18);
/// let narrow = Setup::new(Rules::Research, 3, 30, Piece::tetrominoes());
/// assert!(matches!(narrow, Err(SetupError::TooWide(_))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    rules: Rules,
    width: usize,
    height: usize,
    pieces: Arc<[Piece]>,
}

impl Setup {
    /// Checks that the parts go together.
    ///
    /// # Errors
    /// If a side is not from 1 to 256, there are not 1 to 128 types, or an unturned type is wider
    /// than the board.
    pub fn new(
        rules: Rules,
        width: usize,
        height: usize,
        pieces: Vec<Piece>,
    ) -> Result<Self, SetupError> {
        Board::new(width, height).map_err(SetupError::Board)?;
        if !(1..=128).contains(&pieces.len()) {
            return Err(SetupError::Types(pieces.len()));
        }
        if let Some(index) = pieces.iter().position(|piece| piece.shape(Turn::NONE).width() > width)
        {
            return Err(SetupError::TooWide(PieceIndex(index as u8)));
        }
        Ok(Self { rules, width, height, pieces: pieces.into() })
    }

    /// Tetrominoes on 10x20.
    pub fn standard(rules: Rules) -> Self {
        Self { rules, width: 10, height: 20, pieces: Piece::tetrominoes().into() }
    }

    /// The rule set.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The piece types, in the order of their indices.
    #[inline]
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// One piece type.
    ///
    /// # Panics
    /// If the game has no such type.
    #[inline]
    pub fn piece(&self, index: PieceIndex) -> &Piece {
        &self.pieces[index.get()]
    }

    /// An empty board of this size.
    pub fn empty_board(&self) -> Board {
        Board::new(self.width, self.height).expect("the size was checked")
    }
}

/// Why a game cannot be set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetupError {
    /// The board's size is out of range.
    Board(BoardError),
    /// This many piece types is not from 1 to 128.
    Types(usize),
    /// This type, unturned, spans more columns than the board has.
    TooWide(PieceIndex),
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board(error) => error.fmt(f),
            Self::Types(types) => write!(f, "a game has 1 to 128 piece types, not {types}"),
            Self::TooWide(index) => {
                write!(
                    f,
                    "piece {} is wider than the board; widen the board or use other pieces",
                    index.get()
                )
            }
        }
    }
}

impl std::error::Error for SetupError {}
