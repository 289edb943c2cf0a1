//! The class `Batch`. `_native.pyi` describes its methods.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tetris_sdk::{Evaluator, Feature, Turn};

use crate::actions::{MOVES, Masks};
use crate::afterstates::Afterstates;
use crate::cells;
use crate::scenario::{NameOr, Scenario, bad_value, piece_index};
use crate::slot::{NUMBERS, Saved, Slot};

/// Rust aborts when it cannot allocate, so a batch's size is limited.
const MAX_GAMES: usize = 1 << 20;
const MAX_CELLS: usize = 1 << 28;

/// The fields of [`Afterstates`], for a whole batch.
type AfterstateArrays<'py> = (
    PyReadwriteArrayDyn<'py, i8>,
    PyReadwriteArrayDyn<'py, bool>,
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArrayDyn<'py, i16>,
    PyReadwriteArrayDyn<'py, f32>,
);

#[pyclass(module = "tetris_arena._native")]
#[derive(Clone)]
pub struct Batch {
    scenario: Scenario,
    slots: Vec<Slot>,
    masks: Masks,
    evaluator: Evaluator,
    by_ticks: bool,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        count: usize,
        by_ticks: bool,
        rules: &str,
        size: (usize, usize),
        pieces: NameOr<String>,
        order: NameOr<usize>,
        max_pieces: Option<u64>,
    ) -> PyResult<Self> {
        let scenario = Scenario::new(rules, size, pieces, order, max_pieces)?;
        if by_ticks && !scenario.setup.rules().is_played_by_ticks() {
            let reason = format!("`{rules}` is not played by ticks; use TetrisArena/Place-v0");
            return Err(bad_value("rules", reason));
        }
        let max_count = MAX_GAMES.min(MAX_CELLS / scenario.area());
        if !(1..=max_count).contains(&count) {
            let reason = format!("use 1 to {max_count} environments of this size, not {count}");
            return Err(bad_value("num_envs", reason));
        }
        let (slots, masks) = (vec![Slot::new(&scenario, 0); count], Masks::new(&scenario.setup));
        let evaluator = Evaluator::new(&scenario.setup);
        Ok(Self { scenario, slots, masks, evaluator, by_ticks })
    }

    #[getter]
    fn action_count(&self) -> usize {
        if self.by_ticks { MOVES.len() } else { 4 * self.scenario.setup.width() }
    }

    #[getter]
    fn shapes(&self) -> Vec<[Vec<(usize, usize)>; 4]> {
        let pieces = self.scenario.setup.pieces().iter();
        pieces.map(|piece| Turn::ALL.map(|turns| piece.shape(turns).cells().collect())).collect()
    }

    fn reset(&mut self, seeds: Vec<(usize, Option<u64>)>) -> PyResult<()> {
        for (index, seed) in seeds {
            let slot = self.slots.get_mut(index).ok_or_else(wrong_size)?;
            match seed {
                Some(seed) => *slot = Slot::new(&self.scenario, seed),
                None => slot.restart(&self.scenario),
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        py: Python<'_>,
        actions: PyReadonlyArrayDyn<'_, i64>,
        mut rewards: PyReadwriteArrayDyn<'_, f64>,
    ) -> PyResult<()> {
        // The copy keeps another thread from changing an action after it is checked.
        let actions = actions.as_slice()?.to_vec();
        let rewards = output(&mut rewards, self.slots.len())?;
        if actions.len() != self.slots.len() {
            return Err(wrong_size());
        }
        let count = self.action_count() as i64;
        if let Some(action) = actions.iter().find(|action| !(0..count).contains(action)) {
            let message = format!("an action is from 0 to {}, not {action}", count - 1);
            return Err(PyValueError::new_err(message));
        }
        py.detach(|| {
            for ((slot, action), reward) in self.slots.iter_mut().zip(actions).zip(rewards) {
                *reward = if slot.game.end().is_some() {
                    slot.restart(&self.scenario);
                    0
                } else {
                    slot.play(action as usize, self.by_ticks)
                } as f64;
            }
        });
        Ok(())
    }

    fn observe(
        &self,
        py: Python<'_>,
        mut boards: PyReadwriteArrayDyn<'_, u8>,
        mut numbers: PyReadwriteArrayDyn<'_, i64>,
        mut masks: PyReadwriteArrayDyn<'_, i8>,
    ) -> PyResult<()> {
        let (count, area, actions) = (self.slots.len(), self.scenario.area(), self.action_count());
        let boards = output(&mut boards, count * area)?.chunks_exact_mut(area);
        let masks = output(&mut masks, count * actions)?.chunks_exact_mut(actions);
        let numbers = output(&mut numbers, NUMBERS.len() * count)?;
        py.detach(|| {
            for ((index, slot), (board, mask)) in
                self.slots.iter().enumerate().zip(boards.zip(masks))
            {
                board.copy_from_slice(&slot.cells);
                for (kind, number) in slot.numbers().into_iter().enumerate() {
                    numbers[kind * count + index] = number;
                }
                if self.by_ticks {
                    mask.fill(1);
                } else {
                    self.masks.write(&slot.game.view(), mask);
                }
            }
        });
        Ok(())
    }

    fn draw_active(&self, py: Python<'_>, mut planes: PyReadwriteArrayDyn<'_, u8>) -> PyResult<()> {
        let area = self.scenario.area();
        let planes = output(&mut planes, self.slots.len() * area)?.chunks_exact_mut(area);
        py.detach(|| {
            for (slot, plane) in self.slots.iter().zip(planes) {
                let view = slot.game.view();
                let shape = view.piece().shape(view.falling().turns);
                cells::draw(plane, view.board().width(), shape, view.falling().position);
            }
        });
        Ok(())
    }

    fn afterstates(
        &mut self,
        before: PyReadonlyArrayDyn<'_, u8>,
        pieces: PyReadonlyArrayDyn<'_, i64>,
        mut out: AfterstateArrays<'_>,
    ) -> PyResult<()> {
        let (py, setup, area) = (before.py(), &self.scenario.setup, self.scenario.area());
        let check = |&index: &i64| piece_index("piece", index, setup.pieces().len());
        let pieces = pieces.as_slice()?.iter().map(check).collect::<PyResult<Vec<_>>>()?;
        let (before, count, actions) = (before.as_slice()?, pieces.len(), 4 * setup.width());
        if before.len() != count * area {
            return Err(wrong_size());
        }
        let flags = parts(&mut out.0, count, actions)?.zip(parts(&mut out.1, count, actions)?);
        let boards = parts(&mut out.2, count, actions * area)?;
        let heights = parts(&mut out.3, count, actions * setup.width())?;
        let features = parts(&mut out.4, count, actions * Feature::ALL.len())?;
        py.detach(|| {
            let outputs = flags.zip(boards).zip(heights).zip(features).map(
                |((((mask, tops_out), boards), heights), features)| Afterstates {
                    mask,
                    tops_out,
                    boards,
                    heights,
                    features,
                },
            );
            for ((before, piece), mut output) in before.chunks_exact(area).zip(pieces).zip(outputs)
            {
                output.write(setup, &mut self.evaluator, before, piece);
            }
        });
        Ok(())
    }

    fn save(&self) -> Vec<Saved> {
        self.slots.iter().map(|slot| slot.saved.clone()).collect()
    }

    fn restore(&mut self, saved: Vec<Saved>) -> PyResult<()> {
        let slots =
            saved.into_iter().map(|saved| Slot::restore(&self.scenario, self.by_ticks, saved));
        let slots =
            slots.collect::<Option<Vec<_>>>().filter(|slots| slots.len() == self.slots.len());
        self.slots = slots.ok_or_else(wrong_size)?;
        Ok(())
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> Self {
        let _ = memo;
        self.clone()
    }
}

fn output<'a, T: Element>(
    array: &'a mut PyReadwriteArrayDyn<'_, T>,
    length: usize,
) -> PyResult<&'a mut [T]> {
    Some(array.as_slice_mut()?).filter(|values| values.len() == length).ok_or_else(wrong_size)
}

fn parts<'a, T: Element>(
    array: &'a mut PyReadwriteArrayDyn<'_, T>,
    count: usize,
    length: usize,
) -> PyResult<std::slice::ChunksExactMut<'a, T>> {
    Ok(output(array, count * length)?.chunks_exact_mut(length))
}

fn wrong_size() -> PyErr {
    PyValueError::new_err("an argument does not match the size of the batch")
}
