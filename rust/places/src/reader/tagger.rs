//! The span tagger: which of a text's matches are names, and of what type.

use super::features::{Features, Model, softmax};
use super::lattice::Lattice;
use super::{Weights, sieve, span_features};
use crate::gazetteer::{Gazetteer, NameType};
use crate::matchers::{Match, Source};
use crate::text::Text;

/// The weights' columns: one for each [`NameType`], and one that they share.
pub(crate) const COLUMNS: usize = 4;
/// The log odds that a match starts with if a grammar, or the user, vouches for it.
const CERTAIN: f32 = 16.0;
/// The same for an address, which is seldom a coincidence, and for each of its characters.
const ADDRESS: (f32, f32) = (3.0, 0.5);
/// A match with lower log odds is not worth solving for.
const HOPELESS: f32 = -5.0;
/// A less likely span is not even weak evidence.
const LEAST_CHANCE: f32 = 0.04;

/// A match that is, or may be, a name.
#[derive(Clone)]
pub(crate) struct Span {
    pub found: Match,
    /// The probability that a name stands here, even if its edges lie a little differently.
    pub chance: f32,
    pub name_type: NameType,
}

impl Span {
    /// Whether it is likely enough to be a mention.
    pub fn is_reported(&self) -> bool {
        self.chance >= 0.5
    }
}

/// The log odds that a match has before any weight is read.
pub(crate) fn prior(gazetteer: &Gazetteer, found: &Match) -> f32 {
    match found.source {
        Source::Name if gazetteer.profile(found.name).is_asserted => CERTAIN,
        Source::Address => ADDRESS.0 + ADDRESS.1 * found.span.len() as f32,
        source if source.is_certain() => CERTAIN,
        _ => 0.0,
    }
}

/// The log odds that a match is a name of each type.
pub(crate) fn by_type(scores: [f32; COLUMNS], prior: f32) -> [f32; 3] {
    let [place, organisation, thing, shared] = scores;
    [place + shared + prior, organisation + shared, thing + shared]
}

/// The tagger's memory. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Tagger {
    features: Features,
    lattice: Lattice,
    /// For each span of the lattice, its match and its likeliest type.
    entries: Vec<(usize, NameType)>,
}

impl Tagger {
    /// Replaces `spans` with the likeliest matches that lie apart, in order.
    pub fn tag(
        &mut self,
        weights: &Weights,
        text: &Text,
        gazetteer: &Gazetteer,
        matches: &[Match],
        spans: &mut Vec<Span>,
    ) {
        self.lattice.spans.clear();
        self.entries.clear();
        for (at, found) in matches.iter().enumerate() {
            if !sieve::passes(&weights.sieve, text, found, &mut self.features) {
                continue;
            }
            let mut scores = if found.source.is_certain() {
                by_type([0.0; COLUMNS], CERTAIN)
            } else {
                span_features::describe(text, gazetteer, found, &mut self.features);
                by_type(weights.spans.score(&self.features), prior(gazetteer, found))
            };
            let best = (0..3).fold(0, |best, at| if scores[at] > scores[best] { at } else { best });
            if scores[best] > HOPELESS {
                self.lattice.spans.push((found.span.clone(), softmax(&mut scores)));
                self.entries.push((at, NameType::ALL[best]));
            }
        }
        self.lattice.solve();
        self.choose(matches, spans);
    }

    /// Keeps each span unless a likelier one overlaps it, which then takes over its chance.
    fn choose(&self, matches: &[Match], spans: &mut Vec<Span>) {
        spans.clear();
        let (mut own_chance, chances) = (0.0, self.lattice.chances.iter());
        for (&(at, name_type), &chance) in self.entries.iter().zip(chances) {
            let found = &matches[at];
            match spans.last_mut().filter(|last| found.span.start < last.found.span.end) {
                Some(last) => {
                    last.chance = (last.chance + chance).min(1.0);
                    if chance > own_chance {
                        (last.found, last.name_type, own_chance) =
                            (found.clone(), name_type, chance);
                    }
                }
                None if chance >= LEAST_CHANCE => {
                    spans.push(Span { found: found.clone(), chance: chance.min(1.0), name_type });
                    own_chance = chance;
                }
                None => {}
            }
        }
    }
}
