//! Numbered roads, however the number is written: 国道8号線, 国道八号, R8, 8号線.

use super::{Match, Matcher, Matches, Meaning, Source};
use crate::gazetteer::Gazetteer;
use crate::text::Text;
use crate::text::scan::has_any;
use crate::text::script::{Script, small_number, starts_with_any};

pub(super) struct Roads;

impl Matcher for Roads {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        let chars = &text.folded;
        if text.numbers.is_empty() && !has_any(chars, ['道']) {
            return;
        }
        for start in 0..chars.len() {
            let opening = match chars[start..] {
                ['国', '道', ..] => 2,
                ['r' | '0'..='9', ..] if !text.splits_word(start) => {
                    usize::from(chars[start] == 'r')
                }
                _ => continue,
            };
            let Some((number, length)) = small_number(&chars[start + opening..]) else { continue };
            let ending = starts_with_any(&chars[start + opening + length..], &["号線", "号"]);
            let end = start + opening + length + ending.unwrap_or(0);
            // Without 国道, 3号 may be a typhoon, and a 県道 has numbers of its own.
            let is_bare = opening == 0 && (ending != Some(2) || chars[..start].ends_with(&['道']));
            if is_bare || text.script(end) == Script::Latin {
                continue;
            }
            let listed: Vec<char> = format!("国道{number}号").chars().collect();
            let Some(name) = gazetteer.names.find(&listed) else { continue };
            let meanings = gazetteer.spelled(name).iter().map(|s| Meaning::of(s.entity, gazetteer));
            if let Some(found) = Match::settled(start..end, Source::Road, name, meanings) {
                if opening == 2 { matches.add_whole(found) } else { matches.add(found) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Roads;
    use crate::testing::{entity, indexed, surfaces_in};

    #[test]
    fn a_national_road_has_many_spellings() {
        let gazetteer = indexed(&[entity("国道45号", "road", 4000)]);
        let found = |text: &str| surfaces_in(&gazetteer, &Roads, text);
        for road in ["国道45号線", "国道四十五号", "国道45", "r45", "45号線"] {
            assert_eq!(found(&format!("いま{road}で")), [road]);
        }
        assert!(found("県道45号線と台風45号と国道46号").is_empty());
    }
}
