//! A text, and whatever is known of it.

use std::ops::Range;

use serde::Deserialize;

use crate::gazetteer::{NameType, Point, Precision};
use crate::reader::Role;

/// A text to learn from. Each model learns from the labels that concern it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Example {
    /// The text.
    pub text: String,
    /// Every name in it, if they are all known.
    pub marks: Option<Vec<Mark>>,
    /// Its words, as their ends in code points and whether each is an ordinary one. No name cuts
    /// a word, or is just one ordinary word.
    pub words: Vec<(usize, bool)>,
    /// Where it is set.
    pub setting: Option<Setting>,
    /// The code of the prefecture that its writer is in.
    pub writer: Option<u16>,
    /// The latitude and longitude of the place that it is about.
    pub point: Option<[f32; 2]>,
    /// How much it counts for each model.
    pub worth: Worth,
}

/// How much an example counts for each model.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "each field is the name of a model")]
pub struct Worth {
    pub spans: f32,
    pub meanings: f32,
    pub roles: f32,
    pub on_site: f32,
    pub whereabouts: f32,
    pub setting: f32,
}

/// A name in an [`Example`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    /// Its first code point.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// Its type. Without one it is some name, which may be a mention of any type or of none.
    #[serde(rename = "type")]
    pub name_type: Option<NameType>,
    /// What the place is to the writer.
    pub role: Option<Role>,
    /// The code of its prefecture or municipality.
    pub code: Option<u16>,
    /// The ISO 3166 code of its country, if it is abroad.
    pub country: Option<String>,
    /// The probability that the writer is in its region.
    pub on_site: Option<f32>,
}

/// Where a text is set.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// In the prefecture of this code.
    Prefecture(u16),
    /// In some region that its names point to, as a text in 東北 is.
    Named,
    /// In any foreign country.
    Abroad,
    /// At none of the places that it names.
    Nowhere,
}

impl Example {
    pub(super) fn marks(&self) -> &[Mark] {
        self.marks.as_deref().unwrap_or_default()
    }

    /// The mark that overlaps some code points.
    pub(super) fn mark_at(&self, span: &Range<usize>) -> Option<&Mark> {
        self.marks().iter().find(|mark| mark.start < span.end && span.start < mark.end)
    }

    pub(super) fn truth(&self) -> Option<Point> {
        self.point.map(|[lat, lon]| Point { lat, lon, precision: Precision::Point })
    }
}
