//! The champion's fast paths against the SDK's plain board.

use tetris_sdk::{Board, Piece, Position, Rng, Rules, Setup, Simd};

use super::bytes::{Bytes, Cpu, Task};
use super::params::Params;
use super::ranking::{Costs, Ranking};
use super::shapes::{self, Form, Spot};
use super::stack::Stack;

/// Every drop, the cheapest first.
struct All<'a>(&'a Costs, &'a Stack, &'a [Form]);

impl Task for All<'_> {
    type Output = Vec<(Spot, u16)>;

    #[inline(always)]
    fn run<B: Bytes>(self) -> Self::Output {
        let (Self(costs, stack, forms), mut all) = (self, Vec::new());
        let mut ranking = Ranking::new(stack.columns.len());
        ranking.fill::<B>(costs, stack, forms, stack.columns.len(), false);
        while let Some(drop) = ranking.peek(stack, forms) {
            ranking.take(drop.0);
            all.push(drop);
        }
        all
    }
}

fn any_piece(rng: &mut Rng) -> Piece {
    let (side, mut cells) = (1 + rng.below(7), [[false; 7]; 7]);
    (0..=rng.below(6)).for_each(|_| cells[rng.below(side)][rng.below(side)] = true);
    Piece::from_box(cells).unwrap()
}

#[test]
fn the_ranking_lists_the_boards_drops_on_any_processor_and_the_stack_follows_the_board() {
    let (mut rng, mut cleared) = (Rng::new(1), 0);
    for width in [7, 8, 10, 31, 32, 33, 70, 256] {
        let pieces =
            [any_piece(&mut rng), any_piece(&mut rng)].into_iter().chain(Piece::tetrominoes());
        let setup = Setup::new(Rules::Research, width, 12, pieces.collect()).unwrap();
        let forms: Vec<_> =
            setup.pieces().iter().map(|piece| shapes::forms(&setup, piece)).collect();
        let costs = Costs::new(&Params::default(), &forms);
        let (mut board, mut stack, mut fresh) =
            (setup.empty_board(), Stack::new(width), Stack::new(width));
        for _ in 0..150 {
            let index = rng.below(forms.len());
            let [plain, fast] = [Simd::Portable, Simd::available()]
                .map(|simd| Cpu::new(simd).run(All(&costs, &stack, &forms[index])));
            assert_eq!(plain, fast);
            assert!(fast.is_sorted_by_key(|drop| drop.1));
            let place = |spot: Spot| {
                let form = &forms[index][usize::from(spot.form)];
                (
                    form.turns,
                    Position::new(
                        12 - i32::from(spot.level) - form.shape.height() as i32,
                        spot.column.into(),
                    ),
                )
            };
            let safe = board
                .candidates(Rules::Research, &setup.pieces()[index])
                .filter(|it| !it.tops_out());
            let safe: Vec<_> = safe.map(|it| (it.placement.turns, it.landing)).collect();
            assert!(fast.iter().all(|drop| safe.contains(&place(drop.0))));
            assert_eq!(fast.len(), safe.len());
            let Some(&(spot, _)) = fast.first() else { break };
            let form = &forms[index][usize::from(spot.form)];
            let rows = board.drop_piece(&form.shape, place(spot).1);
            assert_eq!(stack.play(form, spot).rows as usize, rows);
            fresh.read(&board);
            assert_eq!(stack, fresh);
            cleared += rows;
        }
    }
    assert!(cleared > 100, "{cleared}");
}

#[test]
fn a_high_stack_is_cut_off_at_the_bottom() {
    let mut board = Board::new(2, 200).unwrap();
    (70..200).for_each(|row| board.set(row, 0, row != 75));
    let mut stack = Stack::new(2);
    stack.read(&board);
    assert_eq!(
        (stack.base + stack.max_height, stack.holed_rows, stack.columns[1]),
        (130, 1 << (124 - stack.base), 0)
    );
}
