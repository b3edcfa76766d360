//! Naive Bayes: how much likelier each term is in each class than in all classes together.
//!
//! With `n(t, k)` the summed values of term `t` in class `k`, and `a` the smoothing, the weight is
//!
//! `s(t) · (ln(1 + n(t, k) / a n(t, ·)) − ln(1 + n(·, k) / a n(·, ·)))`
//!
//! where the strength `s(t) = n(t, ·) / (n(t, ·) + b)` holds back a term that was hardly seen.
//! The first part, the gain, is zero unless the class has used the term. The second, the baseline,
//! differs between terms only in strength. So neither needs a dense matrix of terms by classes.

use super::sums::class_sums;
use crate::Result;
use crate::error::ensure;
use crate::sparse::{Csr, Matrix};

/// Sums some rows of `x` by class: a row for each term, with a column for each class that has it.
pub fn totals(x: Csr, rows: &[usize], labels: &[u16], classes: usize) -> Result<Matrix> {
    x.check_rows(rows)?;
    let known = labels.iter().all(|&label| usize::from(label) < classes);
    ensure!(known && labels.len() == x.height(), "y", "must have a known class for each row");
    let mut members = vec![Vec::new(); classes];
    rows.iter().for_each(|&index| members[usize::from(labels[index])].push((index, 1.0)));
    Ok(class_sums(x, &members))
}

/// The gain for each entry of some positive [`totals`], each class's baseline, and each term's
/// strength, given the formula's `a` and `b`.
pub fn bayes(totals: Csr, a: f32, b: f32) -> [Vec<f32>; 3] {
    let mut strengths = Vec::with_capacity(totals.height());
    let mut gains = Vec::with_capacity(totals.bounds[totals.height()]);
    let mut sizes = vec![0.0_f32; totals.width];
    for term in (0..totals.height()).map(|term| totals.row(term)) {
        let used = term.values.iter().sum::<f32>();
        let (borrowed, strength) = (a * used, if b > 0.0 { used / (used + b) } else { 1.0 });
        strengths.push(strength);
        gains.extend(term.values.iter().map(|total| strength * (1.0 + total / borrowed).ln()));
        for (&class, total) in term.columns.iter().zip(term.values) {
            sizes[class as usize] += total;
        }
    }
    let borrowed = (a * sizes.iter().sum::<f32>()).max(f32::MIN_POSITIVE);
    [gains, sizes.iter().map(|size| -(size / borrowed).ln_1p()).collect(), strengths]
}
