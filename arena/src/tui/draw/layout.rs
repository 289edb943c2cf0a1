//! Finds the largest way in which the boards fit the window.

use ratatui::layout::{Rect, Size};
use tetris_sdk::{Rules, Setup};

use super::cells::Scale;
use super::table;

pub const SIDE_WIDTH: u16 = 11;
const SIDE_HEIGHTS: (u16, u16) = (10, 22);
const GAP: u16 = 2;
/// A window on a board is no narrower than this, unless the board is.
const FEWEST_COLUMNS: usize = 10;

/// How each pane is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub scale: Scale,
    /// How many of the board's cells are seen.
    pub columns: usize,
    pub rows: usize,
    /// Lines above the board's frame, in which a piece appears.
    pub sky: u16,
    /// How many candidates the table has; 0 if there is none.
    pub candidates: usize,
}

impl Plan {
    /// The board with its frame.
    pub fn well(&self) -> Size {
        let Size { width, height } = self.scale.size(self.columns, self.rows);
        Size::new(width + 2, height + 2)
    }

    fn width(&self) -> u16 {
        let table = if self.candidates > 0 { 1 + table::width(self.candidates) } else { 0 };
        self.well().width + 1 + SIDE_WIDTH + table
    }

    fn height(&self, beside: u16) -> u16 {
        self.sky + self.well().height.max(beside)
    }

    /// The places of `count` panes in the middle of `area`, in as few rows as will do.
    fn places(&self, area: Rect, count: usize) -> Option<Vec<Rect>> {
        let most_across = usize::from((area.width + GAP) / (self.width() + GAP));
        let down = count.div_ceil(Some(most_across).filter(|&most| most > 0)?);
        let (across, down) = (count.div_ceil(down) as u16, down as u16);
        let height = self.height(SIDE_HEIGHTS.1).min(area.height / down);
        if height < self.height(SIDE_HEIGHTS.0) {
            return None;
        }
        let (spare, width) = (area.width - across * self.width(), self.width());
        let gap = (spare / across).clamp(GAP, 3 * GAP);
        let left = area.x + (spare - gap * (across - 1)) / 2;
        let top = area.y + (area.height - down * height) / 2;
        let place = |index| {
            Rect::new(
                left + index % across * (width + gap),
                top + index / across * height,
                width,
                height,
            )
        };
        Some((0..count as u16).map(place).collect())
    }
}

/// The least room in which anything is shown.
pub fn least(setup: &Setup) -> Size {
    let columns = setup.width().min(FEWEST_COLUMNS);
    let plan = Plan { scale: Scale::Half, columns, rows: 0, sky: 0, candidates: 0 };
    Size::new(plan.width(), SIDE_HEIGHTS.0)
}

/// A plan, and a place for each of the first panes; for all of them if that can be done.
pub fn arrange(
    area: Rect,
    setup: &Setup,
    panes: usize,
    candidates: usize,
) -> Option<(Plan, Vec<Rect>)> {
    let whole = |scale, candidates| {
        // Two rows are seen above the board, the lower on its frame.
        let sky =
            if setup.rules() == Rules::Homework { 0 } else { Scale::size(scale, 0, 2).height - 1 };
        Plan { scale, columns: setup.width(), rows: setup.height(), sky, candidates }
    };
    let with_table = |scale| (candidates.min(2)..=candidates).rev().map(move |n| whole(scale, n));
    let plans = [whole(Scale::Large, candidates)].into_iter();
    let plans = plans.chain(with_table(Scale::Normal)).chain([whole(Scale::Normal, 0)]);
    let mut plans = plans.chain(with_table(Scale::Half)).chain([whole(Scale::Half, 0)]);
    if let Some(found) = plans.find_map(|plan| Some((plan, plan.places(area, panes)?))) {
        return Some(found);
    }

    // Each pane is a window on its board, and those that find no room are left out.
    let shown = panes.min(usize::from((area.width + GAP) / (least(setup).width + GAP)));
    let room = ((area.width + GAP).checked_div(shown as u16)? - GAP).into();
    let window = |candidates, fewest: usize| {
        let bare = Plan { columns: 0, ..whole(Scale::Half, candidates) };
        let columns = usize::checked_sub(room, bare.width().into())?.min(setup.width());
        let rows = (usize::from(area.height.checked_sub(2)?) * 2).min(setup.height());
        let plan = Plan { columns, rows, ..bare };
        (columns >= fewest.min(setup.width())).then_some((plan, plan.places(area, shown)?))
    };
    window(candidates, 4 * FEWEST_COLUMNS).or_else(|| window(0, FEWEST_COLUMNS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(width: usize, height: usize) -> Setup {
        Setup::new(Rules::Challenge, width, height, vec!["#".parse().unwrap()]).unwrap()
    }

    #[test]
    fn a_standard_window_holds_a_board_with_its_table_or_two_or_three_without() {
        let fitted = |panes| {
            let (plan, places) =
                arrange(Rect::new(0, 0, 80, 23), &setup(10, 20), panes, 3).unwrap();
            (plan.scale, plan.candidates, places.len())
        };
        let expected = [(Scale::Normal, 3, 1), (Scale::Normal, 0, 2), (Scale::Half, 0, 3)];
        assert_eq!([1, 2, 3].map(fitted), expected);
    }

    #[test]
    fn panes_fit_every_window_that_is_not_too_small_and_never_overlap() {
        let boards = [(1, 1), (10, 20), (11, 21), (256, 3), (4, 256), (256, 256)];
        for (setup, panes) in
            boards.into_iter().flat_map(|(w, h)| [1, 2, 7].map(|n| (setup(w, h), n)))
        {
            for (width, height) in
                (0..300).step_by(3).flat_map(|w| [0, 9, 10, 23, 70].map(|h| (w, h)))
            {
                let (area, least) = (Rect::new(0, 0, width, height), least(&setup));
                let found = arrange(area, &setup, panes, 3);
                assert_eq!(found.is_some(), width >= least.width && height >= least.height);
                let places = found.map(|(_, places)| places).unwrap_or_default();
                for (index, place) in places.iter().enumerate() {
                    assert_eq!(area.intersection(*place), *place);
                    assert!(places[..index].iter().all(|other| !other.intersects(*place)));
                }
            }
        }
    }
}
