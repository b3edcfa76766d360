//! The dual form, which keeps every example's scores in place of the weights.
//!
//! Adding `τ xᵢ` to a class's weights adds `τ xᵢ · xⱼ` to its score for each example `j`, and that
//! is `τ` times row `i` of the Gram matrix. So a step reads one score for each class and updates two
//! for each example, however long the rows are. The weights are made once, from the sums of the `τ`.

use pulp::Arch;

use super::average::Backlog;
use super::band::Parts;
use super::gram::pitch;
use super::kernels::{self, LINE, stride};
use super::meter::Meter;
use super::rule::Rule;
use super::sampler::Sampler;
use super::sums::class_sums;
use crate::Result;
use crate::error::ensure;
use crate::sparse::{Csr, Matrix};

/// The work of a step that does not depend on the problem's size, in cache lines.
const WORK_PER_STEP: usize = 16;

/// All the updates that moved one example from one rival to its own class.
#[derive(Clone)]
struct Transfer {
    rival: u16,
    truth: u16,
    /// The sum of their sizes.
    last: f64,
    /// The same, with each size times the number of steps before it.
    lag: f64,
}

/// A model in training, as a sum of its examples.
pub struct Dual {
    /// For each example, the rivals that it has met.
    transfers: Vec<Vec<Transfer>>,
    classes: usize,
    steps: u64,
}

impl Dual {
    /// An untrained model of `height` examples.
    pub fn new(height: usize, classes: usize) -> Self {
        Self { transfers: vec![Vec::new(); height], classes, steps: 0 }
    }

    /// Takes `steps` more steps, as [`Trainer::run`](super::Trainer::run) does.
    ///
    /// `scores` has a row of one [`pitch`] for each class. It starts as zeros, and is kept between
    /// calls.
    pub fn run(
        &mut self,
        (gram, scores): (&[f32], &mut [f32]),
        rule: Rule,
        labels: &[u16],
        mut sampler: Sampler,
        steps: u64,
        report: impl FnMut(u64) -> bool,
    ) -> Result<f64> {
        let pitch = self.pitch_of(gram)?;
        let fits = rule.classes == self.classes && scores.len() == self.classes * pitch;
        ensure!(fits, "cost", "does not have the model's shape");
        rule.check(labels, self.transfers.len())?;
        let (arch, mut meter, mut longest) = (Arch::new(), Meter::new(report), 0.0_f64);
        let mut own_scores = vec![0.0; stride(self.classes)];
        for _ in 0..steps {
            let index = sampler.draw();
            let (truth, products) = (usize::from(labels[index]), &gram[index * pitch..][..pitch]);
            for (own, scores) in own_scores.iter_mut().zip(scores.chunks_exact(pitch)) {
                *own = scores[index];
            }
            if let Some(step) = rule.step(arch, &mut own_scores, truth, || products[index].into()) {
                for (class, factor) in [(truth, step.size), (step.rival, -step.size)] {
                    kernels::add(arch, &mut scores[class * pitch..][..pitch], factor, products);
                }
                self.record(index, step.rival as u16, labels[index], step.size.into());
                longest = longest.max(step.wanted);
            }
            self.steps += 1;
            meter.step(WORK_PER_STEP + self.classes + pitch / LINE)?;
        }
        meter.flush()?;
        Ok(longest)
    }

    /// Writes the averaged model's scores for some examples, a row for each class.
    pub fn score(&self, gram: &[f32], examples: &[usize], scores: &mut [f32]) -> Result<()> {
        let (pitch, count) = (self.pitch_of(gram)?, examples.len());
        let known = examples.iter().all(|&index| index < self.transfers.len());
        ensure!(known && scores.len() == self.classes * count, "X", "has no such row");
        let (arch, mut products) = (Arch::new(), vec![0.0; count]);
        for (index, all_products) in gram.chunks_exact(pitch).enumerate() {
            if self.transfers[index].is_empty() {
                continue;
            }
            for (product, &example) in products.iter_mut().zip(examples) {
                *product = all_products[example];
            }
            for (class, factor) in self.mean_factors(index) {
                kernels::add(arch, &mut scores[class * count..][..count], factor, &products);
            }
        }
        Ok(())
    }

    /// The averaged weights: a row for each feature, with the classes in which it is not zero.
    pub fn mean(&self, x: Csr) -> Result<Matrix> {
        ensure!(x.height() == self.transfers.len(), "X", "does not have the model's shape");
        let mut members = vec![Vec::new(); self.classes];
        for index in 0..x.height() {
            self.mean_factors(index)
                .for_each(|(class, factor)| members[class].push((index, factor)));
        }
        Ok(class_sums(x, &members))
    }

    /// Adds the model to the matrices of a [`Trainer`](super::Trainer), which can then continue.
    pub fn expand(&self, x: Csr, weights: &mut [f32], lag: &mut [f32]) -> Result<()> {
        let stride = stride(self.classes);
        let fits = weights.len() == x.width * stride && lag.len() == weights.len();
        ensure!(fits && x.height() == self.transfers.len(), "X", "does not have the model's shape");
        let entries = x.bounds[x.height()] / x.height().max(1);
        let add = |matrix: &mut [f32], factor: fn(&Transfer) -> f64| {
            let mut backlog = Backlog::new(matrix.len(), entries);
            for (index, transfers) in self.transfers.iter().enumerate() {
                for each in transfers {
                    backlog.push(index, each.rival.into(), each.truth.into(), factor(each));
                }
            }
            backlog.settle(&Parts::whole(x), matrix, stride, |_| Ok(()))
        };
        add(weights, |transfer| transfer.last)?;
        add(lag, |transfer| transfer.lag)
    }

    fn record(&mut self, index: usize, rival: u16, truth: u16, size: f64) {
        let (transfers, lag) = (&mut self.transfers[index], size * self.steps as f64);
        match transfers.iter_mut().find(|transfer| transfer.rival == rival) {
            Some(known) => (known.last, known.lag) = (known.last + size, known.lag + lag),
            None => transfers.push(Transfer { rival, truth, last: size, lag }),
        }
    }

    /// How much of an example the averaged weights of each class hold, where that is not zero.
    fn mean_factors(&self, index: usize) -> impl Iterator<Item = (usize, f32)> {
        let transfers = &self.transfers[index];
        let moved = |transfer: &Transfer| transfer.last - transfer.lag / self.steps as f64;
        let rivals = transfers.iter().map(move |transfer| (transfer.rival, -moved(transfer)));
        let truth = transfers.first().map(|first| (first.truth, transfers.iter().map(moved).sum()));
        rivals.chain(truth).map(|(class, factor)| (usize::from(class), factor as f32))
    }

    fn pitch_of(&self, gram: &[f32]) -> Result<usize> {
        let (height, pitch) = (self.transfers.len(), pitch(self.transfers.len()));
        ensure!(gram.len() == height * pitch, "X", "does not have the Gram matrix's shape");
        Ok(pitch)
    }
}
