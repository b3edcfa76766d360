//! The softmax over a weighted sum of signals, and its likelihood.
//!
//! A signal `x` scores each region for each document. With `w` its weight in each region and `b`
//! each region's bias,
//!
//! ```text
//! P(r | document) ∝ exp(b[r] + Σₛ wₛ[r] · (xₛ[r] − mean xₛ))
//! ```
//!
//! Each document is worked out alone and in a fixed order, so its bits depend neither on the rest
//! of the batch, nor on the threads, nor on the SIMD level.

use std::convert::Infallible;
use std::ops::Range;

use pulp::Arch;

use crate::error::ensure;
use crate::{Result, parallel};

/// The numbers that are added side by side.
const LANES: usize = 16;
type Lanes = [f32; LANES];
/// The loss is summed in runs of this many documents, so that threads cannot change its rounding.
const DOCUMENTS_IN_SUM: usize = 512;

/// Signals with their weights.
pub struct Fusion<'a> {
    documents: usize,
    /// The bias, with the effect of the signals that are the same for every document.
    base: Vec<f32>,
    signals: Vec<Signal<'a>>,
}

struct Signal<'a> {
    /// A row of scores for each document, or one row for all of them.
    scores: &'a [f32],
    weights: &'a [f32],
}

impl Signal<'_> {
    fn is_constant(&self) -> bool {
        self.scores.len() == self.weights.len()
    }

    #[inline(always)]
    fn row(&self, document: usize) -> &[f32] {
        &self.scores[document * self.weights.len()..][..self.weights.len()]
    }
}

impl<'a> Fusion<'a> {
    /// Takes the signals, a row of `weights` for each, and a `bias` for each region.
    pub fn new(
        signals: &[&'a [f32]],
        weights: &'a [f32],
        bias: &[f32],
        documents: usize,
    ) -> Result<Self> {
        let regions = bias.len();
        ensure!(
            regions > 0
                && weights.len() == signals.len() * regions
                && signals.iter().all(|s| [regions, documents * regions].contains(&s.len())),
            "the fusion",
            "does not fit its signals"
        );
        let pairs = signals.iter().zip(weights.chunks(regions));
        let signals: Vec<_> = pairs.map(|(scores, weights)| Signal { scores, weights }).collect();
        let mut base = bias.to_vec();
        for signal in signals.iter().filter(|signal| signal.is_constant()) {
            add_centred(&mut base, signal.scores, signal.weights);
        }
        Ok(Self { documents, base, signals })
    }

    /// The exponent of the formula, for each document and region.
    pub fn scores(&self) -> Vec<f32> {
        self.fill(1, |_| {})
    }

    /// The probability of each document and region.
    pub fn probabilities(&self, threads: usize) -> Vec<f32> {
        self.fill(
            threads,
            #[inline(always)]
            |scores| {
                softmax(scores);
            },
        )
    }

    fn fill(&self, threads: usize, finish: impl Fn(&mut [f32]) + Sync) -> Vec<f32> {
        let regions = self.base.len();
        fill_rows(
            self.documents,
            regions,
            threads,
            #[inline(always)]
            |document, scores| {
                self.score(document, scores);
                finish(scores);
            },
        )
    }

    #[inline(always)]
    fn score(&self, document: usize, scores: &mut [f32]) {
        scores.copy_from_slice(&self.base);
        for signal in &self.signals {
            if !signal.is_constant() {
                add_centred(scores, signal.row(document), signal.weights);
            }
        }
    }
}

/// The likelihood of some documents' true regions, as a function of the weights.
///
/// A fit asks for it dozens of times, so the signals are centred and laid out once.
pub struct Likelihood {
    /// For each document, each signal's centred scores, padded with zeros.
    centred: Vec<Lanes>,
    truths: Vec<u16>,
    signals: usize,
    regions: usize,
}

impl Likelihood {
    /// Takes the signals of [`Fusion`], and each document's true region.
    pub fn new(signals: &[&[f32]], truths: &[u16], regions: usize) -> Result<Self> {
        ensure!(
            regions > 0
                && !signals.is_empty()
                && truths.iter().all(|&truth| usize::from(truth) < regions)
                && signals.iter().all(|s| [regions, truths.len() * regions].contains(&s.len())),
            "the labels",
            "do not fit the signals"
        );
        let (blocks, ones) = (regions.div_ceil(LANES), vec![1.0; regions]);
        let mut centred = vec![[0.0; LANES]; truths.len() * signals.len() * blocks];
        for (document, rows) in centred.chunks_mut(signals.len() * blocks).enumerate() {
            for (signal, row) in signals.iter().zip(rows.chunks_mut(blocks)) {
                let start = if signal.len() == regions { 0 } else { document * regions };
                add_centred(row.as_flattened_mut(), &signal[start..][..regions], &ones);
            }
        }
        Ok(Self { centred, truths: truths.to_vec(), signals: signals.len(), regions })
    }

