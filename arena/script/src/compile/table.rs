//! Constant arrays of numbers, which generated code reads where they are.

use std::rc::Rc;

use rhai::Dynamic;

use super::ir::Bounds;

/// The type of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool,
    Int,
    Float,
}

/// A constant array of numbers or booleans, or a rectangular array of such arrays.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub lengths: Vec<usize>,
    /// The number of each element's type, and the types that occur.
    pub tags: Rc<[i64]>,
    pub types: Vec<Scalar>,
    /// Each has 0 in the places of the other. Booleans count as integers.
    pub floats: Rc<[i64]>,
    pub integers: Rc<[i64]>,
    pub bounds: Bounds,
}

#[derive(Clone, Debug)]
pub struct TableRef(pub Rc<Table>);

impl PartialEq for TableRef {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Table {
    const MAX_DIMENSIONS: usize = 8;

    /// The part that starts at the element `at` and has the dimensions from `depth` on.
    pub fn to_dynamic(&self, depth: usize, at: usize) -> Dynamic {
        let Some(&length) = self.lengths.get(depth) else {
            return match self.tags[at] {
                tag if tag == Scalar::Bool as i64 => (self.integers[at] != 0).into(),
                tag if tag == Scalar::Int as i64 => self.integers[at].into(),
                _ => f64::from_bits(self.floats[at] as u64).into(),
            };
        };
        let stride = self.stride(depth);
        Dynamic::from_array(
            (0..length).map(|it| self.to_dynamic(depth + 1, at + it * stride)).collect(),
        )
    }

    /// How many elements one step of this dimension passes.
    pub fn stride(&self, depth: usize) -> usize {
        self.lengths[depth + 1..].iter().product()
    }

    pub fn from_array(array: &[Dynamic]) -> Option<Self> {
        let (mut lengths, mut elements) = (Vec::new(), Vec::new());
        flatten(array, 0, &mut lengths, &mut elements)?;
        if elements.len() != lengths.iter().product::<usize>() {
            return None;
        }
        let occurs = |ty: &Scalar| elements.iter().any(|(found, _)| found == ty);
        let bits = |of_floats: bool| -> Rc<[i64]> {
            let pick =
                |(ty, bits): &(Scalar, i64)| i64::from((*ty == Scalar::Float) == of_floats) * bits;
            elements.iter().map(pick).collect()
        };
        let integers = bits(false);
        Some(Self {
            lengths,
            tags: elements.iter().map(|(ty, _)| *ty as i64).collect(),
            types: [Scalar::Bool, Scalar::Int, Scalar::Float].into_iter().filter(occurs).collect(),
            floats: bits(true),
            bounds: integers.iter().map(|&it| Bounds(it, it)).reduce(Bounds::hull)?,
            integers,
        })
    }
}

fn flatten(
    array: &[Dynamic],
    depth: usize,
    lengths: &mut Vec<usize>,
    elements: &mut Vec<(Scalar, i64)>,
) -> Option<()> {
    if depth == lengths.len() && elements.is_empty() && depth < Table::MAX_DIMENSIONS {
        lengths.push(array.len());
    }
    if array.is_empty() || lengths.get(depth) != Some(&array.len()) {
        return None;
    }
    for element in array {
        match element.as_array_ref() {
            Ok(inner) => flatten(&inner, depth + 1, lengths, elements)?,
            Err(_) if depth + 1 == lengths.len() => elements.push(scalar(element)?),
            Err(_) => return None,
        }
    }
    Some(())
}

/// The type and the bits of a number or a boolean.
pub fn scalar(value: &Dynamic) -> Option<(Scalar, i64)> {
    let int = value.as_int().map(|number| (Scalar::Int, number));
    let float = || value.as_float().map(|number| (Scalar::Float, number.to_bits() as i64));
    let bool = || value.as_bool().map(|truth| (Scalar::Bool, truth.into()));
    int.or_else(|_| float()).or_else(|_| bool()).ok()
}
