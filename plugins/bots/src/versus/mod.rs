//! The champion of the two-player game: a beam search through the queue, as wide as the time allows.

mod search;
mod value;
mod weights;

use tetris_sdk::Simd;
use tetris_sdk::versus::{Move, VersusPlayer, View};

use self::search::Search;
use self::weights::Params;
use crate::learned::model::simd::Kernel;

pub(crate) use weights::default_params;

/// What the builtin `champion` is under the rules `versus`.
#[derive(Default)]
pub struct VersusChampion {
    params: Params,
    search: Search,
}

impl VersusPlayer for VersusChampion {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.params.configure(key, value)
    }

    fn versus(&mut self, view: &View) -> Move {
        let (search, params) = (&mut self.search, &self.params);
        Kernel::new(Simd::current()).run(
            #[inline(always)]
            || search.best(view, params),
        )
    }
}
