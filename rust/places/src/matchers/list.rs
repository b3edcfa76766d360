//! Lists of names that share a head: 志賀、穴水、能登の3町 and 関・美濃両市.

use super::{Match, Matcher, Matches, Meaning, Source};
use crate::gazetteer::{Gazetteer, Level};
use crate::text::Text;
use crate::text::scan::{for_each_where, has_any};
use crate::text::script::{Script, digits, is_numeral};

const HEADS: &str = "都道府県市区町村駅";
const MOST_HEADS: usize = 4;
const LONGEST_NAME: usize = 8;

pub(super) struct Lists;

impl Matcher for Lists {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        let chars = &text.folded;
        if !has_any(chars, ['、', '・', ',', 'と']) {
            return;
        }
        let find_at = |at: usize| {
            let rest = &chars[at + count(&chars[at..])..];
            let heads = || rest.iter().take(MOST_HEADS).take_while(|&&c| HEADS.contains(c)).count();
            if rest.len() + at < chars.len() && heads() > 0 {
                let members = members(text, gazetteer, at, &rest[..heads()]);
                if members.len() > 1 {
                    members.into_iter().for_each(|member| matches.add_whole(member));
                }
            }
        };
        for_each_where(chars, |&c| (c == 'ノ') | (c == '両') | (c == '各'), find_at);
    }
}

/// The length of the の3, の各 or 両 that a text starts with, or 0.
fn count(text: &[char]) -> usize {
    match text {
        ['両' | '各', ..] => 1,
        [_, next, ..] if matches!(next, '両' | '各') || is_numeral(*next) => 2,
        [_, rest @ ..] if (1..=2).contains(&digits(rest)) => 1 + digits(rest),
        _ => 0,
    }
}

/// The names of the list that ends at `end`, last first.
fn members(text: &Text, gazetteer: &Gazetteer, mut end: usize, heads: &[char]) -> Vec<Match> {
    let mut members = Vec::new();
    while let Some(member) = member(text, gazetteer, end, heads) {
        let before = text.folded[..member.span.start].last();
        end = member.span.start.saturating_sub(1);
        members.push(member);
        if !matches!(before, Some('、' | '・' | ',' | 'と')) {
            break;
        }
    }
    members
}

/// The longest span that ends at `end`, and is a name once it has one of the heads.
fn member(text: &Text, gazetteer: &Gazetteer, end: usize, heads: &[char]) -> Option<Match> {
    let is_letter = |&at: &usize| text.script(at) != Script::Mark;
    let letters = (0..end).rev().take(LONGEST_NAME).take_while(is_letter).count();
    (end - letters..end).find_map(|start| {
        let with_head =
            |&head: &char| gazetteer.names.find(&[&text.folded[start..end], &[head]].concat());
        let names: Vec<u32> = heads.iter().filter_map(with_head).collect();
        let entities = names.iter().flat_map(|&name| gazetteer.spelled(name)).map(|s| s.entity);
        let fits =
            |&e: &u32| gazetteer.level(e) <= Level::Ward || gazetteer.level(e) == Level::Station;
        let meanings = entities.filter(fits).map(|entity| Meaning::of(entity, gazetteer));
        Match::settled(start..end, Source::List, *names.first()?, meanings)
    })
}

#[cfg(test)]
mod tests {
    use super::Lists;
    use crate::testing::surfaces;

    #[test]
    fn each_name_takes_the_head() {
        assert_eq!(surfaces(&Lists, "被害は津、松阪、多気の3市町"), ["津", "松阪", "多気"]);
        assert_eq!(surfaces(&Lists, "呉・竹原両市"), ["呉", "竹原"]);
        assert!(surfaces(&Lists, "竹原の3市").is_empty());
    }
}
