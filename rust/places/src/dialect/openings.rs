//! A quick test of where in a text one of many strings may start.
//!
//! Dialect is spelled in the commonest kana, so a trie alone would be walked from almost every
//! character. This looks at the next four characters, and turns away most positions.

use crate::text::scan::for_each_where;

const PAIRS: usize = 1 << 14;
const TRIPLE_BITS: u32 = 17;

/// The first characters of a set of strings.
pub(super) struct Openings {
    /// The pairs that start with a whole string of one or two characters.
    short: Vec<bool>,
    /// For the hash of three characters, a bit for each fourth with which a string may go on.
    long: Vec<u16>,
}

impl Default for Openings {
    fn default() -> Self {
        Self { short: vec![false; PAIRS], long: vec![0; 1 << TRIPLE_BITS] }
    }
}

impl Openings {
    pub fn add(&mut self, string: &[char]) {
        match *string {
            [] => {}
            [a] => self.short[pair(a, '\0')..=pair(a, '\x7f')].fill(true),
            [a, b] => self.short[pair(a, b)] = true,
            [a, b, c] => self.long[triple(a, b, c)] = u16::MAX,
            [a, b, c, d, ..] => self.long[triple(a, b, c)] |= bit(d),
        }
    }

    /// Visits every position at which a string starts, among a few at which none does.
    #[inline(always)]
    pub fn starts(&self, text: impl Iterator<Item = char>, mut visit: impl FnMut(usize)) {
        let mut window = [' '; 4];
        let may_end_opening = |next: char| {
            window = [window[1], window[2], window[3], next];
            let [a, b, c, d] = window;
            self.short[pair(a, b)] | (self.long[triple(a, b, c)] & bit(d) != 0)
        };
        let visit_start = |last: usize| last.checked_sub(3).into_iter().for_each(&mut visit);
        for_each_where(text.chain([' '; 3]), may_end_opening, visit_start);
    }
}

/// The low seven bits tell all hiragana apart.
#[inline]
fn pair(a: char, b: char) -> usize {
    (a as usize & 127) << 7 | b as usize & 127
}

#[inline]
fn triple(a: char, b: char, c: char) -> usize {
    let packed = u64::from(a) << 42 | u64::from(b) << 21 | u64::from(c);
    (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TRIPLE_BITS)) as usize
}

#[inline]
fn bit(c: char) -> u16 {
    1 << (c as u32 & 15)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn misses_no_start(string in "[やねん雨]{1,6}", before in "[やね京 ]{0,5}", after in "\\PC{0,4}") {
            let mut openings = Openings::default();
            openings.add(&string.chars().collect::<Vec<_>>());
            let text = format!("{before}{string}{after}");
            let mut starts = Vec::new();
            openings.starts(text.chars(), |at| starts.push(at));
            prop_assert!(starts.contains(&before.chars().count()));
        }
    }
}
