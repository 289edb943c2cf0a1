//! The lists, arrays and boxed values of generated code, and their garbage collection.
//!
//! Objects are listed in the order in which they were made. A loop collects only those that are
//! younger than itself, so it needs no roots but the variables of its own function.

use rhai::Dynamic;

use super::ir::{Header, Register};
use super::lists::List;
use super::schema::{Families, Schema, Word};
use super::typed::Family;
use crate::memory::uncounted;

const MAX_ARRAYS: usize = 1 << 18;
/// An array that has been freed keeps this much of its room, for the next.
const KEPT_WORDS: usize = 512;
/// A loop collects once it has made this many objects. Few of them stay in the processor's cache.
pub const SLACK: usize = 6;
/// Arrays can be nested without end, and copying them is recursive.
pub const MAX_NESTING: usize = 200;

#[derive(Clone, Copy)]
enum Object {
    List(usize),
    Array(usize),
    Boxed(usize),
}

/// Places for objects of one kind, which are used again.
struct Pool<T> {
    items: Vec<T>,
    /// The last collection that kept each.
    epochs: Vec<u64>,
    free: Vec<usize>,
}

impl<T> Pool<T> {
    fn new() -> Self {
        Self { items: Vec::new(), epochs: Vec::new(), free: Vec::new() }
    }

    #[inline]
    fn take(&mut self, limit: usize, make: impl FnOnce(usize) -> T) -> Option<usize> {
        self.free.pop().or_else(|| {
            let id = Some(self.items.len()).filter(|&id| id < limit)?;
            uncounted(|| {
                self.items.push(make(id));
                self.epochs.push(0);
                self.free.reserve(id + 1);
            });
            Some(id)
        })
    }
}

/// The elements of a family: how many words each has, and which of them are not plain.
#[derive(Default)]
pub struct ElementLayout {
    stride: usize,
    pub references: Vec<(usize, Word)>,
}

impl ElementLayout {
    pub fn new<'a>(schemas: impl IntoIterator<Item = &'a Schema>) -> Self {
        let words: Vec<_> = schemas.into_iter().flat_map(Schema::words).map(|it| it.1).collect();
        let references =
            words.iter().copied().enumerate().filter(|it| it.1 != Word::Plain).collect();
        Self { stride: words.len(), references }
    }

    pub fn stride(&self) -> usize {
        self.stride
    }
}

#[derive(Default)]
struct Array {
    family: Family,
    /// As long as the capacity.
    words: Vec<i64>,
}

pub struct Heap {
    pub registers: Vec<i64>,
    /// A list is never dropped, so generated code may read through an address that is out of date.
    lists: Pool<List>,
    /// The address and the id of each list, in order.
    addresses: Vec<(i64, usize)>,
    max_lists: usize,
    arrays: Pool<Array>,
    /// It never outgrows its first capacity, so the headers do not move.
    headers: Vec<[i64; Header::WORDS]>,
    layouts: Vec<ElementLayout>,
    /// How many more words the arrays may have.
    room: usize,
    /// A box is one more than its index, so that 0 is none.
    boxes: Pool<Dynamic>,
    objects: Vec<Object>,
    epoch: u64,
    pending: Vec<(Word, i64)>,
    /// How many references have been followed since the last collection.
    work: usize,
}

impl Heap {
    /// `bytes` is what the interpreter allows a script. Compiled code stops well short of that, and
    /// leaves it to the interpreter to find a script that has too much data.
    pub fn new(families: &Families, list_bytes: usize, bytes: usize) -> Self {
        let layout = |family| ElementLayout::new([families.elements(family)]);
        Self {
            registers: vec![0; Register::STATE + Register::MAX_WORDS],
            lists: Pool::new(),
            addresses: Vec::new(),
            max_lists: (bytes / list_bytes).max(4 * SLACK),
            arrays: Pool::new(),
            headers: Vec::with_capacity(if families.count() == 0 { 0 } else { MAX_ARRAYS }),
            layouts: (0..families.count()).map(layout).collect(),
            room: bytes / 2 / size_of::<i64>(),
            boxes: Pool::new(),
            objects: Vec::new(),
            epoch: 1,
            pending: Vec::new(),
            work: 0,
        }
    }

    #[inline]
    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    #[inline]
    fn add(&mut self, object: Object) {
        if self.objects.len() == self.objects.capacity() {
            uncounted(|| self.objects.reserve(1));
        }
        self.objects.push(object);
        self.registers[Register::OBJECTS] = self.objects.len() as i64;
    }

