//! Compressed sparse rows.

use std::ops::Range;

use crate::Result;
use crate::error::ensure;

/// The largest magnitude of a value. Beyond it, steps and scores would leave the range of `f32`.
pub const MAX_VALUE: f32 = 1e15;

/// One row of a [`Csr`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Row<'a> {
    pub columns: &'a [u32],
    pub values: &'a [f32],
    /// The column that the first weights belong to.
    pub first: u32,
}

impl Row<'_> {
    /// Some consecutive entries, for weights that start at column `first`.
    #[inline]
    pub fn part(self, entries: Range<usize>, first: u32) -> Self {
        Self { columns: &self.columns[entries.clone()], values: &self.values[entries], first }
    }

    /// Where a column's weights start.
    #[inline(always)]
    pub fn offset(self, column: u32, stride: usize) -> usize {
        column.wrapping_sub(self.first) as usize * stride
    }
}

/// A borrowed matrix whose structure and values have been checked.
#[derive(Clone, Copy)]
pub struct Csr<'a> {
    pub(crate) bounds: &'a [usize],
    columns: &'a [u32],
    values: &'a [f32],
    pub(crate) width: usize,
}

impl<'a> Csr<'a> {
    /// Checks the three arrays of a SciPy matrix with `width` columns.
    pub fn new(
        bounds: &'a [usize],
        columns: &'a [u32],
        values: &'a [f32],
        width: usize,
    ) -> Result<Self> {
        ensure!(
            bounds.first() == Some(&0)
                && bounds.last() == Some(&columns.len())
                && bounds.is_sorted()
                && columns.len() == values.len(),
            "X",
            "has an index pointer that does not fit its entries"
        );
        // Folds, because an early exit would keep these passes from vectorising.
        let last = columns.iter().fold(0, |last, &column| column.max(last));
        ensure!(
            columns.is_empty() || (last as usize) < width,
            "X",
            "has a column index out of range for its {width} columns"
        );
        ensure!(
            values.iter().fold(true, |ok, v| ok & (v.abs() <= MAX_VALUE)),
            "X",
            "contains NaN, infinity or a value beyond {MAX_VALUE:e}"
        );
        Ok(Self { bounds, columns, values, width })
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Row `index`, or an empty row past the end.
    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> Row<'a> {
        match self.bounds.get(index..index + 2) {
            Some(&[start, end]) => Row {
                columns: &self.columns[start..end],
                values: &self.values[start..end],
                first: 0,
            },
            _ => Row::default(),
        }
    }

    /// Refuses row numbers that this matrix does not have.
    pub(crate) fn check_rows(&self, rows: &[usize]) -> Result<()> {
        ensure!(rows.iter().all(|&index| index < self.height()), "X", "has no such row");
        Ok(())
    }

    /// Whether every row's columns strictly ascend.
    pub fn is_canonical(&self) -> bool {
        (0..self.height()).all(|index| {
            let columns = self.row(index).columns;
            let pairs = columns.iter().zip(columns.iter().skip(1));
            pairs.fold(true, |ascending, (a, b)| ascending & (a < b))
        })
    }
}

/// A matrix that owns its arrays.
pub struct Matrix {
    /// Where each row starts, and where the last ends.
    pub bounds: Vec<usize>,
    /// Each entry's column.
    pub columns: Vec<u32>,
    /// Each entry's value.
    pub values: Vec<f32>,
    /// The number of columns.
    pub width: usize,
}

impl Matrix {
    /// A matrix with no rows yet.
    pub(crate) fn new(width: usize) -> Self {
        Self { bounds: vec![0], columns: Vec::new(), values: Vec::new(), width }
    }

    /// Appends a row of columns and their values.
    pub(crate) fn push(&mut self, entries: impl Iterator<Item = (u32, f32)>) {
        entries.for_each(|(column, value)| {
            self.columns.push(column);
            self.values.push(value);
        });
        self.bounds.push(self.columns.len());
    }

    /// The matrix, borrowed.
    pub fn view(&self) -> Csr<'_> {
        Csr {
            bounds: &self.bounds,
            columns: &self.columns,
            values: &self.values,
            width: self.width,
        }
    }

    /// The columns as rows, each in ascending order.
    pub(crate) fn transposed(&self) -> Self {
        let (x, entries) = (self.view(), self.columns.len());
        let mut bounds = vec![0; self.width + 1];
        self.columns.iter().for_each(|&column| bounds[column as usize + 1] += 1);
        (0..self.width).for_each(|column| bounds[column + 1] += bounds[column]);
        let (mut columns, mut values) = (vec![0; entries], vec![0.0; entries]);
        let mut next = bounds.clone();
        for index in 0..x.height() {
            for (&column, &value) in x.row(index).columns.iter().zip(x.row(index).values) {
                let at = &mut next[column as usize];
                (columns[*at], values[*at]) = (index as u32, value);
                *at += 1;
            }
        }
        Self { bounds, columns, values, width: x.height() }
    }
}

/// Sorts each row of a checked matrix and sums repeated columns, in place.
///
/// The entries in use then end at the last bound.
pub fn canonicalize(bounds: &mut [usize], columns: &mut [u32], values: &mut [f32]) {
    let (mut start, mut kept) = (0, 0);
    let mut entries = Vec::new();
    for end in &mut bounds[1..] {
        // One integer per entry sorts about twice as fast as a pair.
        let pack = |at: usize| u64::from(columns[at]) << 32 | u64::from(values[at].to_bits());
        entries.clear();
        entries.extend((start..*end).map(pack));
        entries.sort_unstable();
        for same in entries.chunk_by(|a, b| a >> 32 == b >> 32) {
            columns[kept] = (same[0] >> 32) as u32;
            values[kept] = same.iter().map(|&entry| f32::from_bits(entry as u32)).sum();
            kept += 1;
        }
        start = std::mem::replace(end, kept);
    }
}
