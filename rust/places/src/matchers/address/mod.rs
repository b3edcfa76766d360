//! Addresses: names that each lie inside the one before, down to a 丁目 or 小字.
//!
//! An address is one mention. It means only the places that fit all of its names, so 中区山下町 is
//! in 横浜 though each name alone has namesakes. Any step may be left out.

mod kyoto;
mod part;

use super::{Match, Matcher, Matches, Meaning, Source, name};
use crate::gazetteer::{Form, Gazetteer, Hit, Level, Point, Spelled};
use crate::posterior::tally::largest;
use crate::text::Text;
use crate::text::letter::Letter;
use crate::text::script::{Script, digits, is_dash, is_kana, is_kanji, is_one_of, starts_with_any};

/// Words that mark what follows as a town or a part of one.
const OAZA: &[&str] = &["大字", "小字", "字"];
/// Words that only a town comes before.
const AFTER_TOWN_ONLY: &[&str] = &["地内", "地先", "集落", "町内会", "町会"];
/// Words that make a kind of land with 地, or a kind of hamlet with 集落.
const LANDS: &[&str] =
    &["山村", "屋敷", "観光", "市街", "住宅", "緑", "田", "山", "平", "用", "基", "墓", "農"];
/// Words that may follow a town without making a longer word of it.
const AFTER_TOWN: &[&str] =
    &["字", "大字", "町", "地区", "付近", "附近", "周辺", "方面", "近く", "在住", "地域", "一帯"];
/// Words for a part of any city.
const QUARTERS: &[&str] = &["中央", "東部", "西部", "南部", "北部", "東", "西", "南", "北", "中"];
/// Characters that make an everyday word with the 市 or 町 before them.
const NOT_TOWNS: &str = "内外上下民長立営道政議街";
/// A town is no farther than this from the town hall of the former municipality that it is in.
const FORMER_KM: f32 = 12.0;
/// A town in Kyoto is no farther than this from the crossing that its address names.
const CROSSING_KM: f32 = 1.0;

pub(super) struct Addresses;

impl Matcher for Addresses {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        // Where the last address ends, and where the last name that counts alone does.
        let (mut covered, mut named) = (0, 0);
        for hits in text.hits.chunk_by(|a, b| a.start == b.start) {
            let start = hits[0].start;
            if start < covered {
                continue;
            }
            // A town right after a municipality that it is not in is probably a namesake.
            let follows_unit =
                start == named && start > 0 && "市区町村".contains(text.folded[start - 1]);
            let is_clear = start >= named && !follows_unit;
            let found = hits.iter().rev().find_map(|&hit| read(gazetteer, text, hit, is_clear));
            let longest = hits.iter().rev().find(|hit| name::is_match(text, gazetteer, hit));
            named = named.max(longest.map_or(0, Hit::end));
            // Only an address says more than a name of its own length: 西新宿 in 西新宿2-8-1.
            let is_outdone = |found: &Match| {
                longest.is_some_and(|hit| {
                    hit.end() > found.span.end
                        || (hit.end() == found.span.end && hit.name != found.name)
                })
            };
            if let Some(found) = found.filter(|found| !is_outdone(found)) {
                (covered, named) = (found.span.end, named.max(found.span.end));
                // Its town may only start a longer name: 神戸市 霞ヶ丘小学校.
                if text.script(covered) != Script::Mark {
                    let to_ward =
                        |&hit| Address::from_government(gazetteer, text, hit, Level::Ward);
                    let above = hits.iter().rev().find_map(to_ward);
                    above
                        .filter(|above| above.span.end < covered)
                        .into_iter()
                        .for_each(|above| matches.add(above));
                }
                matches.add_whole(found);
            }
        }
    }
}

/// The address that starts with a name. A town may only start one if `is_clear` of earlier names.
fn read(gazetteer: &Gazetteer, text: &Text, head: Hit, is_clear: bool) -> Option<Match> {
    let (profile, mut found) = (gazetteer.profile(head.name), None);
    if profile.reaches(Level::FormerMunicipality) {
        found = Address::from_government(gazetteer, text, head, Level::Town);
    }
    if found.is_none() && profile.has(Level::GridStreet) {
        found = from_crossing(gazetteer, text, head);
    }
    if found.is_none() && is_clear && (profile.has(Level::Town) || profile.has(Level::Neighborhood))
    {
        found = from_town_alone(gazetteer, &text.folded, head);
    }
    found
}

