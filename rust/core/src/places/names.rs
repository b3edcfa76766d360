//! A list of strings, matched in any spelling.

use super::fold::{fold, folded};
use crate::text::{Normalized, ROOT, Trie};

/// The bits in the filter of beginnings.
const BEGINNINGS: usize = 1 << 20;

/// Strings numbered from 0, where spellings that fold alike share a number.
pub struct Names {
    trie: Trie,
    /// The number of the name that ends at each node.
    numbers: Vec<Option<u32>>,
    /// A bit for the hash of each name's first two characters. It is small enough to stay in the
    /// cache, and most walks end here without a look at the trie.
    beginnings: Vec<u64>,
    /// The number of each line that was given.
    pub of_line: Vec<u32>,
    pub(super) count: usize,
}

/// A name at the start of a text.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub name: u32,
    /// The characters of the text that it covers.
    pub length: usize,
    /// How many of those are gaps: spaces, or the 大字 and 字 of an address.
    pub gaps: usize,
    /// Where the text goes on after the last gap.
    pub last_piece: usize,
}

impl Names {
    /// Takes one name a line.
    pub fn new(lines: &str) -> Self {
        // Place names share so many beginnings that ten bytes of them make about one node.
        let trie = Trie::with_capacity(lines.len() / 10);
        let mut names = Self {
            trie,
            beginnings: vec![0; BEGINNINGS / 64],
            numbers: vec![None],
            of_line: Vec::new(),
            count: 0,
        };
        let mut text = Normalized::default();
        for line in lines.split_terminator('\n') {
            let chars = &text.read(line.chars()).chars;
            let mut start = fold(chars);
            if let (Some(first), Some(second)) = (start.next(), start.next()) {
                let (word, bit) = beginning(first, second);
                names.beginnings[word] |= bit;
            }
            let node = names.trie.insert(fold(chars));
            names.numbers.resize(names.trie.len(), None);
            let number = *names.numbers[node as usize].get_or_insert(names.count as u32);
            names.count = names.count.max(number as usize + 1);
            names.of_line.push(number);
        }
        names
    }

    /// The number of the name that all of `text` spells.
    pub fn find(&self, text: &str) -> Option<u32> {
        let folded: Vec<char> = folded(text).chars().collect();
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

    /// Replaces `hits` with the names that folded text starts with, even across gaps, shortest first.
    #[inline]
    pub(super) fn hits(&self, text: &[char], hits: &mut Vec<Hit>) {
        hits.clear();
        let (mut node, mut at, mut gaps, mut last_piece) = (ROOT, 0, 0, 0);
        while let Some(&c) = text.get(at) {
            let is_oaza = c == '大' && at > 0 && text.get(at + 1) == Some(&'字');
            let is_hopeless = is_oaza || (at == 1 && !self.may_begin(text[0], c));
            if let Some(child) = (!is_hopeless).then(|| self.trie.child(node, c)).flatten() {
                (node, at) = (child, at + 1);
                let name = self.numbers[node as usize];
                hits.extend(name.map(|name| Hit { name, length: at, gaps, last_piece }));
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
    fn may_begin(&self, first: char, second: char) -> bool {
        let (word, bit) = beginning(first, second);
        self.beginnings[word] & bit != 0
    }
}

/// The word and the bit of [`Names::beginnings`] for two characters.
#[inline]
fn beginning(first: char, second: char) -> (usize, u64) {
    let mixed = (u32::from(first) << 16 ^ u32::from(second)).wrapping_mul(0x9e37_79b9);
    let hash = (mixed >> (32 - BEGINNINGS.ilog2())) as usize;
    (hash / 64, 1 << (hash % 64))
}

/// Japanese has no spaces between words, so one between two of its characters may be inside a name.
fn is_stray_space(text: &[char], at: usize) -> bool {
    text[at] == ' ' && !text[at - 1].is_ascii() && text.get(at + 1).is_some_and(|c| !c.is_ascii())
}
