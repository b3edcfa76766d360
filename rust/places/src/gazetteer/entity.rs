//! One place, as a gazetteer is given it and gives it back.

use serde::{Deserialize, Serialize};

/// How a spelling relates to its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// Its usual name.
    Name,
    /// Another name.
    Alias,
    /// The name without its suffix: 札幌 for 札幌市.
    Short,
    /// Kana or romaji made from the name's reading.
    Reading,
    /// Too common to count alone, and so read only after its municipality: 牧 in 高山村大字牧.
    Local,
}

impl Form {
    /// Every form, in the order of their numbers.
    pub const ALL: [Self; 5] = [Self::Name, Self::Alias, Self::Short, Self::Reading, Self::Local];
}

/// What a pair of coordinates stands for, from vague to exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Precision {
    Region,
    Municipality,
    Ward,
    Neighborhood,
    Point,
}

impl Precision {
    /// Every precision, in the order of their numbers.
    pub const ALL: [Self; 5] =
        [Self::Region, Self::Municipality, Self::Ward, Self::Neighborhood, Self::Point];

    /// What answers call it.
    pub fn name(self) -> &'static str {
        ["region", "municipality", "ward", "neighborhood", "point"][self as usize]
    }
}

/// Coordinates, and what they stand for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Degrees north, or NaN.
    pub lat: f32,
    /// Degrees east, or NaN.
    pub lon: f32,
    /// What they stand for.
    pub precision: Precision,
}

impl Point {
    /// The point of what has none.
    pub const NOWHERE: Self = Self { lat: f32::NAN, lon: f32::NAN, precision: Precision::Region };
    pub(crate) const KM_PER_DEGREE: f32 = 111.2;

    pub(crate) fn exists(self) -> bool {
        self.lat.is_finite() && self.lon.is_finite()
    }

    /// The distance on a flat map, which is close enough within a country.
    pub(crate) fn km_to(self, other: Self) -> f32 {
        let (east, north) = (self.lon - other.lon, self.lat - other.lat);
        let east = east * self.lat.to_radians().cos();
        Self::KM_PER_DEGREE * (east * east + north * north).sqrt()
    }

    /// The point so many kilometres to the north and to the east.
    pub(crate) fn moved(self, [north, east]: [f32; 2]) -> Self {
        let lat = self.lat + north / Self::KM_PER_DEGREE;
        let midway = (self.lat + lat) / 2.0;
        let lon = self.lon + east / Self::KM_PER_DEGREE / midway.to_radians().cos();
        Self { lat, lon, ..self }
    }

    /// The same coordinates, claiming no more than `precision`.
    pub(crate) fn at_most(self, precision: Precision) -> Self {
        Self { precision: self.precision.min(precision), ..self }
    }
}

/// A prefecture or municipality that an entity lies in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// Its JIS code: 13101 is 千代田区, and 13000 is all of 東京都. Wards count as their city.
    pub code: u16,
    /// How much of the entity lies there.
    pub share: f32,
}

impl Site {
    pub(crate) const PREFECTURES: usize = 47;

    /// The code of its whole prefecture.
    pub(crate) fn prefecture(self) -> u16 {
        self.code / 1000 * 1000
    }

    /// Its prefecture's position in JIS order.
    pub(crate) fn prefecture_index(self) -> usize {
        usize::from(self.code / 1000) - 1
    }

    /// Its code if it is a municipality, or else 0.
    pub(crate) fn municipality(self) -> u16 {
        if self.code == self.prefecture() { 0 } else { self.code }
    }

    /// Whether the two are one, or one lies in the other.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        [other.code, other.prefecture()].contains(&self.code) || other.code == self.prefecture()
    }
}

/// A way to write an entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelling {
    /// What is written.
    pub text: String,
    /// How it relates to the entity.
    pub form: Form,
    /// How many of Wikipedia's links to the entity have this text.
    pub links: u32,
}

/// A 丁目 or 小字 of a town.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// As an address writes it after the town. It is empty for the houses of a town without parts.
    pub text: String,
    /// Degrees north.
    pub lat: f32,
    /// Degrees east.
    pub lon: f32,
    /// What other databases call it, as `scheme=id` joined by `|`.
    pub external_ids: String,
    /// Its houses, in the layout of `houses.rs`.
    pub houses: Vec<u8>,
}

/// A place, or anything else that points to one.
#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    /// Its usual name.
    pub name: String,
    /// A kind of `data/kinds.csv`, or any other word.
    pub kind: String,
    /// Where in Japan it lies.
    pub sites: Vec<Site>,
    /// From 0 for a hamlet to 5 for what everyone in Japan knows.
    pub prominence: f32,
    /// Every way to write it, its name included.
    pub spellings: Vec<Spelling>,
    /// Its coordinates.
    pub point: Point,
    /// The ISO 3166 code of an entity that has no sites, or nothing.
    pub country: String,
    /// The code of the ward that it is or lies in, or 0.
    pub ward: u16,
    /// The town that it lies in, or nothing.
    pub town: String,
    /// A town's 丁目 and 小字.
    pub parts: Vec<Part>,
    /// The postal codes that mean it.
    pub postal_codes: Vec<u32>,
    /// Its id, or nothing if that is made of its kind, its place and its name.
    pub id: String,
    /// What other databases call it, as `scheme=id` joined by `|`.
    pub external_ids: String,
}
