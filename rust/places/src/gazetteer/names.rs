//! A list of strings, matched wherever they start in a text.

use geoloc_core::text::{ROOT, Trie};

/// The number of a node at which no name ends.
const NO_NUMBER: u32 = u32::MAX;

/// Folded strings, numbered from 0.
pub(crate) struct Names {
    trie: Trie,
    /// The number of the name that ends at each node.
    numbers: Vec<u32>,
    count: usize,
}

/// A name in a text.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub name: u32,
    pub start: usize,
    /// The characters of the text that it covers.
    pub length: usize,
    /// How many of those are gaps: spaces, or the 大字 and 字 of an address.
    pub gaps: u16,
    /// How many of them come before its last piece.
    pub last_piece: u16,
}

impl Hit {
    pub fn end(&self) -> usize {
        self.start + self.length
    }
}

impl Names {
    /// No names yet, and room for about so many.
    pub fn with_capacity(names: usize) -> Self {
        // Place names share so many beginnings that each adds little more than one node.
        let trie = Trie::with_capacity(names + names / 2);
        Self { trie, numbers: vec![NO_NUMBER], count: 0 }
    }

    /// Adds a name unless it is there, and returns its number.
    pub fn insert(&mut self, folded: &[char]) -> u32 {
        let node = self.trie.insert(folded.iter().copied()) as usize;
        self.numbers.resize(self.trie.len(), NO_NUMBER);
        if self.numbers[node] == NO_NUMBER {
            self.numbers[node] = self.count as u32;
            self.count += 1;
        }
        self.numbers[node]
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of the name that is all of `folded`.
    pub fn find(&self, folded: &[char]) -> Option<u32> {
        let (length, number) = self.prefixes(folded.iter().copied()).last()?;
        (length == folded.len()).then_some(number)
    }

    /// The length and number of each name that folded text starts with, shortest first.
    #[inline]
    pub fn prefixes(
        &self,
        folded: impl IntoIterator<Item = char>,
    ) -> impl Iterator<Item = (usize, u32)> {
        let nodes = self.trie.walk(folded).enumerate();
        nodes.filter_map(|(last, node)| Some((last + 1, self.number(node)?)))
    }

    /// Warms the cache for the names that folded text starts with.
    #[inline]
    pub fn prefetch(&self, folded: &[char]) {
        if let [first, second, ..] = *folded {
            self.trie.child(ROOT, first).inspect(|&node| self.trie.prefetch(node, second));
        }
    }

    /// Appends the names that start at `start` in folded text, even across gaps, shortest first.
    #[inline]
    pub fn hits(&self, text: &[char], start: usize, hits: &mut Vec<Hit>) {
        let text = &text[start..];
        let (mut node, mut at, mut gaps, mut last_piece) = (ROOT, 0, 0, 0);
        while let Some(&c) = text.get(at) {
            let is_oaza = c == '大' && at > 0 && text.get(at + 1) == Some(&'字');
            if let Some(child) = (!is_oaza).then(|| self.trie.child(node, c)).flatten() {
                (node, at) = (child, at + 1);
                let name = self.number(node);
                hits.extend(name.map(|name| Hit {
                    name,
                    start,
                    length: at,
                    gaps: gaps as u16,
                    last_piece: last_piece as u16,
                }));
            } else if at > last_piece && (is_oaza || c == '字' || is_stray_space(text, at)) {
                let skipped = 1 + usize::from(is_oaza);
                (at, gaps) = (at + skipped, gaps + skipped);
                last_piece = at;
            } else {
                break;
            }
        }
    }

    #[inline]
    fn number(&self, node: u32) -> Option<u32> {
        Some(self.numbers[node as usize]).filter(|&number| number != NO_NUMBER)
    }
}

/// Japanese has no spaces between words, so one between two of its characters may be inside a name.
fn is_stray_space(text: &[char], at: usize) -> bool {
    text[at] == ' ' && !text[at - 1].is_ascii() && text.get(at + 1).is_some_and(|c| !c.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::chars;

    #[test]
    fn reads_across_a_stray_space_and_oaza() {
        let mut names = Names::with_capacity(0);
        let numbers = ["京都", "京都市", "駅家町万能倉"].map(|name| names.insert(&chars(name)));
        let found = |text, start| {
            let mut hits = Vec::new();
            names.hits(&chars(text), start, &mut hits);
            hits.iter().map(|hit| (hit.name, hit.end())).collect::<Vec<_>>()
        };
        assert_eq!(found("東京都 市", 1), [(numbers[0], 3), (numbers[1], 5)]);
        assert_eq!(found("駅家町大字万能倉", 0), [(numbers[2], 8)]);
    }
}
