//! Weighted sums of rows, one for each class, without a dense matrix of features by classes.

use crate::sparse::{Csr, Matrix};

/// Sums the rows that each class lists, each times its factor.
///
/// The result has a row for each feature, with a column for each class whose sum is not zero.
pub(super) fn class_sums(x: Csr, members: &[Vec<(usize, f32)>]) -> Matrix {
    let mut by_class = Matrix::new(x.width);
    let (mut sums, mut is_met) = (vec![0.0_f32; x.width], vec![false; x.width]);
    // One spare place, since a feature is noted before it is known to be new.
    let mut features = vec![0; x.width + 1];
    for members in members {
        let mut count = 0;
        for (row, factor) in members.iter().map(|&(index, factor)| (x.row(index), factor)) {
            for (&feature, value) in row.columns.iter().zip(row.values) {
                features[count] = feature;
                count += usize::from(!std::mem::replace(&mut is_met[feature as usize], true));
                sums[feature as usize] += factor * value;
            }
        }
        let take = |&feature: &u32| {
            is_met[feature as usize] = false;
            (feature, std::mem::take(&mut sums[feature as usize]))
        };
        by_class.push(features[..count].iter().map(take).filter(|&(_, sum)| sum != 0.0));
    }
    by_class.transposed()
}
