//! Sums for a few of many outcomes, at a cost that depends only on the few.

use crate::regions::Outcome;

/// A number for each outcome, most of them zero.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// For each outcome, one more than its position among the sums, or 0.
    positions: Vec<u16>,
    sums: Vec<(Outcome, f64)>,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, outcome: Outcome, value: f64) {
        let at = usize::from(outcome);
        if at >= self.positions.len() {
            self.positions.resize(at + 1, 0);
        }
        if self.positions[at] == 0 {
            self.sums.push((outcome, 0.0));
            self.positions[at] = self.sums.len() as u16;
        }
        self.sums[usize::from(self.positions[at]) - 1].1 += value;
    }

    #[inline]
    pub fn get(&self, outcome: Outcome) -> f64 {
        match self.positions.get(usize::from(outcome)) {
            None | Some(0) => 0.0,
            Some(&position) => self.sums[usize::from(position) - 1].1,
        }
    }

    /// The outcomes that were added to, with their sums.
    pub fn iter(&self) -> impl Iterator<Item = (Outcome, f64)> + Clone {
        self.sums.iter().copied()
    }

    pub fn scale(&mut self, factor: f64) {
        self.sums.iter_mut().for_each(|(_, sum)| *sum *= factor);
    }

    pub fn clear(&mut self) {
        self.sums.drain(..).for_each(|(outcome, _)| self.positions[usize::from(outcome)] = 0);
    }
}

/// The first of the items with the largest value.
pub(crate) fn largest<T, V: PartialOrd>(items: impl Iterator<Item = (T, V)>) -> Option<(T, V)> {
    items.reduce(|best, next| if next.1 > best.1 { next } else { best })
}
