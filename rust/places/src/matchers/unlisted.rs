//! Names that no table lists.
//!
//! Such a name shows itself by an ending or an opening from `data/kinds.csv` (浜町公園, ホテル山水),
//! by starting with a listed name (北海道新聞), or by its katakana. Its other end may lie wherever
//! the script changes, or a listed name starts or ends.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Match, Matcher, Matches, NO_NAME, Source};
use crate::gazetteer::{Gazetteer, Kind, Names};
use crate::text::scan::{for_each_run, for_each_where};
use crate::text::script::{Script, is_unit};
use crate::text::{Folder, Text};

const LONGEST: usize = 22;
/// How many changes of script a name may hold, and how many hiragana in a row.
const MOST_CHANGES: usize = 4;
const MOST_HIRAGANA: usize = 7;
const SHORTEST_KATAKANA: usize = 3;
/// A name with less fame than this, in half steps of prominence, lends itself to no compound.
const LEAST_FAME: u8 = 5;

static OPENINGS: LazyLock<Affixes> = LazyLock::new(|| Affixes::new(|kind| kind.openings, false));
static ENDINGS: LazyLock<Affixes> = LazyLock::new(|| Affixes::new(|kind| kind.endings, true));

/// What names start or end with, each spelled from the name's edge inwards.
struct Affixes {
    names: Names,
    kinds: Vec<&'static Kind>,
    /// Whether one starts with each character of the Basic Multilingual Plane, as bits.
    firsts: Vec<u64>,
}

impl Affixes {
    fn new(column: fn(&Kind) -> &str, is_reversed: bool) -> Self {
        let names = Names::with_capacity(0);
        let mut affixes = Self { names, kinds: Vec::new(), firsts: vec![0; 1 << 10] };
        for kind in Kind::all() {
            for affix in column(kind).split_whitespace() {
                let mut chars = Folder::default().fold(affix).to_vec();
                if is_reversed {
                    chars.reverse();
                }
                affixes.firsts[chars[0] as usize / 64] |= 1 << (chars[0] as usize % 64);
                affixes.names.insert(&chars);
                affixes.kinds.resize(affixes.names.count(), kind);
            }
        }
        affixes
    }

    #[inline]
    fn may_start_with(&self, c: char) -> bool {
        self.firsts.get(c as usize / 64).is_some_and(|bits| bits >> (c as usize % 64) & 1 == 1)
    }

    /// The length and kind of the longest one.
    fn longest(&self, inwards: impl Iterator<Item = char>) -> Option<(usize, &'static Kind)> {
        let (length, number) = self.names.prefixes(inwards).last()?;
        Some((length, self.kinds[number as usize]))
    }
}

/// The length of the ending of an unlisted name, or 0.
pub(crate) fn ending_length(name: &[char]) -> usize {
    ENDINGS.longest(name.iter().rev().copied()).map_or(0, |(length, _)| length)
}

pub(super) struct UnlistedNames;

impl Matcher for UnlistedNames {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        let mut finder = Finder { text, gazetteer, matches };
        let (openings, endings, chars) = (&*OPENINGS, &*ENDINGS, &text.folded);
        let find_at = |at: usize| {
            let c = chars[at];
            if endings.may_start_with(c)
                && let Some((length, kind)) = endings.longest(chars[..=at].iter().rev().copied())
                && text.is_edge(at + 1)
            {
                finder.reach_back(at + 1 - length..at + 1, Source::Unlisted(kind));
            }
            if openings.may_start_with(c)
                && let Some((length, kind)) = openings.longest(chars[at..].iter().copied())
                && text.is_edge(at)
            {
                finder.reach_on(at..at + length, Source::Unlisted(kind), MOST_CHANGES);
            }
        };
        for_each_where(chars, |&c| endings.may_start_with(c) | openings.may_start_with(c), find_at);
        finder.add_compounds();
        finder.add_katakana();
    }
}

struct Finder<'a> {
    text: &'a Text,
    gazetteer: &'a Gazetteer,
    matches: &'a mut Matches,
}

