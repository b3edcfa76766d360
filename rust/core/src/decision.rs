//! From probabilities to one region, or to none.
//!
//! A document's *support* is the factor by which its own evidence multiplies the odds of its
//! likeliest region.

use crate::Result;
use crate::error::ensure;

/// This much support makes a region an answer.
const SUPPORT_TO_ANSWER: f64 = 2.0;
/// This much adds a document to expected counts. Counting only the answers would favour the
/// regions that are easy to tell.
const SUPPORT_TO_COUNT: f64 = 1.25;

/// What is said of a document.
#[derive(Clone, Copy)]
pub enum Status {
    /// Its evidence tells next to nothing.
    Silent,
    /// It tells something, but too little for an answer.
    Weak,
    /// It is given its best region.
    Located,
    /// It is set abroad.
    Abroad,
}

/// The best region has the greatest `hit_worth · probability − expected miss`.
pub struct Rule<'a> {
    /// What a right answer is worth, as a distance. If it is infinite, the likeliest region wins.
    pub hit_worth: f64,
    /// The distance between every two regions; not needed for the likeliest.
    pub misses: &'a [f64],
    /// Each region's odds without a document's own evidence.
    pub prior_odds: &'a [f64],
    /// No answer may be less probable than this.
    pub threshold: f64,
}

/// A column for each part of the decisions.
#[derive(Default)]
pub struct Decisions {
    /// Each document's best region.
    pub guesses: Vec<isize>,
    /// The probability of that region.
    pub confidence: Vec<f64>,
    /// Each document's [`Status`].
    pub statuses: Vec<u8>,
}

impl Rule<'_> {
    /// Decides each document, given its chance of being `abroad` and else its `probabilities`.
    ///
    /// One in which no evidence was `found` has no support, whatever hints shaped its guess.
    pub fn decide(
        &self,
        probabilities: &[f32],
        found: &[bool],
        abroad: &[f32],
    ) -> Result<Decisions> {
        let regions = self.prior_odds.len();
        ensure!(
            regions > 0
                && found.len() == abroad.len()
                && probabilities.len() == abroad.len() * regions
                && (self.hit_worth.is_infinite() || self.misses.len() == regions * regions),
            "the probabilities",
            "do not fit the regions"
        );
        let mut decisions = Decisions::default();
        for ((row, &found), &abroad) in probabilities.chunks(regions).zip(found).zip(abroad) {
            let top = row.iter().copied().fold(0.0, f32::max);
            let likeliest = row.iter().position(|&p| p == top).unwrap_or(0);
            let guess = self.best(row, likeliest);
            let (top, abroad) = (f64::from(top), f64::from(abroad));
            let confidence = f64::from(row[guess]) * (1.0 - abroad);
            let support =
                if found { top / ((1.0 - top) * self.prior_odds[likeliest]) } else { 1.0 };
            let status = if abroad >= self.threshold.max(0.5) {
                Status::Abroad
            } else if support >= SUPPORT_TO_ANSWER && confidence >= self.threshold.max(abroad) {
                Status::Located
            } else if support >= SUPPORT_TO_COUNT {
                Status::Weak
            } else {
                Status::Silent
            };
            decisions.guesses.push(guess as isize);
            decisions.confidence.push(confidence);
            decisions.statuses.push(status as u8);
        }
        Ok(decisions)
    }

    fn best(&self, row: &[f32], likeliest: usize) -> usize {
        if self.hit_worth.is_infinite() {
            return likeliest;
        }
        let misses_of = |region: usize| &self.misses[region * row.len()..][..row.len()];
        let hit = |region: usize| self.hit_worth * f64::from(row[region]);
        let gain = |region: usize| hit(region) - expected(misses_of(region), row);
        let (mut best, mut most) = (likeliest, gain(likeliest));
        let expected_miss = hit(likeliest) - most;
        for (region, &distance) in misses_of(likeliest).iter().enumerate() {
            // By the triangle inequality its own expected miss is at least this, which rules out
            // most regions without summing it.
            let least_miss = (distance - expected_miss).abs();
            if hit(region) - least_miss > most && gain(region) > most {
                (best, most) = (region, gain(region));
            }
        }
        best
    }
}

/// The mean of `values` under `probabilities`, summed in four lanes so that it vectorises.
fn expected(values: &[f64], probabilities: &[f32]) -> f64 {
    let ((values, other_values), (chances, other_chances)) =
        (values.as_chunks::<4>(), probabilities.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (values, chances) in values.iter().zip(chances) {
        sums = std::array::from_fn(|i| sums[i] + values[i] * f64::from(chances[i]));
    }
    let others = other_values.iter().zip(other_chances).map(|(value, &p)| value * f64::from(p));
    sums.into_iter().chain(others).sum()
}