    /// A list that is never freed. `make` is given its id.
    pub fn permanent_list(&mut self, make: impl FnOnce(usize) -> List) -> Option<usize> {
        let id = self.lists.take(self.max_lists, make)?;
        if id == self.addresses.len() {
            let entry = (self.lists.items[id].address(), id);
            self.addresses.insert(self.addresses.partition_point(|it| *it < entry), entry);
        }
        Some(id)
    }

    #[inline]
    pub fn new_list(&mut self, make: impl FnOnce(usize) -> List) -> Option<usize> {
        self.permanent_list(make).inspect(|&id| self.add(Object::List(id)))
    }

    #[inline]
    pub fn lists(&mut self) -> &mut [List] {
        &mut self.lists.items
    }

    #[inline]
    pub fn list(&self, id: usize) -> &List {
        &self.lists.items[id]
    }

    /// `None` for the evaluator's own batch.
    pub fn list_at(&self, address: i64) -> Option<usize> {
        let found = self.addresses.binary_search_by_key(&address, |it| it.0);
        found.ok().map(|at| self.addresses[at].1)
    }

    pub fn new_box(&mut self, value: Dynamic) -> Option<i64> {
        let id = self.boxes.take(MAX_ARRAYS, |_| Dynamic::UNIT)?;
        self.boxes.items[id] = value;
        self.add(Object::Boxed(id));
        Some(id as i64 + 1)
    }

    pub fn boxed(&mut self, handle: i64) -> &mut Dynamic {
        &mut self.boxes.items[handle as usize - 1]
    }

    #[inline]
    fn id(&self, array: i64) -> usize {
        (array as usize - self.headers.as_ptr().addr()) / size_of::<[i64; Header::WORDS]>()
    }

    #[inline]
    pub fn new_array(&mut self, family: Family, capacity: i64) -> Option<i64> {
        let id = self.arrays.take(self.headers.capacity(), |_| Array::default())?;
        if id == self.headers.len() {
            self.headers.push(Default::default());
        }
        self.arrays.items[id].family = family;
        self.add(Object::Array(id));
        let array = self.headers.as_mut_ptr().wrapping_add(id).expose_provenance() as i64;
        self.reserve(array, capacity).map(|()| array)
    }

    #[inline]
    pub fn reserve(&mut self, array: i64, capacity: i64) -> Option<()> {
        let id = Some(self.id(array)).filter(|_| capacity <= Header::MAX_LENGTH)?;
        let Array { family, words } = &mut self.arrays.items[id];
        let stride = self.layouts[*family].stride.max(1);
        let needed = capacity.max(0) as usize * stride;
        if words.len() < needed {
            let length = needed.max(2 * words.len()).max(16);
            self.room = self.room.checked_sub(length - words.len())?;
            uncounted(|| words.resize(length, 0));
        }
        let header = &mut self.headers[id];
        header[Header::DATA] = words.as_mut_ptr().expose_provenance() as i64;
        header[Header::CAPACITY] =
            i64::from(words.len() as u32 / stride as u32).min(Header::MAX_LENGTH);
        Some(())
    }

    #[inline]
    pub fn length(&self, array: i64) -> usize {
        self.headers[self.id(array)][Header::LENGTH] as usize
    }

    /// The words of all elements, and how many each has.
    #[inline]
    pub fn elements(&mut self, array: i64) -> (&mut [i64], usize) {
        let (id, length) = (self.id(array), self.length(array));
        let Array { family, words } = &mut self.arrays.items[id];
        let stride = self.layouts[*family].stride;
        (&mut words[..length * stride], stride)
    }

    pub fn push(&mut self, array: i64, element: &[i64]) -> Option<()> {
        let (id, length) = (self.id(array), self.length(array));
        self.reserve(array, length as i64 + 1)?;
        self.headers[id][Header::LENGTH] += 1;
        self.elements(array).0[length * element.len()..].copy_from_slice(element);
        Some(())
    }

    /// Repeats the last element until the array has this length, which is no less than it had.
    pub fn pad(&mut self, array: i64, length: i64) -> Option<()> {
        let (id, old) = (self.id(array), self.length(array));
        self.reserve(array, length)?;
        self.headers[id][Header::LENGTH] = length;
        match self.elements(array) {
            (words, 1) => {
                let last = words[old - 1];
                words[old..].fill(last);
            }
            (words, stride) => {
                (old * stride..words.len()).for_each(|at| words[at] = words[at - stride])
            }
        }
        self.copy_owned(id, old..length as usize, 0)
    }

