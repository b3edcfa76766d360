//! The 丁目 or 小字 after a town. They are looked up under their town, and are no names themselves.

use crate::gazetteer::{Gazetteer, houses};
use crate::matchers::{Meaning, house_number};
use crate::text::fold;
use crate::text::script::{
    digits, in_kanji, is_dash, is_kanji, is_numeral, small_number, starts_with_any,
};

/// The longest that a part is written.
const LONGEST: usize = 12;
const LONGEST_KOAZA: usize = 6;

/// Those of `towns` that have the part that `text` starts with, each at that part's point.
/// `before` ends with their name.
///
/// Also gives the part's length, which is 0 for the 3 of 3-1-2: house numbers stay out of mentions.
pub(super) fn refined(
    gazetteer: &Gazetteer,
    towns: &[u32],
    (before, after): (&[char], &[char]),
) -> Option<(usize, Vec<Meaning>)> {
    let skipped = starts_with_any(after, &["町字", "小字", "字", " 字", " "]).unwrap_or(0);
    let text = &after[skipped..after.len().min(skipped + LONGEST)];
    let mut spelled = in_kanji(text);
    spelled.retain(|&(c, end)| c != ' ' || text.get(end) != Some(&'丁'));
    let number = spelled.iter().take_while(|&&(c, _)| is_numeral(c)).count();
    let mut is_abbreviated = false;
    if number > 0 {
        let end = spelled[number - 1].1;
        is_abbreviated = is_dash(text.get(end)) || text.get(end) == Some(&'ノ');
        let is_sakai = text.get(end) == Some(&'丁') && text.get(end + 1) != Some(&'目');
        let is_bare = is_grid(before) && !is_kanji(spelled.get(number).map(|(c, _)| c));
        if is_abbreviated || is_sakai || is_bare {
            let end = end + usize::from(is_sakai);
            spelled.truncate(number);
            spelled.extend([('丁', end), ('目', end)]);
        }
    }
    let (mut longest, mut places) = (0, Vec::new());
    for &town in towns {
        for number in gazetteer.parts(town) {
            let part = gazetteer.part_text(number);
            let mut written = spelled.iter().map(|&(c, _)| c);
            if part.chars().map(fold).all(|c| written.next() == Some(c)) && !part.is_empty() {
                let end = spelled[part.chars().count() - 1].1;
                // A 小字 of one character, such as ロ or 南, needs its mark or its house number.
                if part.chars().count() == 1
                    && !after[..skipped].contains(&'字')
                    && digits(&text[end..]) == 0
                {
                    continue;
                }
                if end > longest {
                    longest = end;
                    places.clear();
                }
                if end == longest {
                    let point = gazetteer.part_point(number);
                    places.push(Meaning {
                        part: Some(number),
                        point,
                        ..Meaning::of(town, gazetteer)
                    });
                }
            }
        }
    }
    to_houses(gazetteer, &mut places, after, skipped + longest);
    (longest > 0).then_some((if is_abbreviated { 0 } else { skipped + longest }, places))
}

/// Moves towns to the house whose number follows `end`. If any has it, those whose list lacks it go.
pub(super) fn to_houses(
    gazetteer: &Gazetteer,
    towns: &mut Vec<Meaning>,
    text: &[char],
    end: usize,
) {
    let houses_of = |town: &Meaning| {
        let undivided =
            || gazetteer.parts(town.entity).find(|&part| gazetteer.part_text(part).is_empty());
        town.part.or_else(undivided).map(|part| (part, gazetteer.houses(part)))
    };
    if towns.iter().filter_map(houses_of).all(|(_, houses)| houses.is_empty()) {
        return;
    }
    let Some(span) = house_number::after(text, end, true) else { return };
    let numbers = house_number::numbers(&text[span]);
    let at_house = |town: &Meaning| {
        let (part, houses) = houses_of(town)?;
        Some(Meaning { part: Some(part), point: houses::find(houses, &numbers)?, ..*town })
    };
    // A town whose houses were not imported may well have that number too.
    let unlisted =
        |town: &Meaning| houses_of(town).is_none_or(|(_, all)| all.is_empty()).then_some(*town);
    if towns.iter().any(|town| at_house(town).is_some()) {
        *towns = towns.iter().filter_map(|town| at_house(town).or(unlisted(town))).collect();
    }
}

/// Whether a text ends with a row of Hokkaido's grids, whose 丁目 is often a bare number: 南3西4.
fn is_grid(text: &[char]) -> bool {
    matches!(text, [.., '0'..='9' | '条', '東' | '西' | '南' | '北'])
}

/// Whether what follows a name only ever follows a town: 3丁目, 3-1-2, or 字 and a name.
pub(super) fn is_explicit((name, text): (&[char], &[char])) -> bool {
    let text = text.strip_prefix(&[' ']).unwrap_or(text);
    let in_digits = digits(text);
    let number = match in_digits {
        0 => text.iter().take(LONGEST).take_while(|&&c| is_numeral(c)).count(),
        _ => in_digits,
    };
    if number == 0 {
        return text.first() == Some(&'字') && is_kanji(text.get(1));
    }
    // Two numbers might be a score.
    let after_number = |text: &[char]| -> Option<usize> {
        let length = digits(text);
        (length > 0 && is_dash(text.get(length))).then_some(length + 1)
    };
    let third = after_number(text).and_then(|at| Some(at + after_number(&text[at..])?));
    starts_with_any(&text[number..], &["丁目", " 丁目"]).is_some()
        || is_grid(name)
        || third.is_some_and(|at| digits(&text[at..]) > 0)
}

/// The length of a 小字 that we have no point for, or 0. It would be taken for some other place.
pub(super) fn unknown(text: &[char]) -> usize {
    let mark = starts_with_any(text, &["小字", "字"]).unwrap_or(0);
    let is_letter = |c: &&char| is_kanji(Some(c)) || matches!(c, 'ノ' | 'ケ' | 'ツ');
    let letters = text[mark..].iter().take(LONGEST_KOAZA).take_while(is_letter).count();
    let after = &text[mark + letters..];
    let number = digits(after);
    let is_lot = number > 0
        && (is_dash(after.get(number)) || matches!(after.get(number), None | Some('番')));
    if letters > 0 && (is_lot || mark > 0 && number > 0) { mark + letters } else { 0 }
}

/// The length of the 丁目 that a text starts with, or 0.
pub(super) fn chome(text: &[char]) -> usize {
    let number = small_number(text).map(|(_, length)| length);
    number.and_then(|at| Some(at + starts_with_any(&text[at..], &["丁目"])?)).unwrap_or(0)
}
