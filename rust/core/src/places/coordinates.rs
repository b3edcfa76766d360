//! Written coordinates: 35.6812, 139.7671 or 北緯35度41分 東経139度46分.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::atlas::{Atlas, Level, Point, precision};
use super::meaning::{Match, NO_NAME, Pattern};
use super::script::{digits, ends_with_any};

/// The longest that a pair is written.
const LONGEST: usize = 64;
/// A point this far from every town is at sea or abroad.
const JAPAN_KM: f32 = 20.0;
/// A point this far from every city that we know has no country.
const ABROAD_KM: f32 = 60.0;
/// A pair without labels needs this many decimals to be told from other numbers.
const BARE_DECIMALS: i32 = 3;

/// Two angles, and what stands between them. NFKC has made ″ into ′′.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"([0-9]{1,3}(?:\.[0-9]+)?)";
    let angle =
        format!(r#"{number}(?:[度°] ?(?:{number}[分'′’] ?(?:{number}(?:秒|["”]|′′|'')?)?)?)?"#);
    Regex::new(&format!("^{angle}([^0-9]{{1,14}}){angle}")).expect("the pattern is valid")
});

/// An angle, and the size of its last digit, in degrees.
#[derive(Clone, Copy)]
struct Angle {
    degrees: f64,
    step: f64,
}

/// The pair at the start of `text`, which is a digit. `before` is the text up to there.
pub(super) fn read(atlas: &Atlas, before: &[char], text: &[char]) -> Option<Match> {
    let whole = digits(text);
    if whole > 3
        || !matches!(text.get(whole), Some('.' | '度' | '°'))
        || before.last() == Some(&'.')
    {
        return None;
    }
    let written: String = text.iter().take(LONGEST).collect();
    let pair = PAIR.captures(&written)?;
    let (first, between, second) = (angle(&pair, 1)?, &pair[4], angle(&pair, 5)?);
    let step = first.step.max(second.step);
    let is_labelled = ["経", "緯", "lon", "lng", "lat"].iter().any(|label| between.contains(label))
        || matches!(
            between.trim_matches([' ', ',', '、', '/', '°']),
            "n" | "s" | "e" | "w" | "n e"
        );
    let is_bare = between.trim_matches([' ', ',', '、', '/', '-']).is_empty();
    if !(is_labelled && step < 0.5 || is_bare && step <= 1.01 * 0.1_f64.powi(BARE_DECIMALS)) {
        return None;
    }
    let after = &written[pair[0].len()..];
    let is_south =
        ends_with_any(before, &["南緯", "南緯 ", "-"]).is_some() || between.starts_with('s');
    let is_west =
        between.contains("西経") || between.ends_with(['-', 'w']) || after.starts_with('w');
    let signed =
        |angle: Angle, negative| if negative { -angle.degrees } else { angle.degrees } as f32;
    let (mut lat, mut lon) = (signed(first, is_south), signed(second, is_west));
    if lat > 90.0 {
        (lat, lon) = (lon, lat);
    }
    let precision = match step {
        ..0.002 => precision::POINT,
        ..0.02 => precision::NEIGHBORHOOD,
        _ => precision::MUNICIPALITY,
    };
    let point = Point { lat, lon, precision };
    let (nearest, km) = atlas.nearest(point, ABROAD_KM)?;
    let entity = match atlas.level(nearest) {
        Level::Town if km < JAPAN_KM => atlas.government_of(nearest)?,
        Level::CityAbroad => nearest,
        _ => return None,
    };
    Match::new(atlas, Pattern::Code, pair[0].chars().count(), NO_NAME, [(entity, point)])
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
