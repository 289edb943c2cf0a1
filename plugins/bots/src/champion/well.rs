//! Keeps the last column open for the bar, because rows that clear together score more.

use tetris_sdk::Setup;

use super::shapes::{Form, Spot};
use super::stack::{LEFT, Stack};

#[derive(Clone, Debug)]
pub struct Well {
    /// For each piece type, its form that is one solid column of three cells or more.
    bars: Vec<Option<(u8, u8)>>,
    max_height: usize,
}

impl Well {
    /// `None` unless bars come at least twice as often as the well needs them.
    pub fn new(setup: &Setup, forms: &[Vec<Form>], max_height: f32) -> Option<Self> {
        let is_bar = |form: &Form| {
            form.shape.width() == 1
                && form.inner_gaps.0 == 0
                && form.shape.height() >= 3
                && form.columns.end == setup.width()
        };
        let bar = |forms: &Vec<Form>| {
            forms.iter().position(is_bar).map(|at| (at as u8, forms[at].shape.height() as u8))
        };
        let bars: Vec<_> = forms.iter().map(bar).collect();
        let cleared: usize =
            bars.iter().flatten().map(|bar| usize::from(bar.1) * setup.width()).sum();
        let added: usize = forms.iter().map(|forms| forms[0].shape.cells().count()).sum();
        let pays =
            setup.rules().rewards_multiple_rows() && setup.width() > 7 && cleared > 2 * added;
        (pays && max_height >= 5.0).then_some(Self { bars, max_height: max_height as usize })
    }

    #[inline(always)]
    pub fn is_safe(&self, stack: &Stack) -> bool {
        stack.holed_rows == 0 && stack.max_height <= self.max_height
    }

    /// The piece in the well, if it is a bar that clears a row with each of its cells.
    #[inline(always)]
    pub fn spot(&self, stack: &Stack, piece: usize) -> Option<Spot> {
        let (form, height) = self.bars[piece]?;
        let column = stack.columns.len() - 1;
        let level = stack.heights()[LEFT + column];
        (stack.lowest(column) >= level + height).then_some(Spot {
            form,
            column: column as u8,
            level,
        })
    }
}
