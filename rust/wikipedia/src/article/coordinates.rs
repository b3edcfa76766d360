//! The latitude and longitude that wikitext gives for its own subject.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;

static TEMPLATE: LazyLock<Regex> = pattern!(r"\{\{ ?([Cc]oord|ウィキ座標[^|{}]{0,9}) ?\|[^{}]*");
static FIELD: LazyLock<Regex> = pattern!(r"\| *[緯経]度[度分秒]? *= *-?[0-9][0-9.]*");
static SOUTH_OR_WEST: LazyLock<Regex> = pattern!(r"= *[SW] *[|}\n]");

/// From a template that shows beside the title or stands in the lead, else from the infobox.
pub(super) fn point(wikitext: &str, lead: &str) -> Option<[f64; 2]> {
    let own = |found: &regex::Match| found.start() < lead.len() || found.as_str().contains("title");
    let mut templates = TEMPLATE.find_iter(wikitext).filter(own);
    templates.find_map(|found| from_template(found.as_str())).or_else(|| from_fields(lead))
}

/// Reads `35.7|139.8`, or degrees with any minutes and seconds before each of `N` and `E`.
fn from_template(template: &str) -> Option<[f64; 2]> {
    if template.contains("globe:") {
        return None;
    }
    let (mut point, mut numbers) = (Vec::new(), Vec::new());
    for part in template.split('|').map(str::trim) {
        let sign = match part {
            "N" | "E" => 1.0,
            "S" | "W" => -1.0,
            _ => {
                numbers.extend(part.parse::<f64>());
                continue;
            }
        };
        point.push(sign * degrees(&std::mem::take(&mut numbers))?);
    }
    if point.is_empty() { numbers } else { point }.try_into().ok()
}

fn from_fields(lead: &str) -> Option<[f64; 2]> {
    let mut numbers = [Vec::new(), Vec::new()];
    for field in FIELD.find_iter(lead) {
        let (name, value) = field.as_str().split_once('=')?;
        numbers[usize::from(name.contains('経'))].push(value.trim().parse().ok()?);
    }
    let mut point = [degrees(&numbers[0])?, degrees(&numbers[1])?];
    for field in SOUTH_OR_WEST.find_iter(lead) {
        let degrees = &mut point[usize::from(field.as_str().contains('W'))];
        *degrees = -degrees.abs();
    }
    Some(point)
}

fn degrees(numbers: &[f64]) -> Option<f64> {
    let (whole, parts) = numbers.split_first().filter(|(_, parts)| parts.len() <= 2)?;
    let fraction = parts.iter().rev().fold(0.0, |smaller, part| (part + smaller) / 60.0);
    Some(whole + fraction.copysign(*whole))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notation_gives_its_point() {
        for (text, expected) in [
            ("{{Coord|35.5|139.25|display=title}}", Some([35.5, 139.25])),
            ("{{ウィキ座標2段度分秒|35|30|0|S|138|15||E|region:AU}}", Some([-35.5, 138.25])),
            (
                "|緯度度=41|緯度分=30|緯度秒=|経度度=87|E(東経)及びW(西経) = W\n",
                Some([41.5, -87.0]),
            ),
            ("|緯度度=-35|緯度分=30|経度度=138", Some([-35.5, 138.0])),
            ("{{Coord|format=dms|display=title}}", None),
            ("{{Coord|35|N|139|E|globe:moon}}", None),
        ] {
            assert_eq!(point(text, text), expected, "{text}");
        }
        assert_eq!(point("==遺跡==\n{{Coord|35|139}}", ""), None);
    }
}
