//! Readings that stand inside a name: 府中(ふちゅう)町, and HTML's `<ruby>`.

use std::ops::Range;

use super::script::{is_kanji, is_katakana, starts_with_any};

pub(super) const OPENINGS: [char; 3] = ['(', '《', '<'];
const LONGEST_READING: usize = 24;
const TAGS: &[&str] = &["<ruby>", "</ruby>", "<rb>", "</rb>"];
/// Tags whose contents go too.
const ELEMENTS: [(&str, &str); 2] = [("<rt>", "</rt>"), ("<rp>", "</rp>")];

/// Appends the range of each reading and tag in normalised text.
pub(super) fn find(chars: &[char], found: &mut Vec<Range<usize>>) {
    let mut done = 0;
    while let Some(offset) = chars[done..].iter().position(|c| OPENINGS.contains(c)) {
        let (before, rest) = chars.split_at(done + offset);
        let length = if rest[0] == '<' { markup(rest) } else { reading(before, rest) };
        found.extend(length.map(|length| before.len()..before.len() + length));
        done = before.len() + length.unwrap_or(1);
    }
}

/// The length of kana in brackets, after a kanji. Katakana may be a name of its own, as in 首都(パリ),
/// unless the kanji go on.
fn reading(before: &[char], text: &[char]) -> Option<usize> {
    let inside = || text[1..].iter().take(LONGEST_READING);
    let katakana = inside().take_while(|c| is_katakana(c)).count();
    let hiragana = inside().take_while(|c| matches!(c, 'ぁ'..='ゖ')).count();
    let kana = if is_kanji(text.get(katakana + 2)) { katakana.max(hiragana) } else { hiragana };
    let is_closed = matches!(text.get(1 + kana), Some(')' | '》'));
    (kana > 0 && is_closed && is_kanji(before.last())).then_some(kana + 2)
}

fn markup(text: &[char]) -> Option<usize> {
    starts_with_any(text, TAGS).or_else(|| {
        let (_, closing) =
            ELEMENTS.iter().find(|(tag, _)| starts_with_any(text, &[tag]).is_some())?;
        let mut ends = 0..text.len().min(LONGEST_READING);
        ends.find_map(|at| Some(at + starts_with_any(&text[at..], &[closing])?))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{gazetteer, text};

    #[test]
    fn a_reading_is_left_out_and_other_brackets_stay() {
        let plain = |written| text(written, &gazetteer()).folded.iter().collect::<String>();
        assert_eq!(plain("芳賀（はが）町(栃木)"), "芳賀町(栃木)");
        assert_eq!(plain("<ruby>芳賀<rp>(</rp><rt>はが</rt><rp>)</rp></ruby>町<b>"), "芳賀町<b>");
    }
}
