//! Sums for a few of many outcomes, at a cost that depends only on the few.

/// A number for each outcome, most of them zero.
#[derive(Default)]
pub(super) struct Tally {
    values: Vec<Option<f64>>,
    touched: Vec<usize>,
}

impl Tally {
    pub fn add(&mut self, outcome: usize, value: f64) {
        if outcome >= self.values.len() {
            self.values.resize(outcome + 1, None);
        }
        *self.values[outcome].get_or_insert_with(|| {
            self.touched.push(outcome);
            0.0
        }) += value;
    }

    pub fn get(&self, outcome: usize) -> f64 {
        self.values.get(outcome).copied().flatten().unwrap_or(0.0)
    }

    /// The outcomes that were added to, with their sums.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.touched.iter().map(|&outcome| (outcome, self.get(outcome)))
    }

    pub fn clear(&mut self) {
        self.touched.drain(..).for_each(|outcome| self.values[outcome] = None);
    }
}

/// The first of the items with the largest value.
pub(super) fn largest<T>(items: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    items.reduce(|best, next| if next.1 > best.1 { next } else { best })
}
