//! Naive Bayes, as weights that [`score`](super::score) takes.

use super::stride;
use crate::Result;
use crate::error::ensure;
use crate::sparse::Csr;

/// Every class is given this share of all the text, as if it had written that too.
const SMOOTHING: f32 = 0.4;

/// Writes how much likelier each term is in each class than in all classes together, as logs.
///
/// `totals` has a row for each term, with its summed values in each class.
pub fn bayes(totals: Csr, weights: &mut [f32]) -> Result<()> {
    let stride = stride(totals.width);
    ensure!(weights.len() == totals.height() * stride, "totals", "do not have the model's shape");
    let terms = || (0..totals.height()).map(|term| totals.row(term));
    let mut sizes = vec![0.0_f32; totals.width];
    for (&class, total) in terms().flat_map(|term| term.columns.iter().zip(term.values)) {
        sizes[class as usize] += total;
    }
    let borrowed = (SMOOTHING * sizes.iter().sum::<f32>()).max(f32::MIN_POSITIVE);
    let unused: Vec<f32> = sizes.iter().map(|size| -(size / borrowed).ln_1p()).collect();
    for (term, weights) in terms().zip(weights.chunks_exact_mut(stride)) {
        weights[..unused.len()].copy_from_slice(&unused);
        let borrowed = SMOOTHING * term.values.iter().sum::<f32>();
        for (&class, total) in term.columns.iter().zip(term.values) {
            weights[class as usize] += (1.0 + total / borrowed).ln();
        }
    }
    Ok(())
}
