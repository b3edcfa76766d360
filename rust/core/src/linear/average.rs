//! Deferred bookkeeping for the averaged model.
//!
//! With `Δₜ` the update of step `t`, counted from 0, the mean of the weights after each of `T`
//! steps is `W − lag / T`, where `lag = Σ t Δₜ`. Touching `lag` at every step would double the
//! memory that training waits for, so updates are logged and then applied once per example.

use super::kernels;
use crate::Result;
use crate::sparse::Csr;

struct Update {
    row: u32,
    from: u16,
    to: u16,
    factor: f64,
}

/// Updates that `lag` does not hold yet.
pub(super) struct Backlog {
    updates: Vec<Update>,
    limit: usize,
}

impl Backlog {
    /// A backlog that takes no more memory than a matrix of `weights` numbers.
    pub fn new(weights: usize) -> Self {
        let limit = (weights * size_of::<f32>() / size_of::<Update>()).max(1 << 14);
        Self { updates: Vec::new(), limit }
    }

    /// Whether `count` more updates would pass the limit.
    pub fn lacks_room(&self, count: usize) -> bool {
        self.updates.len() + count > self.limit
    }

    /// Notes that `lag` must move `factor` times the row from one class to another.
    pub fn push(&mut self, row: usize, from: usize, to: usize, factor: f64) {
        self.updates.push(Update { row: row as u32, from: from as u16, to: to as u16, factor });
    }

    /// Applies and forgets every update, telling `spend` of the work as it goes.
    pub fn settle(
        &mut self,
        x: Csr,
        lag: &mut [f32],
        stride: usize,
        mut spend: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        self.updates
            .sort_unstable_by_key(|update| u64::from(update.row) << 16 | u64::from(update.from));
        let total =
            |updates: &[Update]| updates.iter().map(|update| update.factor).sum::<f64>() as f32;
        let mut factors = Vec::new();
        for updates in self.updates.chunk_by(|a, b| a.row == b.row) {
            let rivals = updates.chunk_by(|a, b| a.from == b.from);
            factors.clear();
            factors.push((updates[0].to.into(), total(updates)));
            factors.extend(rivals.map(|same| (same[0].from.into(), -total(same))));
            factors.sort_unstable_by_key(|&(class, _)| class);
            let row = x.row(updates[0].row as usize);
            kernels::scatter(lag, stride, row, &factors);
            spend(row.columns.len() * factors.len())?;
        }
        self.updates.clear();
        Ok(())
    }
}
