//! Written coordinates: 35.6812, 139.7671 or 北緯35度41分 東経139度46分, and those in links to maps.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Match, Matcher, Matches, Meaning, NO_NAME, Source};
use crate::gazetteer::{Gazetteer, Level, Point, Precision};
use crate::text::Text;
use crate::text::script::{digits, ends_with_any, starts_with_any};

/// The longest that a pair is written.
const LONGEST: usize = 64;
/// A point this far from every town is at sea or abroad.
const JAPAN_KM: f32 = 20.0;
/// A point this far from every city that we know has no country.
const ABROAD_KM: f32 = 60.0;
/// A pair without labels needs this many decimals to be told from other numbers.
const BARE_DECIMALS: i32 = 3;

/// What a link to a map holds, and how far before its coordinates.
const MAP_LINKS: &[&str] = &["map", "earth", "geo:", "ll=", "lat="];
const LONGEST_LINK: usize = 400;

/// Two angles, and what stands between them. NFKC has made ″ into ′′, and ˚ and ゜ into a space and a ring.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"([0-9]{1,3}(?:\.[0-9]+)?)";
    let angle = format!(
        r#"{number}(?:(?:[度°od]| ?deg| [\u030a\u309a]) ?(?:{number}(?:[分'′’‘m]| \u0301) ?(?:{number}(?:[秒s"”“]| \u030b|′′|''|’’|‘‘)?)?)?)?"#
    );
    Regex::new(&format!("^{angle}(%2c%20|%2c|%7e|!4d|[^0-9]{{1,14}}){angle}"))
        .expect("the pattern is valid")
});

/// The same groups, where only letters show that the numbers are angles: 35-19-01N 139-32-09E.
static LETTERED_PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let angle = r"([0-9]{1,3})[-: ]([0-9]{1,2})[-: ]([0-9]{1,2}(?:\.[0-9]+)?)";
    Regex::new(&format!("^{angle} ?(n[,/ ]*){angle}")).expect("the pattern is valid")
});

/// An angle, and the size of its last digit, in degrees.
#[derive(Clone, Copy)]
struct Angle {
    degrees: f64,
    step: f64,
}

pub(super) struct Coordinates;

impl Matcher for Coordinates {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        let splits = text.numbers.iter().map(|&start| text.folded.split_at(start));
        let plain = splits.filter_map(|(before, rest)| read(gazetteer, before, rest));
        plain.chain(in_links(text, gazetteer)).for_each(|pair| matches.add_whole(pair));
    }
}

/// The pins of links to maps, or the middle of the view of a link that has no pin.
fn in_links(text: &Text, gazetteer: &Gazetteer) -> Vec<Match> {
    let links = &text.with_contacts;
    let is_hidden = |&at: &usize| links[at].is_ascii_digit() && text.folded[at] == ' ';
    let starts = (1..links.len()).filter(is_hidden).filter(|&at| !links[at - 1].is_ascii_digit());
    let splits = starts.map(|at| links.split_at(at)).filter(|(before, _)| is_map_link(before));
    let pairs: Vec<_> = splits.filter_map(|(before, rest)| read(gazetteer, before, rest)).collect();

    let is_one_link = |a: &Match, b: &Match| {
        links.get(a.span.end..b.span.start).is_none_or(|gap| !gap.contains(&' '))
    };
    // A view is written /@35.1,139.2 or #map=9/35.1/139.2.
    let is_pin = |pair: &Match| !matches!(links[..pair.span.start], [.., '@' | '/']);
    let kept = pairs.chunk_by(is_one_link).flat_map(|link| {
        let has_pin = link.iter().any(is_pin);
        link.iter().filter(move |pair| is_pin(pair) || !has_pin)
    });
    kept.cloned().collect()
}

/// Whether a text ends inside a link to a map.
fn is_map_link(before: &[char]) -> bool {
    let length = before.iter().rev().take(LONGEST_LINK).take_while(|&&c| c != ' ').count();
    (before.len() - length..before.len())
        .any(|at| starts_with_any(&before[at..], MAP_LINKS).is_some())
}

