//! Sparse features, and the tables that weigh them.
//!
//! A feature is the hash of a template's name and of whatever fills the template. So there is no
//! list of features and no limit to their number, and the weights hold no text.

use geoloc_core::fusion::at_best_level;
use serde::{Deserialize, Serialize};

/// A stored weight counts sixteenths of a log odd.
const STEP: f32 = 1.0 / 16.0;

/// The hash of a word, as a part of a feature.
pub(crate) const fn hash(word: &str) -> u64 {
    let (bytes, mut key, mut at) = (word.as_bytes(), Key(1), 0);
    while at < bytes.len() {
        (key, at) = (key.mixed(bytes[at] as u64), at + 1);
    }
    key.0
}

/// The [`Key`] of a template, filled with some parts.
macro_rules! key {
    ($template:literal $(, $part:expr)*) => {
        const { $crate::reader::Key($crate::reader::hash($template)) }$(.with($part))*
    };
}
pub(crate) use key;

/// What identifies a feature.
#[derive(Clone, Copy)]
pub(crate) struct Key(pub u64);

impl Key {
    /// The feature that also has this part.
    #[inline(always)]
    pub fn with(self, part: impl Into<u64>) -> Self {
        self.mixed(part.into())
    }

    #[inline(always)]
    const fn mixed(self, part: u64) -> Self {
        Self((self.0.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

/// A feature and its value.
#[derive(Clone, Copy)]
pub(crate) struct Feature {
    hash: u32,
    pub value: f32,
}

impl Feature {
    pub fn times(self, factor: f32) -> Self {
        Self { value: self.value * factor, ..self }
    }

    /// Its row in a table whose number of rows is a power of two.
    #[inline(always)]
    pub fn row(self, rows: usize) -> usize {
        self.hash as usize & (rows - 1)
    }
}

/// The features of one thing.
#[derive(Clone, Default)]
pub(crate) struct Features(pub Vec<Feature>);

impl Features {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, key: Key) {
        self.weigh(key, 1.0);
    }

    #[inline(always)]
    pub fn weigh(&mut self, key: Key, value: f32) {
        self.0.push(Feature { hash: (key.0 >> 32) as u32, value });
    }

    /// Adds the first character, the first two, and so on.
    #[inline(always)]
    pub fn add_prefixes(&mut self, mut key: Key, chars: impl IntoIterator<Item = char>) {
        for c in chars {
            key = key.with(c);
            self.add(key);
        }
    }
}

/// Weights for `N` questions about the same features.
pub(crate) trait Model<const N: usize> {
    /// The log odds of each.
    fn score(&self, features: &Features) -> [f32; N];
}

/// Fitted weights. They take a byte each, so that most stay in the cache.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Table<const N: usize>(#[serde(with = "serde_bytes")] Vec<u8>);

impl<const N: usize> Table<N> {
    /// Rounds weights, whose number of rows is a power of two.
    pub fn new(rows: &[[f32; N]]) -> Self {
        Self(rows.as_flattened().iter().map(|weight| (weight / STEP).round() as i8 as u8).collect())
    }

    pub fn is_whole(&self) -> bool {
        self.0.len().is_multiple_of(N) && (self.0.len() / N).is_power_of_two()
    }
}

impl<const N: usize> Model<N> for Table<N> {
    #[inline]
    fn score(&self, features: &Features) -> [f32; N] {
        let (rows, _) = self.0.as_chunks::<N>();
        at_best_level(
            #[inline(always)]
            || {
                let mut sums = [0.0; N];
                for feature in &features.0 {
                    let row = rows[feature.row(rows.len())];
                    for (sum, weight) in sums.iter_mut().zip(row) {
                        *sum += feature.value * f32::from(weight as i8);
                    }
                }
                sums.map(|sum| sum * STEP)
            },
        )
    }
}

/// Turns log odds into probabilities, and returns the log of the sum of their exponentials.
pub(crate) fn softmax(scores: &mut [f32]) -> f32 {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}

pub(crate) fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// A count's bucket: 0, 1, 2, 3 to 4, 5 to 8 and so on.
pub(crate) fn bucket(count: usize) -> u32 {
    (2 * count).saturating_sub(1).checked_ilog2().map_or(0, |log| log + 1)
}
