//! The primal form, which keeps the weights.

use std::ops::Range;
use std::time::{Duration, Instant};
use std::{slice, thread};

use pulp::Arch;

use super::band::Band;
use super::exchange::{Exchange, Mailbox};
use super::kernels::{self, LINE, stride};
use super::meter::Meter;
use super::rule::Rule;
use super::sampler::Sampler;
use crate::Result;
use crate::error::ensure;
use crate::sparse::{Csr, Row};

/// Examples drawn at a time, so that the cache misses of finding them overlap.
const BLOCK: usize = 256;
/// How long one thread goes on alone, after the machine was too busy for two.
const TIME_ALONE: Duration = Duration::from_millis(400);

/// A model in training. Its caller owns the matrices, and their mean is `weights − lag / steps`.
pub struct Trainer<'a> {
    /// The weights after the last step.
    pub weights: &'a mut [f32],
    /// The sum of all updates, each times the number of steps before it.
    pub lag: &'a mut [f32],
    /// The steps taken so far.
    pub steps: u64,
    /// The update.
    pub rule: Rule<'a>,
    /// The threads that may be used. Two at most are, on long rows and while each has a core.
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
        let size = x.width * stride(self.rule.classes);
        let fits = self.weights.len() == size && self.lag.len() == size;
        ensure!(fits, "X", "does not have the model's shape");
        self.rule.check(labels, x.height())?;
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
        let (stride, steps) = (stride(self.rule.classes), self.steps..self.steps + steps);
        self.steps = steps.end;
        let mut done = Done { next: steps.start, longest: 0.0 };
        let run = Run { arch, x, labels, rule: self.rule, sampler, stride, steps };
        let mut meter = Meter::new(report);
        let mut bands = Band::all(x, self.weights, self.lag, stride);
        while done.next < run.steps.end {
            let mut company = Company::None;
            if let ([left, right], 2..) = (&mut bands[..], self.threads) {
                done = run.take_in_two_threads(left, right, done, &mut meter)?;
                company = Company::NoneUntil(Instant::now() + TIME_ALONE);
            }
            done = run.take(&mut bands, done, company, &mut meter)?;
        }
        meter.flush()?;
        Ok(done.longest)
    }
}

/// What the threads of one run share.
struct Run<'a> {
    arch: Arch,
    x: Csr<'a>,
    labels: &'a [u16],
    rule: Rule<'a>,
    sampler: Sampler,
    stride: usize,
    steps: Range<u64>,
}

/// How far a run has come: its next step, and the longest step that it has wanted.
#[derive(Clone, Copy)]
struct Done {
    next: u64,
    longest: f64,
}

/// Whether another thread has the other band.
enum Company<'a> {
    None,
    NoneUntil(Instant),
    Through(Exchange<'a>),
}

impl Run<'_> {
    /// Takes steps until the last, or until the threads find that the machine is too busy for both.
    fn take_in_two_threads(
        &self,
        left: &mut Band,
        right: &mut Band,
        done: Done,
        meter: &mut Meter<impl FnMut(u64) -> bool>,
    ) -> Result<Done> {
        let (a, b) = (&Mailbox::new(self.stride), &Mailbox::new(self.stride));
        let through = |own, other| Company::Through(Exchange::new(own, other));
        thread::scope(|scope| {
            let silent = || Meter::new(|_| true);
            scope.spawn(move || {
                self.take(slice::from_mut(right), done, through(b, a), &mut silent())
            });
            self.take(slice::from_mut(left), done, through(a, b), meter)
        })
    }

    /// Takes steps on some bands, until the last or until the company changes.
    fn take(
        &self,
        bands: &mut [Band],
        mut done: Done,
        mut company: Company,
        meter: &mut Meter<impl FnMut(u64) -> bool>,
    ) -> Result<Done> {
        let &Self { arch, x, stride, .. } = self;
        let mut sampler = self.sampler.after(done.next - self.steps.start);
        let (mut scores, mut more) = (vec![0.0; stride], vec![0.0; stride]);
        let (mut drawn, mut parts) = (Vec::new(), [Vec::new(), Vec::new()]);
        while done.next < self.steps.end {
            if matches!(company, Company::NoneUntil(time) if time < Instant::now()) {
                break;
            }
            // Blocks end at fixed steps, so that a change of company cannot change the rounding.
            let rest_of_block = BLOCK as u64 - (done.next - self.steps.start) % BLOCK as u64;
            let block = done.next..self.steps.end.min(done.next + rest_of_block);
            drawn.clear();
            drawn.extend(
                block.map(|_| sampler.draw()).map(|index| (index, usize::from(self.labels[index]))),
            );
            for (band, parts) in bands.iter().zip(&mut parts) {
                parts.clear();
                parts.extend(drawn.iter().map(|&(index, _)| band.parts.row(index)));
                parts.extend([Row::default(); 3]);
            }
            for (at, &(index, truth)) in drawn.iter().enumerate() {
                for ((band, parts), scores) in
                    bands.iter().zip(&parts).zip([&mut scores, &mut more])
                {
                    kernels::prefetch_row(parts[at + 3], kernels::AHEAD);
                    kernels::score(arch, band.weights, parts[at], parts[at + 1], scores);
                }
                if let Company::Through(exchange) = &mut company {
                    if !exchange.sum(&mut scores) {
                        return Ok(done);
                    }
                } else if bands.len() > 1 {
                    scores.iter_mut().zip(&more).for_each(|(score, more)| *score += more);
                }
                let squared_norm = || kernels::squared_norm(arch, x.row(index));
                if let Some(step) = self.rule.step(arch, &mut scores, truth, squared_norm) {
                    let lag = f64::from(step.size) * done.next as f64;
                    for (band, parts) in bands.iter_mut().zip(&parts).rev() {
                        kernels::shift(
                            band.weights,
                            stride,
                            parts[at],
                            step.rival,
                            truth,
                            step.size,
                        );
                        band.backlog.push(index, step.rival, truth, lag);
                    }
                    done.longest = done.longest.max(step.wanted);
                }
                done.next += 1;
                meter.step((x.row(index).columns.len() + 4) * stride.div_ceil(LINE))?;
            }
            for band in bands.iter_mut() {
                if done.next == self.steps.end || band.backlog.lacks_room(BLOCK) {
                    band.backlog.settle(&band.parts, band.lag, stride, |work| meter.spend(work))?;
                }
            }
        }
        Ok(done)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::linear::sampler::Sampling;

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
        let rule = Rule { margins: &margins, classes, cap: 0.1 };
        let mut trainer = Trainer { weights, lag, steps: 0, rule, threads };
        let sampler = Sampler::new(labels, None, Sampling::Balanced, 7).unwrap();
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
