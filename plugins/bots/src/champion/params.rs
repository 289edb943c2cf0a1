//! The champion's params.

use tetris_sdk::Weights;

/// Every param with its default. The weights are the output of `arena tune`, as
/// `docs/controllers.md` describes.
const DEFAULTS: &[(&str, f64)] = &[
    ("table_height", 8.0),
    ("surface_height", 6.0),
    ("danger_height", 9.0),
    ("danger_margin", 20.0),
    ("peril_height", 12.0),
    ("surface_step_1", -3.117),
    ("surface_step_2", -6.762),
    ("surface_step_3", -12.399),
    ("surface_step_more", -5.68),
    ("surface_well_1", -2.004),
    ("surface_well_2", -6.746),
    ("surface_well_3", -12.769),
    ("surface_well_more", -5.377),
    ("surface_edge_1", -0.503),
    ("surface_edge_2", -5.581),
    ("surface_edge_3", -28.972),
    ("surface_edge_more", -4.996),
    ("surface_edge_above", 3.889),
    ("surface_top", -2.105),
    ("surface_top_squared", 0.173),
    ("surface_rows_1", -0.472),
    ("surface_rows_2", 0.629),
    ("surface_rows_3", 9.261),
    ("surface_rows_4", 19.174),
    ("surface_has_0", 3.626),
    ("surface_has_1", 5.004),
    ("surface_has_2", -0.165),
    ("surface_next_fits", -3.98),
    ("dig_landing_height", -5.298),
    ("dig_eroded_cells", 2.4119),
    ("dig_row_transitions", -4.4176),
    ("dig_column_transitions", -7.856),
    ("dig_holes", 3.1138),
    ("dig_wells", -5.2622),
    ("dig_hole_depth", -2.9955),
    ("dig_rows_with_holes", -20.674),
    ("dig_diversity", 2.4446),
    ("dig_bumpiness", -0.6328),
    ("dig_rows_cleared", -0.6215),
    ("danger_landing_height", -1.798),
    ("danger_eroded_cells", 0.6843),
    ("danger_row_transitions", -6.816),
    ("danger_column_transitions", -6.475),
    ("danger_holes", 5.3448),
    ("danger_wells", -3.6348),
    ("danger_hole_depth", -2.5719),
    ("danger_rows_with_holes", -11.806),
    ("danger_diversity", 0.3453),
    ("danger_max_height", -6.31),
    ("danger_bumpiness", 0.6142),
    ("danger_rows_cleared", 2.8991),
];

/// What the shape of a stack without holes is worth.
#[derive(Clone, Debug, Default)]
pub(super) struct SurfaceWeights {
    /// For a step between neighbours, a well between two columns and a well at a wall: of 1, 2 and
    /// 3 cells, and for each cell more.
    step: [f32; 4],
    well: [f32; 4],
    edge: [f32; 4],
    /// For a column at a wall that is higher than its neighbour.
    edge_above: f32,
    /// For the height of the piece's top, and for its square.
    top: f32,
    top_squared: f32,
    /// For clearing 1, 2, 3 and 4 rows.
    rows: [f32; 4],
    /// For having a step of 0, of 1 and of 2 somewhere. Up and down count apart.
    has: [f32; 3],
    /// For having a step on which the next piece can stand.
    next_fits: f32,
}

impl SurfaceWeights {
    fn by_name(&mut self, name: &str) -> Option<&mut f32> {
        let size = |size| ["1", "2", "3", "more"].iter().position(|known| *known == size);
        let number = |number: &str| number.parse::<usize>().ok();
        match name.split_once('_').unwrap_or((name, "")) {
            ("edge", "above") => Some(&mut self.edge_above),
            ("top", "") => Some(&mut self.top),
            ("top", "squared") => Some(&mut self.top_squared),
            ("next", "fits") => Some(&mut self.next_fits),
            ("step", cells) => self.step.get_mut(size(cells)?),
            ("well", cells) => self.well.get_mut(size(cells)?),
            ("edge", cells) => self.edge.get_mut(size(cells)?),
            ("rows", rows) => self.rows.get_mut(number(rows)?.checked_sub(1)?),
            ("has", step) => self.has.get_mut(number(step)?),
            _ => None,
        }
    }

