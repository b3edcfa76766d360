//! Whatever number follows an address, or leads a reversed one, is a house number.

use std::ops::Range;

use geoloc_core::text::{Number, is_digit};

use crate::gazetteer::{Gazetteer, Level};
use crate::text::Text;
use crate::text::script::{Script, digits, is_dash, is_numeral, small_number, starts_with_any};

/// The most letters of a 小字 that may stand between a town and the number: 吉倉ヨ234.
const LONGEST_KOAZA: usize = 8;
const LONGEST_BUILDING: usize = 24;
const LONGEST_TOWN: usize = 32;
const LONGEST_NUMBER: usize = 64;
/// The most characters that may stand between a town and a number that is set off from it.
const LONGEST_GAP: usize = 12;
/// A number before one of these counts or measures something.
const UNITS: &[&str] = &[
    "年",
    "月",
    "日",
    "時",
    "分",
    "秒",
    "人",
    "名",
    "頭",
    "匹",
    "件",
    "回",
    "度",
    "円",
    "歳",
    "才",
    "台",
    "棟",
    "戸",
    "世帯",
    "階",
    "泊",
    "位",
    "万",
    "区",
    "市",
    "県",
    "店",
    "社",
    "号線",
    "号機",
    "番線",
    "条",
    "弱",
    "強",
    "km",
    "キロ",
    "m",
    "メートル",
    "cm",
    "センチ",
    "%",
    ":",
    "/",
    "ケ",
    "か月",
];

/// The span of the house number in folded text that goes on at `end`, where an address ends.
///
/// Only after a `town` may the number be in kanji, or come after a 小字.
pub(crate) fn after(text: &[char], end: usize, is_town: bool) -> Option<Range<usize>> {
    if !text[end..].iter().take(LONGEST_KOAZA + 2).any(|&c| is_digit(c)) {
        return None;
    }
    let koaza_after = |end: usize| {
        let start = end + starts_with_any(&text[end..], &[" ", "ノ", "-"]).unwrap_or(0);
        start..start + letters(&text[start..], LONGEST_KOAZA)
    };
    let mut koaza = koaza_after(end);
    let mut is_town = is_town || text[koaza.clone()].contains(&'字');
    if let Some(length) = chome(&text[koaza.end..]) {
        (koaza, is_town) = (koaza_after(koaza.end + length), true);
    }
    let first = *text.get(koaza.end).filter(|&&c| is_digit(c))?;
    let span = number_at(text, koaza.end);
    let rest = &text[span.end..];
    let has_parts = text[span.clone()].iter().any(|&c| !is_digit(c) && c != '.');
    let is_marked = has_parts || matches!(rest.first(), Some('番' | '号'));
    let starts_word =
        is_numeral(first) && rest.first().is_some_and(|c| Script::of(*c) != Script::Mark);
    let is_quantity = starts_with_any(rest, UNITS).is_some() && !(has_parts && is_town);
    let is_plain_house = (is_town || (koaza.is_empty() && first.is_ascii_digit())) && !starts_word;
    ((is_marked || is_plain_house) && !is_quantity).then_some(span)
}

/// The first number soon after a town, if it may be a house's: 河井町(23), 河井町で、番地は23-15.
///
/// It is too doubtful to give a point, but not to be masked.
pub(crate) fn set_off(text: &[char], end: usize) -> Option<Range<usize>> {
    let end = end + chome(&text[end..]).unwrap_or(0);
    let length = text[end..].iter().take(LONGEST_GAP).position(char::is_ascii_digit)?;
    let (gap, span) = (&text[end..end + length], number_at(text, end + length));
    let has_parts = text[span.clone()].iter().any(|c| is_dash(Some(c)));
    let is_labelled = gap.windows(2).any(|pair| matches!(pair, ['番', '地'] | ['n', 'o']));
    let is_joined = gap.iter().all(|&c| Script::of(c) == Script::Mark) || is_dash(gap.last());
    let is_quantity = starts_with_any(&text[span.end..], UNITS).is_some();
    (has_parts || (is_labelled || is_joined) && !is_quantity).then_some(span)
}

fn number_at(text: &[char], start: usize) -> Range<usize> {
    start..start + Number::read(&text[start..text.len().min(start + LONGEST_NUMBER)]).length
}

