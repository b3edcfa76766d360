//! The Distance-Sensitive Multiclass Passive-Aggressive learner.
//!
//! A weight matrix is feature-major: the classes of one feature lie side by side, padded to
//! [`stride`] lanes, so a row's scores are a sum of a few SIMD vectors per entry.
//!
//! The learner has two forms that take the same steps under one [`Rule`]: [`Trainer`] keeps the
//! weights, and [`Dual`] keeps the scores of the examples.

mod average;
mod band;
mod bayes;
mod compact;
mod dual;
mod exchange;
mod gram;
mod kernels;
mod meter;
mod primal;
mod rule;
mod sampler;
mod score;
mod sums;

pub use bayes::{bayes, totals};
pub use compact::Compact;
pub use dual::Dual;
pub use gram::{gram, pitch};
pub(crate) use kernels::prefetch;
pub use kernels::stride;
pub use primal::Trainer;
pub use rule::Rule;
pub use sampler::{Sampler, Sampling};
pub use score::{score, to_dense, to_sparse};
