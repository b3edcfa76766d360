//! The 丁目 or 小字 after a town. They are looked up under their town, and are no names themselves.

use super::atlas::{Atlas, Point};
use super::fold::fold_char;
use super::script::{digits, in_kanji, is_dash, is_kanji, is_numeral, starts_with_any};

/// The longest that a part is written.
const LONGEST: usize = 12;
const LONGEST_KOAZA: usize = 6;

/// Those of `towns` that have the part that `text` starts with, each at that part's point.
/// `before` ends with their name.
///
/// Also gives the part's length, which is 0 for the 3 of 3-1-2: house numbers stay out of mentions.
pub(super) fn refined(
    atlas: &Atlas,
    towns: &[u32],
    (before, text): (&[char], &[char]),
) -> Option<(usize, Vec<(u32, Point)>)> {
    let skipped = starts_with_any(text, &["町字", "小字", "字", " 字", " "]).unwrap_or(0);
    let text = &text[skipped..text.len().min(skipped + LONGEST)];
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
        for (part, point) in atlas.parts(town) {
            let mut written = spelled.iter().map(|&(c, _)| c);
            if part.chars().map(fold_char).all(|c| written.next() == Some(c)) && !part.is_empty() {
                let end = spelled[part.chars().count() - 1].1;
                // A 小字 of one character, such as ロ or 南, needs its mark or its house number.
                if part.chars().count() == 1 && skipped == 0 && digits(&text[end..]) == 0 {
                    continue;
                }
                if end > longest {
                    longest = end;
                    places.clear();
                }
                if end == longest {
                    places.push((town, point));
                }
            }
        }
    }
    (longest > 0).then_some((if is_abbreviated { 0 } else { skipped + longest }, places))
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
        0 => text.iter().take_while(|&&c| is_numeral(c)).count(),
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
