//! Kyoto's addresses, which name a crossing of its grid and the way to go from there.

use crate::gazetteer::{Gazetteer, Level, Point, Precision};
use crate::text::script::{is_kanji, starts_with_any};

/// Up is north and down is south. The longer come first, and が is folded to ケ.
const WAYS: &[&str] = &[
    "上ケる",
    "下ケる",
    "上ケル",
    "下ケル",
    "上る",
    "下る",
    "上ル",
    "下ル",
    "東入る",
    "西入る",
    "東入ル",
    "西入ル",
    "東入",
    "西入",
    "北東角",
    "北西角",
    "南東角",
    "南西角",
    "角",
];
/// The longest that the name of a street that we do not know may be.
const LONGEST_STREET: usize = 6;

/// The streets of an address.
pub(super) struct Directions {
    pub length: usize,
    /// The first street that it names.
    pub street: u32,
    /// NaN unless both streets are known, and cross.
    pub crossing: Point,
}

/// Reads 東洞院通六角下る, 四条通烏丸 or 寺町三条上ル東入 at the start of a text.
pub(super) fn directions(gazetteer: &Gazetteer, text: &[char]) -> Option<Directions> {
    let (first_length, street) = street(gazetteer, text)?;
    let says_street = text[..first_length].contains(&'通');
    let mut length = first_length + usize::from(text.get(first_length) == Some(&' '));
    let mut crossing = Point::NOWHERE;
    if let Some((second_length, second)) = self::street(gazetteer, &text[length..]) {
        length += second_length;
        crossing = cross(gazetteer.point(street), gazetteer.point(second));
    } else if says_street {
        let is_unknown_street = |&n: &usize| is_kanji(text.get(length + n - 1));
        let mut lengths = (2..=LONGEST_STREET).take_while(is_unknown_street);
        length += lengths.find(|n| starts_with_any(&text[length + n..], WAYS).is_some())?;
    } else {
        return None;
    }
    let streets_end = length;
    while let Some(way) = starts_with_any(&text[length..], WAYS) {
        length += way;
    }
    let is_address = length > streets_end || (says_street && crossing.lat.is_finite());
    is_address.then_some(Directions { length, street, crossing })
}

/// The length and entity of the street that a text starts with.
fn street(gazetteer: &Gazetteer, text: &[char]) -> Option<(usize, u32)> {
    let names = gazetteer.names.prefixes(text.iter().copied());
    let (length, name) =
        names.filter(|&(_, name)| gazetteer.profile(name).has(Level::GridStreet)).last()?;
    Some((length, gazetteer.spelled_at(name, Level::GridStreet).next()?))
}

/// A street that runs north has only a longitude, and one that runs east only a latitude.
fn cross(a: Point, b: Point) -> Point {
    let (east_west, north_south) = if a.lat.is_finite() { (a, b) } else { (b, a) };
    let (lat, lon) = (east_west.lat, north_south.lon);
    let is_crossing = lat.is_finite() && lon.is_finite();
    if is_crossing {
        Point { lat, lon, precision: Precision::Neighborhood }
    } else {
        Point::NOWHERE
    }
}
