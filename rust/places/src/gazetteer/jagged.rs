//! Lists of lists, each in one allocation.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Where each of some consecutive runs ends. A file holds their lengths, which compress better.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
struct Ends(Vec<u32>);

impl From<Vec<u32>> for Ends {
    fn from(mut lengths: Vec<u32>) -> Self {
        for at in 1..lengths.len() {
            lengths[at] = lengths[at].saturating_add(lengths[at - 1]);
        }
        Self(lengths)
    }
}

impl From<Ends> for Vec<u32> {
    fn from(ends: Ends) -> Self {
        (0..ends.0.len() as u32).map(|run| ends.range(run).len() as u32).collect()
    }
}

impl Ends {
    #[inline]
    fn range(&self, run: u32) -> Range<usize> {
        let start = run.checked_sub(1).map_or(0, |previous| self.0[previous as usize]);
        start as usize..self.0[run as usize] as usize
    }

    fn total(&self) -> u32 {
        self.0.last().copied().unwrap_or(0)
    }

    fn append(&mut self, other: &Self) {
        let total = self.total();
        self.0.extend(other.0.iter().map(|end| total + end));
    }
}

/// A list of items for each row.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Jagged<T> {
    ends: Ends,
    pub items: Vec<T>,
}

impl<T> Default for Jagged<T> {
    fn default() -> Self {
        Self { ends: Ends::default(), items: Vec::new() }
    }
}

impl<T: Copy> Jagged<T> {
    /// Puts each item in its row, keeping their order.
    pub fn grouped(rows: usize, pairs: &[(u32, T)]) -> Self {
        let mut lengths = vec![0; rows];
        pairs.iter().for_each(|&(row, _)| lengths[row as usize] += 1);
        let ends = Ends::from(lengths);
        let mut free_ends = ends.0.clone();
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(row, item) in pairs.iter().rev() {
            free_ends[row as usize] -= 1;
            items[free_ends[row as usize] as usize] = item;
        }
        Self { ends, items }
    }

    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.ends.0.push(self.items.len() as u32);
    }

    pub fn append(&mut self, other: &Self) {
        self.ends.append(&other.ends);
        self.items.extend(&other.items);
    }

    #[inline]
    pub fn get(&self, row: u32) -> &[T] {
        &self.items[self.ends.range(row)]
    }

    /// The positions of a row's items among all the items.
    pub fn positions(&self, row: u32) -> Range<u32> {
        let range = self.ends.range(row);
        range.start as u32..range.end as u32
    }

    /// Whether it is whole, and has so many rows.
    pub fn has_rows(&self, rows: usize) -> bool {
        self.ends.0.len() == rows && self.ends.total() as usize == self.items.len()
    }
}

/// Bytes for each row.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Bytes {
    ends: Ends,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl Bytes {
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) {
        self.bytes.extend(bytes.as_ref());
        self.ends.0.push(self.bytes.len() as u32);
    }

    pub fn append(&mut self, other: &Self) {
        self.ends.append(&other.ends);
        self.bytes.extend(&other.bytes);
    }

    pub fn get(&self, row: u32) -> &[u8] {
        &self.bytes[self.ends.range(row)]
    }

    /// A row that holds UTF-8.
    pub fn text(&self, row: u32) -> &str {
        str::from_utf8(self.get(row)).unwrap_or_default()
    }

    /// Whether it is whole, and has so many rows.
    pub fn has_rows(&self, rows: usize) -> bool {
        self.ends.0.len() == rows && self.ends.total() as usize == self.bytes.len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::packing::{pack, unpack};

    proptest! {
        #[test]
        fn grouping_and_packing_keep_each_rows_items(pairs: Vec<(bool, u8)>) {
            let pairs: Vec<(u32, u8)> = pairs.iter().map(|&(row, item)| (row.into(), item)).collect();
            let jagged: Jagged<u8> = unpack(&pack(&Jagged::grouped(3, &pairs)), "it")?;
            prop_assert!(jagged.has_rows(3));
            for row in 0..3 {
                let own = pairs.iter().filter(|pair| pair.0 == row).map(|pair| pair.1);
                prop_assert_eq!(jagged.get(row), own.collect::<Vec<_>>());
            }
        }
    }
}