    /// The negative log likelihood, and its gradient.
    ///
    /// `weights` and the gradient have a row for each signal, and a last one for the bias.
    pub fn loss(&self, weights: &[f32], threads: usize) -> Result<(f64, Vec<f32>)> {
        let (regions, blocks) = (self.regions, self.regions.div_ceil(LANES));
        ensure!(weights.len() == (self.signals + 1) * regions, "weights", "do not fit the signals");
        // This bias leaves the padding no probability.
        let mut padded = vec![[f32::MIN; LANES]; (self.signals + 1) * blocks];
        for (row, padded) in weights.chunks(regions).zip(padded.chunks_mut(blocks)) {
            padded.as_flattened_mut()[..regions].copy_from_slice(row);
        }
        let firsts: Vec<usize> = (0..self.truths.len()).step_by(DOCUMENTS_IN_SUM).collect();
        let Ok(sums) = parallel::queue(&firsts, threads, |&first| {
            let documents = first..self.truths.len().min(first + DOCUMENTS_IN_SUM);
            Ok::<_, Infallible>(at_best_level(
                #[inline(always)]
                || self.sum(documents, &padded),
            ))
        });
        let (mut loss, mut gradient) = (0.0, vec![0.0; weights.len()]);
        for (more_loss, more) in sums {
            loss += more_loss;
            for (sums, more) in gradient.chunks_mut(regions).zip(more.chunks(blocks)) {
                sums.iter_mut().zip(more.as_flattened()).for_each(|(sum, more)| *sum += more);
            }
        }
        Ok((loss, gradient))
    }

    /// The loss and the padded gradient of some documents.
    #[inline(always)]
    fn sum(&self, documents: Range<usize>, weights: &[Lanes]) -> (f64, Vec<Lanes>) {
        let blocks = self.regions.div_ceil(LANES);
        let (mut loss, mut gradient) = (0.0, vec![[0.0; LANES]; weights.len()]);
        let (weights, bias) = weights.split_at(self.signals * blocks);
        let (by_signal, by_bias) = gradient.split_at_mut(weights.len());
        let mut excess = bias.to_vec();
        for document in documents {
            let rows = &self.centred[document * weights.len()..][..weights.len()];
            for (block, score) in excess.iter_mut().enumerate() {
                let mut sum = bias[block];
                for at in (0..self.signals).map(|signal| signal * blocks + block) {
                    sum = plus_product(sum, rows[at], weights[at]);
                }
                *score = sum;
            }
            let (scores, truth) = (excess.as_flattened_mut(), usize::from(self.truths[document]));
            let true_score = scores[truth];
            loss += f64::from(softmax(scores) - true_score);
            scores[truth] -= 1.0;
            for (block, &excess) in excess.iter().enumerate() {
                by_bias[block] = plus_product(by_bias[block], excess, [1.0; LANES]);
                for at in (0..self.signals).map(|signal| signal * blocks + block) {
                    by_signal[at] = plus_product(by_signal[at], rows[at], excess);
                }
            }
        }
        (loss, gradient)
    }
}

/// A plain loop, since `array::from_fn` is not always inlined, and then loses the SIMD level.
#[inline(always)]
fn plus_product(mut sum: Lanes, a: Lanes, b: Lanes) -> Lanes {
    for lane in 0..LANES {
        sum[lane] += a[lane] * b[lane];
    }
    sum
}

/// How much each region lends to each other one, without the many pairs that are too far apart.
pub struct Neighbourhoods {
    /// For each block of [`LANES`] regions: each region that lends to it, and how much.
    blocks: Vec<Vec<(usize, [f32; LANES])>>,
    regions: usize,
}

impl Neighbourhoods {
    /// Takes a square matrix with a row for each lender.
    pub fn new(shares: &[f32], regions: usize) -> Result<Self> {
        ensure!(regions > 0 && shares.len() == regions * regions, "shares", "must be square");
        let block = |first: usize| {
            let lent = |row: &[f32]| std::array::from_fn(|i| *row.get(first + i).unwrap_or(&0.0));
            let lenders = shares.chunks(regions).map(lent).enumerate();
            lenders.filter(|(_, lent)| *lent != [0.0; LANES]).collect()
        };
        Ok(Self { blocks: (0..regions).step_by(LANES).map(block).collect(), regions })
    }

