//! Long rows are cut into two bands of columns, so that two threads can share one fit.
//!
//! The cut depends on the matrix alone, and one thread also sums band by band. So the number of
//! threads never changes the model.

use super::average::Backlog;
use crate::sparse::{Csr, Row};

/// Rows with fewer entries times lanes than this are scored faster than two threads can confer.
const WORTH_CUTTING: usize = 1 << 14;
/// The rows that are looked at to place the cut.
const SAMPLE: usize = 1000;

/// The entries of each row that lie in some consecutive columns.
pub(super) struct Parts<'a> {
    x: Csr<'a>,
    first: u32,
    /// Each row's range of entries; empty if the parts are whole rows.
    spans: Vec<[u32; 2]>,
}

impl<'a> Parts<'a> {
    pub fn whole(x: Csr<'a>) -> Self {
        Self { x, first: 0, spans: Vec::new() }
    }

    #[inline]
    pub fn row(&self, index: usize) -> Row<'a> {
        let row = self.x.row(index);
        match self.spans.get(index) {
            Some(&[start, end]) => row.part(start as usize..end as usize, self.first),
            None => row,
        }
    }
}

/// The part of a model that those columns own.
pub(super) struct Band<'a> {
    pub parts: Parts<'a>,
    pub weights: &'a mut [f32],
    pub lag: &'a mut [f32],
    pub backlog: Backlog,
}

impl<'a> Band<'a> {
    /// The one or two bands of a model of a canonical matrix.
    pub fn all(x: Csr<'a>, weights: &'a mut [f32], lag: &'a mut [f32], stride: usize) -> Vec<Self> {
        let entries = x.bounds[x.height()] / x.height();
        let band = |first, spans, weights, lag, share| {
            let backlog = Backlog::new(x.width * stride / share, entries / share);
            Self { parts: Parts { x, first, spans }, weights, lag, backlog }
        };
        if entries * stride < WORTH_CUTTING {
            return vec![band(0, Vec::new(), weights, lag, 1)];
        }
        let rows = (0..x.height()).map(|index| x.row(index).columns);
        let sample = rows.clone().step_by(x.height().div_ceil(SAMPLE));
        let mut middles: Vec<u32> =
            sample.filter_map(|row| row.get(row.len() / 2).copied()).collect();
        middles.sort_unstable();
        let cut = middles.get(middles.len() / 2).copied().unwrap_or(0);
        let spans = |row: &[u32]| {
            let at = row.partition_point(|&column| column < cut) as u32;
            ([0, at], [at, row.len() as u32])
        };
        let (left, right) = rows.map(spans).unzip();
        let (weights, lag) =
            (weights.split_at_mut(cut as usize * stride), lag.split_at_mut(cut as usize * stride));
        vec![band(0, left, weights.0, lag.0, 2), band(cut, right, weights.1, lag.1, 2)]
    }
}
