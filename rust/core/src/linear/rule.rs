//! The max-loss PA-I update, which both forms of the learner apply.

use pulp::Arch;

use super::kernels::{self, stride};
use crate::Result;
use crate::error::ensure;

/// What a mistake costs, and how far one step may go to mend it.
#[derive(Clone, Copy)]
pub struct Rule<'a> {
    /// `√ρ`, a row of one stride per true class, with `−∞` on the diagonal and in the padding.
    pub margins: &'a [f32],
    /// The number of classes.
    pub classes: usize,
    /// `C`, the longest step allowed.
    pub cap: f64,
}

/// One update: `size` times the example moves from `rival` to the true class.
pub(super) struct Step {
    pub rival: usize,
    pub size: f32,
    /// The size that would have removed the loss, had there been no cap.
    pub wanted: f64,
}

impl Rule<'_> {
    /// Refuses labels that do not fit these classes or a matrix of `height` rows.
    pub(super) fn check(&self, labels: &[u16], height: usize) -> Result<()> {
        let is_square = self.margins.len() == self.classes * stride(self.classes);
        ensure!(is_square, "cost", "does not have the model's shape");
        ensure!(
            labels.len() == height,
            "X",
            "has {height} rows, but y has {} labels",
            labels.len()
        );
        ensure!(labels.iter().all(|&y| usize::from(y) < self.classes), "y", "has an unknown class");
        Ok(())
    }

    /// The update for an example with these `scores`, if it has a loss. Overwrites `scores`.
    #[inline]
    pub(super) fn step(
        &self,
        arch: Arch,
        scores: &mut [f32],
        truth: usize,
        squared_norm: impl FnOnce() -> f64,
    ) -> Option<Step> {
        let (own, stride) = (scores[truth], scores.len());
        let (rival, top) = kernels::best(arch, scores, &self.margins[truth * stride..][..stride]);
        let squared_norm = (top > own).then(squared_norm).filter(|&norm| norm > 0.0)?;
        let wanted = f64::from(top - own) / (2.0 * squared_norm);
        Some(Step { rival, size: wanted.min(self.cap) as f32, wanted })
    }
}
