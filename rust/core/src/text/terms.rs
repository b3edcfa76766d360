//! The n-grams of a text.

use super::{Batch, Normalized, ROOT};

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

/// One thread's reader of terms.
pub(super) struct Terms<'a> {
    analyzer: Analyzer,
    texts: &'a Batch<'a>,
    text: Normalized,
}

impl<'a> Terms<'a> {
    pub fn new(analyzer: Analyzer, texts: &'a Batch<'a>) -> Self {
        Self { analyzer, texts, text: Normalized::default() }
    }

    /// Appends the trie node of every term of a text; `step` follows one edge, if it can.
    pub fn read(
        &mut self,
        index: usize,
        nodes: &mut Vec<u32>,
        mut step: impl FnMut(u32, char) -> Option<u32>,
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
        for start in 0..chars.len() {
            if words && start > 0 && chars[start - 1] != ' ' {
                continue;
            }
            let (mut node, mut units) = (ROOT, 0);
            for (at, &c) in chars.iter().enumerate().skip(start) {
                if whole_runs && c.is_ascii_lowercase() {
                    break;
                }
                let Some(child) = step(node, c) else { break };
                node = child;
                if !words || chars.get(at + 1).is_none_or(|&next| next == ' ') {
                    units += 1;
                    if units >= shortest {
                        nodes.push(node);
                    }
                    if units >= longest {
                        break;
                    }
                }
            }
        }
        if whole_runs {
            for run in chars.chunk_by(|&a, &b| script(a).is_some() && script(a) == script(b)) {
                let shortest = if run[0].is_ascii_lowercase() { 2 } else { longest + 1 };
                if (shortest..=LONGEST_RUN).contains(&run.len()) {
                    nodes.extend(run.iter().try_fold(ROOT, |node, &c| step(node, c)));
                }
            }
        }
    }
}