/// An address, as far as it has been read.
struct Address<'a> {
    gazetteer: &'a Gazetteer,
    text: &'a Text,
    start: usize,
    end: usize,
    /// The last name read, and what it may mean given those before it.
    name: u32,
    entities: Vec<u32>,
    /// The crossing of two of Kyoto's streets, if it names one.
    crossing: Option<Point>,
    /// The narrowest level that it is read to.
    lowest: Level,
}

impl<'a> Address<'a> {
    /// The address that starts with a prefecture, county, municipality or ward.
    fn from_government(
        gazetteer: &'a Gazetteer,
        text: &'a Text,
        head: Hit,
        lowest: Level,
    ) -> Option<Match> {
        // Most names are followed by nothing of the kind, so look before listing their entities.
        let rest = &text.folded[head.end()..];
        let hits = text.hits_at(head.end() + separator(rest).0);
        if hits.is_empty() {
            return None;
        }
        let governments = gazetteer.spelled(head.name).iter();
        let governments = governments.filter(|spelled| spelled.level.is_government());
        let whole = governments.clone().filter(|spelled| match spelled.form {
            Form::Local => spelled.level == Level::Prefecture,
            form => form != Form::Short,
        });
        let mut entities: Vec<u32> = whole.map(|spelled| spelled.entity).collect();
        if entities.is_empty() {
            // 東京港区 is an address, but 山口大和 may be a person.
            hits.last()
                .filter(|next| gazetteer.profile(next.name).is_official && next.length > 1)?;
            let shortened = governments.filter(|spelled| spelled.form == Form::Short);
            entities.extend(shortened.map(|spelled| spelled.entity));
            entities.retain(|&entity| gazetteer.level(entity) <= Level::Municipality);
        }
        let (start, end, name) = (head.start, head.end(), head.name);
        let mut address =
            Self { gazetteer, text, start, end, name, entities, crossing: None, lowest };
        while address.descend() || address.follow_streets() {}
        (address.end > head.end() || lowest < Level::Town).then(|| address.finish())?
    }

    /// Reads the longest name that lies inside the last one, if there is one.
    fn descend(&mut self) -> bool {
        let gazetteer = self.gazetteer;
        let (skipped, is_marked) = separator(&self.text.folded[self.end..]);
        let rest = &self.text.folded[self.end + skipped..];
        for hit in self.text.hits_at(self.end + skipped).iter().rev() {
            let is_last = |s: &Spelled| s.form != Form::Short && self.entities.contains(&s.entity);
            if gazetteer.spelled(hit.name).iter().any(is_last) {
                // The last name again, as in 標茶町 標茶町役場.
                return false;
            }
            let inner = self.inside(hit.name, rest.get(hit.length - 1));
            let levels = || inner.iter().map(|&entity| gazetteer.level(entity));
            let level = match levels().min() {
                None => continue,
                // A town is placed more closely than the former village that it is named after.
                Some(Level::FormerMunicipality) if levels().any(|l| l == Level::Town) => {
                    Level::Town
                }
                Some(widest) => widest,
            };
            if level > self.lowest {
                // A station or a landmark, as in 京都府京都駅, is a mention of its own.
                return false;
            }
            let inner: Vec<u32> =
                inner.into_iter().filter(|&e| gazetteer.level(e) == level).collect();
            if level < Level::Town || is_marked || ends_well(gazetteer, rest, *hit, &inner) {
                (self.end, self.name, self.entities) =
                    (self.end + skipped + hit.length, hit.name, inner);
                return true;
            }
        }
        false
    }

    /// What a name, whose last character is `last`, may mean as the next step.
    fn inside(&self, name: u32, last: Option<&char>) -> Vec<u32> {
        let gazetteer = self.gazetteer;
        let is_whole = is_kana(last) || matches!(last, Some('郡' | '市' | '区' | '町' | '村'));
        let fits = |&&Spelled { entity: inner, form, level, .. }: &&Spelled| {
            let is_step = match level {
                Level::Town => true,
                Level::GridStreet => false,
                _ if level.is_government() => {
                    form != Form::Short && (form != Form::Local || is_whole)
                }
                _ => form != Form::Short && form != Form::Local,
            };
            is_step && self.entities.iter().any(|&outer| self.holds(outer, inner))
        };
        gazetteer.spelled(name).iter().filter(fits).map(|spelled| spelled.entity).collect()
    }

