//! Whatever number follows an address is a house number.

use std::ops::Range;

use geoloc_core::text::{Number, is_digit};

use crate::text::script::{Script, is_numeral, small_number, starts_with_any};

/// The most letters of a 小字 that may stand between a town and the number: 吉倉ヨ234.
const LONGEST_KOAZA: usize = 8;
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
    let mut start = end + starts_with_any(&text[end..], &[" ", "ノ", "-"]).unwrap_or(0);
    let is_letter = |c: &&char| !is_digit(**c) && Script::of(**c).is_of_nouns();
    let koaza = text[start..].iter().take(LONGEST_KOAZA).take_while(is_letter).count();
    start += koaza;
    if let Some((_, length)) = small_number(&text[start..])
        && let Some(chome) =
            starts_with_any(&text[start + length..], &["丁目", " 丁目", "丁", "地割"])
    {
        return after(text, start + length + chome, true);
    }
    let first = *text.get(start).filter(|&&c| is_digit(c))?;
    let span = start..start + Number::read(&text[start..]).length;
    let rest = &text[span.end..];
    let has_parts = text[span.clone()].iter().any(|&c| !is_digit(c) && c != '.');
    let is_marked = has_parts || matches!(rest.first(), Some('番' | '号'));
    let starts_word =
        is_numeral(first) && rest.first().is_some_and(|c| Script::of(*c) != Script::Mark);
    let is_quantity = starts_with_any(rest, UNITS).is_some() && !(has_parts && is_town);
    let is_plain_house = (is_town || (koaza == 0 && first.is_ascii_digit())) && !starts_word;
    ((is_marked || is_plain_house) && !is_quantity).then_some(span)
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
        ] {
            assert_eq!(house(text).as_deref(), Some(number), "{text}");
        }
    }

    #[test]
    fn a_quantity_is_no_house_number() {
        for text in ["10時ごろ", " クマ1頭", "で3人", "一帯", "2丁目"] {
            assert_eq!(house(text), None, "{text}");
        }
        assert_eq!(super::numbers(&chars("十二番3号")), [12, 3]);
    }
}
