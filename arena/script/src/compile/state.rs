//! `this` while generated code owns it, and the way back to its value before a call that failed.
//!
//! Arrays are changed in place. So the state is copied now and then, off the clock, and the calls
//! since the copy are kept. Repeating them on the copy undoes the one that failed.

use rhai::{Array, Dynamic, Map};
use tetris_sdk::Board;

use super::boxing::Converter;
use super::heap::{ElementLayout, Heap};
use super::inference::Inference;
use super::ir::Register;
use super::schema::Word;
use super::typed::Type;
use crate::game::Moment;
use crate::memory::uncounted;

/// The least and the most calls between two copies. A larger state is copied less often.
const INTERVAL: (usize, usize) = (16, 4096);
const WORDS_FOR_EACH_CALL: usize = 64;

pub struct State {
    layout: ElementLayout,
    /// Whether it can hold the game's lists, so that each piece needs new ones.
    pub holds_lists: bool,
    /// Whether a call that fails can have changed it.
    is_logged: bool,
    /// Whether a call may take another path when it is repeated.
    is_unrepeatable: bool,
    copy: Vec<i64>,
    log: Vec<(Board, Moment)>,
    logged: usize,
    interval: usize,
    /// The number of objects at which to collect them between calls.
    limit: usize,
}

impl State {
    /// With `has_steps`, one call runs several programs, and each of them stores the state.
    pub fn new(inference: &Inference, has_steps: bool, is_unrepeatable: bool) -> Self {
        let layout = ElementLayout::new(inference.state.values());
        let is_list = |ty: &Type| ty.slots().contains(&super::ir::Kind::List);
        Self {
            holds_lists: inference.state.values().any(|it| inference.families.reaches(it, is_list)),
            is_logged: layout.references.iter().any(|it| it.1 != Word::List)
                || has_steps && layout.stride() > 0,
            is_unrepeatable,
            layout,
            copy: Vec::new(),
            log: Vec::new(),
            logged: 0,
            interval: 0,
            limit: 0,
        }
    }

    /// Moves the fields that change out of `this`. `None` if they do not fit their schemas.
    pub fn take_from(&mut self, this: &mut Map, converter: &mut Converter) -> Option<()> {
        let (mut words, fields) = (Vec::new(), converter.inference.state.clone());
        fields.iter().try_for_each(|(key, schema)| {
            converter.write(schema, this.get(key.as_str()), &mut words)
        })?;
        converter.runtime.heap.registers[Register::STATE..][..words.len()].copy_from_slice(&words);
        self.save(&mut converter.runtime.heap)?;
        this.retain(|key, _| !fields.contains_key(key.as_str()));
        Some(())
    }

    /// Copies the fields that change into `this`. `None` if they are nested too deeply.
    pub fn copy_into(&self, this: &mut Map, converter: &mut Converter) -> Option<()> {
        let words =
            converter.runtime.heap.registers[Register::STATE..][..self.layout.stride()].to_vec();
        let mut words = &words[..];
        for (key, schema) in converter.inference.state.clone() {
            let value = converter.read(&schema, &mut words, &Moment::default(), 0)?;
            this.extend(value.map(|value| (key.as_str().into(), value)));
        }
        Some(())
    }

    fn save(&mut self, heap: &mut Heap) -> Option<()> {
        if self.is_logged {
            let size = heap.size() / WORDS_FOR_EACH_CALL;
            let mut copy = heap.registers[Register::STATE..][..self.layout.stride()].to_vec();
            for &(at, kind) in &self.layout.references {
                copy[at] = heap.copy(kind, copy[at], 0)?;
            }
            self.interval =
                if self.is_unrepeatable { 1 } else { size.clamp(INTERVAL.0, INTERVAL.1) };
            // The old copy is garbage now, and may be large.
            (self.copy, self.logged, self.limit) = (copy, 0, 0);
        }
        Some(())
    }

    /// Notes a call that has succeeded. `None` if there is no room for a copy.
    #[inline]
    pub fn record(&mut self, board: &Board, moment: &Moment, heap: &mut Heap) -> Option<()> {
        if !self.is_logged {
            return Some(());
        }
        uncounted(|| match self.log.get_mut(self.logged) {
            Some(entry) => (_, entry.1) = (entry.0.clone_from(board), moment.clone()),
            None => self.log.push((board.clone(), moment.clone())),
        });
        self.logged += 1;
        if self.logged < self.interval { Some(()) } else { self.save(heap) }
    }

    /// Goes back to the copy, and returns the calls to repeat.
    pub fn rewind(&mut self, heap: &mut Heap) -> Vec<(Board, Moment)> {
        heap.registers[Register::STATE..][..self.copy.len()].copy_from_slice(&self.copy);
        self.copy.clear();
        self.limit = 0;
        self.log[..std::mem::take(&mut self.logged)].to_vec()
    }

    /// Frees what earlier calls have left behind, if that is worth it. `lists` are in use.
    #[inline]
    pub fn tidy(&mut self, heap: &mut Heap, lists: [usize; 2]) {
        if heap.object_count() <= self.limit {
            return;
        }
        if self.layout.references.is_empty() {
            heap.collect(0);
            return;
        }
        for &(at, kind) in &self.layout.references {
            heap.keep(kind, heap.registers[Register::STATE + at]);
            heap.keep(kind, self.copy.get(at).copied().unwrap_or(0));
        }
        lists.into_iter().for_each(|id| heap.keep(Word::List, heap.list(id).address()));
        self.limit = heap.collect(0);
    }
}

/// Whether the value has a variable that closures share, which no copy can stand in for.
pub fn has_shared_part(value: &Dynamic, depth: usize) -> bool {
    let any = |mut values: &mut dyn Iterator<Item = &Dynamic>| {
        (&mut values).any(|it| has_shared_part(it, depth + 1))
    };
    depth >= super::heap::MAX_NESTING
        || value.is_shared()
        || value.read_lock::<Array>().is_some_and(|array| any(&mut array.iter()))
        || value.read_lock::<Map>().is_some_and(|map| any(&mut map.values()))
        || value.read_lock::<rhai::FnPtr>().is_some_and(|pointer| any(&mut pointer.curry().iter()))
}

/// Whether a field that was compiled as a constant still has that value.
pub fn is_unchanged(old: &Dynamic, new: &Dynamic, setup: &tetris_sdk::Setup) -> bool {
    if let (Ok(old), Ok(new)) = (old.as_array_ref(), new.as_array_ref()) {
        return old.len() == new.len()
            && old.iter().zip(new.iter()).all(|(a, b)| is_unchanged(a, b, setup));
    }
    if let (Ok(old), Ok(new)) = (old.as_map_ref(), new.as_map_ref()) {
        return old.keys().eq(new.keys())
            && old.values().zip(new.values()).all(|(a, b)| is_unchanged(a, b, setup));
    }
    super::boxing::immediate(old, setup) == super::boxing::immediate(new, setup)
}