impl Finder<'_> {
    /// Whether a name may go on through a position.
    fn goes_through(&self, at: usize) -> bool {
        let is_noun = |at: usize| self.text.script(at).is_of_nouns();
        let is_joint = || matches!(self.text.sign(at), ' ' | '・' | '-' | '&');
        // 千葉市 緑町小学校 is a municipality, and then a name.
        let is_inside = || is_noun(at + 1) && !is_unit(self.text.folded[at - 1]);
        self.text.script(at) != Script::Mark
            || (is_joint() && is_noun(at.wrapping_sub(1)) && is_inside())
    }

    /// Proposes the names that end with `ending`.
    fn reach_back(&mut self, ending: Range<usize>, source: Source) {
        let text = self.text;
        let mut reach = Reach::default();
        for start in (ending.end.saturating_sub(LONGEST)..ending.start).rev() {
            if !self.goes_through(start) || !reach.takes(text.script(start), MOST_CHANGES) {
                break;
            }
            let starts_script = text.script(start) != text.script(start.wrapping_sub(1));
            let follows_unit = start > 0 && is_unit(text.folded[start - 1]);
            let starts_name = || self.longest_name(start).is_some_and(|end| end <= ending.start);
            // Grammar goes on from a word, so hiragana start a name only if there are several.
            let is_particle = text.script(start) == Script::Hiragana
                && text.script(start + 1) != Script::Hiragana;
            if text.script(start) != Script::Mark
                && !is_particle
                && (starts_script || follows_unit || starts_name())
            {
                self.add(start..ending.end, source);
            }
        }
    }

    /// Proposes the names that start with `opening`.
    fn reach_on(&mut self, opening: Range<usize>, source: Source, most_changes: usize) {
        let text = self.text;
        let mut reach = Reach::default();
        for last in opening.end..text.len().min(opening.start + LONGEST) {
            let is_quoted =
                last == opening.end && most_changes > 1 && " 「".contains(text.folded[last]);
            let script = text.script(last);
            if !(is_quoted || self.goes_through(last)) || !reach.takes(script, most_changes) {
                break;
            }
            let is_particle = script == Script::Hiragana && reach.hiragana == 1;
            let meets_particle = script == Script::Hiragana
                && "ノでにはへをケとも".contains(text.folded.get(last + 1).copied().unwrap_or(' '));
            if script != Script::Mark
                && !is_particle
                && (script != text.script(last + 1) || meets_particle)
            {
                self.add(opening.start..last + 1, source);
            }
        }
    }

    /// Proposes each well-known name with the noun that runs on from it.
    fn add_compounds(&mut self) {
        for hit in &self.text.hits {
            if hit.length > 1
                && self.text.script(hit.end()).is_of_nouns()
                && self.gazetteer.profile(hit.name).fame >= LEAST_FAME
            {
                self.reach_on(hit.start..hit.end(), Source::Compound, 1);
            }
        }
    }

    fn add_katakana(&mut self) {
        let scripts = &self.text.scripts;
        let add_run = |start: usize| {
            let length = scripts[start..].iter().take_while(|&&s| s == Script::Katakana).count();
            if (SHORTEST_KATAKANA..=LONGEST).contains(&length) {
                self.add(start..start + length, Source::Compound);
            }
        };
        for_each_run(scripts, Script::Katakana, add_run);
    }

    /// Where the longest name that starts here ends, if it counts outside an address.
    fn longest_name(&self, start: usize) -> Option<usize> {
        let mut hits = self.text.hits_at(start).iter().rev().filter(|hit| hit.length > 1);
        hits.find(|hit| self.gazetteer.profile(hit.name).stands_alone()).map(|hit| hit.end())
    }

    fn add(&mut self, span: Range<usize>, source: Source) {
        let listed = self.text.hits_at(span.start).iter().find(|hit| hit.end() == span.end);
        let name = listed.map_or(NO_NAME, |hit| hit.name);
        if name == NO_NAME || !self.gazetteer.profile(name).is_word {
            self.matches.add(Match::open(span, source, name));
        }
    }
}

/// How much of a name has been passed, outwards from its opening or ending.
#[derive(Default)]
struct Reach {
    script: Option<Script>,
    changes: usize,
    hiragana: usize,
}

impl Reach {
    /// Passes one more character, and says whether a name can still hold it.
    fn takes(&mut self, script: Script, most_changes: usize) -> bool {
        self.changes += usize::from(self.script.replace(script) != Some(script));
        self.hiragana = if script == Script::Hiragana { self.hiragana + 1 } else { 0 };
        self.changes <= most_changes && self.hiragana <= MOST_HIRAGANA
    }
}

#[cfg(test)]
mod tests {
    use super::UnlistedNames;
    use crate::testing::surfaces;

    #[test]
    fn proposes_whole_names() {
        for (text, name) in [
            ("昼は星見ヶ原公園で", "星見ヶ原公園"),
            ("、ぽんぽこ資料館へ", "ぽんぽこ資料館"),
            ("道の駅ほしみの丘で休む", "道の駅ほしみの丘"),
            ("ポポロン 金沢片町店にいる", "ポポロン 金沢片町店"),
            ("首都ヌグラバで", "ヌグラバ"),
        ] {
            assert!(surfaces(&UnlistedNames, text).contains(&name.into()), "{text}");
        }
    }

    #[test]
    fn an_ending_alone_is_no_name() {
        assert!(surfaces(&UnlistedNames, "。公園で").is_empty());
    }
}