    /// The word for a second holder. It has copies of all that the word owns.
    pub fn copy(&mut self, kind: Word, word: i64, depth: usize) -> Option<i64> {
        match kind {
            Word::Boxed if word != 0 => {
                let value = self.boxed(word).clone();
                self.new_box(value)
            }
            Word::Array if word != 0 => {
                let (old, length) = (self.id(word), self.length(word));
                let family = Some(self.arrays.items[old].family).filter(|_| depth < MAX_NESTING)?;
                let copy = self.new_array(family, length as i64)?;
                let (new, words) = (self.id(copy), length * self.layouts[family].stride);
                let [from, to] = self.arrays.items.get_disjoint_mut([old, new]).ok()?;
                to.words[..words].copy_from_slice(&from.words[..words]);
                self.headers[new][Header::LENGTH] = length as i64;
                self.copy_owned(new, 0..length, depth + 1).map(|()| copy)
            }
            _ => Some(word),
        }
    }

    #[inline]
    fn copy_owned(
        &mut self,
        id: usize,
        elements: std::ops::Range<usize>,
        depth: usize,
    ) -> Option<()> {
        let family = self.arrays.items[id].family;
        for reference in 0..self.layouts[family].references.len() {
            let ((offset, kind), stride) =
                (self.layouts[family].references[reference], self.layouts[family].stride);
            if matches!(kind, Word::Array | Word::Boxed) {
                for at in elements.clone().map(|element| element * stride + offset) {
                    self.arrays.items[id].words[at] =
                        self.copy(kind, self.arrays.items[id].words[at], depth)?;
                }
            }
        }
        Some(())
    }

    /// Makes the next collection keep what the word refers to, and all that this refers to.
    pub fn keep(&mut self, kind: Word, word: i64) {
        let mut next = Some((kind, word));
        while let Some((kind, word)) = next.take().or_else(|| self.pending.pop()) {
            self.work += 1;
            match kind {
                _ if word == 0 => {}
                Word::Plain => {}
                Word::List => {
                    self.list_at(word).into_iter().for_each(|id| self.lists.epochs[id] = self.epoch)
                }
                Word::Boxed => self.boxes.epochs[word as usize - 1] = self.epoch,
                Word::Array | Word::Cell => {
                    let (id, length) = (self.id(word), self.length(word));
                    if std::mem::replace(&mut self.arrays.epochs[id], self.epoch) == self.epoch {
                        continue;
                    }
                    let Array { family, words } = &self.arrays.items[id];
                    let ElementLayout { stride, references } = &self.layouts[*family];
                    for &(offset, kind) in references {
                        self.pending
                            .extend((0..length).map(|at| (kind, words[at * stride + offset])));
                    }
                }
            }
        }
    }

    /// Frees the objects from `first` on that were not kept. Returns the number of objects at
    /// which another collection is worth its cost.
    pub fn collect(&mut self, first: usize) -> usize {
        let mut kept = first;
        for at in first..self.objects.len() {
            match self.objects[at] {
                Object::List(id) if self.lists.epochs[id] != self.epoch => self.lists.free.push(id),
                Object::Boxed(id) if self.boxes.epochs[id] != self.epoch => {
                    self.boxes.items[id] = Dynamic::UNIT;
                    self.boxes.free.push(id);
                }
                Object::Array(id) if self.arrays.epochs[id] != self.epoch => {
                    let words = &mut self.arrays.items[id].words;
                    if words.len() > KEPT_WORDS {
                        self.room += words.len();
                        uncounted(|| *words = Vec::new());
                    }
                    self.headers[id][Header::LENGTH] = 0;
                    self.arrays.free.push(id);
                }
                object => (self.objects[kept], kept) = (object, kept + 1),
            }
        }
        self.objects.truncate(kept);
        self.registers[Register::OBJECTS] = kept as i64;
        self.epoch += 1;
        kept + SLACK + (std::mem::take(&mut self.work) / 8).min(self.max_lists / 4)
    }

    /// Roughly how many words the objects have.
    pub fn size(&self) -> usize {
        let size = |object: &Object| match *object {
            Object::List(_) => 1,
            Object::Array(id) => 8 + self.arrays.items[id].words.len(),
            Object::Boxed(id) => {
                let value = &self.boxes.items[id];
                let fields = value.as_map_ref().map_or(0, |map| map.len());
                64 * (1 + fields + value.as_array_ref().map_or(0, |array| array.len()))
            }
        };
        self.objects.iter().map(size).sum()
    }
}
