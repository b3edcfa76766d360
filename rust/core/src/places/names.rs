//! A list of strings, matched in any spelling.

use super::fold::fold;
use crate::text::{Normalized, Trie};

/// Strings numbered from 0, where spellings that fold alike share a number.
pub struct Names {
    trie: Trie,
    /// The number of the name that ends at each node.
    numbers: Vec<Option<u32>>,
    /// The number of each line that was given.
    pub of_line: Vec<u32>,
    pub(super) count: usize,
}

impl Names {
    /// Takes one name a line.
    pub fn new(lines: &str) -> Self {
        let mut names =
            Self { trie: Trie::default(), numbers: vec![None], of_line: Vec::new(), count: 0 };
        let mut text = Normalized::default();
        for line in lines.split_terminator('\n') {
            let node = names.trie.insert(fold(&text.read(line.chars()).chars));
            names.numbers.resize(names.trie.len(), None);
            let number = *names.numbers[node as usize].get_or_insert(names.count as u32);
            names.count = names.count.max(number as usize + 1);
            names.of_line.push(number);
        }
        names
    }

    /// The number of the name that all of `text` spells.
    pub fn find(&self, text: &str) -> Option<u32> {
        let folded: Vec<char> = fold(&Normalized::default().read(text.chars()).chars).collect();
        let longest = self.prefixes(folded.iter().copied()).last();
        longest.and_then(|(length, number)| (length == folded.len()).then_some(number))
    }

    /// The length and number of each name that folded text starts with, shortest first.
    #[inline]
    pub(super) fn prefixes(
        &self,
        folded: impl IntoIterator<Item = char>,
    ) -> impl Iterator<Item = (usize, u32)> {
        let nodes = (1..).zip(self.trie.walk(folded));
        nodes.filter_map(|(length, node)| Some((length, self.numbers[node as usize]?)))
    }
}
