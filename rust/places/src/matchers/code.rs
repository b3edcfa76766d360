//! Postal codes and telephone numbers, where their form or their label says that they are such.

use super::{Match, Matcher, Matches, Meaning, NO_NAME, Source};
use crate::gazetteer::{Gazetteer, Level};
use crate::text::Text;
use crate::text::script::{digits, ends_with_any, is_dash, is_kana, is_kanji, starts_with_any};

const POSTAL: &[&str] = &["〒", "郵便", "zip", "zip code", "postal code", "postcode"];
const TELEPHONE: &[&str] =
    &["電話", "tel", "fax", "phone", "ファックス", "ファクス", "連絡先", "着信", "☎", "📞"];
const AREA_CODE: &[&str] = &["市外局番"];
/// These label a number of some other kind, as do most words that end in 番号.
const OTHER: &[&str] = &["コード", "no.", "id", "口座", "型番", "品番", "isbn", "ロット"];
/// How many characters before a number its label may end.
const REACH: usize = 8;
/// Towns this close together are one neighbourhood.
const NEIGHBOURS_KM: f32 = 2.0;
/// Numbers that look as if they had an area code: free, shared-cost and premium.
const NATIONWIDE: &[&str] = &["0120", "0170", "0180", "0570", "0800", "0990"];

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Postal,
    Telephone,
    AreaCode,
    Other,
    None,
}

pub(super) struct Codes;

impl Matcher for Codes {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        for (before, rest) in text.numbers.iter().map(|&start| text.folded.split_at(start)) {
            read(gazetteer, before, rest).into_iter().for_each(|code| matches.add_whole(code));
        }
    }
}

/// The code at the start of `text`, which is a digit. `before` is the text up to there.
fn read(gazetteer: &Gazetteer, before: &[char], text: &[char]) -> Option<Match> {
    if is_dash(before.last()) && before[..before.len() - 1].last().is_some_and(char::is_ascii_digit)
    {
        return None;
    }
    let is_international = before.last() == Some(&'+') && text.starts_with(&['8', '1']);
    if !is_international && text[0] != '0' && !matches!(digits(text), 3 | 7) {
        return None;
    }
    let (groups, length) = groups(text);
    let sizes: Vec<usize> = groups.iter().map(|group| group.len()).collect();
    let number = || groups.concat().into_iter().collect::<String>();
    let total: usize = sizes.iter().sum();
    let area = |number: &str, shown| area(gazetteer, number, before.len(), shown);
    if is_international && total == 11 {
        let shown = if groups.len() > 2 { sizes[0] + 1 + sizes[1] } else { 3 };
        return area(&format!("0{}", &number()[2..]), shown);
    }
    match (&sizes[..], text[0]) {
        ([3, 4] | [7], _) if is_postal(before, &text[length..]) => {
            let holders: Vec<u32> = gazetteer.with_postal_code(number().parse().ok()?).collect();
            let span = before.len()..before.len() + length;
            Match::settled(span, Source::Code, NO_NAME, served(gazetteer, &holders))
        }
        ([2..=5, _, 4], '0') if total == 10 && label(before) != Label::Other => {
            area(&number(), sizes[0])
        }
        (_, '0') if total == 10 && label(before) == Label::Telephone => area(&number(), 2),
        ([2..=5], '0') if label(before) == Label::AreaCode => area(&number(), length),
        _ => None,
    }
}

/// The place of a postal code. One that several towns share means their municipality.
fn served(gazetteer: &Gazetteer, holders: &[u32]) -> Vec<Meaning> {
    let Some(first) = holders.first().map(|&entity| gazetteer.point(entity)) else {
        return Vec::new();
    };
    let together = holders.iter().all(|&other| gazetteer.point(other).km_to(first) < NEIGHBOURS_KM);
    let place = |&holder: &u32| {
        let entity =
            gazetteer.government_of(holder).filter(|_| holders.len() > 1).unwrap_or(holder);
        let point = if together { first } else { gazetteer.point(entity) };
        Meaning { point, ..Meaning::of(entity, gazetteer) }
    };
    holders.iter().map(place).collect()
}

