//! Several regular expressions, run together from one position in a text.
//!
//! An automaton builds its states as texts need them, and keeps them in a [`Cache`]. Filling one
//! takes far longer than a small batch does. `regex` would give each new thread an empty cache, so
//! here the caller holds them.

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, Input, MatchKind};

pub(super) use regex_automata::hybrid::dfa::Cache;

use crate::{Error, Result};

/// The bytes that a cache may grow to. Varied text overflows the default again and again.
const CACHE_SIZE: usize = 16 << 20;
const NEVER_FAILS: &str = "a full cache is cleared, and no byte stops a search";

/// Patterns, numbered in their order.
pub(super) struct Automaton(DFA);

impl Automaton {
    /// For patterns that start where the text does.
    pub fn forwards(patterns: &[String]) -> Result<Self> {
        Self::new(patterns, MatchKind::All, false)
    }

    /// For patterns that end where the text does. It must be given the bytes in reverse.
    pub fn backwards(patterns: &[String]) -> Result<Self> {
        Self::new(patterns, MatchKind::All, true)
    }

    /// For [`Self::first`].
    pub fn searching(patterns: &[String]) -> Result<Self> {
        Self::new(patterns, MatchKind::LeftmostFirst, false)
    }

    fn new(patterns: &[String], kind: MatchKind, reverse: bool) -> Result<Self> {
        let built = DFA::builder()
            .configure(DFA::config().match_kind(kind).cache_capacity(CACHE_SIZE))
            .thompson(thompson::Config::new().reverse(reverse).which_captures(WhichCaptures::None))
            .build_many(patterns);
        built.map(Self).map_err(|error| Error::Invalid {
            argument: "a cue",
            problem: format!("is no regular expression: {error:?}"),
        })
    }

    pub fn new_cache(&self) -> Cache {
        self.0.create_cache()
    }

    /// A bit for each pattern that `bytes` start with.
    pub fn matching(&self, cache: &mut Cache, mut bytes: impl Iterator<Item = u8>) -> u64 {
        let (dfa, anchored) = (&self.0, start::Config::new().anchored(Anchored::Yes));
        let (mut state, mut bits) = (dfa.start_state(cache, &anchored).expect(NEVER_FAILS), 0);
        loop {
            let byte = bytes.next();
            let next = match byte {
                Some(byte) => dfa.next_state(cache, state, byte),
                None => dfa.next_eoi_state(cache, state),
            };
            state = next.expect(NEVER_FAILS);
            if state.is_match() {
                for at in 0..dfa.match_len(cache, state) {
                    bits |= 1 << dfa.match_pattern(cache, state, at).as_usize();
                }
            }
            if state.is_dead() || byte.is_none() {
                return bits;
            }
        }
    }

    /// The length of the longest match that `text` starts with.
    pub fn longest(&self, cache: &mut Cache, text: &str) -> Option<usize> {
        let input = Input::new(text).anchored(Anchored::Yes);
        Some(self.0.try_search_fwd(cache, &input).expect(NEVER_FAILS)?.offset())
    }

    /// The pattern that matches first in `text`, and where its match ends.
    pub fn first(&self, cache: &mut Cache, text: &str) -> Option<(usize, usize)> {
        let found = self.0.try_search_fwd(cache, &Input::new(text)).expect(NEVER_FAILS)?;
        Some((found.pattern().as_usize(), found.offset()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;

    use super::*;

    const PATTERNS: [&str; 4] = ["に[^。]*住", "(の|に)+", "住([^ん]|$)", "[a&&b]"];

    fn by_the_library(text: &str, start: &str, end: &str) -> u64 {
        let matches =
            |pattern| Regex::new(&format!("{start}(?:{pattern}){end}")).unwrap().is_match(text);
        (0..).zip(PATTERNS).map(|(bit, pattern)| u64::from(matches(pattern)) << bit).sum()
    }

    proptest! {
        #[test]
        fn agrees_with_the_library(text in "[にの住ん。a]{0,6}") {
            let patterns = PATTERNS.map(String::from);
            let (forwards, backwards) = (Automaton::forwards(&patterns)?, Automaton::backwards(&patterns)?);
            let starting = forwards.matching(&mut forwards.new_cache(), text.bytes());
            let ending = backwards.matching(&mut backwards.new_cache(), text.bytes().rev());
            prop_assert_eq!(starting, by_the_library(&text, "^", ""));
            prop_assert_eq!(ending, by_the_library(&text, "", "$"));
        }
    }
}
