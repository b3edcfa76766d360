//! The Distance-Sensitive Multiclass Passive-Aggressive learner.
//!
//! A weight matrix is feature-major: the classes of one feature lie side by side, padded to
//! [`stride`] lanes, so a row's scores are a sum of a few SIMD vectors per entry.

mod average;
mod band;
mod bayes;
mod exchange;
mod kernels;
mod sampler;
mod trainer;

pub use bayes::bayes;
pub use kernels::stride;
pub use sampler::{Sampler, Sampling};
pub use trainer::Trainer;

use crate::error::ensure;
use crate::sparse::Csr;
use crate::{Result, parallel};

/// Writes the `classes` scores of every row of `x` to `scores`.
pub fn score(
    x: Csr,
    weights: &[f32],
    classes: usize,
    scores: &mut [f32],
    threads: usize,
) -> Result<()> {
    ensure!(
        classes > 0
            && weights.len() == x.width * stride(classes)
            && scores.len() == x.height() * classes,
        "X",
        "does not have the model's shape"
    );
    let runs = parallel::split(x.bounds, threads);
    let outputs = parallel::parts(scores, runs.iter().map(|run| run.len() * classes));
    parallel::map(runs.into_iter().zip(outputs), |(run, output)| {
        let arch = pulp::Arch::new();
        let mut lanes = vec![0.0; stride(classes)];
        for (index, scores) in run.zip(output.chunks_exact_mut(classes)) {
            kernels::score(arch, weights, x.row(index), x.row(index + 1), &mut lanes);
            scores.copy_from_slice(&lanes[..classes]);
        }
    });
    Ok(())
}
