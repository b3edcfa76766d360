//! What the context model sees: a text with every name masked.

use std::ops::Range;

use super::context::{Role, Subject};
use super::features::{Features, bucket, key};
use super::tagger::Span;
use crate::matchers::{Source, house_number};
use crate::regions::NOWHERE;
use crate::text::Text;
use crate::text::letter::Letter;
use crate::text::script::Script;

/// What the model sees in place of a name.
const MASK: char = '□';
/// A span this likely is masked for the others.
const MASKED_CHANCE: f32 = 0.3;
/// How many characters of its sentence are read after a name, and before it.
const REACH_AFTER: usize = 18;
const REACH_BEFORE: usize = 10;
const LONGEST_SENTENCE: usize = 80;
/// How many characters of a text are read for what sort of text it is.
const OPENING: usize = 60;
/// In a shorter text, a name's position says nothing.
const SHORTEST_ARTICLE: usize = 70;

/// A text with its names masked. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Masked {
    chars: Vec<char>,
    /// Where each span lies among those characters.
    places: Vec<Range<usize>>,
    /// The same for the chain that it is in, such as 東京と横浜, which shares its grammar.
    chains: Vec<Range<usize>>,
    /// The end of the headline, if the text has one, and of the sentence after it.
    lead: [usize; 2],
    /// How long the text is, and how much of it is kanji.
    style: u64,
}

impl Masked {
    /// Replaces the contents.
    pub fn read(&mut self, text: &Text, spans: &[Span]) {
        self.chars.clear();
        self.places.clear();
        let mut done = 0;
        for Span { found, chance, .. } in spans {
            self.chars.extend((done..found.span.start).map(|at| text.sign(at)));
            let start = self.chars.len();
            if *chance >= MASKED_CHANCE {
                self.chars.push(MASK);
            } else {
                self.chars.extend(found.span.clone().map(|at| text.sign(at)));
            }
            self.places.push(start..self.chars.len());
            // A house number would stand between an address and its verb.
            let house = matches!(found.source, Source::Address)
                .then(|| house_number::after(&text.folded, found.span.end, true));
            let house = house.flatten().filter(|number| number.start <= found.span.end + 1);
            done = house.map_or(found.span.end, |number| number.end);
        }
        self.chars.extend((done..text.len()).map(|at| text.sign(at)));
        self.find_chains();

        let first_stop = |from: usize| {
            self.chars[from..].iter().position(|&c| is_stop(c)).map(|at| from + at + 1)
        };
        let headline = first_stop(0).filter(|&end| self.chars[end - 1] == '\n').unwrap_or(0);
        self.lead = [headline, first_stop(headline).unwrap_or(self.chars.len())];
        let hiragana = text.scripts.iter().filter(|&&script| script == Script::Hiragana).count();
        self.style = u64::from(bucket(text.len() / 12).min(5)) * 8
            + (6 * hiragana / text.len().max(1)) as u64;
    }

    fn find_chains(&mut self) {
        self.chains.clone_from(&self.places);
        let is_joined = |at: usize| {
            let gap = &self.chars[self.places[at - 1].end..self.places[at].start];
            matches!(
                gap,
                [] | ['の' | '、' | 'と' | 'や' | '・' | ' ' | ',']
                    | ['に', 'あ', 'る']
                    | ['と', 'か']
            )
        };
        for at in (1..self.places.len()).filter(|&at| is_joined(at)) {
            self.chains[at].start = self.chains[at - 1].start;
        }
        for at in (1..self.places.len()).rev().filter(|&at| is_joined(at)) {
            self.chains[at - 1].end = self.chains[at].end;
        }
    }

    /// Replaces `features` with those that all the spans share: what sort of text this is.
    pub fn describe_text(&self, features: &mut Features) {
        features.clear();
        features.add(key!("bias"));
        features.add(key!("style", self.style));
        let opening = &self.chars[..self.chars.len().min(OPENING)];
        let share = 1.0 / (opening.len() as f32 + 8.0).sqrt();
        for pair in opening.windows(2) {
            let first = if Letter::of(pair[1]).script == Script::Kanji { ' ' } else { pair[0] };
            features.weigh(key!("in the text", first, pair[1]), share);
        }
    }

