//! One text, ready for the matchers.

mod fold;
pub(crate) mod letter;
mod ruby;
pub(crate) mod scan;
pub(crate) mod script;

use std::mem::take;
use std::ops::Range;

pub use fold::folded;
pub(crate) use fold::{Folder, fold};
use geoloc_core::text::Normalized;
use letter::{LETTERS, Letter};
use scan::{for_each_run, for_each_where, has_any};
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
    /// The letters, after one `EDGE` and before three.
    letters: Vec<Letter>,
    /// Where each run of digits starts.
    pub numbers: Vec<usize>,
    /// Every listed name, by its start and then by its length.
    pub hits: Vec<Hit>,
    /// For each position and the end, the first of the hits that start there or later.
    first_hits: Vec<u32>,
    /// Where a name may start, and how far it may reach.
    starts: Vec<Range<usize>>,
    readings: Vec<Range<usize>>,
}

impl Text {
    /// Replaces the contents.
    pub fn read(&mut self, written: impl Iterator<Item = char>, gazetteer: &Gazetteer) {
        self.written.clear();
        self.written.extend(written);
        let normalized = self.normalized.read(self.written.iter().copied());
        if has_any(&normalized.chars, ruby::OPENINGS) {
            self.readings.clear();
            ruby::find(&normalized.chars, &mut self.readings);
            normalized.remove(&self.readings);
        }
        self.with_contacts.clear();
        if has_any(&normalized.chars, ['.', '/', '@']) {
            self.with_contacts.extend(&normalized.chars);
            normalized.blank_contacts();
        }
        self.spell_out();
        self.find_names(gazetteer);
    }

    /// Looks up the normalised characters, and mends those that stand for their twins.
    fn spell_out(&mut self) {
        let Self {
            normalized: Normalized { chars, .. }, letters, folded, scripts, numbers, ..
        } = self;
        let table = &*LETTERS;
        letters.clear();
        letters.extend(chars.iter().map(|&c| table.get(c)));
        let mut is_mended = false;
        for_each_where(
            &*letters,
            |letter| letter.has_twin,
            |at| {
                if let Some(twin) = fold::twin(chars, at) {
                    (chars[at], is_mended) = (twin, true);
                }
            },
        );
        if is_mended {
            letters.iter_mut().zip(&*chars).for_each(|(letter, &c)| *letter = table.get(c));
        }
        folded.clear();
        folded.extend(letters.iter().map(|letter| letter.folded));
        scripts.clear();
        scripts.extend(letters.iter().map(|letter| letter.script));
        letters.insert(0, table.get(EDGE));
        letters.extend([table.get(EDGE); 3]);
        numbers.clear();
        for_each_run(scripts, Script::Digit, |at| numbers.push(at));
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
        let (mut hits, mut first_hits) = (take(&mut self.hits), take(&mut self.first_hits));
        hits.clear();
        first_hits.clear();
        let (mut starts, Gazetteer { names, beginnings, .. }) = (take(&mut self.starts), gazetteer);
        let around = self.letters.windows(5).filter_map(<[Letter]>::first_chunk);
        let may_start = |five| beginnings.may_be_single(five) | beginnings.may_be_longer(five);
        for_each_where(around, may_start, |start| {
            if !self.splits_word(start) || self.is_in_hashtag(start) {
                let is_longer = self.letters[start..]
                    .first_chunk()
                    .is_some_and(|five| beginnings.may_be_longer(five));
                let reach = start..if is_longer { self.len() } else { start + 1 };
                names.prefetch(&self.folded[reach.clone()]);
                starts.push(reach);
            }
        });
        for Range { start, end } in starts.drain(..) {
            let first = hits.len();
            names.hits(&self.folded[..end], start, &mut hits);
            if matches!(self.scripts[start], Script::Latin | Script::Digit) {
                hits.extract_if(first.., |hit| !self.is_whole_word(hit)).for_each(drop);
            }
            first_hits.resize(start + 1, first as u32);
        }
        self.starts = starts;
        first_hits.resize(self.len() + 1, hits.len() as u32);
        (self.hits, self.first_hits) = (hits, first_hits);
    }

    fn is_whole_word(&self, hit: &Hit) -> bool {
        !(self.splits_word(hit.start) || self.splits_word(hit.end()))
            || (hit.length >= SHORTEST_IN_HASHTAG && self.is_in_hashtag(hit.start))
    }
}