/// The pair at the start of `text`, which is a digit. `before` is the text up to there.
fn read(gazetteer: &Gazetteer, before: &[char], text: &[char]) -> Option<Match> {
    let whole = digits(text);
    let pattern = match text[whole..] {
        _ if whole > 3 || before.last() == Some(&'.') => return None,
        ['.' | '度' | '°' | 'o' | 'd', ..] | [' ', 'd' | '\u{30a}' | '\u{309a}', ..] => &PAIR,
        ['-' | ':' | ' ', ..] if text.iter().take(LONGEST / 4).any(|&c| c == 'n') => &LETTERED_PAIR,
        _ => return None,
    };
    let written: String = text.iter().take(LONGEST).collect();
    let pair = pattern.captures(&written)?;
    let (first, between, second) = (angle(&pair, 1)?, &pair[4], angle(&pair, 5)?);
    let step = first.step.max(second.step);
    let is_labelled = ["経", "緯", "lon", "lng", "lat", "%2c", "%7e", "!4d"]
        .iter()
        .any(|label| between.contains(label))
        || matches!(
            between.trim_matches([' ', ',', '、', '/', '°']),
            "n" | "s" | "e" | "w" | "n e" | "北" | "南" | "東"
        );
    let is_bare = between.trim_matches([' ', ',', '、', '/', '-', '+', '~']).is_empty();
    if !(is_labelled && step < 0.5 || is_bare && step <= 1.01 * 0.1_f64.powi(BARE_DECIMALS)) {
        return None;
    }
    let after = &written[pair[0].len()..];
    let is_south = ends_with_any(before, &["南緯", "南緯 ", "-"]).is_some()
        || between.trim_start().starts_with(['s', '南']);
    let is_west =
        between.contains("西経") || between.ends_with(['-', 'w']) || after.starts_with('w');
    let signed =
        |angle: Angle, negative| if negative { -angle.degrees } else { angle.degrees } as f32;
    let (mut lat, mut lon) = (signed(first, is_south), signed(second, is_west));
    if lat > 90.0 {
        (lat, lon) = (lon, lat);
    }
    let precision = match step {
        ..0.002 => Precision::Point,
        ..0.02 => Precision::Neighborhood,
        _ => Precision::Municipality,
    };
    let point = Point { lat, lon, precision };
    let label = ends_with_any(before, &["北緯", "南緯", "n"]).filter(|_| is_labelled);
    let span = before.len() - label.unwrap_or(0)..before.len() + pair[0].chars().count();
    let meaning = Meaning { point, ..Meaning::of(holder(gazetteer, point)?, gazetteer) };
    Match::settled(span, Source::Coordinates, NO_NAME, [meaning])
}

/// The ward, municipality or city abroad that a point is in.
fn holder(gazetteer: &Gazetteer, point: Point) -> Option<u32> {
    let (nearest, km) = gazetteer.nearest(point, ABROAD_KM)?;
    match gazetteer.level(nearest) {
        Level::Town if km < JAPAN_KM => gazetteer.government_of(nearest),
        Level::CityAbroad => Some(nearest),
        _ => None,
    }
}

/// The angle whose degrees, minutes and seconds are the three groups from `first` on.
fn angle(pair: &Captures, first: usize) -> Option<Angle> {
    let mut angle = Angle { degrees: 0.0, step: 1.0 };
    for (group, unit) in (first..).zip([1.0, 1.0 / 60.0, 1.0 / 3600.0]) {
        if let Some(number) = pair.get(group).map(|number| number.as_str()) {
            let decimals = number.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            angle.degrees += unit * number.parse::<f64>().ok()?;
            angle.step = unit * 0.1_f64.powi(decimals as i32);
        }
    }
    (angle.degrees <= 180.0).then_some(angle)
}

#[cfg(test)]
mod tests {
    use super::Coordinates;
    use crate::testing::{gazetteer, matches};

    #[test]
    fn reads_a_pair_in_many_spellings() {
        for text in [
            "N35.01 E135.77",
            "35-00-36N 135-46-12E",
            "35 deg 0' 36\" N, 135 deg 46' 12\" E",
            "https://example.com/maps?cp=35.0100~135.7700",
            "35˚ 00’ 36’’N 135˚ 46’ 12’’E",
            "https://maps.example.com/?q=35.0100%2C135.7700",
            "https://example.com/map#15/35.0100/135.7700/",
            "https://example.com/maps/place/X/@35.0000,135.7600,12z/data=!3d35.0100!4d135.7700",
            "https://example.com/?mlat=35.0100&mlon=135.7700#map=12/35.0000/135.7600",
        ] {
            let found = matches(&gazetteer(), &Coordinates, text);
            assert_eq!(found.len(), 1, "{text}");
            let point = found[0].meanings[0].point;
            assert!((point.lat - 35.01).abs() + (point.lon - 135.77).abs() < 1e-3, "{text}");
        }
    }

    #[test]
    fn other_pairs_of_numbers_are_not_read() {
        for text in ["35.01, 135.77", "35:00:36 135:46:12", "https://example.com/35.0100/135.7700"]
        {
            assert!(matches(&gazetteer(), &Coordinates, text).is_empty(), "{text}");
        }
    }
}
