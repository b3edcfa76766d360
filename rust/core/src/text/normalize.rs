//! Normalisation that remembers where each character came from.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use super::{Batch, contacts, numbers};

/// A text in NFKC and lower case, with single spaces and no invisible characters.
///
/// One value is reused for many texts.
#[derive(Default)]
pub struct Normalized {
    /// The characters.
    pub chars: Vec<char>,
    /// The code points of the original behind each character.
    origins: Vec<Range<u32>>,
    /// A character and the marks that may compose with it.
    cluster: Vec<char>,
    ascii: Vec<u8>,
}

impl Normalized {
    /// Replaces the contents with `text`.
    pub fn read(&mut self, text: impl Iterator<Item = char>) -> &mut Self {
        self.chars.clear();
        self.origins.clear();
        let mut text = (0..).zip(text).peekable();
        while let Some((start, first)) = text.next() {
            let alone = !text.peek().is_some_and(|&(_, next)| attaches(next));
            if let Some(plain) = plain(first).filter(|_| alone) {
                self.chars.push(plain);
                self.origins.push(start..start + 1);
                continue;
            }
            let mut cluster = std::mem::take(&mut self.cluster);
            cluster.clear();
            cluster.push(first);
            while let Some((_, mark)) = text.next_if(|&(_, next)| attaches(next)) {
                cluster.push(mark);
            }
            let origin = start..start + cluster.len() as u32;
            let visible = cluster.iter().copied().filter(|&c| !is_invisible(c));
            for c in visible.nfkc().flat_map(char::to_lowercase) {
                let c = if c.is_whitespace() || c.is_control() { ' ' } else { c };
                if c != ' ' || self.chars.last().is_some_and(|&last| last != ' ') {
                    self.chars.push(c);
                    self.origins.push(origin.clone());
                }
            }
            self.cluster = cluster;
        }
        self
    }

    /// Overwrites URLs, e-mail addresses and handles with spaces.
    pub fn blank_contacts(&mut self) -> &mut Self {
        contacts::blank(&mut self.chars, &mut self.ascii);
        self
    }

    /// Overwrites contacts, and telephone, card and house numbers, with spaces.
    pub fn blank_private(&mut self) -> &mut Self {
        numbers::blank(&mut self.blank_contacts().chars, true);
        self
    }

    /// The same, but house numbers stay, as do the digits at code points that are `spared`.
    pub fn blank_private_but_houses(&mut self, spared: &[bool]) -> &mut Self {
        let with_numbers = self.blank_contacts().chars.clone();
        let is_spared = |&at: &usize| spared[self.origins[at].start as usize];
        let spared: Vec<usize> = (0..with_numbers.len()).filter(is_spared).collect();
        spared.iter().for_each(|&at| self.chars[at] = ' ');
        numbers::blank(&mut self.chars, false);
        spared.iter().for_each(|&at| self.chars[at] = with_numbers[at]);
        self
    }

    /// Removes ranges of characters, which must be in order and apart.
    pub fn remove(&mut self, ranges: &[Range<usize>]) {
        let Some(first) = ranges.first() else { return };
        let mut kept = first.start;
        let next_starts = ranges.iter().skip(1).map(|range| range.start).chain([self.chars.len()]);
        for (range, next_start) in ranges.iter().zip(next_starts) {
            self.chars.copy_within(range.end..next_start, kept);
            for at in range.end..next_start {
                self.origins.swap(kept, at);
                kept += 1;
            }
        }
        self.chars.truncate(kept);
        self.origins.truncate(kept);
    }

    /// The code points of the original behind a non-empty range of characters.
    #[inline]
    pub fn origin(&self, range: Range<usize>) -> Range<u32> {
        self.origins[range.start].start..self.origins[range.end - 1].end
    }
}

/// Each text normalised, without its contacts and private numbers unless `contacts` is set.
pub fn normalize(texts: &Batch, contacts: bool, threads: usize) -> Vec<String> {
    let runs = texts.map(threads, |run| {
        let mut text = Normalized::default();
        let string = |index| {
            text.read(texts.chars(index));
            if !contacts {
                text.blank_private();
            }
            let mut string = String::with_capacity(3 * text.chars.len());
            string.extend(&text.chars);
            string
        };
        run.map(string).collect::<Vec<_>>()
    });
    runs.into_iter().flatten().collect()
}

/// Whether a character is a letter or a digit, in any script.
#[inline]
pub fn is_letter(c: char) -> bool {
    // The commonest characters are spared the Unicode tables, which are slow.
    matches!(c, 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='\u{9fff}')
        || !matches!(c, '、' | '。') && c.is_alphanumeric()
}

/// The normal form of the commonest characters, which spares them the Unicode tables.
#[inline]
fn plain(c: char) -> Option<char> {
    match c {
        '一'..='\u{9fff}' | 'ぁ'..='ゖ' | 'ァ'..='ヾ' | '、'..='】' => Some(c),
        '!'..='~' => Some(c.to_ascii_lowercase()),
        '！'..='～' => Some(char::from((c as u32 - 0xfee0) as u8).to_ascii_lowercase()),
        _ => None,
    }
}

/// Whether a character belongs to the one before it.
#[inline]
fn attaches(c: char) -> bool {
    // Besides marks: half-width voicing, Hangul vowels and finals, and variation selectors.
    plain(c).is_none()
        && (matches!(c, 'ﾞ' | 'ﾟ' | '\u{1160}'..='\u{11ff}')
            || is_selector(c)
            || canonical_combining_class(c) != 0)
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_invisible(c: char) -> bool {
    is_selector(c)
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn normal(text: &str) -> String {
        Normalized::default().read(text.chars()).chars.iter().collect()
    }

    #[test]
    fn folds_width_case_and_space() {
        assert_eq!(normal(" ＵＳＪ\t\0ｻｯﾎﾟﾛ㍿"), "usj サッポロ株式会社");
        assert_eq!(normal("葛\u{e0100}飾\u{200b}区"), "葛飾区");
    }

    #[test]
    fn the_fast_path_agrees_with_the_tables() {
        for c in '\0'..='\u{ffff}' {
            if let Some(plain) = plain(c) {
                let slow: String = [c].into_iter().nfkc().flat_map(char::to_lowercase).collect();
                assert_eq!(slow, plain.to_string());
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(512))]

        #[test]
        fn every_character_comes_from_its_origin(text in "([ｦ-ﾟ㍿…a-c@./ 京\u{3099}\u{fe0f}]|\\PC){0,24}") {
            let original: Vec<char> = text.chars().collect();
            let mut normalized = Normalized::default();
            normalized.read(text.chars()).blank_contacts();
            prop_assert!(normalized.origins.is_sorted_by_key(|origin| origin.start));
            for (&c, origin) in normalized.chars.iter().zip(&normalized.origins) {
                let source: String = original[origin.start as usize..origin.end as usize].iter().collect();
                prop_assert!(c == ' ' || normal(&source).contains(c));
            }
        }
    }
}