    /// For a column with these rises on its left and on its right; `None` is a wall.
    pub(super) fn of_column(&self, left: Option<i32>, right: Option<i32>) -> i32 {
        let sized = |weights: &[f32; 4], cells: i32| match cells {
            ..=0 => 0.0,
            1..=3 => weights[cells as usize - 1],
            _ => weights[2] + weights[3] * (cells - 3) as f32,
        };
        let step = left.map_or(0.0, |left| sized(&self.step, left.abs()));
        fixed(
            step + match (left.map(|left| -left), right) {
                (Some(left), Some(right)) => sized(&self.well, left.min(right)),
                (Some(..0), None) | (None, Some(..0)) => self.edge_above,
                (Some(depth), None) | (None, Some(depth)) => sized(&self.edge, depth),
                (None, None) => 0.0,
            },
        )
    }

    pub(super) fn of_top(&self, top: usize) -> i32 {
        fixed((self.top + self.top_squared * top as f32) * top as f32)
    }

    pub(super) fn of_rows(&self, rows: usize) -> i32 {
        rows.checked_sub(1).and_then(|at| self.rows.get(at)).map_or(0, |&weight| fixed(weight))
    }

    /// `present` has bit `2 + n` if there is a step of n.
    pub(super) fn of_variety(&self, present: usize, next_fits: bool) -> i32 {
        let steps = (0..5usize).filter(|bit| present >> bit & 1 == 1);
        let variety: f32 = steps.map(|bit| self.has[bit.abs_diff(2)]).sum();
        fixed(variety + if next_fits { self.next_fits } else { 0.0 })
    }
}

/// Integers add faster than floats. These are small enough that no sum overflows.
fn fixed(value: f32) -> i32 {
    (value * 100.0).clamp(-2e5, 2e5) as i32
}

#[derive(Clone, Debug)]
pub(super) struct Params {
    /// Stack heights on the standard board: the highest that is played by the tables, the highest
    /// that is played by its surface, the lowest at which the champion looks at the next piece, and
    /// the lowest at which it looks beyond that.
    pub(super) table_height: f32,
    pub(super) surface_height: f32,
    pub(super) danger_height: f32,
    pub(super) peril_height: f32,
    /// In danger, a placement that rates this much below the best is not searched.
    pub(super) danger_margin: f32,
    pub(super) surface: SurfaceWeights,
    pub(super) dig: Weights,
    pub(super) danger: Weights,
}

pub(crate) fn default_params() -> Vec<(&'static str, f64)> {
    DEFAULTS.to_vec()
}

impl Default for Params {
    fn default() -> Self {
        let mut params = Self {
            table_height: 0.0,
            surface_height: 0.0,
            danger_height: 0.0,
            peril_height: 0.0,
            danger_margin: 0.0,
            surface: SurfaceWeights::default(),
            dig: Weights::default(),
            danger: Weights::default(),
        };
        for &(key, value) in DEFAULTS {
            params.set(key, value as f32).expect("the defaults are params");
        }
        params
    }
}

impl Params {
    pub(super) fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        let number = Weights::parse_weight(value);
        self.set(&key.to_ascii_lowercase(), number.clone().unwrap_or(0.0)).ok_or(
            "the params are table_height, surface_height, danger_height, danger_margin, \
             peril_height, the surface's weights such as surface_well_2, and a feature's name after \
             dig_ or danger_, such as dig_holes",
        )?;
        number.map(drop)
    }

    fn set(&mut self, key: &str, value: f32) -> Option<()> {
        match key.split_once('_')? {
            ("table", "height") => self.table_height = value,
            ("surface", "height") => self.surface_height = value,
            ("danger", "height") => self.danger_height = value,
            ("danger", "margin") => self.danger_margin = value,
            ("peril", "height") => self.peril_height = value,
            ("surface", name) => *self.surface.by_name(name)? = value,
            ("dig", feature) => self.dig.set(feature.parse().ok()?, value),
            ("danger", feature) => self.danger.set(feature.parse().ok()?, value),
            _ => return None,
        }
        Some(())
    }
}