    fn holds(&self, outer: u32, inner: u32) -> bool {
        let gazetteer = self.gazetteer;
        let (outer_level, inner_level) = (gazetteer.level(outer), gazetteer.level(inner));
        if outer_level >= inner_level
            || outer_level == Level::Town
            || !gazetteer.is_inside(inner, outer)
        {
            return false;
        }
        let point = gazetteer.point(inner);
        match (outer_level, inner_level) {
            // Nobody goes from a prefecture straight to a town, and kana would often seem to.
            (Level::Prefecture | Level::County, Level::Town) => false,
            (_, Level::Town)
                if is_kana(self.text.folded.get(self.end - 1)) && self.crossing.is_none() =>
            {
                matches!(self.text.folded[self.end - 1], 'し' | 'く' | 'る' | 'シ' | 'ク' | 'ル')
            }
            (Level::FormerMunicipality, _) => gazetteer.point(outer).km_to(point) < FORMER_KM,
            (Level::GridStreet, _) => self.crossing.is_some_and(|at| at.km_to(point) < CROSSING_KM),
            _ => true,
        }
    }

    /// Reads the streets that stand between a ward of Kyoto and the town.
    fn follow_streets(&mut self) -> bool {
        let (gazetteer, rest) = (self.gazetteer, &self.text.folded[self.end..]);
        let is_city = |&e: &u32| matches!(gazetteer.level(e), Level::Municipality | Level::Ward);
        if self.crossing.is_some() || !self.entities.iter().any(is_city) {
            return false;
        }
        let Some(streets) = kyoto::directions(gazetteer, rest) else { return false };
        let in_kyoto = |&entity: &u32| gazetteer.is_inside(streets.street, entity);
        if !self.entities.iter().any(in_kyoto) {
            return false;
        }
        self.entities.retain(in_kyoto);
        self.end += streets.length;
        self.crossing = Some(streets.crossing);
        true
    }

    /// Reads any 丁目 or 小字 after the last name, and gives each meaning its point.
    fn finish(self) -> Option<Match> {
        let Self { gazetteer, text, start, end, name, entities, crossing, .. } = self;
        let (before, after) = text.folded[start..].split_at(end - start);
        let unrefined = || {
            let is_town = entities.iter().any(|&entity| gazetteer.level(entity) == Level::Town);
            (if is_town { part::unknown(after) } else { 0 }, whole(gazetteer, &entities, after))
        };
        let (length, mut meanings) =
            part::refined(gazetteer, &entities, (before, after)).unwrap_or_else(unrefined);
        if let Some(crossing) = crossing.filter(|crossing| crossing.exists()) {
            // Several towns of one ward share a name, so the crossing is the surer point.
            meanings.iter_mut().for_each(|meaning| meaning.point = crossing);
        }
        Match::settled(start..end + length, Source::Address, name, meanings)
    }
}

/// Entities without any 丁目 or 小字, each at the house that `after` starts with, if it lists that.
fn whole(gazetteer: &Gazetteer, entities: &[u32], after: &[char]) -> Vec<Meaning> {
    let mut meanings = entities.iter().map(|&entity| Meaning::of(entity, gazetteer)).collect();
    part::to_houses(gazetteer, &mut meanings, after, 0);
    meanings
}

/// The address that starts with Kyoto's streets, as 高倉通錦小路上る does.
fn from_crossing(gazetteer: &Gazetteer, text: &Text, head: Hit) -> Option<Match> {
    let streets = kyoto::directions(gazetteer, &text.folded[head.start..])?;
    let (start, end, crossing) = (head.start, head.start + streets.length, Some(streets.crossing));
    let entities = vec![streets.street];
    let mut address = Address {
        gazetteer,
        text,
        start,
        end,
        name: head.name,
        entities,
        crossing,
        lowest: Level::Town,
    };
    address.descend();
    address.finish()
}

