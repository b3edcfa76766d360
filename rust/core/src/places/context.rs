//! What the text around a match says about it.

use std::ops::Range;

use super::Names;
use super::tags::{Tag, Token};
use crate::Result;
use crate::error::ensure;

macro_rules! features {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)+) => {
        #[derive(Clone, Copy)]
        #[expect(dead_code, reason = "a feature may be set only through the table of cues")]
        pub(super) enum Feature { $($(#[$doc])* $variant,)+ }
        /// The features of a mention, in the order of their bits and weights.
        pub const FEATURES: &[&str] = &[$($name,)+];
    };
}

features! {
    /// The writer is there: に到着, なう.
    Here = "here",
    /// It is used as a place: で, へ, 周辺.
    Locative = "locative",
    /// The writer is elsewhere: から, 出身, に行きたい.
    Away = "away",
    /// It is used as a person, and so is no mention at all: さん, 選手.
    Person = "person",
    /// It names something else: 時代, 式.
    Figurative = "figurative",
    /// Long or in Latin letters, and so not tagged.
    Untagged = "untagged",
    TaggedPlace = "tagged_place",
    TaggedPerson = "tagged_person",
    TaggedProperNoun = "tagged_proper_noun",
    TaggedNoun = "tagged_noun",
    TaggedNouns = "tagged_nouns",
    TaggedOther = "tagged_other",
    /// Its last character starts another word, as in 札幌|市内.
    Clipped = "clipped",
    AfterPerson = "after_person",
    AfterNoun = "after_noun",
    BeforePerson = "before_person",
    BeforeNoun = "before_noun",
    /// Next to another mention, as in an address or 広島の府中.
    Chained = "chained",
    /// Also a surname, with nothing that marks it as a place.
    UnplacedSurname = "unplaced_surname",
}

/// The features that a cue can set: the first few of [`FEATURES`].
const CUES: usize = Feature::Untagged as usize;

/// A set of features.
#[derive(Clone, Copy, Default)]
pub(super) struct Context(pub u32);

impl Context {
    pub fn set(&mut self, feature: Feature, on: bool) {
        self.0 |= u32::from(on) << feature as u32;
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// The sum of the weights of its features.
    pub fn weigh(self, weights: &[f32]) -> f32 {
        (0..).zip(weights).map(|(bit, weight)| (self.0 >> bit & 1) as f32 * weight).sum()
    }

    /// How MeCab read `span` and its neighbours, or nothing if the span is not whole words.
    pub fn tagged(span: &Range<usize>, tokens: &[Token]) -> Option<Self> {
        let first = tokens.partition_point(|token| token.span.start < span.start);
        let (before, rest) = tokens.split_at(first);
        let (inside, after) =
            rest.split_at(rest.partition_point(|token| token.span.end <= span.end));
        let (head, tail) = (inside.first()?, inside.last()?);
        let clipped = tail.span.end + 1 == span.end && tail.tag == Tag::Place;
        if head.span.start != span.start || (tail.span.end != span.end && !clipped) {
            return None;
        }
        let any = |test: fn(Tag) -> bool| inside.iter().any(|token| test(token.tag));
        let reading = match head.tag {
            _ if any(|tag| tag == Tag::Other) => Feature::TaggedOther,
            _ if any(|tag| tag == Tag::Place) => Feature::TaggedPlace,
            _ if any(Tag::is_person) && inside.len() == 1 => Feature::TaggedPerson,
            _ if any(|tag| tag != Tag::Noun) => Feature::TaggedProperNoun,
            _ if inside.len() == 1 => Feature::TaggedNoun,
            _ => Feature::TaggedNouns,
        };
        let previous =
            before.last().filter(|token| token.span.end == span.start).map(|token| token.tag);
        let next =
            after.first().filter(|token| token.span.start == span.end).map(|token| token.tag);
        let mut context = Self::default();
        context.set(reading, true);
        context.set(Feature::Clipped, clipped);
        context.set(Feature::AfterPerson, previous.is_some_and(Tag::is_person));
        context.set(Feature::AfterNoun, previous == Some(Tag::Noun));
        context.set(Feature::BeforePerson, next.is_some_and(Tag::is_person));
        context.set(Feature::BeforeNoun, next == Some(Tag::Noun));
        Some(context)
    }
}

/// Words on one side of a mention, each with the feature that it sets. The longest one counts.
pub(super) struct Cues {
    words: Names,
    features: Vec<u8>,
}

impl Cues {
    /// Takes the words, one a line and spelled outwards from the mention, and their features.
    pub fn new(lines: &str, features: &[u8]) -> Result<Self> {
        let words = Names::new(lines);
        ensure!(
            words.of_line.iter().copied().eq(0..features.len() as u32)
                && features.iter().all(|&feature| usize::from(feature) < CUES),
            "each cue",
            "must be listed once, with a known feature"
        );
        Ok(Self { words, features: features.to_vec() })
    }

    /// Sets the feature of the cue that the folded text, read outwards, starts with.
    pub fn mark(&self, outwards: impl Iterator<Item = char>, context: &mut Context) {
        let mut outwards = outwards.peekable();
        let apart = outwards.next_if_eq(&' ').is_some();
        if let Some((_, word)) = self.words.prefixes(outwards).last() {
            let feature = self.features[word as usize];
            // After a space, 先生 or 時代 is a word of its own and no suffix.
            if !(apart && feature >= Feature::Person as u8) {
                context.0 |= 1 << feature;
            }
        }
    }
}
