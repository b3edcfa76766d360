//! Rows times dense weights, and weights between their dense and sparse layouts.

use pulp::Arch;

use super::kernels::{self, stride};
use crate::error::ensure;
use crate::sparse::{Csr, Matrix, Row};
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
    ensure!(weights.len() == x.width * stride(classes), "X", "does not have the model's shape");
    for_each_row(x, rows, classes, scores, threads, || {
        let (arch, mut lanes) = (Arch::new(), vec![0.0; stride(classes)]);
        move |row: Row, next: Row, scores: &mut [f32]| {
            kernels::score(arch, weights, row, next, &mut lanes);
            scores.copy_from_slice(&lanes[..classes]);
        }
    })
}

/// Has each thread's own scorer fill the scores of a row, given also the row that comes next.
pub(super) fn for_each_row<S: FnMut(Row, Row, &mut [f32])>(
    x: Csr,
    rows: Option<&[usize]>,
    classes: usize,
    scores: &mut [f32],
    threads: usize,
    new_scorer: impl Fn() -> S + Sync,
) -> Result<()> {
    let count = rows.map_or(x.height(), <[usize]>::len);
    ensure!(classes > 0 && scores.len() == count * classes, "X", "does not have the model's shape");
    x.check_rows(rows.unwrap_or_default())?;
    let row = |at: usize| match rows {
        Some(rows) => rows.get(at).map_or_else(Row::default, |&index| x.row(index)),
        None => x.row(at),
    };
    let runs = match rows {
        Some(_) => std::iter::once(0..count).collect(),
        None => parallel::split(x.bounds, threads),
    };
    let outputs = parallel::parts(scores, runs.iter().map(|run| run.len() * classes));
    parallel::map(runs.into_iter().zip(outputs), |(run, output)| {
        let mut scorer = new_scorer();
        for (at, scores) in run.zip(output.chunks_exact_mut(classes)) {
            scorer(row(at), row(at + 1), scores);
        }
    });
    Ok(())
}

/// Writes sparse weights, each on top of its class's `baseline` times its feature's strength.
pub fn to_dense(
    weights: Csr,
    baseline: &[f32],
    strengths: &[f32],
    dense: &mut [f32],
) -> Result<()> {
    let stride = stride(weights.width);
    let fits = dense.len() == weights.height() * stride && baseline.len() == weights.width;
    ensure!(
        fits && strengths.len() == weights.height(),
        "weights",
        "do not have the model's shape"
    );
    for (feature, lanes) in dense.chunks_exact_mut(stride).enumerate() {
        let row = weights.row(feature);
        lanes.iter_mut().zip(baseline).for_each(|(lane, base)| *lane = base * strengths[feature]);
        row.columns.iter().zip(row.values).for_each(|(&class, own)| lanes[class as usize] += own);
    }
    Ok(())
}

/// The weights that are not zero, in a dense matrix of `classes` classes.
pub fn to_sparse(dense: &[f32], classes: usize) -> Matrix {
    let mut sparse = Matrix::new(classes);
    // One spare place, since a weight is written before it is known not to be zero.
    let room = dense.iter().filter(|&&weight| weight != 0.0).count() + 1;
    (sparse.columns, sparse.values) = (vec![0; room], vec![0.0; room]);
    let mut count = 0;
    for lanes in dense.chunks_exact(stride(classes)) {
        for (class, &weight) in (0..).zip(&lanes[..classes]) {
            (sparse.columns[count], sparse.values[count]) = (class, weight);
            count += usize::from(weight != 0.0);
        }
        sparse.bounds.push(count);
    }
    sparse.columns.truncate(count);
    sparse.values.truncate(count);
    sparse
}
