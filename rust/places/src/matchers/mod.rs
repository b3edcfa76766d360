//! Proposing spans. The matchers know grammars and tables; the span tagger judges what they propose.

mod address;
mod code;
mod coordinates;
pub(crate) mod facility;
pub(crate) mod house_number;
mod list;
mod name;
pub(crate) mod offset;
mod road;
mod section;
pub(crate) mod unlisted;

use std::ops::Range;

pub(crate) use name::WHOLE_LENGTH;

use crate::gazetteer::{Form, Gazetteer, Kind, Point};
use crate::text::Text;

/// Stands for the name of a match that is not one listed name.
pub(crate) const NO_NAME: u32 = u32::MAX;

/// Every matcher, in the order in which they run.
const MATCHERS: [&dyn Matcher; 9] = [
    &code::Codes,
    &coordinates::Coordinates,
    &address::Addresses,
    &facility::Facilities,
    &list::Lists,
    &section::Sections,
    &road::Roads,
    &name::ListedNames,
    &unlisted::UnlistedNames,
];

/// One way of finding what may be a mention.
pub(crate) trait Matcher {
    /// Adds what it finds in a text.
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches);
}

/// How a match was found.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// It is a listed name.
    Name,
    /// 東京都港区芝3丁目
    Address,
    /// A postal code or an area code.
    Code,
    /// A latitude and a longitude.
    Coordinates,
    /// A listed facility, after the municipality that it lies in.
    Facility,
    /// One of several names that share a head: 志賀、穴水の2町, 福島―野田間.
    List,
    /// A numbered road.
    Road,
    /// No table lists it, but it starts or ends as names of this kind do.
    Unlisted(&'static Kind),
    /// No table lists it, but it is in katakana or starts with a listed name.
    Compound,
}

impl Source {
    /// Whether its grammar leaves no doubt that it is a place.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Code | Self::Coordinates | Self::Facility | Self::List)
    }

    /// Whether it means an entity of the gazetteer, and is not only named after one.
    pub fn is_listed(self) -> bool {
        !matches!(self, Self::Unlisted(_) | Self::Compound)
    }

    /// A number for each source, as a part of a feature.
    pub fn key(self) -> u64 {
        match self {
            Self::Name => 0,
            Self::Address => 1,
            Self::Code | Self::Coordinates | Self::Facility | Self::List => 2,
            Self::Road => 3,
            Self::Unlisted(_) => 4,
            Self::Compound => 5,
        }
    }
}

/// One of the places that a match may mean.
#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    pub entity: u32,
    pub form: Form,
    /// Its 丁目 or 小字, if the match goes on to one.
    pub part: Option<u32>,
    /// May be closer than the entity's own.
    pub point: Point,
}

impl Meaning {
    /// A whole entity, at its own point.
    pub fn of(entity: u32, gazetteer: &Gazetteer) -> Self {
        Self { entity, form: Form::Name, part: None, point: gazetteer.point(entity) }
    }
}

/// A span that may be a mention.
#[derive(Clone)]
pub(crate) struct Match {
    /// Characters of the normalised text.
    pub span: Range<usize>,
    pub source: Source,
    /// The listed name that it is or ends with, or [`NO_NAME`].
    pub name: u32,
    /// All that its grammar lets it mean. Those of a name are looked up later.
    pub meanings: Vec<Meaning>,
}

impl Match {
    /// A match whose meanings are not settled by its form.
    pub fn open(span: Range<usize>, source: Source, name: u32) -> Self {
        Self { span, source, name, meanings: Vec::new() }
    }

    /// A match with these meanings, or nothing if there are none.
    pub fn settled(
        span: Range<usize>,
        source: Source,
        name: u32,
        meanings: impl IntoIterator<Item = Meaning>,
    ) -> Option<Self> {
        let mut meanings: Vec<Meaning> = meanings.into_iter().collect();
        meanings.dedup_by_key(|meaning| meaning.entity);
        (!meanings.is_empty()).then_some(Self { span, source, name, meanings })
    }
}

/// The matches in one text. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Matches {
    pub list: Vec<Match>,
    /// For each position, where the whole name that covers it ends, or 0.
    covered_to: Vec<u32>,
}

impl Matches {
    /// Replaces the contents with all that the matchers find, by start and then by end.
    pub fn find(&mut self, text: &Text, gazetteer: &Gazetteer) {
        self.find_with(&MATCHERS, text, gazetteer);
    }

    pub fn find_with(&mut self, matchers: &[&dyn Matcher], text: &Text, gazetteer: &Gazetteer) {
        self.list.clear();
        self.covered_to.clear();
        self.covered_to.resize(text.len(), 0);
        matchers.iter().for_each(|matcher| matcher.find(text, gazetteer, self));
        // Of those with one span, the first that was found stays.
        self.list.sort_by_key(|found| (found.span.start, found.span.end));
        self.list.dedup_by(|later, first| later.span == first.span);
    }

    /// Adds a match, unless it lies inside a whole name.
    #[inline]
    pub fn add(&mut self, found: Match) {
        if !self.is_covered(&found.span) {
            self.list.push(found);
        }
    }

    /// Adds a match that is too long to be an accident. No later match may lie inside it.
    pub fn add_whole(&mut self, found: Match) {
        if !self.is_covered(&found.span) {
            self.cover(found.span.clone());
            self.list.push(found);
        }
    }

    /// Rules out later matches inside a span.
    pub fn cover(&mut self, span: Range<usize>) {
        let end = span.end as u32;
        self.covered_to[span].iter_mut().for_each(|to| *to = end.max(*to));
    }

    #[inline]
    pub fn is_covered(&self, span: &Range<usize>) -> bool {
        span.end <= self.covered_to[span.start] as usize
    }
}
