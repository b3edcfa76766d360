//! The max-loss PA-I loop.

use std::ops::Range;
use std::{slice, thread};

use pulp::Arch;

use super::band::Band;
use super::exchange::{Exchange, Mailbox};
use super::{Sampler, kernels, stride};
use crate::error::ensure;
use crate::sparse::{Csr, Row};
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
    /// The threads that may be used. Two at most are, and only on long rows.
    pub threads: usize,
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
        sampler: Sampler,
        steps: u64,
        report: impl FnMut(u64) -> bool,
    ) -> Result<f64> {
        let (stride, steps) = (stride(self.classes), self.steps..self.steps + steps);
        self.steps = steps.end;
        let run = Run { arch, x, labels, margins: self.margins, cap: self.cap, stride, steps };
        match &mut Band::all(x, self.weights, self.lag, stride)[..] {
            [left, right] if self.threads > 1 => {
                let (a, b, twin) = (&Mailbox::new(stride), &Mailbox::new(stride), sampler.clone());
                thread::scope(|scope| {
                    scope.spawn(|| {
                        run.take(
                            slice::from_mut(right),
                            twin,
                            Some(Exchange { own: b, other: a }),
                            |_| true,
                        )
                    });
                    run.take(
                        slice::from_mut(left),
                        sampler,
                        Some(Exchange { own: a, other: b }),
                        report,
                    )
                })
            }
            bands => run.take(bands, sampler, None, report),
        }
    }
}

/// What the threads of one run share.
struct Run<'a> {
    arch: Arch,
    x: Csr<'a>,
    labels: &'a [u16],
    margins: &'a [f32],
    cap: f64,
    stride: usize,
    steps: Range<u64>,
}

impl Run<'_> {
    /// Takes every step on some bands; `exchange` has the scores of the other, if there is one.
    fn take(
        &self,
        bands: &mut [Band],
        mut sampler: Sampler,
        exchange: Option<Exchange>,
        report: impl FnMut(u64) -> bool,
    ) -> Result<f64> {
        let &Self { arch, x, stride, .. } = self;
        let mut meter = Meter { report, work: 0, steps: 0 };
        let (mut scores, mut more) = (vec![0.0; stride], vec![0.0; stride]);
        let (mut drawn, mut parts) = (Vec::new(), [Vec::new(), Vec::new()]);
        let mut longest = 0.0_f64;
        for first in self.steps.clone().step_by(BLOCK) {
            let block = first..self.steps.end.min(first + BLOCK as u64);
            drawn.clear();
            drawn.extend(
                block
                    .clone()
                    .map(|_| sampler.draw())
                    .map(|index| (index, usize::from(self.labels[index]))),
            );
            for (band, parts) in bands.iter().zip(&mut parts) {
                parts.clear();
                parts.extend(drawn.iter().map(|&(index, _)| band.parts.row(index)));
                parts.extend([Row::default(); 3]);
            }
            for (at, (&(index, truth), step)) in drawn.iter().zip(block.clone()).enumerate() {
                for ((band, parts), scores) in
                    bands.iter().zip(&parts).zip([&mut scores, &mut more])
                {
                    kernels::prefetch_row(parts[at + 3], kernels::AHEAD);
                    kernels::score(arch, band.weights, parts[at], parts[at + 1], scores);
                }
                if let Some(exchange) = &exchange {
                    exchange.sum(&mut scores)?;
                } else if bands.len() > 1 {
                    scores.iter_mut().zip(&more).for_each(|(score, more)| *score += more);
                }
                if let Some((rival, wanted)) = self.mistake(&mut scores, index, truth) {
                    let size = wanted.min(self.cap) as f32;
                    for (band, parts) in bands.iter_mut().zip(&parts).rev() {
                        kernels::shift(band.weights, stride, parts[at], rival, truth, size);
                        band.backlog.push(index, rival, truth, f64::from(size) * step as f64);
                    }
                    longest = longest.max(wanted);
                }
                meter.steps += 1;
                meter.spend((x.row(index).columns.len() + 4) * stride.div_ceil(16))?;
            }
            for band in bands.iter_mut() {
                if block.end == self.steps.end || band.backlog.lacks_room(BLOCK) {
                    band.backlog.settle(&band.parts, band.lag, stride, |work| meter.spend(work))?;
                }
            }
        }
        meter.spend(WORK_PER_REPORT)?;
        Ok(longest)
    }

    /// The class with the greatest loss, if it has any, and the step that would remove that loss.
    #[inline]
    fn mistake(&self, scores: &mut [f32], index: usize, truth: usize) -> Option<(usize, f64)> {
        let own = scores[truth];
        let (rival, top) =
            kernels::best(self.arch, scores, &self.margins[truth * self.stride..][..self.stride]);
        let norm = (top > own).then(|| kernels::squared_norm(self.arch, self.x.row(index)))?;
        (norm > 0.0).then(|| (rival, f64::from(top - own) / (2.0 * norm)))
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

    const WIDTH: usize = 600;

    /// Every SIMD level that this processor has.
    fn levels() -> Vec<Arch> {
        let mut levels = vec![Arch::Scalar, Arch::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(pulp::x86::V3::try_new().map(Arch::V3));
        levels
    }

    fn train(arch: Arch, threads: usize, x: Csr, labels: &[u16], classes: usize) -> Vec<u32> {
        let stride = stride(classes);
        let margin = |at: usize| match (at / stride, at % stride) {
            (truth, rival) if rival == truth || rival >= classes => f32::NEG_INFINITY,
            (truth, rival) => (truth.abs_diff(rival) as f32).sqrt(),
        };
        let margins: Vec<f32> = (0..classes * stride).map(margin).collect();
        let mut model = vec![0.0; 2 * WIDTH * stride];
        let (weights, lag) = model.split_at_mut(WIDTH * stride);
        let mut trainer =
            Trainer { weights, lag, steps: 0, margins: &margins, classes, cap: 0.1, threads };
        let sampler = Sampler::new(labels, Sampling::Balanced, 7, 0).unwrap();
        trainer.run_on(arch, x, labels, sampler, 300, |_| true).unwrap();
        model.into_iter().map(f32::to_bits).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn every_simd_level_and_a_second_thread_give_the_same_bits(
            classes in 2..150_usize,
            rows in prop::collection::vec(prop::collection::btree_map(0..WIDTH as u32, -3.0..3.0_f32, 1..400), 2..20),
        ) {
            let (columns, values): (Vec<u32>, Vec<f32>) = rows.iter().flatten().unzip();
            let mut bounds = vec![0];
            rows.iter().for_each(|row| bounds.push(bounds[bounds.len() - 1] + row.len()));
            let x = Csr::new(&bounds, &columns, &values, WIDTH).unwrap();
            let labels: Vec<u16> = (0..rows.len()).map(|row| (row * 7 % classes) as u16).collect();
            let plain = train(Arch::Scalar, 1, x, &labels, classes);
            prop_assert!(plain.iter().any(|&bits| bits != 0));
            for arch in levels() {
                prop_assert_eq!(&train(arch, 2, x, &labels, classes), &plain);
            }
        }
    }
}
