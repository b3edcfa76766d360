//! One text, ready for the matchers.

mod fold;
mod ruby;
pub(crate) mod script;

use std::ops::Range;

pub use fold::folded;
pub(crate) use fold::{Folder, fold};
use geoloc_core::text::Normalized;
use script::Script;

use crate::gazetteer::{Gazetteer, Hit};

/// What features see beyond either end of a text.
const EDGE: char = '\0';
const LONGEST_HASHTAG: usize = 40;
/// A shorter name in Latin letters is inside too many hashtags by accident.
const SHORTEST_IN_HASHTAG: usize = 4;

/// A normalised text with the gazetteer's names in it. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Text {
    /// The caller's code points.
    pub written: Vec<char>,
    /// Without readings, and with spaces for URLs and other contacts.
    pub normalized: Normalized,
    /// The same characters with their contacts, if there may be any.
    pub with_contacts: Vec<char>,
    /// The same characters, with one spelling for each group of variants.
    pub folded: Vec<char>,
    pub scripts: Vec<Script>,
    /// Every listed name, by its start and then by its length.
    pub hits: Vec<Hit>,
    /// For each position and the end, the first of the hits that start there or later.
    first_hits: Vec<u32>,
    readings: Vec<Range<usize>>,
}

impl Text {
    /// Replaces the contents.
    pub fn read(&mut self, written: impl Iterator<Item = char>, gazetteer: &Gazetteer) {
        self.written.clear();
        self.written.extend(written);
        let normalized = self.normalized.read(self.written.iter().copied());
        self.readings.clear();
        ruby::find(&normalized.chars, &mut self.readings);
        normalized.remove(&self.readings);
        self.with_contacts.clear();
        if normalized.chars.iter().any(|c| matches!(c, '.' | '/' | '@')) {
            self.with_contacts.extend(&normalized.chars);
            normalized.blank_contacts();
        }
        fold::mend_twins(&mut normalized.chars);
        self.folded.clear();
        self.folded.extend(normalized.chars.iter().map(|&c| fold(c)));
        self.scripts.clear();
        self.scripts.extend(normalized.chars.iter().map(|&c| Script::of(c)));
        self.find_names(gazetteer);
    }

    pub fn len(&self) -> usize {
        self.folded.len()
    }

    /// The listed names that start at a position, shortest first.
    #[inline]
    pub fn hits_at(&self, start: usize) -> &[Hit] {
        self.hits_in(start..start + 1)
    }

    /// The listed names that start within a span.
    #[inline]
    pub fn hits_in(&self, span: Range<usize>) -> &[Hit] {
        let first_hit = |at: usize| self.first_hits[at.min(self.len())] as usize;
        &self.hits[first_hit(span.start)..first_hit(span.end)]
    }

    /// Where each run of digits starts.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        let digits =
            self.scripts.iter().enumerate().filter(|(_, script)| **script == Script::Digit);
        digits.map(|(at, _)| at).filter(|&at| self.script(at.wrapping_sub(1)) != Script::Digit)
    }

    /// The script at a position, which may be beyond either end.
    #[inline]
    pub fn script(&self, at: usize) -> Script {
        self.scripts.get(at).copied().unwrap_or(Script::Mark)
    }

    /// The character at a position as features see it: all digits alike, and line breaks kept.
    #[inline]
    pub fn sign(&self, at: usize) -> char {
        match self.normalized.chars.get(at) {
            None => EDGE,
            Some('0'..='9') => '0',
            Some(' ') if self.written[self.origin(at..at + 1).start] == '\n' => '\n',
            Some(&c) => c,
        }
    }

    /// The caller's code points behind a span.
    #[inline]
    pub fn origin(&self, span: Range<usize>) -> Range<usize> {
        let origin = self.normalized.origin(span);
        origin.start as usize..origin.end as usize
    }

    /// Whether a position is inside a number or a word in Latin letters.
    #[inline]
    pub fn splits_word(&self, at: usize) -> bool {
        let is_latin = |at: usize| matches!(self.script(at), Script::Latin | Script::Digit);
        is_latin(at) && is_latin(at.wrapping_sub(1))
    }

    /// Whether a position is between words, as it is not inside Latin letters or katakana.
    pub fn is_edge(&self, at: usize) -> bool {
        let is_katakana = |at: usize| self.script(at) == Script::Katakana;
        !(self.splits_word(at) || is_katakana(at) && is_katakana(at.wrapping_sub(1)))
    }

    /// Whether a position is inside the Latin letters of a hashtag, whose words run together.
    pub fn is_in_hashtag(&self, at: usize) -> bool {
        let mut before = self.folded[..at].iter().rev().take(LONGEST_HASHTAG);
        before.find(|c| !c.is_ascii_alphanumeric()) == Some(&'#')
    }

    fn find_names(&mut self, gazetteer: &Gazetteer) {
        let mut hits = std::mem::take(&mut self.hits);
        hits.clear();
        self.first_hits.clear();
        for start in 0..self.len() {
            let first = hits.len();
            self.first_hits.push(first as u32);
            if self.splits_word(start) && !self.is_in_hashtag(start) {
                continue;
            }
            gazetteer.names.hits(&self.folded, start, &mut hits);
            if matches!(self.scripts[start], Script::Latin | Script::Digit) {
                hits.extract_if(first.., |hit| !self.is_whole_word(hit)).for_each(drop);
            }
        }
        self.first_hits.push(hits.len() as u32);
        self.hits = hits;
    }

    fn is_whole_word(&self, hit: &Hit) -> bool {
        !(self.splits_word(hit.start) || self.splits_word(hit.end()))
            || (hit.length >= SHORTEST_IN_HASHTAG && self.is_in_hashtag(hit.start))
    }
}