/// A town without its municipality, if the words around it show that it is one: 銀座4丁目, 牧地内.
fn from_town_alone(gazetteer: &Gazetteer, text: &[char], hit: Hit) -> Option<Match> {
    let (before, name, rest) =
        (&text[..hit.start], &text[hit.start..hit.end()], &text[hit.end()..]);
    let is_marked = before.ends_with(&['大', '字']);
    if !is_marked && !rest.first().is_some_and(|&c| Letter::of(c).may_follow_town) {
        return None;
    }
    // An everyday word is a town in 清水地内, but not in 観光地内 or 山間集落.
    let is_proper = gazetteer.profile(hit.name).stands_alone();
    let may_be_town = !is_one_of(name, LANDS) && (is_proper || rest.first() == Some(&'地'));
    let is_town = is_marked || (may_be_town && starts_with_any(rest, AFTER_TOWN_ONLY).is_some());
    if !is_town && !part::is_explicit((name, rest)) {
        return None;
    }
    // A short name after a kanji is the end of a longer one that we do not know.
    let follows_prefecture = matches!(before.last(), Some('都' | '道' | '府' | '県'));
    if hit.length < 3 && is_kanji(before.last()) && !is_marked && !follows_prefecture {
        return None;
    }
    let towns: Vec<u32> = gazetteer.spelled_at(hit.name, Level::Town).collect();
    let (length, mut meanings) = part::refined(gazetteer, &towns, (name, rest))
        .or_else(|| is_town.then(|| (0, whole(gazetteer, &towns, rest))))
        .unwrap_or_else(|| (part::chome(rest), Vec::new()));
    // People number the 丁目 of a district too, where its towns are 北青山 and 南青山.
    let districts = gazetteer.spelled_at(hit.name, Level::Neighborhood);
    let best_known = largest(districts.map(|entity| (entity, gazetteer.prominence(entity))));
    if let Some((district, _)) = best_known.filter(|_| part::chome(rest) > 0)
        && !meanings.iter().any(|town| gazetteer.is_inside(town.entity, district))
    {
        meanings.push(Meaning::of(district, gazetteer));
    }
    Match::settled(hit.start..hit.end() + length, Source::Address, hit.name, meanings)
}

/// Whether the name of a town ends here, and is not the start of a word as in 福岡市西部.
fn ends_well(gazetteer: &Gazetteer, text: &[char], hit: Hit, towns: &[u32]) -> bool {
    let (name, rest) = text.split_at(hit.length);
    let is_numbered = digits(rest) > 0 || is_dash(rest.first());
    if is_numbered
        || starts_with_any(rest, AFTER_TOWN_ONLY).is_some()
        || part::refined(gazetteer, towns, (name, rest)).is_some_and(|(length, _)| length > 1)
    {
        return true;
    }
    let ends_word = !is_kanji(rest.first()) || starts_with_any(rest, AFTER_TOWN).is_some();
    let koaza = rest.iter().take(6).take_while(|&c| is_kanji(Some(c))).count();
    match *name {
        _ if is_one_of(name, QUARTERS) => false,
        [only] => {
            let runs_on = rest.first().is_some_and(|next| ('ァ'..='ヶ').contains(next));
            ends_word && !runs_on && is_kanji(Some(&only)) && !NOT_TOWNS.contains(only)
        }
        [_, last] if is_kana(Some(&last)) => !is_kana(rest.first()) || is_kanji(name.first()),
        [_, last] => ends_word || last == '町' || digits(&rest[koaza..]) > 0,
        _ => true,
    }
}

/// The length of what may stand between two names, and whether that includes 大字 or 字.
fn separator(text: &[char]) -> (usize, bool) {
    let space = usize::from(text.first() == Some(&' '));
    let oaza = starts_with_any(&text[space..], OAZA);
    (space + oaza.unwrap_or(0), oaza.is_some())
}

#[cfg(test)]
mod tests {
    use super::Addresses;
    use crate::testing::surfaces;

    #[test]
    fn an_address_is_read_whole_but_for_its_house_number() {
        for (text, address) in [
            ("石川県金沢市広坂1丁目1-1へ", "石川県金沢市広坂1丁目"),
            ("高山村大字牧で", "高山村大字牧"),
            ("いま銀座四丁目", "銀座四丁目"),
            ("烏丸通四条下るの店", "烏丸通四条下る"),
        ] {
            assert_eq!(surfaces(&Addresses, text).last().unwrap(), address);
        }
    }

    #[test]
    fn its_town_may_start_a_longer_name() {
        let found = surfaces(&Addresses, "兵庫県神戸市 霞ヶ丘小学校");
        assert_eq!(found, ["兵庫県神戸市", "兵庫県神戸市 霞ヶ丘"]);
    }

    #[test]
    fn a_word_after_a_city_is_no_town() {
        assert!(surfaces(&Addresses, "福岡市西部と金沢市内").is_empty());
    }
}
