//! The linker's results for a batch, in columns that become NumPy arrays.

use super::dialect::Found;

/// The fields of each row of [`Links::texts`].
///
/// `first` and `last` bound the text's matches. `country` is the likeliest one's outcome, or −1.
/// `municipality` is the code that the names settle in `region`, the likeliest one, or 0; and
/// `anchor` is the entity that places the text most closely there, or −1.
pub const TEXT_FIELDS: [&str; 6] = ["first", "last", "country", "region", "municipality", "anchor"];

/// The fields of each row of [`Links::matches`].
///
/// `first` and `last` bound the match's shares. `features`, `cues` and `neighbours` are its context.
pub const MATCH_FIELDS: [&str; 12] = [
    "first",
    "last",
    "text",
    "start",
    "end",
    "name",
    "entity",
    "role",
    "reported",
    "features",
    "cues",
    "neighbours",
];

/// The results for a batch.
#[derive(Default)]
pub struct Links {
    /// For each text, the probability of each region if it is not abroad.
    pub posterior: Vec<f32>,
    /// For each text, the probability that it is abroad.
    pub abroad: Vec<f32>,
    /// For each text, whether its names support its likeliest region, or abroad.
    pub answered: Vec<bool>,
    /// For each text, its [`TEXT_FIELDS`].
    pub texts: Vec<[i64; TEXT_FIELDS.len()]>,
    /// For each name that was weighed, in order, its [`MATCH_FIELDS`].
    pub matches: Vec<[i64; MATCH_FIELDS.len()]>,
    /// For each text, a latitude, longitude and precision to use for its anchor's own, or NaN.
    pub text_points: Vec<[f64; 3]>,
    /// The same for each match and its entity.
    pub match_points: Vec<[f64; 3]>,
    /// For each match, the probability that it means its entity.
    pub confidence: Vec<f32>,
    /// For each match, the probability that the text is set where it points.
    pub relevance: Vec<f32>,
    /// The regions that matches may mean, each one's likeliest first.
    pub share_regions: Vec<u16>,
    /// The probability of each given the whole text, and given that it is one of them.
    pub shares: Vec<f32>,
    /// The dialect forms, in order.
    pub dialect: Vec<Found>,
    /// If traced, each reading's match, candidate, entity, outcome, factor, worth and crowd.
    pub readings: Vec<[f64; 7]>,
}

impl Links {
    /// These results, and then those of the texts that follow.
    pub(super) fn joined(mut self, later: Self) -> Self {
        let (matches, shares) = (self.matches.len(), self.shares.len());
        self.texts.extend(later.texts.into_iter().map(|row| shifted(row, matches)));
        self.matches.extend(later.matches.into_iter().map(|row| shifted(row, shares)));
        self.readings.extend(later.readings.into_iter().map(|mut reading| {
            reading[0] += matches as f64;
            reading
        }));
        self.posterior.extend(later.posterior);
        self.abroad.extend(later.abroad);
        self.answered.extend(later.answered);
        self.text_points.extend(later.text_points);
        self.match_points.extend(later.match_points);
        self.confidence.extend(later.confidence);
        self.relevance.extend(later.relevance);
        self.share_regions.extend(later.share_regions);
        self.shares.extend(later.shares);
        self.dialect.extend(later.dialect);
        self
    }
}

/// A row whose `first` and `last` are moved along.
fn shifted<const N: usize>(mut row: [i64; N], by: usize) -> [i64; N] {
    row[..2].iter_mut().for_each(|bound| *bound += by as i64);
    row
}
