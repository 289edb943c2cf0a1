//! Finds the largest way in which the boards fit the window.

use ratatui::layout::{Rect, Size};
use tetris_sdk::Setup;

use super::cells::Scale;
use super::table;

pub const SIDE_WIDTH: u16 = 11;
const SIDE_HEIGHTS: (u16, u16) = (10, 22);
const GAP: u16 = 2;
/// A window on a board is no narrower than this, unless the board is.
const MIN_COLUMNS: usize = 10;

/// The least and the most room for a pane's details, below the pane or beside all panes.
const DETAILS_HEIGHTS: (u16, u16) = (3, 10);
const DETAILS_WIDTHS: (u16, u16) = (22, 60);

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
        let max_across = usize::from((area.width + GAP) / (self.width() + GAP));
        let down = count.div_ceil(Some(max_across).filter(|&max| max > 0)?);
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
    let columns = setup.width().min(MIN_COLUMNS);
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
            if setup.rules().starts_on_board() { 0 } else { Scale::size(scale, 0, 2).height - 1 };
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
    let window = |candidates, min_columns: usize| {
        let bare = Plan { columns: 0, ..whole(Scale::Half, candidates) };
        let columns = usize::checked_sub(room, bare.width().into())?.min(setup.width());
        let rows = (usize::from(area.height.checked_sub(2)?) * 2).min(setup.height());
        let plan = Plan { columns, rows, ..bare };
        (columns >= min_columns.min(setup.width())).then_some((plan, plan.places(area, shown)?))
    };
    window(candidates, 4 * MIN_COLUMNS).or_else(|| window(0, MIN_COLUMNS))
}

/// Like [`arrange`], with an area for each pane's details. The details never take away a board or a
/// part of its table, nor reduce the cells to half blocks. Without room, each pane gets one line.
pub fn arrange_with_details(
    area: Rect,
    setup: &Setup,
    panes: usize,
    candidates: usize,
) -> Option<(Plan, Vec<Rect>, Vec<Rect>)> {
    let (plan, places) = arrange(area, setup, panes, candidates)?;
    let within = |smaller: Rect| {
        let (found, others) = arrange(smaller, setup, panes, candidates)?;
        let scale = if plan.scale == Scale::Large { found.scale } else { plan.scale };
        let is_as_good = found == Plan { scale, sky: found.sky, ..plan }
            && (scale != Scale::Half || plan.scale == Scale::Half)
            && others.len() == places.len()
            && others[0].height >= places[0].height.min(found.sky + SIDE_HEIGHTS.1);
        is_as_good.then_some((found, others))
    };
    let below = |height: u16| {
        let (plan, places) = within(Rect { height: area.height.checked_sub(height)?, ..area })?;
        let details = places.iter().map(|place| Rect { y: place.bottom(), height, ..*place });
        let is_one_row = places.iter().all(|place| place.y == places[0].y);
        is_one_row.then(|| (plan, places.clone(), details.collect()))
    };
    let beside = |width: u16| {
        let (plan, places) = within(Rect { width: area.width.checked_sub(width + GAP)?, ..area })?;
        let (x, y) =
            (places.iter().map(|place| place.right()).max()? + GAP, places[0].y + plan.sky);
        let height = (places.last()?.bottom() - y) / places.len() as u16;
        let details =
            (0..places.len() as u16).map(|at| Rect::new(x, y + at * height, width, height));
        (height >= DETAILS_HEIGHTS.0).then(|| (plan, places.clone(), details.collect()))
    };
    let spare_line = |place: &Rect| {
        let (well, y) = (plan.well().width + 1, place.bottom());
        match plan.sky {
            0 if places.iter().any(|other| other.y == y) => Rect::ZERO,
            0 => Rect { y, height: 1, ..*place }.intersection(area),
            _ => {
                let next = places.iter().find(|other| other.y == place.y && other.x > place.x);
                let right = next.map_or(area.right(), |next| next.x - 1);
                Rect::new(place.x + well, place.y, right - place.x - well, 1)
            }
        }
    };
    let roomy = (DETAILS_HEIGHTS.0..=DETAILS_HEIGHTS.1).rev().find_map(below);
    let roomy = roomy.or_else(|| (DETAILS_WIDTHS.0..=DETAILS_WIDTHS.1).rev().find_map(beside));
    Some(roomy.unwrap_or_else(|| (plan, places.clone(), places.iter().map(spare_line).collect())))
}

#[cfg(test)]
mod tests {
    use tetris_sdk::Rules;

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

    #[test]
    fn details_stay_in_the_window_and_cover_no_board() {
        let homework = Setup::standard(Rules::Homework);
        for (setup, panes) in [(setup(10, 20), 1), (homework.clone(), 2), (homework, 7)] {
            for (width, height) in
                (24..200).step_by(7).flat_map(|w| [10, 23, 28, 60].map(|h| (w, h)))
            {
                let area = Rect::new(0, 0, width, height);
                let (plan, places, details) = arrange_with_details(area, &setup, panes, 3).unwrap();
                assert_eq!(plan.candidates, arrange(area, &setup, panes, 3).unwrap().0.candidates);
                assert_eq!(details.len(), places.len());
                for detail in details.into_iter().filter(|detail| !detail.is_empty()) {
                    assert_eq!(area.intersection(detail), detail);
                    let below_sky = |it: &Rect| Rect {
                        y: it.y + plan.sky,
                        height: it.height - plan.sky,
                        ..*it
                    };
                    assert!(places.iter().all(|place| !below_sky(place).intersects(detail)));
                }
            }
        }
    }
}
