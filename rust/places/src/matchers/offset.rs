//! A direction and a distance after a name: 帯広駅から西へ10キロ, 銚子の東40キロ.

use std::sync::LazyLock;

use geoloc_core::text::is_digit;
use regex::Regex;

use crate::text::script::small_number;

const LONGEST: usize = 24;
const FARTHEST_KM: f32 = 2000.0;
/// A stated distance is off by up to this share of itself, since compass points are coarse.
const ERROR: f32 = 0.3;

/// The direction comes first or last, or is only "offshore". の is folded to ノ.
static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
    let way = "[東西南北]{1,3}";
    let number = r"[0-9]+(?:,[0-9]{3})?(?:\.[0-9]+)?|[〇一二三四五六七八九十百千]+";
    let distance = format!("(?:約|およそ)? ?({number}) ?(km|キロ|メートル|m)");
    let sea = "ノ?沖合?";
    let way_first = format!("(?:({way})(?:方向|方|側)?(?:{sea})?|{sea})(?:へ|に|ノ|、)?{distance}");
    let way_last = format!("{distance}(?:メートル)?(?:ほど|くらい)?({way})");
    Regex::new(&format!("^(?:から|より|ノ)?、?(?:{way_first}|{way_last})")).expect("it is valid")
});

/// How far from a place the text speaks of, in kilometres.
#[derive(Clone, Copy)]
pub(crate) struct Offset {
    pub north_and_east: [f32; 2],
    /// How far off that may be.
    pub error: f32,
}

/// The offset that folded text states after a name that ends at `end`, or with its 沖.
pub(crate) fn after(text: &[char], end: usize) -> Option<Offset> {
    read(&text[end..]).or_else(|| (text[end - 1] == '沖').then(|| read(&text[end - 1..]))?)
}

fn read(after: &[char]) -> Option<Offset> {
    let after = &after[..after.len().min(LONGEST)];
    if !matches!(after.first(), Some('か' | 'よ' | 'ノ' | '東' | '西' | '南' | '北' | '沖'))
        || !after.windows(2).any(|pair| is_digit(pair[0]) && "kmキメ ".contains(pair[1]))
    {
        return None;
    }
    let written: String = after.iter().collect();
    let found = OFFSET.captures(&written)?;
    let group =
        |first: usize, last: usize| found.get(first).or(found.get(last)).map(|g| g.as_str());
    let per_km = if matches!(group(3, 5)?, "km" | "キロ") { 1.0 } else { 1000.0 };
    let km = Some(number(group(2, 4)?)? / per_km).filter(|&km| km <= FARTHEST_KM)?;
    Some(match group(1, 6) {
        Some(way) => {
            Offset { north_and_east: heading(way)?.map(|unit| km * unit), error: ERROR * km }
        }
        None => Offset { north_and_east: [0.0; 2], error: km },
    })
}

fn number(written: &str) -> Option<f32> {
    let in_kanji = || Some(small_number(&written.chars().collect::<Vec<_>>())?.0.into());
    written.replace(',', "").parse().ok().or_else(in_kanji)
}

/// The unit vector of a compass point. 北北東 lies halfway between 北 and 北東.
fn heading(way: &str) -> Option<[f32; 2]> {
    way.chars().rev().try_fold([0.0_f32; 2], |[north, east], c| {
        let north = north + f32::from(c == '北') - f32::from(c == '南');
        let east = east + f32::from(c == '東') - f32::from(c == '西');
        let length = north.hypot(east);
        (length > 0.0).then(|| [north / length, east / length])
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::chars;

    fn rounded(text: &str) -> Option<[i32; 2]> {
        let offset = super::read(&chars(&crate::folded(text)))?;
        Some(offset.north_and_east.map(|km| (10.0 * km).round() as i32))
    }

    #[test]
    fn reads_the_way_and_the_distance_in_either_order() {
        assert_eq!(rounded("から南へ約3km"), Some([-30, 0]));
        assert_eq!(rounded("の北北東10キロ"), Some([92, 38]));
        assert_eq!(rounded("から500mほど西"), Some([0, -5]));
        assert_eq!(rounded("から西へ二十キロ"), Some([0, -200]));
        assert_eq!(rounded("の東の沖合1,000キロ"), Some([0, 10_000]));
        assert_eq!(rounded("沖40キロ"), Some([0, 0]));
        assert_eq!(rounded("から5キロ"), None);
        assert_eq!(rounded("の南北5キロ"), None);
    }
}
