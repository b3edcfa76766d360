//! Naive Bayes: how much likelier each term is in each class than in all classes together.
//!
//! With `n(t, k)` the summed values of term `t` in class `k`, and `a` the smoothing, the weight is
//!
//! `ln(1 + n(t, k) / a n(t, ·)) − ln(1 + n(·, k) / a n(·, ·))`
//!
//! The first part is zero unless the class has used the term, and the second is the same for every
//! term. So neither needs a dense matrix of terms by classes.

use super::kernels::stride;
use super::score::sparse_score;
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
    rows.iter().for_each(|&index| members[usize::from(labels[index])].push(index));
    let mut by_class = Matrix::new(x.width);
    // One spare place, since a term is noted before it is known to be new.
    let (mut sums, mut terms) = (vec![0.0_f32; x.width], vec![0; x.width + 1]);
    for members in members {
        let mut count = 0;
        for row in members.into_iter().map(|index| x.row(index)) {
            for (&term, &value) in row.columns.iter().zip(row.values) {
                terms[count] = term;
                count += usize::from((sums[term as usize] == 0.0) & (value > 0.0));
                sums[term as usize] += value.max(0.0);
            }
        }
        let take = |&term: &u32| (term, std::mem::take(&mut sums[term as usize]));
        by_class.push(terms[..count].iter().map(take));
    }
    Ok(by_class.transposed())
}

/// Writes the weights of these [`totals`] as the dense matrix that [`score`](super::score) takes.
pub fn bayes(totals: Csr, weights: &mut [f32]) -> Result<()> {
    let stride = stride(totals.width);
    ensure!(weights.len() == totals.height() * stride, "totals", "do not have the model's shape");
    let unused = unused_weights(totals);
    for (term, weights) in weights.chunks_exact_mut(stride).enumerate() {
        weights[..unused.len()].copy_from_slice(&unused);
        gains(totals, term).for_each(|(class, gain)| weights[class as usize] += gain);
    }
    Ok(())
}

/// Writes the scores of some rows of `x` under these [`totals`], without the dense matrix.
pub fn bayes_score(x: Csr, rows: &[usize], totals: Csr, scores: &mut [f32]) -> Result<()> {
    x.check_rows(rows)?;
    let mut needed = vec![false; x.width];
    for &term in rows.iter().flat_map(|&index| x.row(index).columns) {
        needed[term as usize] = true;
    }
    let mut weights = Matrix::new(totals.width);
    for (term, needed) in needed.into_iter().enumerate() {
        weights.push(needed.then(|| gains(totals, term)).into_iter().flatten());
    }
    sparse_score(x, rows, weights.view(), scores)?;
    let unused = unused_weights(totals);
    for (&index, scores) in rows.iter().zip(scores.chunks_exact_mut(totals.width)) {
        let length: f32 = x.row(index).values.iter().sum();
        scores.iter_mut().zip(&unused).for_each(|(score, unused)| *score += length * unused);
    }
    Ok(())
}

/// Each class's weight for a term that it has never used.
fn unused_weights(totals: Csr) -> Vec<f32> {
    let mut sizes = vec![0.0_f32; totals.width];
    for term in (0..totals.height()).map(|term| totals.row(term)) {
        for (&class, total) in term.columns.iter().zip(term.values) {
            sizes[class as usize] += total;
        }
    }
    let borrowed = (SMOOTHING * sizes.iter().sum::<f32>()).max(f32::MIN_POSITIVE);
    sizes.iter().map(|size| -(size / borrowed).ln_1p()).collect()
}

/// The classes that have used a term, and what that adds to their weight for it.
fn gains(totals: Csr<'_>, term: usize) -> impl Iterator<Item = (u32, f32)> {
    let term = totals.row(term);
    let borrowed = SMOOTHING * term.values.iter().sum::<f32>();
    let gain = move |total: &f32| (1.0 + total / borrowed).ln();
    term.columns.iter().copied().zip(term.values.iter().map(gain))
}
