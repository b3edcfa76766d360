//! The names that the gazetteer lists.

use super::{Match, Matcher, Matches, Source};
use crate::gazetteer::{Gazetteer, Hit, Level};
use crate::text::Text;
use crate::text::script::{Script, is_kanji};

/// A name this long, unless all kana, is no accident. Nothing inside it is another name.
pub(crate) const WHOLE_LENGTH: usize = 4;
/// The same for one in kana.
const WHOLE_KANA_LENGTH: usize = 6;
/// A listed look-alike this long, such as 鎌倉時代, hides the names inside it.
const HIDING_LENGTH: usize = 3;
/// A shorter name is not read across a space, nor is a town with fewer than the second number.
const SHORTEST_SPACED: [usize; 2] = [3, 5];

pub(super) struct ListedNames;

impl Matcher for ListedNames {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        let longest_first =
            text.hits.chunk_by(|a, b| a.start == b.start).flat_map(|h| h.iter().rev());
        for hit in longest_first {
            let (profile, span) = (gazetteer.profile(hit.name), hit.start..hit.end());
            if is_match(text, gazetteer, hit) {
                let found = Match::open(span.clone(), Source::Name, hit.name);
                let is_kana = text.scripts[span].iter().all(|&script| script != Script::Kanji);
                if hit.length >= if is_kana { WHOLE_KANA_LENGTH } else { WHOLE_LENGTH } {
                    matches.add_whole(found);
                } else {
                    matches.add(found);
                }
            } else if profile.is_word && hit.length >= HIDING_LENGTH && hit.gaps == 0 {
                matches.cover(span);
            }
        }
    }
}

/// Whether a listed name may be a mention where it stands.
pub(super) fn is_match(text: &Text, gazetteer: &Gazetteer, hit: &Hit) -> bool {
    let profile = gazetteer.profile(hit.name);
    let is_kanji = |at: usize| text.script(at) == Script::Kanji;
    // One kanji among others is a part of a word, unless it is short for a country: 日米.
    let is_buried = hit.length == 1
        && (is_kanji(hit.start.wrapping_sub(1)) || is_kanji(hit.end()))
        && profile.best.is_none_or(|best| gazetteer.kind(best.entity).name != "country");
    profile.stands_alone() && !is_buried && (hit.gaps == 0 || spans_gaps(text, gazetteer, hit))
}

/// Whether a name with spaces in it is one name, as 和歌 山市 is, and not two words.
fn spans_gaps(text: &Text, gazetteer: &Gazetteer, hit: &Hit) -> bool {
    let (profile, letters) = (gazetteer.profile(hit.name), hit.length - usize::from(hit.gaps));
    let (last, next) = (text.folded.get(hit.end() - 1), text.folded.get(hit.end()));
    let runs_on =
        text.hits_at(hit.start + usize::from(hit.last_piece)).last().is_some_and(|other| {
            other.gaps == 0
                && other.end() > hit.end()
                && gazetteer.profile(other.name).stands_alone()
        });
    let is_obscure = profile.has(Level::Town) || profile.has(Level::FormerMunicipality);
    let ends_word = !is_kanji(next) && is_kanji(last) || letters >= WHOLE_KANA_LENGTH;
    letters >= SHORTEST_SPACED[usize::from(is_obscure && !profile.is_official)]
        && !runs_on
        && (ends_word || profile.is_official && is_kanji(last))
}

#[cfg(test)]
mod tests {
    use super::ListedNames;
    use crate::testing::surfaces;

    #[test]
    fn a_long_name_hides_those_inside_it() {
        assert_eq!(surfaces(&ListedNames, "東京ドイツ村"), ["東京ドイツ村"]);
        assert!(surfaces(&ListedNames, "東京都").contains(&"京都".into()));
    }

    #[test]
    fn latin_letters_match_as_whole_words_except_in_a_hashtag() {
        assert!(surfaces(&ListedNames, "naganoya").is_empty());
        assert_eq!(surfaces(&ListedNames, "#naganoya"), ["nagano"]);
    }
}