/// The groups of digits that a text starts with, as in 092(000)0000, and where the last ends.
fn groups(text: &[char]) -> (Vec<&[char]>, usize) {
    let (mut groups, mut end) = (vec![&text[..digits(text)]], digits(text));
    // A fifth group is read only to show that this is no code.
    while groups.len() < 5 {
        let rest = &text[end..];
        let may_be_spaced = matches!(text[0], '0' | '8') && !(groups.len() == 2 && end == 8);
        let gap = match starts_with_any(rest, &[") ", " (", " - ", "(", ")"]) {
            None if is_dash(rest.first()) => 1,
            None if may_be_spaced && matches!(rest.first(), Some(' ' | '.')) => 1,
            gap => gap.unwrap_or(0),
        };
        let size = digits(&rest[gap..]);
        let is_whole = groups.iter().map(|group| group.len()).sum::<usize>() >= 10;
        if gap == 0 || size == 0 || (is_whole && !is_dash(rest.first())) {
            break;
        }
        groups.push(&rest[gap..gap + size]);
        end += gap + size;
    }
    (groups, end)
}

fn is_postal(before: &[char], after: &[char]) -> bool {
    let named_after = || starts_with_any(after.strip_prefix(&[' ']).unwrap_or(after), AFTER_POSTAL);
    match label(before) {
        Label::None => named_after().is_some(),
        label => label == Label::Postal,
    }
}

const AFTER_POSTAL: &[&str] = &["ノ郵便番号", "という郵便番号", "って郵便番号", "ケ郵便番号"];

/// What the nearest label in the same sentence says that a number is.
fn label(before: &[char]) -> Label {
    let ends = (before.len().saturating_sub(REACH)..=before.len()).rev();
    let texts = ends.map(|end| &before[..end]);
    let goes_on = |text: &&[char]| text.last().is_some_and(|c| *c != '。' && !c.is_ascii_digit());
    texts.take_while(goes_on).map(label_at_end).find(|&l| l != Label::None).unwrap_or(Label::None)
}

fn label_at_end(text: &[char]) -> Label {
    let stem = text.strip_suffix(&['番', '号']);
    let labels = [
        (POSTAL, Label::Postal),
        (TELEPHONE, Label::Telephone),
        (AREA_CODE, Label::AreaCode),
        (OTHER, Label::Other),
    ];
    let known =
        labels.iter().find(|(words, _)| ends_with_any(stem.unwrap_or(text), words).is_some());
    // 注文番号 is a kind of number, but この番号 is not.
    let is_compound = stem.map(<[char]>::last).is_some_and(|last| {
        is_kanji(last) || (is_kana(last) && !matches!(last, Some('ノ' | 'は' | 'る' | 'た' | 'い')))
    });
    known.map_or(if is_compound { Label::Other } else { Label::None }, |&(_, label)| label)
}

/// The area of a telephone number. The match covers only `shown` characters from its `start`.
fn area(gazetteer: &Gazetteer, number: &str, start: usize, shown: usize) -> Option<Match> {
    if NATIONWIDE.iter().any(|prefix| number.starts_with(prefix)) {
        return None;
    }
    let areas = |name| gazetteer.spelled_at(name, Level::AreaCode);
    let prefixes = gazetteer.names.prefixes(number.chars());
    let known: Vec<_> = prefixes.filter(|&(_, name)| areas(name).next().is_some()).collect();
    // The hyphen says where the area code ends: 092-0 is not in 0920, though its digits are.
    let written = known.iter().find(|&&(length, _)| length == shown).map(|&(_, name)| name);
    let fits = |entity: &u32| written.is_none_or(|code| areas(code).any(|e| e == *entity));
    known.iter().rev().find_map(|&(_, name)| {
        let places = areas(name).filter(fits).map(|entity| Meaning::of(entity, gazetteer));
        Match::settled(start..start + shown, Source::Code, name, places)
    })
}

#[cfg(test)]
mod tests {
    use super::Codes;
    use crate::testing::surfaces;

    #[test]
    fn a_label_may_touch_its_number() {
        for text in ["TEL 076-200-0000", "FAX076-200-0000", "℡076(200)0000"] {
            assert_eq!(surfaces(&Codes, text), ["076"], "{text}");
        }
        assert_eq!(surfaces(&Codes, "〒920-0962"), ["920-0962"]);
    }

    #[test]
    fn other_numbers_are_no_codes() {
        assert!(surfaces(&Codes, "注文番号 076-200-0000。920-0962。0120-000-000").is_empty());
    }
}
