//! The baseline that every contestant should beat.

use tetris_sdk::{PlacePlayer, Placement, Rng, View};

/// Plays any legal placement. The param `seed` starts its generator, so its games repeat.
#[derive(Clone, Debug, Default)]
pub struct Random(Rng);

impl PlacePlayer for Random {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        if key != "seed" {
            return Err("the only param is `seed`".into());
        }
        self.0 = Rng::new(
            value.parse().map_err(|_| format!("a seed is a whole number, not `{value}`"))?,
        );
        Ok(())
    }

    fn place(&mut self, view: &View) -> Placement {
        view.choose(|_| self.0.next_u64() as f64)
    }
}
