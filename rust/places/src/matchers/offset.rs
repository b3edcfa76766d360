//! A direction and a distance after a name: 帯広駅から西へ10キロ, 銚子の東40キロ.

use std::sync::LazyLock;

use regex::Regex;

const LONGEST: usize = 24;
const FARTHEST_KM: f32 = 2000.0;

/// The direction comes first or last. の is folded to ノ.
static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
    let way = "[東西南北]{1,3}";
    let distance = "(?:約|およそ)? ?([0-9]+(?:\\.[0-9]+)?) ?(km|キロ|メートル|m)";
    let way_first = format!("({way})(?:方向|方|側|沖合?)?(?:へ|に|ノ|、)?{distance}");
    let way_last = format!("{distance}(?:メートル)?(?:ほど|くらい)?({way})");
    Regex::new(&format!("^(?:から|より|ノ)?、?(?:{way_first}|{way_last})")).expect("it is valid")
});

/// The kilometres to the north and to the east that folded text, just after a name, states.
pub(crate) fn read(after: &[char]) -> Option<[f32; 2]> {
    let after = &after[..after.len().min(LONGEST)];
    if !matches!(after.first(), Some('か' | 'よ' | 'ノ' | '東' | '西' | '南' | '北'))
        || !after.windows(2).any(|pair| pair[0].is_ascii_digit() && "kmキメ ".contains(pair[1]))
    {
        return None;
    }
    let written: String = after.iter().collect();
    let found = OFFSET.captures(&written)?;
    let group =
        |first: usize, last: usize| found.get(first).or(found.get(last)).map(|g| g.as_str());
    let (way, number, unit) = (group(1, 6)?, group(2, 4)?, group(3, 5)?);
    let km =
        number.parse::<f32>().ok()? / if matches!(unit, "km" | "キロ") { 1.0 } else { 1000.0 };
    let [north, east] = heading(way)?;
    (km <= FARTHEST_KM).then_some([km * north, km * east])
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
        super::read(&chars(&crate::folded(text))).map(|km| km.map(|km| (10.0 * km).round() as i32))
    }

    #[test]
    fn reads_the_way_and_the_distance_in_either_order() {
        assert_eq!(rounded("から南へ約3km"), Some([-30, 0]));
        assert_eq!(rounded("の北北東10キロ"), Some([92, 38]));
        assert_eq!(rounded("から500mほど西"), Some([0, -5]));
        assert_eq!(rounded("から5キロ"), None);
        assert_eq!(rounded("の南北5キロ"), None);
    }
}
