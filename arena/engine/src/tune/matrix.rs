//! The little linear algebra that the optimiser needs.

use serde::{Deserialize, Serialize};

/// A square matrix, by rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix(Vec<Vec<f64>>);

impl Matrix {
    pub fn from_fn(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        Self((0..size).map(|row| (0..size).map(|column| entry(row, column)).collect()).collect())
    }

    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, unit)
    }

    pub fn is_of_size(&self, size: usize) -> bool {
        self.0.len() == size && self.0.iter().all(|row| row.len() == size)
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.0[row][column]
    }

    pub fn trace(&self) -> f64 {
        (0..self.0.len()).map(|index| self.at(index, index)).sum()
    }

    /// The Frobenius norm.
    pub fn norm(&self) -> f64 {
        self.0.iter().map(|row| dot(row, row)).sum::<f64>().sqrt()
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.0.len(), |row, column| self.at(column, row))
    }

    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        self.0.iter().map(|row| dot(row, vector)).collect()
    }

    pub fn times(&self, other: &Self) -> Self {
        let columns = other.transposed();
        Self(self.0.iter().map(|row| columns.apply(row)).collect())
    }

    /// The exponential of `scale` times this matrix, whose norm should then be about 1 or less.
    pub fn exponential(&self, scale: f64) -> Self {
        const SQUARINGS: u32 = 5;
        let scale = scale / f64::from(1 << SQUARINGS);
        let root = Self::from_fn(self.0.len(), |i, j| unit(i, j) + scale * self.at(i, j));
        (0..SQUARINGS).fold(root, |power, _| power.times(&power))
    }
}

/// An entry of the identity.
pub fn unit(row: usize, column: usize) -> f64 {
    f64::from(row == column)
}

pub fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
