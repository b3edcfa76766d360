//! Naive Bayes: how much likelier each term is in each class than in all classes together.
//!
//! With `n(t, k)` the summed values of term `t` in class `k`, and `a` the smoothing, the weight is
//!
//! `ln(1 + n(t, k) / a n(t, ·)) − ln(1 + n(·, k) / a n(·, ·))`
//!
//! The first part, the gain, is zero unless the class has used the term. The second, the baseline,
//! is the same for every term. So neither needs a dense matrix of terms by classes.

use super::sums::class_sums;
use crate::Result;
use crate::error::ensure;
use crate::sparse::{Csr, Matrix};

/// Every class is given this share of all the text, as if it had written that too.
const SMOOTHING: f32 = 0.4;

/// Sums some rows of `x` by class: a row for each term, with a column for each class that has it.
pub fn totals(x: Csr, rows: &[usize], labels: &[u16], classes: usize) -> Result<Matrix> {
    x.check_rows(rows)?;
    let known = labels.iter().all(|&label| usize::from(label) < classes);
    ensure!(known && labels.len() == x.height(), "y", "must have a known class for each row");
    let mut members = vec![Vec::new(); classes];
    rows.iter().for_each(|&index| members[usize::from(labels[index])].push((index, 1.0)));
    Ok(class_sums(x, &members))
}

/// The gain for each entry of some positive [`totals`], and the baseline for each class.
pub fn bayes(totals: Csr) -> (Vec<f32>, Vec<f32>) {
    let mut gains = Vec::with_capacity(totals.bounds[totals.height()]);
    let mut sizes = vec![0.0_f32; totals.width];
    for term in (0..totals.height()).map(|term| totals.row(term)) {
        let borrowed = SMOOTHING * term.values.iter().sum::<f32>();
        gains.extend(term.values.iter().map(|total| (1.0 + total / borrowed).ln()));
        for (&class, total) in term.columns.iter().zip(term.values) {
            sizes[class as usize] += total;
        }
    }
    let borrowed = (SMOOTHING * sizes.iter().sum::<f32>()).max(f32::MIN_POSITIVE);
    (gains, sizes.iter().map(|size| -(size / borrowed).ln_1p()).collect())
}
