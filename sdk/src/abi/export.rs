//! The macros that turn a player into C functions.

/// Exports a player as the C symbols of `tetris.h`. Use it once, in a `cdylib` crate.
///
/// The level is `tick`, `place`, `reach`, `quality`, [`raw`](crate::abi::RawPlayer) or `versus`. The type implements
/// that level's trait, and `Default`. A panic ends the game `crashed`, with the panic's message.
/// A library that plays both games names two players: `export!(place: Solo, versus: Fighter)`.
///
/// ```
/// use tetris_sdk::{Move, TickPlayer, View};
///
/// #[derive(Default)]
/// struct Dropper;
///
/// impl TickPlayer for Dropper {
///     fn tetris(&mut self, _: &View) -> Move {
///         Move::Drop
///     }
/// }
///
/// tetris_sdk::export!(tick: Dropper);
/// ```
#[macro_export]
macro_rules! export {
    ($level:ident: $solo:ty, versus: $player:ty) => {
        const _: () = {
            type __Both =
                $crate::abi::internal::VersusLevel<$crate::__level!($level, $solo), $player>;
            static __SLOT: $crate::abi::internal::Slot<__Both> =
                $crate::abi::internal::Slot::empty();
            $crate::__home!(raw, __Both, |work| work(&__SLOT));
            $crate::__symbols!(common);
            $crate::__symbols!($level);
            $crate::__symbols!(versus);
        };
    };
    ($level:ident: $player:ty) => {
        const _: () = {
            static __SLOT: $crate::abi::internal::Slot<$crate::__level!($level, $player)> =
                $crate::abi::internal::Slot::empty();
            $crate::__home!($level, $player, |work| work(&__SLOT));
            $crate::__symbols!(common);
            $crate::__symbols!($level);
        };
    };
}

/// Makes the [`Table`](crate::abi::Table) of a player without exporting anything, so that one
/// program can hold many. It takes what [`export!`] takes. Each thread plays its own game.
#[macro_export]
macro_rules! table {
    ($level:ident: $player:ty) => {{
        ::std::thread_local! {
            static __SLOT: $crate::abi::internal::Slot<$crate::__level!($level, $player)> =
                const { $crate::abi::internal::Slot::empty() };
        }
        $crate::__home!($level, $player, |work| __SLOT.with(work));
        $crate::abi::internal::table::<__Home>(::core::stringify!($level))
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __level {
    (tick, $player:ty) => { $crate::abi::internal::TickLevel<$player> };
    (place, $player:ty) => { $crate::abi::internal::PlaceLevel<$player> };
    (quality, $player:ty) => { $crate::abi::internal::PlaceLevel<$crate::abi::internal::BatchChooser<$player>> };
    (reach, $player:ty) => { $crate::abi::internal::ReachLevel<$player> };
    (versus, $player:ty) => { $crate::abi::internal::VersusLevel<$crate::abi::internal::NoSolo, $player> };
    (raw, $player:ty) => { $player };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __home {
    ($level:ident, $player:ty, |$work:ident| $body:expr) => {
        struct __Home;

        impl $crate::abi::internal::Home for __Home {
            type Player = $crate::__level!($level, $player);

            #[inline]
            fn with_slot<T>(
                $work: impl FnOnce(&$crate::abi::internal::Slot<Self::Player>) -> T,
            ) -> T {
                $body
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __symbols {
    (common) => {
        $crate::__symbols!(InitTetris = init(
            width: ::core::ffi::c_short,
            height: ::core::ffi::c_short,
            types: ::core::ffi::c_short,
            pieces: *const $crate::abi::CPiece,
            time: ::core::ffi::c_long
        ) -> ());
        $crate::__symbols!(TermTetris = term() -> ());
        $crate::__symbols!(ConfigureTetris = configure(
            key: *const ::core::ffi::c_char,
            value: *const ::core::ffi::c_char
        ) -> ::core::ffi::c_int);
        $crate::__symbols!(TetrisError = error() -> *const ::core::ffi::c_char);

        #[unsafe(no_mangle)]
        extern "C" fn TetrisAbiVersion() -> ::core::ffi::c_int {
            $crate::abi::VERSION
        }
    };
    (tick) => {
        $crate::__symbols!(answer Tetris = tetris -> ::core::ffi::c_int);
    };
    (place) => {
        $crate::__symbols!(answer PlaceTetris = place -> $crate::abi::CPlacement);
        $crate::__symbols!(RateTetris = rate(
            cells: *const $crate::Cells,
            piece: ::core::ffi::c_short,
            next: ::core::ffi::c_short,
            placement: $crate::abi::CPlacement
        ) -> f64);
    };
    (versus) => {
        $crate::__symbols!(VersusTetris = versus(view: *const $crate::abi::CView) -> ::core::ffi::c_int);
    };
    (quality) => {
        $crate::__symbols!(place);
    };
    (reach) => {
        $crate::__symbols!(raw);
    };
    (raw) => {
        $crate::__symbols!(tick);
        $crate::__symbols!(place);
    };
    (answer $symbol:ident = $entry:ident -> $answer:ty) => {
        $crate::__symbols!($symbol = $entry(
            cells: *const $crate::Cells,
            piece: ::core::ffi::c_short,
            next: ::core::ffi::c_short,
            points: ::core::ffi::c_long,
            time: ::core::ffi::c_long
        ) -> $answer);
    };
    ($symbol:ident = $entry:ident($($argument:ident: $type:ty),*) -> $answer:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol($($argument: $type),*) -> $answer {
            // SAFETY: the host keeps to `tetris.h`, which is all that the entry point asks.
            unsafe { $crate::abi::internal::$entry::<__Home>($($argument),*) }
        }
    };
}
