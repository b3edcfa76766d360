//! The n-grams of a text.

use std::hint::select_unpredictable;
use std::ops::Deref;

use super::{Batch, Normalized, ROOT, Trie, numbers};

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
    /// Whether each whole run of kanji, hiragana, katakana or Latin letters is a term too.
    ///
    /// Most such runs are words, found at no cost where MeCab would take most of the time.
    /// Latin letters then count only as whole words: in pieces, any string would look familiar.
    pub whole_runs: bool,
    /// Whether a term may hold a number, or a part of one.
    pub numbers: bool,
}

/// The most characters in a whole run.
const LONGEST_RUN: usize = 16;
/// Ends the term of a whole run that is as short as an n-gram, and so tells the two apart.
const WHOLE: char = '\t';
const WALKS_AT_ONCE: usize = 256;
/// Stands for a character that no term holds. Normalised text has no control characters.
const BARRIER: char = '\0';

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Kanji,
    Hiragana,
    Katakana,
    Latin,
    Other,
}

/// Each character's script. A table has no branches to mispredict.
static SCRIPTS: [Script; 1 << 16] = {
    let (mut scripts, mut code) = ([Script::Other; _], 0);
    while code < scripts.len() {
        scripts[code] = match char::from_u32(code as u32) {
            Some('一'..='\u{9fff}' | '々') => Script::Kanji,
            Some('ァ'..='ヺ' | 'ー') => Script::Katakana,
            Some('ぁ'..='ゖ') => Script::Hiragana,
            Some('a'..='z') => Script::Latin,
            _ => Script::Other,
        };
        code += 1;
    }
    scripts
};

fn script(c: char) -> Script {
    *SCRIPTS.get(c as usize).unwrap_or(&Script::Other)
}

/// How far the terms that start at one position have been read.
#[derive(Clone, Copy)]
struct Walk {
    node: u32,
    at: u32,
    units: u32,
}

/// How far a whole run has been read. Between its `end` and its `stop` comes [`WHOLE`].
#[derive(Clone, Copy, Default)]
struct Run {
    node: u32,
    at: u32,
    end: u32,
    stop: u32,
}

/// One thread's reader of terms.
pub(super) struct Terms<'a> {
    analyzer: Analyzer,
    texts: &'a Batch<'a>,
    text: Normalized,
    walks: Vec<Walk>,
    runs: Vec<Run>,
}

impl<'a> Terms<'a> {
    pub fn new(analyzer: Analyzer, texts: &'a Batch<'a>) -> Self {
        Self { analyzer, texts, text: Normalized::default(), walks: Vec::new(), runs: Vec::new() }
    }

    /// Appends the node of every term of a text.
    ///
    /// `step` follows one edge of `trie`, and gives [`ROOT`] if there is none.
    pub fn read<T: Deref<Target = Trie>>(
        &mut self,
        index: usize,
        nodes: &mut Vec<u32>,
        mut trie: T,
        step: impl Fn(&mut T, u32, char) -> u32,
    ) {
        self.prepare(index);
        if self.analyzer.whole_runs {
            self.read_whole_runs(nodes, |node, c| step(&mut trie, node, c));
        }
        let Analyzer { words, shortest, longest, .. } = self.analyzer;
        let chars = &mut self.text.chars;
        let length = chars.len();
        chars.extend(words.then_some(' ').into_iter().chain([BARRIER]));
        let (chars, walks) = (&chars[..], &mut self.walks);
        // Many walks advance together, so that their lookups wait for memory at the same time.
        for first in (0..length).step_by(WALKS_AT_ONCE) {
            let starts = first..length.min(first + WALKS_AT_ONCE);
            let starts = starts
                .filter(|&at| chars[at] != BARRIER && (!words || at == 0 || chars[at - 1] == ' '));
            walks.extend(starts.map(|at| Walk { node: ROOT, at: at as u32, units: 0 }));
            while !walks.is_empty() {
                // Each result is written and only then counted or not, since a branch on whether
                // a term is known would often be mispredicted.
                let (mut found, mut going) = (nodes.len(), 0);
                nodes.resize(found + walks.len(), ROOT);
                for number in 0..walks.len() {
                    let Walk { node, at, units } = walks[number];
                    let node = step(&mut trie, node, chars[at as usize]);
                    let next = chars[at as usize + 1];
                    let ends_unit = !words | (next == ' ');
                    let units = units + u32::from(ends_unit);
                    nodes[found] = node;
                    found += usize::from((node != ROOT) & ends_unit & (units as usize >= shortest));
                    walks[going] = Walk { node, at: at + 1, units };
                    let has_room = (units as usize) < longest;
                    going += usize::from((node != ROOT) & has_room & (next != BARRIER));
                }
                nodes.truncate(found);
                walks.truncate(going);
                walks.iter().for_each(|walk| trie.prefetch(walk.node, chars[walk.at as usize]));
            }
        }
    }

    /// Loads a text, with single spaces inside it and none around it.
    fn prepare(&mut self, index: usize) {
        if self.analyzer.words {
            self.text.chars.clear();
            self.text.chars.extend(self.texts.chars(index));
        } else {
            self.text.read(self.texts.chars(index));
            if !self.analyzer.contacts {
                self.text.blank_private();
            }
        }
        let chars = &mut self.text.chars;
        let mut last = ' ';
        chars.retain(|&c| std::mem::replace(&mut last, c) != ' ' || c != ' ');
        chars.pop_if(|c| *c == ' ');
        if !self.analyzer.numbers {
            numbers::fill_all(chars, BARRIER);
        }
    }

    /// Appends the nodes of the whole runs, and bars Latin letters from any other term.
    fn read_whole_runs(&mut self, nodes: &mut Vec<u32>, mut step: impl FnMut(u32, char) -> u32) {
        let Self { text: Normalized { chars, .. }, runs, .. } = self;
        let (mut count, mut start, mut last) = (0, 0, Script::Other);
        runs.resize(chars.len() + 1, Run::default());
        for (end, next) in (0..).zip(chars.iter().map(|&c| script(c)).chain([Script::Other])) {
            let (length, is_over) = ((end - start) as usize, next != last);
            let is_ngram = (last != Script::Latin) & (length <= self.analyzer.longest);
            let fits = is_ngram | (2..=LONGEST_RUN).contains(&length);
            runs[count] = Run { node: ROOT, at: start, end, stop: end + u32::from(is_ngram) };
            count += usize::from(is_over & fits & (last != Script::Other));
            (start, last) = (select_unpredictable(is_over, end, start), next);
        }
        while count > 0 {
            let (mut found, mut going) = (nodes.len(), 0);
            nodes.resize(found + count, ROOT);
            for number in 0..count {
                let run = runs[number];
                let written = chars[run.at.min(run.end - 1) as usize];
                let node = step(run.node, select_unpredictable(run.at < run.end, written, WHOLE));
                (nodes[found], runs[going]) = (node, Run { node, at: run.at + 1, ..run });
                found += usize::from((node != ROOT) & (run.at + 1 == run.stop));
                going += usize::from((node != ROOT) & (run.at + 1 < run.stop));
            }
            nodes.truncate(found);
            count = going;
        }
        chars.iter_mut().for_each(|c| *c = if c.is_ascii_lowercase() { BARRIER } else { *c });
    }
}
