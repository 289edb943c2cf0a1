//! The champion's params.

use tetris_sdk::Weights;

macro_rules! params {
    ($($(#[$doc:meta])* $name:ident = $default:literal,)*) => {
        #[derive(Clone, Debug)]
        pub struct Params {
            $($(#[$doc])* pub $name: f32,)*
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Params {
            fn by_name(&mut self, name: &str) -> Option<&mut f32> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }

        pub(crate) fn default_params() -> Vec<(&'static str, f64)> {
            vec![$((stringify!($name), $default),)*]
        }
    };
}

// The costs and the weights are the output of `arena tune`, as `docs/champion.md` describes.
params! {
    /// The highest stack that the tables of the standard game play.
    table_height = 8.0,
    /// If positive, the nanoseconds of work for every piece.
    work = 0.0,
    /// The danger at which the work is greatest, as a share of the room.
    full_height = 1.0,
    /// The danger at which the work starts to grow, as a share of that.
    calm_height = 0.2,
    /// The part of the danger that is rows with holes. The rest is the stack's height.
    hole_danger = 0.4,
    steepness = 1.3,
    /// The greatest work is the time that is left, divided by this.
    reserve = 150.0,
    gain = 2.0,
    outliving = 3.0,
    /// A column at the wall is kept open for the bar while the stack is within this share of the room.
    well_height = 0.4,
    /// On a calm stack, a drop that costs more than this is searched.
    calm_cost = 2000.0,

    /// These are multiplied by the root of the number of stacks that the work can judge.
    first_drops = 1.5,
    kept_drops = 0.7,
    next_drops = 0.7,
    margin = 10.0,
    /// Drops that cost this much more than the cheapest, for each that is wanted, are not judged.
    drop_margin = 40.0,
    lines = 1.2,
    depth = 0.5,
    trial_drops = 3.0,
    lost = -300.0,

    drop_step_1 = 3.0,
    drop_step_2 = 8.0,
    drop_step_3 = 16.0,
    drop_step_more = 5.0,
    drop_step_unsuited = 5.0,
    drop_well_1 = 2.0,
    drop_well_2 = 10.0,
    drop_well_3 = 22.0,
    drop_well_more = 8.0,
    drop_gap = 6.0,
    drop_gap_cell = 2.0,
    drop_first_gap_row = 3.0,
    drop_gap_row = 10.0,
    drop_cover = 1.0,
    drop_cover_depth = 0.5,
    drop_cover_top = 4.0,
    drop_cover_rank = 1.0,
    drop_level = 4.0,
    drop_level_squared = 1.0,
    drop_shape_height = 2.0,

    landing_height = -2.0,
    eroded_cells = 1.0,
    rows = 0.5,
    several_rows = 0.5,
    earlier_landing_height = -3.0,
    earlier_rows = 3.0,
    step_1 = -0.5,
    step_2 = -1.0,
    step_3 = -2.0,
    step_more = -0.5,
    well_1 = -1.0,
    well_2 = -3.5,
    well_3 = -7.0,
    well_more = -4.0,
    row_gaps = -5.5,
    roofs = -8.0,
    holes = -1.0,
    hole_depth = -0.8,
    shut_in_holes = -1.0,
    open_holes = 1.0,
    rows_with_holes = -22.0,
    top_hole_cover = -1.8,
    top_holes = -0.5,
    unfit = -20.0,
    fit_twice = 5.0,
    max_height = -0.3,
    crowding = -1.0,
}

impl Params {
    pub fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        let unknown = || {
            let names: Vec<_> = default_params().into_iter().map(|(name, _)| name).collect();
            format!("the params are {}", names.join(", "))
        };
        let param = self.by_name(&key.to_ascii_lowercase()).ok_or_else(unknown)?;
        *param = Weights::parse_weight(value)?.clamp(-1e9, 1e9);
        Ok(())
    }
}