    /// The product of `scores`, a row for each document, and the matrix.
    pub fn spread(&self, scores: &[f32], threads: usize) -> Result<Vec<f32>> {
        let regions = self.regions;
        ensure!(scores.len().is_multiple_of(regions), "scores", "do not fit the regions");
        Ok(fill_rows(
            scores.len() / regions,
            regions,
            threads,
            #[inline(always)]
            |document, spread| {
                let scores = &scores[document * regions..][..regions];
                for (lenders, spread) in self.blocks.iter().zip(spread.chunks_mut(LANES)) {
                    let mut sums = [0.0; LANES];
                    for &(lender, shares) in lenders {
                        sums = plus_product(sums, [scores[lender]; LANES], shares);
                    }
                    spread.copy_from_slice(&sums[..spread.len()]);
                }
            },
        ))
    }
}

/// A matrix whose rows `write` fills, on several threads if that pays.
fn fill_rows(
    rows: usize,
    width: usize,
    threads: usize,
    write: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    let mut matrix = vec![0.0; rows * width];
    let bounds: Vec<usize> = (0..=rows).map(|row| row * width).collect();
    let runs = parallel::split(&bounds, threads);
    let parts = parallel::parts(&mut matrix, runs.iter().map(|run| run.len() * width));
    parallel::map(runs.into_iter().zip(parts), |(run, part): (Range<usize>, _)| {
        at_best_level(
            #[inline(always)]
            || {
                for (row, values) in run.zip(part.chunks_mut(width)) {
                    write(row, values);
                }
            },
        );
    });
    matrix
}

/// Runs a closure compiled for this processor's SIMD level. It must be `FnOnce` to be inlined.
#[inline(always)]
pub fn at_best_level<R>(kernel: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(kernel)
}

/// Adds `factors · (values − their mean)` to `sums`.
#[inline(always)]
fn add_centred(sums: &mut [f32], values: &[f32], factors: &[f32]) {
    let mean = reduce(values, 0.0, |a, b| a + b) / values.len() as f32;
    for ((sum, value), factor) in sums.iter_mut().zip(values).zip(factors) {
        *sum += factor * (value - mean);
    }
}

/// Turns scores into probabilities, and returns the log of the sum of their exponentials.
#[inline(always)]
fn softmax(scores: &mut [f32]) -> f32 {
    let top = reduce(scores, f32::NEG_INFINITY, |a, b| if b > a { b } else { a });
    for score in scores.iter_mut() {
        *score = exp(*score - top);
    }
    let total = reduce(scores, 0.0, |a, b| a + b);
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let (mut lanes, mut tail) = ([start; 8], start);
    for block in blocks {
        for lane in 0..8 {
            lanes[lane] = combine(lanes[lane], block[lane]);
        }
    }
    for &value in rest {
        tail = combine(tail, value);
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    let (a, b, c, d) = (combine(a, e), combine(b, f), combine(c, g), combine(d, h));
    combine(combine(combine(a, c), combine(b, d)), tail)
}

/// `eˣ` for `x ≤ 0`, as `2ⁿ · eʳ` with a series for the small `r`. Unlike `f32::exp` it vectorises.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // Lower values would lead to denormal numbers, which are slow.
    let x = if x > -50.0 { x } else { -50.0 };
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let factors = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = factors.into_iter().fold(1.0 / 720.0, |sum, factor| sum * r + factor);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn exp_agrees_with_the_library(x in -50.0..=0.0_f32) {
            prop_assert!((super::exp(x) / x.exp() - 1.0).abs() < 5e-6);
        }
    }
}
