//! A quick test of where in a text a name may start, which spares most walks through the names.

use crate::text::letter::Letter;

const WORD_BITS: u32 = 16;
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A Bloom filter of the names' first three characters. The first two choose its word.
pub(crate) struct Beginnings {
    words: Box<[u64; 1 << WORD_BITS]>,
    /// The characters that are a name even outside an address, by their low sixteen bits.
    singles: Box<[bool; 1 << 16]>,
}

impl Default for Beginnings {
    fn default() -> Self {
        Self { words: Box::new([0; _]), singles: Box::new([false; _]) }
    }
}

impl Beginnings {
    /// Adds a folded name. Most kanji are some hamlet, and count only in an address.
    pub fn add(&mut self, name: &[char], is_only_in_addresses: bool) {
        match *name {
            [] => {}
            [only] => self.singles[usize::from(only as u16)] |= !is_only_in_addresses,
            [first, second, ref rest @ ..] => {
                let pair = pair(first, second);
                self.words[word(pair)] |= bits(rest.first().map_or(pair, |&c| triple(pair, c)));
            }
        }
    }

    /// Whether a name of one character may stand at the second of these letters.
    #[inline(always)]
    pub fn may_be_single(&self, [before, own, after, ..]: &[Letter; 5]) -> bool {
        self.singles[usize::from(own.folded as u16)]
            | before.may_precede_town
            | after.may_follow_town
    }

    /// Whether a longer name may start there.
    #[inline(always)]
    pub fn may_be_longer(&self, [_, first, second, third, fourth]: &[Letter; 5]) -> bool {
        let pair = pair(first.folded, second.folded);
        let has = |hash: u64| !self.words[word(pair)] & bits(hash) == 0;
        let has_gap = second.is_gap() | third.is_gap() | (fourth.folded == '字');
        has(pair) | has(triple(pair, third.folded)) | has_gap
    }
}

#[inline(always)]
fn pair(first: char, second: char) -> u64 {
    (u64::from(first) << 21 | u64::from(second)).wrapping_mul(MIXER)
}

#[inline(always)]
fn triple(pair: u64, third: char) -> u64 {
    (pair ^ u64::from(third)).wrapping_mul(MIXER)
}

#[inline(always)]
fn word(pair: u64) -> usize {
    (pair >> (u64::BITS - WORD_BITS)) as usize
}

#[inline(always)]
fn bits(hash: u64) -> u64 {
    1 << (hash >> 42 & 63) | 1 << (hash >> 36 & 63)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::{entity, indexed, text};

    proptest! {
        #[test]
        fn no_name_is_missed(name in "[東京やね]{1,5}", before in "[やね京 ]{0,3}", gap in 1..5_usize) {
            let gazetteer = indexed(&[entity(&name, "place", 13000)]);
            let mut written: Vec<char> = name.chars().collect();
            if gap < written.len() {
                written.insert(gap, ' ');
            }
            let text = text(&format!("。{before}{}", String::from_iter(&written)), &gazetteer);
            prop_assert!(text.hits.iter().any(|hit| hit.end() == text.len()));
        }
    }
}
