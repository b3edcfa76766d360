//! Rows times weights.

use super::kernels::{self, stride};
use crate::error::ensure;
use crate::sparse::Csr;
use crate::{Result, parallel};

/// Writes the `classes` scores of every row of `x`, or of only `rows`, to `scores`.
pub fn score(
    x: Csr,
    rows: Option<&[usize]>,
    weights: &[f32],
    classes: usize,
    scores: &mut [f32],
    threads: usize,
) -> Result<()> {
    let count = rows.map_or(x.height(), <[usize]>::len);
    ensure!(
        classes > 0
            && weights.len() == x.width * stride(classes)
            && scores.len() == count * classes,
        "X",
        "does not have the model's shape"
    );
    x.check_rows(rows.unwrap_or_default())?;
    let row = |at: usize| x.row(rows.map_or(at, |rows| *rows.get(at).unwrap_or(&x.height())));
    let runs = match rows {
        Some(_) => std::iter::once(0..count).collect(),
        None => parallel::split(x.bounds, threads),
    };
    let outputs = parallel::parts(scores, runs.iter().map(|run| run.len() * classes));
    parallel::map(runs.into_iter().zip(outputs), |(run, output)| {
        let arch = pulp::Arch::new();
        let mut lanes = vec![0.0; stride(classes)];
        for (at, scores) in run.zip(output.chunks_exact_mut(classes)) {
            kernels::score(arch, weights, row(at), row(at + 1), &mut lanes);
            scores.copy_from_slice(&lanes[..classes]);
        }
    });
    Ok(())
}

/// Adds the scores of some rows of `x` to `scores`, for weights with a sparse row for each feature.
pub(super) fn sparse_score(x: Csr, rows: &[usize], weights: Csr, scores: &mut [f32]) -> Result<()> {
    let classes = weights.width;
    ensure!(
        classes > 0 && weights.height() == x.width && scores.len() == rows.len() * classes,
        "X",
        "does not have the model's shape"
    );
    for (&index, scores) in rows.iter().zip(scores.chunks_exact_mut(classes)) {
        let row = x.row(index);
        for (&column, &value) in row.columns.iter().zip(row.values) {
            let weights = weights.row(column as usize);
            for (&class, weight) in weights.columns.iter().zip(weights.values) {
                scores[class as usize] += weight * value;
            }
        }
    }
    Ok(())
}
