//! Deferred bookkeeping for the averaged model.
//!
//! With `Δₜ` the update of step `t`, counted from 0, the mean of the weights after each of `T`
//! steps is `W − lag / T`, where `lag = Σ t Δₜ`. Touching `lag` at every step would double the
//! memory that training waits for, so updates are logged and then applied once per example.

use pulp::Arch;

use super::band::Parts;
use super::kernels::{self, LINE};
use crate::Result;

/// `lag` is settled in strips of columns that stay in the cache, if rows are long enough for that.
const STRIP_BYTES: usize = 4 << 20;
const FEWEST_IN_STRIP: usize = 48;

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
    entries: usize,
}

impl Backlog {
    /// A backlog that takes no more memory than `weights` numbers, for rows of about `entries`.
    pub fn new(weights: usize, entries: usize) -> Self {
        let limit = (weights * size_of::<f32>() / size_of::<Update>()).max(1 << 14);
        Self { updates: Vec::new(), limit, entries }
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
        parts: &Parts,
        lag: &mut [f32],
        stride: usize,
        mut spend: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        self.updates
            .sort_unstable_by_key(|update| u64::from(update.row) << 16 | u64::from(update.from));
        let examples = || self.updates.chunk_by(|a, b| a.row == b.row);
        let total =
            |updates: &[Update]| updates.iter().map(|update| update.factor).sum::<f64>() as f32;
        let (arch, mut factors, mut lines) = (Arch::new(), vec![0.0; stride], Vec::new());
        // For each example, its entries that earlier strips have dealt with.
        let mut done = vec![0_u32; examples().count()];
        let strips = (size_of_val(lag) / STRIP_BYTES).min(self.entries / FEWEST_IN_STRIP).max(1);
        let columns = (lag.len() / stride).div_ceil(strips).max(1);
        for (before, lag) in (0..).step_by(columns).zip(lag.chunks_mut(columns * stride)) {
            let mut coming = examples().enumerate().skip(2);
            for (at, updates) in examples().enumerate() {
                if let Some((later, updates)) = coming.next() {
                    let row = parts.row(updates[0].row as usize);
                    kernels::prefetch_row(
                        row.part(done[later] as usize..row.columns.len(), 0),
                        2 * FEWEST_IN_STRIP,
                    );
                }
                let row = parts.row(updates[0].row as usize);
                let (start, first) = (done[at] as usize, row.first + before as u32);
                let inside =
                    row.columns[start..].iter().take_while(|&&c| ((c - first) as usize) < columns);
                let row = row.part(start..start + inside.count(), first);
                done[at] += row.columns.len() as u32;

                let rivals = updates
                    .chunk_by(|a, b| a.from == b.from)
                    .map(|same| (same[0].from, -total(same)));
                for (class, factor) in rivals.chain([(updates[0].to, total(updates))]) {
                    factors[usize::from(class)] = factor;
                    let line = usize::from(class) / LINE * LINE;
                    if !lines.contains(&line) {
                        lines.push(line);
                    }
                }
                kernels::scatter(arch, lag, row, &factors, &lines);
                spend(row.columns.len() * lines.len())?;
                lines.drain(..).for_each(|line| factors[line..stride.min(line + LINE)].fill(0.0));
            }
        }
        self.updates.clear();
        Ok(())
    }
}
