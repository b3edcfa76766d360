//! What a place is to the writer: where they are, live, come from or are going.
//!
//! Japanese says this with a particle and the next verb: 札幌**に** 去年まで **住ん**でいた. So cues
//! are looked for on four sides of a mention, and the first rule that the cues meet names the role.
//! The patterns and the rules are data, in `python/geoloc_rs/data/roles.toml`.

use std::ops::Range;

use regex::{Regex, RegexSet, RegexSetBuilder};

use crate::error::ensure;
use crate::{Error, Result};

/// The names of the roles, in the order of [`Role`].
pub const ROLES: &[&str] = &["here", "home", "origin", "from", "to", "other"];
/// What the patterns see in place of a chain of mentions.
const PLACE: char = '□';
/// The bytes of text that the patterns see on each side: about 25 and 40 characters.
const REACH_BEFORE: usize = 75;
const REACH_AFTER: usize = 120;
/// The bytes that a set's automaton may grow to. Varied text overflows the default again and again.
const AUTOMATON_SIZE: usize = 16 << 20;

/// What a place is to the writer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Where the writer is.
    Here,
    /// Where the writer lives now.
    Home,
    /// Where the writer grew up or once lived.
    Origin,
    /// Where a journey starts.
    From,
    /// Where a journey ends, even one that is only planned or wished for.
    To,
    /// Anything else: a topic, a product, another person's place.
    #[default]
    Other,
}

impl Role {
    const ALL: [Self; 6] =
        [Self::Here, Self::Home, Self::Origin, Self::From, Self::To, Self::Other];
}

/// How a text uses a mention.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// What the place is to the writer.
    pub role: Role,
    /// One bit for each cue that was found.
    pub cues: u64,
}

/// Regular expressions. Each list has one for each cue, in the order of their bits.
pub struct Patterns {
    /// Ends where the mention starts.
    pub before: Vec<String>,
    /// Starts where the mention ends.
    pub after: Vec<String>,
    /// The stem of a verb. Only the first that follows the mention counts.
    pub verb: Vec<String>,
    /// Starts where that stem ends.
    pub ending: Vec<String>,
    /// Words that only narrow a place, as in 市内 or の近く. The cues come after them.
    pub suffix: String,
    /// What stands between mentions that share a role, as in 神奈川の横浜.
    pub link: String,
    /// Ends the search for a verb, so that the verb of another clause is not taken.
    pub clause_end: String,
}

/// A role's place in [`ROLES`], the cues that it needs, and the cues that forbid it.
pub type Rule = (usize, u64, u64);

/// Reads the roles of mentions.
pub struct Roles {
    before: RegexSet,
    after: RegexSet,
    verb_or_end: Regex,
    verb: RegexSet,
    ending: RegexSet,
    suffix: Regex,
    link: Regex,
    rules: Vec<Rule>,
}

impl Roles {
    /// Compiles the patterns.
    pub fn new(patterns: &Patterns, rules: Vec<Rule>) -> Result<Self> {
        let Patterns { before, after, verb, ending, suffix, link, clause_end } = patterns;
        let sides = [before, after, verb, ending];
        ensure!(sides.iter().all(|side| side.len() <= 64), "cues", "number at most 64");
        ensure!(rules.iter().all(|rule| rule.0 < ROLES.len()), "each rule", "must name a role");
        let invalid = |error: regex::Error| Error::Invalid {
            argument: "a cue",
            problem: format!("is no regular expression: {error}"),
        };
        let one = |pattern: String| Regex::new(&pattern).map_err(invalid);
        let set = |start: &str, side: &[String], end: &str| {
            let anchored = side.iter().map(|cue| format!("{start}(?:{cue}){end}"));
            RegexSetBuilder::new(anchored).dfa_size_limit(AUTOMATON_SIZE).build().map_err(invalid)
        };
        Ok(Self {
            before: set("", before, "$")?,
            after: set("^", after, "")?,
            verb_or_end: one(format!("{}|{clause_end}", verb.join("|")))?,
            verb: set("^", verb, "$")?,
            ending: set("^", ending, "")?,
            suffix: one(format!("^(?:{suffix})*"))?,
            link: one(format!("^(?:{link})$"))?,
            rules,
        })
    }

    /// The usage of each mention in a normalised text. The spans are in order and do not overlap.
    pub fn read(&self, chars: &[char], spans: impl Iterator<Item = Range<usize>>) -> Vec<Usage> {
        let (text, places) = self.mask(chars, spans);
        let mut usages = Vec::with_capacity(places.len());
        for chain in places.chunk_by(|a, b| a == b) {
            let cues = self.cues(&text, chain[0]);
            let met = |&&(_, needed, forbidden): &&Rule| cues & (needed | forbidden) == needed;
            let role = self.rules.iter().find(met).map_or(Role::Other, |rule| Role::ALL[rule.0]);
            usages.extend(chain.iter().map(|_| Usage { role, cues }));
        }
        usages
    }

    /// The text between full stops with [`PLACE`] for each chain, and each mention's offset in it.
    fn mask(
        &self,
        chars: &[char],
        spans: impl Iterator<Item = Range<usize>>,
    ) -> (String, Vec<usize>) {
        let (mut text, mut places) = (String::from("。"), Vec::new());
        let mut read = 0;
        for span in spans {
            let gap = self.append(&mut text, &chars[read..span.start], !places.is_empty());
            match places.last() {
                Some(&chain) if self.link.is_match(&text[gap..]) => {
                    text.truncate(gap);
                    places.push(chain);
                }
                _ => {
                    places.push(text.len());
                    text.push(PLACE);
                }
            }
            read = span.end;
        }
        if !places.is_empty() {
            self.append(&mut text, &chars[read..], true);
            text.push('。');
        }
        (text, places)
    }

    /// Adds characters, less the suffixes of a place that they follow, and returns their offset.
    fn append(&self, text: &mut String, chars: &[char], after_place: bool) -> usize {
        let start = text.len();
        text.extend(chars);
        if after_place && let Some(suffixes) = self.suffix.find(&text[start..]) {
            text.drain(start..start + suffixes.end());
        }
        start
    }

    /// The cues around the [`PLACE`] at `offset`.
    fn cues(&self, text: &str, offset: usize) -> u64 {
        let boundary = |mut at: usize| {
            while !text.is_char_boundary(at) {
                at -= 1;
            }
            at
        };
        let before = &text[boundary(offset.saturating_sub(REACH_BEFORE))..offset];
        let after =
            &text[offset + PLACE.len_utf8()..boundary(text.len().min(offset + REACH_AFTER))];
        let mut cues = bits(&self.before, before) | bits(&self.after, after);
        if let Some(found) = self.verb_or_end.find(after)
            && let verb @ 1.. = bits(&self.verb, found.as_str())
        {
            cues |= verb | bits(&self.ending, &after[found.end()..]);
        }
        cues
    }
}

fn bits(set: &RegexSet, text: &str) -> u64 {
    set.matches(text).iter().fold(0, |bits, cue| bits | 1 << cue)
}
