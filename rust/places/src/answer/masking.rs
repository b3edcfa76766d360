//! Hiding what tells who wrote a text.

use std::ops::Range;

use geoloc_core::text::Normalized;

use super::Links;
use crate::matchers::Source;

/// A telephone number without its area code has at least this many digits, and ends with four.
const LOCAL_NUMBER: usize = 7;

impl Links {
    /// A text as it was `written`, with ＊ for each code point of a contact or a private number.
    pub fn masked(
        &self,
        text: usize,
        written: impl Iterator<Item = char>,
        shows_addresses: bool,
    ) -> String {
        let mut written: Vec<char> = written.collect();
        let mut normalized = Normalized::default();
        let whole = normalized.read(written.iter().copied()).chars.clone();
        if shows_addresses {
            normalized.blank_private_but_houses(&self.addresses(text, &written));
        } else {
            normalized.blank_private();
            self.house_numbers(text).iter().for_each(|span| written[span.clone()].fill('＊'));
        }
        for at in (0..whole.len()).filter(|&at| normalized.chars[at] != whole[at]) {
            let origin = normalized.origin(at..at + 1);
            written[origin.start as usize..origin.end as usize].fill('＊');
        }
        written.into_iter().collect()
    }

    fn house_numbers(&self, text: usize) -> &[Range<usize>] {
        self.finding(text).map_or(&[], |finding| &finding.house_numbers)
    }

    /// Which of a text's code points are coordinates, or a house number and no telephone's.
    fn addresses(&self, text: usize, written: &[char]) -> Vec<bool> {
        let mut is_address = vec![false; written.len()];
        for Range { start, end } in self.house_numbers(text).iter().cloned() {
            is_address[start..][..own_length(&written[start..end])].fill(true);
        }
        for mention in self.spans(text) {
            if matches!(mention.verdict.source, Source::Coordinates) {
                is_address[mention.start()..mention.end()].fill(true);
            }
        }
        is_address
    }
}

/// How much of the number after an address is the house's, as 2-3 is in 2-3 090-0000-0000.
fn own_length(number: &[char]) -> usize {
    let is_break = |c: &char| c.is_whitespace() || matches!(c, '(' | '（' | '・');
    let own = number.split(is_break).next().unwrap_or(number);
    let digits = own.iter().filter(|c| c.is_numeric()).count();
    let last_digits = own.iter().rev().take_while(|c| c.is_numeric()).count();
    let is_telephone = matches!(own.first(), Some('0' | '０' | '〇'))
        || (digits >= LOCAL_NUMBER && last_digits >= 4)
        || digits > LOCAL_NUMBER + 2;
    if is_telephone { 0 } else { own.len() }
}
