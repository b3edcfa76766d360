//! Scoring with weights over many classes, most of which are zero.
//!
//! Classes without any weight get no lane. A common feature has a weight in many classes, so it
//! keeps a dense row, which SIMD sums quickly. Every other feature keeps only a list of its weights.

use pulp::Arch;

use super::kernels::{self, LINE, stride};
use super::score::for_each_row;
use crate::Result;
use crate::error::ensure;
use crate::sparse::{Csr, Matrix, Row};

/// A feature gets a dense row if it has a weight in one of every so many lanes.
const DENSE_FROM_ONE_IN: usize = 6;
/// The dense row of a feature that has none.
const ABSENT: u32 = u32::MAX;

/// A matrix of weights, laid out for scoring.
pub struct Compact {
    /// The class of each lane.
    classes: Vec<usize>,
    /// Each class's weight for every feature, on top of the feature's own.
    baseline: Vec<f32>,
    /// How much of the baseline each feature has.
    strengths: Vec<f32>,
    /// The dense row of each feature.
    places: Vec<u32>,
    /// The dense rows begin at `start`, which is on a cache line.
    dense: Vec<f32>,
    start: usize,
    /// The weights of the other features, by lane.
    lists: Matrix,
}

impl Compact {
    /// Lays out `weights`, a row for each feature, which add to each class's `baseline`.
    pub fn new(weights: Csr, baseline: &[f32], strengths: Vec<f32>) -> Result<Self> {
        ensure!(strengths.len() == weights.height(), "weights", "lack a feature");
        ensure!(!baseline.is_empty() && baseline.len() == weights.width, "weights", "lack a class");
        let features = || (0..weights.height()).map(|feature| weights.row(feature));
        let mut is_used = vec![false; weights.width];
        features().flat_map(|row| row.columns).for_each(|&class| is_used[class as usize] = true);
        let classes: Vec<usize> = (0..weights.width).filter(|&class| is_used[class]).collect();
        let mut lanes = vec![0; weights.width];
        (0..).zip(&classes).for_each(|(lane, &class)| lanes[class] = lane);

        let stride = stride(classes.len());
        let is_common = |row: &Row| row.columns.len() * DENSE_FROM_ONE_IN >= stride;
        let mut dense = vec![0.0; features().filter(is_common).count() * stride + LINE];
        let start = kernels::first_on_line(&dense);
        let mut free_rows = (0..).zip(dense[start..].chunks_exact_mut(stride));
        let (mut places, mut lists) = (vec![ABSENT; weights.height()], Matrix::new(stride));
        for (row, place) in features().zip(&mut places) {
            let row_lanes = row.columns.iter().map(|&class| lanes[class as usize]);
            let mut entries = row_lanes.zip(row.values.iter().copied());
            if is_common(&row) {
                let (number, dense_row) = free_rows.next().expect("the common rows were counted");
                entries.by_ref().for_each(|(lane, weight)| dense_row[lane as usize] += weight);
                *place = number;
            }
            lists.push(entries);
        }
        Ok(Self { classes, baseline: baseline.to_vec(), strengths, places, dense, start, lists })
    }

    /// The number of classes.
    pub fn width(&self) -> usize {
        self.baseline.len()
    }

    /// Writes the scores of every row of `x`, or of only `rows`.
    pub fn score(
        &self,
        x: Csr,
        rows: Option<&[usize]>,
        scores: &mut [f32],
        threads: usize,
    ) -> Result<()> {
        ensure!(x.width == self.places.len(), "X", "does not have the model's shape");
        let (arch, lists) = (Arch::new(), self.lists.view());
        for_each_row(x, rows, self.width(), scores, threads, || {
            let (mut places, mut values) = (Vec::new(), Vec::new());
            let mut sums = vec![0.0; lists.width];
            move |row: Row, _next: Row, scores: &mut [f32]| {
                let entries = || row.columns.iter().map(|&column| column as usize).zip(row.values);
                places.clear();
                values.clear();
                for (column, &value) in entries().filter(|&(at, _)| self.places[at] != ABSENT) {
                    places.push(self.places[column]);
                    values.push(value);
                }
                let common = Row { columns: &places, values: &values, first: 0 };
                if !places.is_empty() {
                    let dense = &self.dense[self.start..];
                    kernels::score(arch, dense, common, Row::default(), &mut sums);
                }
                for (list, value) in entries().map(|(column, value)| (lists.row(column), value)) {
                    for (&lane, weight) in list.columns.iter().zip(list.values) {
                        sums[lane as usize] += weight * value;
                    }
                }
                scores.fill(0.0);
                self.classes.iter().zip(&sums).for_each(|(&class, &sum)| scores[class] = sum);
                let strength = entries().map(|(column, value)| self.strengths[column] * value);
                kernels::add(arch, scores, strength.sum(), &self.baseline);
                sums.fill(0.0);
            }
        })
    }
}