    /// Replaces `features` with the words around one span.
    pub fn describe(&self, at: usize, subject: &Subject, features: &mut Features) {
        let (place, chain) = (&self.places[at], &self.chains[at]);
        let sentence = |chars: &mut dyn Iterator<Item = &char>| {
            chars.take(LONGEST_SENTENCE).take_while(|&&c| !is_stop(c)).count()
        };
        let (earlier, later) = (&self.chars[..chain.start], &self.chars[chain.end..]);
        let before = &earlier[earlier.len() - sentence(&mut earlier.iter().rev())..];
        let after = &later[..later.len().min(sentence(&mut later.iter()) + 1)];
        let onwards = after.iter().copied().chain(['\0']);
        let backwards = before.iter().rev().copied().chain(['\0']);
        // Nouns such as 市内 may stand between the name and its particle.
        let nouns =
            after.iter().take(8).take_while(|&&c| Letter::of(c).script.is_of_nouns()).count();
        let particle = after.get(nouns).copied().unwrap_or('\0');

        features.clear();
        features.add_prefixes(key!("after"), onwards.clone().take(6));
        features.add_prefixes(key!("after its nouns"), onwards.clone().skip(nouns).take(4));
        features.add_prefixes(key!("before"), backwards.clone().take(4));
        features.add_prefixes(
            key!("around", backwards.clone().next().unwrap_or('\0')),
            onwards.take(2),
        );
        features.add_prefixes(key!("sentence end"), after.iter().rev().copied().take(5));
        let ending =
            after.iter().rev().take(3).fold(key!("particle, end", particle), |k, &c| k.with(c));
        features.add(ending);
        features.add(key!("particle, style", particle, self.style));
        features.add(key!(
            "lengths",
            bucket(before.len()),
            bucket(after.len()),
            earlier.is_empty()
        ));
        features.add(key!("in chain", place.start > chain.start, place.end < chain.end));
        features.add(key!("subject", subject.group));
        features.add(key!("subject, fame", subject.fame, subject.is_abroad));
        features.add(key!("subject, style", subject.group, self.style % 8));
        self.add_bags(before, after, particle, features);
    }

    /// The characters and pairs near a span. Those beyond another name are more likely about that.
    fn add_bags(&self, before: &[char], after: &[char], particle: char, features: &mut Features) {
        let mut is_beyond = false;
        for (distance, pair) in after[..after.len().min(REACH_AFTER)].windows(2).enumerate() {
            is_beyond |= pair[0] == MASK;
            let weight = if distance < 8 { 0.7 } else { 0.45 };
            features.weigh(key!("pair after", is_beyond, pair[0], pair[1]), weight);
            if Letter::of(pair[0]).script == Script::Kanji && distance < 12 {
                features.weigh(key!("particle, kanji", is_beyond, particle, pair[0]), weight);
                let next = after.get(distance + 2).copied().unwrap_or('\0');
                features.weigh(key!("word after", is_beyond, pair[0], pair[1], next), weight);
            }
        }
        let mut is_beyond = false;
        for pair in before[before.len().saturating_sub(REACH_BEFORE)..].windows(2).rev() {
            is_beyond |= pair[1] == MASK;
            features.weigh(key!("pair before", is_beyond, pair[0], pair[1]), 0.6);
            if Letter::of(pair[0]).script == Script::Kanji {
                features.weigh(key!("kanji before", is_beyond, pair[0]), 0.6);
            }
        }
    }

    /// Replaces `features` with those of the second step: the role, and the span's place in the text.
    pub fn describe_standing(
        &self,
        at: usize,
        span: &Span,
        subject: &Subject,
        (roles, [presence_there, presence_elsewhere]): (&[f32; Role::ALL.len()], [f32; 2]),
        features: &mut Features,
    ) {
        let start = self.places[at].start;
        let is_article = self.chars.len() >= SHORTEST_ARTICLE;
        let section =
            if is_article { 1 + self.lead.iter().filter(|&&end| start >= end).count() } else { 0 };
        let ([at_home, abroad], is_abroad) =
            (subject.rivals.map(|count| bucket(count).min(4)), subject.is_abroad);
        let (is_formal, name_type) = (is_article && self.style % 8 < 3, span.name_type as u64);
        features.clear();
        for (role, &chance) in (0_u64..).zip(roles) {
            features.weigh(key!("role", role), 2.0 * chance);
            features.weigh(key!("role, abroad", role, is_abroad), chance);
        }
        features.weigh(key!("presence there"), 2.0 * presence_there);
        features.weigh(key!("presence elsewhere"), 2.0 * presence_elsewhere);
        features.weigh(key!("people", is_formal), subject.people);
        features.weigh(key!("type of name", name_type), 2.0);
        features.weigh(key!("is misplaced", subject.is_misplaced), 2.0);
        features.add(key!("type, formal", name_type, is_formal, is_abroad));
        features.add(key!("source of name", span.found.source.key(), is_formal));
        features.add(key!("group, formal", subject.group, is_formal, is_abroad));
        features.weigh(key!("type, group", name_type, subject.group), 2.0);
        features.add(key!("joints", subject.joints[0], subject.joints[1]));
        features.add(key!("is spread", subject.outcome == NOWHERE, name_type, is_formal));
        features.add(key!("section", section as u64, name_type));
        features.add(key!(
            "position",
            if is_article { bucket(start / 24) } else { 99 },
            subject.is_first
        ));
        features.add(key!("allies", bucket(subject.allies).min(4), subject.is_first));
        features.add(key!("rivals at home", at_home, is_abroad, is_formal));
        features.add(key!("rivals abroad", abroad, is_abroad, is_formal));
    }
}

fn is_stop(c: char) -> bool {
    matches!(c, '。' | '!' | '?' | '\n')
}
