//! A text's terms as a sparse row of weights.

use crate::Result;
use crate::error::ensure;

/// A row of fewer terms than this is sorted quickest by comparing them.
const LONG_ROW: usize = 48;
const LOW_COUNTS: usize = 32;

/// How often a term occurs in a text becomes its value.
#[derive(Clone, Copy)]
pub enum Weighting<'a> {
    /// The count itself.
    Count,
    /// One.
    Binary,
    /// `1 + ln count` times each column's factor, with the row scaled to unit length.
    TfIdf {
        /// Each column's factor.
        idf: &'a [f32],
        /// A row shorter than this is scaled as if it had this length, and so stays short.
        least_length: f32,
    },
}

/// Compressed sparse rows, for a run of texts.
#[derive(Default)]
pub struct Matrix {
    /// The number of entries in each row.
    pub lengths: Vec<u32>,
    /// Each entry's column.
    pub columns: Vec<u32>,
    /// Each entry's value.
    pub values: Vec<f32>,
}

/// One thread's writer of rows.
pub(super) struct Writer<'a> {
    pub matrix: Matrix,
    /// How often the text has each column's term, and zero between texts. One more place takes
    /// the terms that are left out.
    pub counts: Vec<u32>,
    weighting: Weighting<'a>,
    is_sorted: bool,
    /// What each low count weighs.
    weights: [f32; LOW_COUNTS],
    spare: Vec<u32>,
}

impl<'a> Writer<'a> {
    /// Takes the `counts` of an earlier writer, or an empty vector.
    pub fn new(width: usize, weighting: Weighting<'a>, sort: bool, mut counts: Vec<u32>) -> Self {
        counts.resize(width + 1, 0);
        let weights = std::array::from_fn(|count| weighting.of_count(count as u32));
        let (matrix, spare) = Default::default();
        Self { matrix, counts, weighting, is_sorted: sort, weights, spare }
    }

    /// Adds the row of a text that has these terms, repeats included, given each term's column.
    pub fn push(&mut self, terms: &[u32], columns: &[u32]) {
        let Self { matrix, counts, weighting, weights, .. } = self;
        let (start, left_out) = (matrix.columns.len(), counts.len() - 1);
        matrix.columns.resize(start + terms.len(), 0);
        let (row, mut length) = (&mut matrix.columns[start..], 0);
        counts[left_out] = 1;
        for &term in terms {
            row[length] = columns[term as usize].min(left_out as u32);
            let count = &mut counts[row[length] as usize];
            length += usize::from(*count == 0);
            *count += 1;
        }
        matrix.columns.truncate(start + length);
        matrix.lengths.push(length as u32);
        let row = &mut matrix.columns[start..];
        if self.is_sorted {
            sort(row, &mut self.spare);
        }
        matrix.values.extend(row.iter().map(|&column| {
            let count = std::mem::take(&mut counts[column as usize]);
            weights.get(count as usize).copied().unwrap_or_else(|| weighting.of_count(count))
        }));
        if let Weighting::TfIdf { idf, least_length } = *weighting {
            let (values, mut squares) = (&mut matrix.values[start..], 0.0);
            for (value, &column) in values.iter_mut().zip(&*row) {
                *value *= idf[column as usize];
                squares += f64::from(*value * *value);
            }
            let norm = (squares.sqrt() as f32).max(least_length);
            values.iter_mut().for_each(|value| *value /= norm);
        }
    }
}

/// Sorts a row's columns. A long row is sorted byte by byte, which needs no comparisons.
fn sort(columns: &mut [u32], spare: &mut Vec<u32>) {
    if columns.len() < LONG_ROW {
        return columns.sort_unstable();
    }
    let bits = u32::BITS - columns.iter().fold(0, |all, column| all | column).leading_zeros();
    spare.resize(columns.len(), 0);
    for shift in (0..bits).step_by(8) {
        let byte = |column: u32| usize::from((column >> shift) as u8);
        let mut places = [0_u32; 256];
        columns.iter().for_each(|&column| places[byte(column)] += 1);
        let mut total = 0;
        for place in &mut places {
            (*place, total) = (total, total + *place);
        }
        for &column in columns.iter() {
            spare[places[byte(column)] as usize] = column;
            places[byte(column)] += 1;
        }
        columns.copy_from_slice(spare);
    }
}

impl Weighting<'_> {
    fn of_count(self, count: u32) -> f32 {
        match self {
            Self::Count => count as f32,
            Self::Binary => 1.0,
            Self::TfIdf { .. } => 1.0 + (count as f32).ln(),
        }
    }

    pub(super) fn check(self, width: usize) -> Result<()> {
        let fits = !matches!(self, Self::TfIdf { idf, .. } if idf.len() < width);
        ensure!(fits, "idf", "is shorter than the vocabulary");
        Ok(())
    }
}
