//! The n-grams of a text.

use std::ops::Deref;

use super::{Batch, Normalized, ROOT, Trie};

/// What counts as a term.
#[derive(Clone, Copy)]
pub struct Analyzer {
    /// Whether the units are words between spaces, already normalised, and not characters.
    pub words: bool,
    /// The fewest units in a term.
    pub shortest: usize,
    /// The most units in a term.
    pub longest: usize,
    /// Whether character n-grams may come from contacts and private numbers.
    pub contacts: bool,
    /// Whether a longer run of kanji, katakana or Latin letters is a term too.
    ///
    /// Most such runs are words, found at no cost where MeCab would take most of the time.
    /// Latin letters then count only as whole words: in pieces, any string would look familiar.
    pub whole_runs: bool,
}

/// The most characters in a whole run.
const LONGEST_RUN: usize = 16;
const WALKS_AT_ONCE: usize = 256;

#[derive(PartialEq)]
enum Script {
    Kanji,
    Katakana,
    Latin,
}

fn script(c: char) -> Option<Script> {
    match c {
        '一'..='\u{9fff}' | '々' => Some(Script::Kanji),
        'ァ'..='ヺ' | 'ー' => Some(Script::Katakana),
        'a'..='z' => Some(Script::Latin),
        _ => None,
    }
}

/// How far the terms that start at one position have been read.
struct Walk {
    node: u32,
    at: usize,
    units: usize,
}

/// One thread's reader of terms.
pub(super) struct Terms<'a> {
    analyzer: Analyzer,
    texts: &'a Batch<'a>,
    text: Normalized,
    walks: Vec<Walk>,
}

impl<'a> Terms<'a> {
    pub fn new(analyzer: Analyzer, texts: &'a Batch<'a>) -> Self {
        Self { analyzer, texts, text: Normalized::default(), walks: Vec::new() }
    }

    /// Appends the node of every term of a text. `step` follows one edge of `trie`, if it can.
    pub fn read<T: Deref<Target = Trie>>(
        &mut self,
        index: usize,
        nodes: &mut Vec<u32>,
        mut trie: T,
        step: impl Fn(&mut T, u32, char) -> Option<u32>,
    ) {
        let Analyzer { words, shortest, longest, contacts, whole_runs } = self.analyzer;
        if words {
            self.text.chars.clear();
            self.text.chars.extend(self.texts.chars(index));
        } else {
            self.text.read(self.texts.chars(index));
            if !contacts {
                self.text.blank_private();
            }
        }
        let chars = &mut self.text.chars;
        chars.dedup_by(|next, last| *next == ' ' && *last == ' ');
        let chars = chars.strip_prefix(&[' ']).unwrap_or(chars);
        let chars = chars.strip_suffix(&[' ']).unwrap_or(chars);
        // Many walks advance together, so that their lookups wait for memory at the same time.
        for first in (0..chars.len()).step_by(WALKS_AT_ONCE) {
            let starts = first..chars.len().min(first + WALKS_AT_ONCE);
            let starts = starts.filter(|&start| !words || start == 0 || chars[start - 1] == ' ');
            self.walks.extend(starts.map(|at| Walk { node: ROOT, at, units: 0 }));
            while !self.walks.is_empty() {
                self.walks.retain_mut(|walk| {
                    let next =
                        chars.get(walk.at).filter(|c| !(whole_runs && c.is_ascii_lowercase()));
                    let Some(node) = next.and_then(|&c| step(&mut trie, walk.node, c)) else {
                        return false;
                    };
                    (walk.node, walk.at) = (node, walk.at + 1);
                    if !words || chars.get(walk.at).is_none_or(|&next| next == ' ') {
                        walk.units += 1;
                        if walk.units >= shortest {
                            nodes.push(node);
                        }
                    }
                    let coming = chars.get(walk.at).filter(|_| walk.units < longest);
                    coming.inspect(|&&c| trie.prefetch(node, c)).is_some()
                });
            }
        }
        if whole_runs {
            for run in chars.chunk_by(|&a, &b| script(a).is_some() && script(a) == script(b)) {
                let shortest = if run[0].is_ascii_lowercase() { 2 } else { longest + 1 };
                if (shortest..=LONGEST_RUN).contains(&run.len()) {
                    nodes.extend(run.iter().try_fold(ROOT, |node, &c| step(&mut trie, node, c)));
                }
            }
        }
    }
}