/// The number that may follow a house number which ends at `end`: the 12 of 3字12, or a room's.
pub(crate) fn further(text: &[char], end: usize) -> Option<Range<usize>> {
    if let ['〜' | '~', '0'..='9', ..] = text[end..] {
        return Some(number_at(text, end + 1));
    }
    let mut start =
        end + starts_with_any(&text[end..], &["番地 ", "番地", "号 ", "号", " "]).unwrap_or(0);
    let building = letters(&text[start..], LONGEST_BUILDING);
    let is_lot = text[start..start + building] == ['字'];
    start += building + usize::from(text.get(start + building) == Some(&' '));
    let is_room = (3..=4).contains(&digits(&text[start..]));
    let span = number_at(text, start);
    let is_quantity = starts_with_any(&text[span.end..], UNITS).is_some();
    (!span.is_empty() && (is_lot || is_room && !is_quantity)).then_some(span)
}

/// The span of the number at `start`, if a town and then a municipality follow it.
///
/// Few towns are listed in Latin letters, so there any name before a comma will do.
pub(crate) fn leading(text: &Text, gazetteer: &Gazetteer, start: usize) -> Option<Range<usize>> {
    let chars = &text.folded;
    let past_comma = |at: usize| starts_with_any(&chars[at..], &[", ", ",", "、"]).map(|n| at + n);
    let past_break = |at: usize| past_comma(at).or((chars.get(at) == Some(&' ')).then_some(at + 1));
    let names = |at: usize, level: Level| {
        text.hits_at(at).iter().filter(move |hit| gazetteer.profile(hit.name).has(level))
    };
    let is_municipality = |at: usize| {
        names(at, Level::Municipality).chain(names(at, Level::Ward)).any(|hit| hit.length > 1)
    };
    let is_joined = |at: usize| chars[at].is_ascii_digit() || is_dash(chars.get(at));
    let end = (start..chars.len()).take(LONGEST_TOWN).take_while(|&at| is_joined(at)).last()? + 1;
    let town = past_break(end)?;
    let is_address = if text.script(town) == Script::Latin {
        let comma = chars[town..].iter().take(LONGEST_TOWN).position(|&c| c == ',')?;
        past_comma(town + comma).is_some_and(is_municipality)
    } else {
        let past_chome = |end: usize| end + chome(&chars[end..]).unwrap_or(0);
        let mut ends = names(town, Level::Town).filter_map(|hit| past_break(past_chome(hit.end())));
        ends.any(is_municipality)
    };
    let is_time_or_date = matches!(chars[..start].last(), Some(':' | '/' | '.'));
    (is_address && !is_time_or_date).then_some(start..end)
}

/// The length of the 2丁目 or the like that a text starts with.
fn chome(text: &[char]) -> Option<usize> {
    let (_, length) = small_number(text)?;
    Some(length + starts_with_any(&text[length..], &["丁目", " 丁目", "丁", "地割"])?)
}

/// The length of the name of a 小字 or a building that a text starts with.
fn letters(text: &[char], most: usize) -> usize {
    let is_letter = |c: &&char| match Script::of(**c) {
        Script::Hiragana => !"でにはをともへやかた".contains(**c),
        Script::Mark => **c == '・',
        _ => !is_digit(**c),
    };
    text.iter().take(most).take_while(is_letter).count()
}

/// The numbers of a house number, such as 3, 1 and 12 for 3-1-12.
pub(crate) fn numbers(mut written: &[char]) -> Vec<u16> {
    let mut numbers = Vec::new();
    while !written.is_empty() {
        let number = small_number(written);
        numbers.extend(number.map(|(value, _)| value));
        written = &written[number.map_or(1, |(_, length)| length)..];
    }
    numbers
}

#[cfg(test)]
mod tests {
    use crate::testing::chars;

    fn house(after_town: &str) -> Option<String> {
        let text = chars(&crate::folded(&format!("町{after_town}")));
        super::after(&text, 1, true).map(|span| text[span].iter().collect())
    }

    #[test]
    fn finds_the_number_in_any_spelling() {
        for (text, number) in [
            ("45に住む", "45"),
            (" 7―12で", "7―12"),
            ("2丁目 3-4", "3-4"),
            ("ヨ81", "81"),
            ("五の十二", "五ノ十二"),
            ("2番10号", "2番10"),
            ("森廻り87", "87"),
        ] {
            assert_eq!(house(text).as_deref(), Some(number), "{text}");
        }
    }

    #[test]
    fn a_lot_or_a_room_may_follow() {
        let further = |text| super::further(&chars(text), 0);
        assert_eq!([further("字12-1"), further("号 コーポ山502")], [Some(1..5), Some(6..9)]);
        assert_eq!([further(" 家族3人"), further("から200m")], [None, None]);
    }

    #[test]
    fn a_quantity_is_no_house_number() {
        for text in ["10時ごろ", " クマ1頭", "で3人", "一帯", "2丁目"] {
            assert_eq!(house(text), None, "{text}");
        }
        assert_eq!(super::numbers(&chars("十二番3号")), [12, 3]);
    }
}
