//! The max-loss PA-I loop.

use pulp::Arch;

use super::average::Backlog;
use super::{Sampler, kernels, stride};
use crate::error::ensure;
use crate::sparse::Csr;
use crate::{Error, Result};

/// Examples drawn at a time, so that the cache misses of finding them overlap.
const BLOCK: usize = 256;
/// Cache lines touched between two reports of progress: some tens of milliseconds.
const WORK_PER_REPORT: usize = 1 << 23;

/// A model in training. Its caller owns the matrices, and their mean is `weights − lag / steps`.
pub struct Trainer<'a> {
    /// The weights after the last step.
    pub weights: &'a mut [f32],
    /// The sum of all updates, each times the number of steps before it.
    pub lag: &'a mut [f32],
    /// The steps taken so far.
    pub steps: u64,
    /// `√ρ`, a row of one stride per true class, with `−∞` on the diagonal and in the padding.
    pub margins: &'a [f32],
    /// The number of classes.
    pub classes: usize,
    /// `C`, the longest step allowed.
    pub cap: f64,
}

impl Trainer<'_> {
    /// Takes `steps` steps on a canonical matrix and returns the longest step that was wanted.
    ///
    /// Any `cap` at least that long would have given the same model. `report` hears how many steps
    /// were done since it was last called; if it returns false, `lag` is left incomplete.
    pub fn run(
        &mut self,
        x: Csr,
        labels: &[u16],
        sampler: Sampler,
        steps: u64,
        report: impl FnMut(u64) -> bool,
    ) -> Result<f64> {
        let stride = stride(self.classes);
        ensure!(
            self.weights.len() == x.width * stride
                && self.lag.len() == self.weights.len()
                && self.margins.len() == self.classes * stride,
            "X",
            "does not have the model's shape"
        );
        ensure!(
            labels.len() == x.height(),
            "X",
            "has {} rows, but y has {} labels",
            x.height(),
            labels.len()
        );
        ensure!(labels.iter().all(|&y| usize::from(y) < self.classes), "y", "has an unknown class");
        self.run_on(Arch::new(), x, labels, sampler, steps, report)
    }

    fn run_on(
        &mut self,
        arch: Arch,
        x: Csr,
        labels: &[u16],
        mut sampler: Sampler,
        steps: u64,
        report: impl FnMut(u64) -> bool,
    ) -> Result<f64> {
        let stride = stride(self.classes);
        let end = self.steps + steps;
        let mut meter = Meter { report, work: 0, steps: 0 };
        let mut backlog = Backlog::new(self.weights.len());
        let mut scores = vec![0.0; stride];
        let mut block = Vec::with_capacity(BLOCK);
        let mut longest = 0.0_f64;
        while self.steps < end {
            block.clear();
            block.extend((self.steps..end).take(BLOCK).map(|_| {
                let index = sampler.draw();
                (index, x.row(index), usize::from(labels[index]))
            }));
            for (at, &(index, row, truth)) in block.iter().enumerate() {
                let ahead = |by: usize| block.get(at + by).map(|drawn| drawn.1).unwrap_or_default();
                kernels::prefetch_row(ahead(3));
                kernels::score(arch, self.weights, row, ahead(1), &mut scores);
                let own = scores[truth];
                let margins = &self.margins[truth * stride..][..stride];
                let (rival, top) = kernels::best(arch, &mut scores, margins);
                if top > own {
                    let norm = kernels::squared_norm(arch, row);
                    if norm > 0.0 {
                        let wanted = f64::from(top - own) / (2.0 * norm);
                        let step = wanted.min(self.cap) as f32;
                        kernels::shift(self.weights, stride, row, rival, truth, step);
                        backlog.push(index, rival, truth, f64::from(step) * self.steps as f64);
                        longest = longest.max(wanted);
                    }
                }
                self.steps += 1;
                meter.steps += 1;
                meter.spend((row.columns.len() + 4) * stride.div_ceil(16))?;
            }
            if self.steps == end || backlog.lacks_room(BLOCK) {
                backlog.settle(x, self.lag, stride, |work| meter.spend(work))?;
            }
        }
        meter.spend(WORK_PER_REPORT)?;
        Ok(longest)
    }
}

/// Reports progress at even intervals of work, whatever the length of the rows.
struct Meter<F> {
    report: F,
    work: usize,
    steps: u64,
}

impl<F: FnMut(u64) -> bool> Meter<F> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work >= WORK_PER_REPORT {
            self.work = 0;
            if !(self.report)(std::mem::take(&mut self.steps)) {
                return Err(Error::Interrupted);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::linear::Sampling;
    use crate::testing::seeded;

    const WIDTH: usize = 80;

    /// Every SIMD level that this processor has.
    fn levels() -> Vec<Arch> {
        let mut levels = vec![Arch::Scalar, Arch::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(pulp::x86::V3::try_new().map(Arch::V3));
        levels
    }

    fn train(arch: Arch, x: Csr, labels: &[u16], classes: usize) -> Vec<u32> {
        let stride = stride(classes);
        let margin = |at: usize| match (at / stride, at % stride) {
            (truth, rival) if rival == truth || rival >= classes => f32::NEG_INFINITY,
            (truth, rival) => (truth.abs_diff(rival) as f32).sqrt(),
        };
        let margins: Vec<f32> = (0..classes * stride).map(margin).collect();
        let mut model = vec![0.0; 2 * WIDTH * stride];
        let (weights, lag) = model.split_at_mut(WIDTH * stride);
        let mut trainer = Trainer { weights, lag, steps: 0, margins: &margins, classes, cap: 0.1 };
        let sampler = Sampler::new(labels, Sampling::Balanced, 7, 0).unwrap();
        trainer.run_on(arch, x, labels, sampler, 300, |_| true).unwrap();
        model.into_iter().map(f32::to_bits).collect()
    }

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn every_simd_level_gives_the_same_bits(
            classes in 2..150_usize,
            rows in prop::collection::vec(prop::collection::btree_map(0..WIDTH as u32, -3.0..3.0_f32, 1..70), 2..20),
        ) {
            let (columns, values): (Vec<u32>, Vec<f32>) = rows.iter().flatten().unzip();
            let mut bounds = vec![0];
            rows.iter().for_each(|row| bounds.push(bounds[bounds.len() - 1] + row.len()));
            let x = Csr::new(&bounds, &columns, &values, WIDTH).unwrap();
            let labels: Vec<u16> = (0..rows.len()).map(|row| (row * 7 % classes) as u16).collect();
            let plain = train(Arch::Scalar, x, &labels, classes);
            prop_assert!(plain.iter().any(|&bits| bits != 0));
            for arch in levels() {
                prop_assert_eq!(&train(arch, x, &labels, classes), &plain);
            }
        }
    }
}
