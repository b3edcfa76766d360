//! The Gram matrix `G = X Xᵀ`: the dot product of every two rows.
//!
//! A few rows at a time are laid out like the classes of a weight matrix, over only the columns
//! that they use. Scoring another row against this panel gives all its dot products with them.

use std::sync::Mutex;

use pulp::Arch;

use super::kernels::{self, LINE, TILE};
use super::meter::Meter;
use crate::error::ensure;
use crate::sparse::{Csr, Row};
use crate::{Result, parallel};

/// The place in a panel of a column that none of its rows has.
const ABSENT: u32 = u32::MAX;
/// Fewer entries times panels than this do not pay for starting a thread.
const WORK_PER_THREAD: usize = 1 << 19;

/// The lanes in each row of the Gram matrix of `height` rows.
///
/// They fill an odd number of cache lines, so that a column's entries do not evict one another.
pub fn pitch(height: usize) -> usize {
    (height.div_ceil(LINE) | 1) * LINE
}

/// Writes the Gram matrix of `x`. If `report` returns false, it is left incomplete.
pub fn gram(
    x: Csr,
    gram: &mut [f32],
    threads: usize,
    report: impl FnMut(u64) -> bool + Send,
) -> Result<()> {
    let (height, pitch) = (x.height(), pitch(x.height()));
    ensure!(gram.len() == height * pitch, "X", "does not have the Gram matrix's shape");
    let work = x.bounds[height] * height.div_ceil(TILE);
    let threads = threads.min(work / WORK_PER_THREAD).max(1);
    // The last panels take longest, so they are handed out first.
    let queue = Mutex::new(gram.chunks_mut(TILE * pitch).enumerate().rev());
    let next = || queue.lock().expect("no thread panics while it holds the queue").next();
    let meters = [Some(Meter::new(report))].into_iter().chain((1..threads).map(|_| None));
    let outcomes = parallel::map(meters, |mut meter| {
        let mut panel = Panel::new(x.width);
        while let Some((number, products)) = next() {
            let work = panel.multiply(x, number * TILE, products);
            if let Some(Err(stop)) = meter.as_mut().map(|meter| meter.spend(work)) {
                while next().is_some() {}
                return Err(stop);
            }
        }
        Ok(())
    });
    outcomes.into_iter().collect::<Result<()>>()?;
    mirror(gram, height, pitch);
    Ok(())
}

/// Up to [`TILE`] rows as a dense matrix, with one lane for each.
struct Panel {
    /// For each column of `x`, its place in `columns`.
    places: Vec<u32>,
    columns: Vec<u32>,
    lanes: Vec<f32>,
}

impl Panel {
    fn new(width: usize) -> Self {
        Self { places: vec![ABSENT; width], columns: Vec::new(), lanes: Vec::new() }
    }

    /// Holds these rows in place of the last, and returns where their lanes start.
    fn load<'a>(&mut self, rows: impl Iterator<Item = Row<'a>> + Clone) -> usize {
        self.columns.drain(..).for_each(|column| self.places[column as usize] = ABSENT);
        for &column in rows.clone().flat_map(|row| row.columns) {
            if self.places[column as usize] == ABSENT {
                self.places[column as usize] = self.columns.len() as u32;
                self.columns.push(column);
            }
        }
        self.lanes.clear();
        self.lanes.resize(self.columns.len() * TILE + LINE, 0.0);
        let start = kernels::first_on_line(&self.lanes);
        for (lane, row) in rows.enumerate() {
            for (&column, value) in row.columns.iter().zip(row.values) {
                self.lanes[start + self.places[column as usize] as usize * TILE + lane] += value;
            }
        }
        start
    }

    /// Fills the Gram matrix's rows from `first` on, up to the diagonal, and returns the work.
    fn multiply(&mut self, x: Csr, first: usize, products: &mut [f32]) -> usize {
        let pitch = pitch(x.height());
        let end = first + products.len() / pitch;
        let start = self.load((first..end).map(|index| x.row(index)));
        let (arch, mut sums) = (Arch::new(), [0.0; TILE]);
        let (mut places, mut values) = (Vec::new(), Vec::new());
        for index in 0..end {
            let row = x.row(index);
            places.resize(places.len().max(row.columns.len()), 0);
            values.resize(places.len(), 0.0);
            // Keep the entries that the panel shares, without a branch that would be mispredicted.
            let mut kept = 0;
            for (&column, &value) in row.columns.iter().zip(row.values) {
                let place = self.places[column as usize];
                (places[kept], values[kept]) = (place, value);
                kept += usize::from(place != ABSENT);
            }
            let shared = Row { columns: &places[..kept], values: &values[..kept], first: 0 };
            kernels::score(arch, &self.lanes[start..], shared, Row::default(), &mut sums);
            for (products, &sum) in products.chunks_exact_mut(pitch).zip(&sums) {
                products[index] = sum;
            }
        }
        x.bounds[end] * TILE / LINE
    }
}

/// Copies the lower triangle to the upper, in squares that stay in the cache.
fn mirror(gram: &mut [f32], height: usize, pitch: usize) {
    for top in (0..height).step_by(TILE) {
        for left in (top + TILE..height).step_by(TILE) {
            let (above, below) = gram.split_at_mut(left * pitch);
            for row in top..top + TILE {
                let upper = &mut above[row * pitch + left..][..TILE.min(height - left)];
                for (upper, lower) in upper.iter_mut().zip(below.chunks_exact(pitch)) {
                    *upper = lower[row];
                }
            }
        }
    }
}
