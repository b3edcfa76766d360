//! Addresses: names that each lie inside the one before, down to a 丁目 or 小字.
//!
//! An address is one mention. It means only the places that fit all of its names, so 中区山下町 is
//! in 横浜 though each name alone has namesakes. Any step may be left out.

use super::atlas::{Atlas, Level, Point, form};
use super::facility::QUARTERS;
use super::meaning::{Match, Pattern};
use super::names::Hit;
use super::script::{digits, is_dash, is_kana, is_kanji, is_numeral, is_one_of, starts_with_any};
use super::{facility, kyoto, part};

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
/// Characters that make an everyday word with the 市 or 町 before them.
const NOT_TOWNS: &str = "内外上下民長立営道政議街";
/// A town is no farther than this from the town hall of the former municipality that it is in.
const FORMER_KM: f32 = 12.0;
/// A town in Kyoto is no farther than this from the crossing that its address names.
const CROSSING_KM: f32 = 1.0;

/// The address or facility that starts with one of `hits`, the names at the start of `text`.
///
/// `before` is the text up to there. A town may only start one if `is_clear` of any earlier name.
pub(super) fn read(
    atlas: &Atlas,
    (before, text): (&[char], &[char]),
    hits: &[Hit],
    is_clear: bool,
) -> Option<Match> {
    hits.iter().rev().find_map(|&hit| {
        let levels = atlas.levels(hit.name);
        let mut found = None;
        if levels.reaches(Level::FormerMunicipality) {
            found = Address::from_government(atlas, text, hit);
        }
        if found.is_none() && levels.has(Level::GridStreet) {
            found = from_crossing(atlas, text, hit);
        }
        if found.is_none() && is_clear && levels.has(Level::Town) {
            found = from_town_alone(atlas, before, text, hit);
        }
        // One kanji after another is the end of a longer name: the 光 of 啓光学園.
        if found.is_none()
            && is_clear
            && levels.stands_alone()
            && (hit.length > 1 || !is_kanji(before.last()))
        {
            found = facility::unowned(atlas, text, hit);
        }
        found
    })
}

/// An address, as far as it has been read.
struct Address<'a> {
    atlas: &'a Atlas,
    text: &'a [char],
    end: usize,
    /// The last name read, and what it may mean given those before it.
    name: u32,
    entities: Vec<u32>,
    /// The crossing of two of Kyoto's streets, if it names one.
    crossing: Option<Point>,
}

impl<'a> Address<'a> {
    /// The address that starts with a prefecture, county, municipality or ward, and goes on.
    fn from_government(atlas: &'a Atlas, text: &'a [char], head: Hit) -> Option<Match> {
        // Most names are followed by nothing of the kind, so look before listing their entities.
        let rest = &text[head.length..];
        let mut hits = Vec::new();
        atlas.names.hits(&rest[separator(rest).0..], &mut hits);
        if hits.is_empty() && !is_kanji(rest.first()) {
            return None;
        }
        let governments = atlas.spelled(head.name).filter(|&(e, _)| atlas.level(e).is_government());
        let whole = governments.clone().filter(|&(entity, form)| match form {
            form::LOCAL => atlas.level(entity) == Level::Prefecture,
            form => form != form::SHORT,
        });
        let mut entities: Vec<u32> = whole.map(|(entity, _)| entity).collect();
        if entities.is_empty() {
            // 東京港区 is an address, but 山口大和 may be a person.
            let next = hits.last().filter(|next| atlas.levels(next.name).is_official())?;
            let shortened = governments.filter(|&(_, form)| form == form::SHORT);
            entities.extend(shortened.map(|(entity, _)| entity));
            entities
                .retain(|&entity| atlas.level(entity) <= Level::Municipality && next.length > 1);
        }
        let (end, name) = (head.length, head.name);
        let mut address = Self { atlas, text, end, name, entities, crossing: None };
        while address.descend(&mut hits) || address.follow_streets() {}
        let rest = &text[address.end..];
        if let Some(mut owned) = facility::owned_by(atlas, &address.entities, rest) {
            owned.length += address.end;
            return Some(owned);
        }
        (address.end > head.length).then(|| address.finish())?
    }

    /// Reads the longest name that lies inside the last one, if there is one.
    fn descend(&mut self, hits: &mut Vec<Hit>) -> bool {
        let atlas = self.atlas;
        let (skipped, is_marked) = separator(&self.text[self.end..]);
        let rest = &self.text[self.end + skipped..];
        atlas.names.hits(rest, hits);
        for hit in hits.iter().rev() {
            if atlas
                .spelled(hit.name)
                .any(|(e, form)| form != form::SHORT && self.entities.contains(&e))
            {
                // The last name again, as in 標茶町 標茶町役場.
                return false;
            }
            let inner = self.inside(hit.name, rest.get(hit.length - 1));
            let levels = || inner.iter().map(|&entity| atlas.level(entity));
            let level = match levels().min() {
                None => continue,
                // A town is placed more closely than the former village that it is named after.
                Some(Level::FormerMunicipality) if levels().any(|l| l == Level::Town) => {
                    Level::Town
                }
                Some(widest) => widest,
            };
            if level > Level::Town {
                // A station or a landmark, as in 京都府京都駅, is a mention of its own.
                return false;
            }
            let inner: Vec<u32> = inner.into_iter().filter(|&e| atlas.level(e) == level).collect();
            if level < Level::Town || is_marked || ends_well(atlas, rest, *hit, &inner) {
                (self.end, self.name, self.entities) =
                    (self.end + skipped + hit.length, hit.name, inner);
                return true;
            }
        }
        false
    }

    /// What a name, whose last character is `last`, may mean as the next step.
    fn inside(&self, name: u32, last: Option<&char>) -> Vec<u32> {
        let atlas = self.atlas;
        let is_whole = is_kana(last) || matches!(last, Some('郡' | '市' | '区' | '町' | '村'));
        let fits = |&(inner, form): &(u32, u8)| {
            let level = atlas.level(inner);
            let is_step = match level {
                Level::Town => true,
                Level::GridStreet => false,
                _ if level.is_government() => {
                    form != form::SHORT && (form != form::LOCAL || is_whole)
                }
                _ => form != form::SHORT && form != form::LOCAL,
            };
            is_step && self.entities.iter().any(|&outer| self.holds(outer, inner))
        };
        atlas.spelled(name).filter(fits).map(|(entity, _)| entity).collect()
    }

    fn holds(&self, outer: u32, inner: u32) -> bool {
        let atlas = self.atlas;
        let (outer_level, inner_level) = (atlas.level(outer), atlas.level(inner));
        if outer_level >= inner_level
            || outer_level == Level::Town
            || !atlas.is_inside(inner, outer)
        {
            return false;
        }
        let point = atlas.point(inner);
        match (outer_level, inner_level) {
            // Nobody goes from a prefecture straight to a town, and kana would often seem to.
            (Level::Prefecture | Level::County, Level::Town) => false,
            (_, Level::Town) if is_kana(self.text.get(self.end - 1)) && self.crossing.is_none() => {
                matches!(self.text[self.end - 1], 'し' | 'く' | 'る' | 'シ' | 'ク' | 'ル')
            }
            (Level::FormerMunicipality, _) => atlas.point(outer).km_to(point) < FORMER_KM,
            (Level::GridStreet, _) => self.crossing.is_some_and(|at| at.km_to(point) < CROSSING_KM),
            _ => true,
        }
    }

    /// Reads the streets that stand between a ward of Kyoto and the town.
    fn follow_streets(&mut self) -> bool {
        let (atlas, rest) = (self.atlas, &self.text[self.end..]);
        let is_city = |&e: &u32| matches!(atlas.level(e), Level::Municipality | Level::Ward);
        if self.crossing.is_some() || !self.entities.iter().any(is_city) {
            return false;
        }
        let Some(streets) = kyoto::directions(atlas, rest) else { return false };
        let in_kyoto = |&entity: &u32| atlas.is_inside(streets.street, entity);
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
        let Self { atlas, text, end, name, entities, crossing } = self;
        let unrefined = || {
            let is_town = entities.iter().any(|&entity| atlas.level(entity) == Level::Town);
            let length = if is_town { part::unknown(&text[end..]) } else { 0 };
            (length, entities.iter().map(|&entity| (entity, atlas.point(entity))).collect())
        };
        let (length, mut places) =
            part::refined(atlas, &entities, text.split_at(end)).unwrap_or_else(unrefined);
        if let Some(crossing) = crossing.filter(|crossing| crossing.lat.is_finite()) {
            // Several towns of one ward share a name, so the crossing is the surer point.
            places.iter_mut().for_each(|(_, point)| *point = crossing);
        }
        Match::new(atlas, Pattern::Address, end + length, name, places)
    }
}

/// The address that starts with Kyoto's streets, as 高倉通錦小路上る does.
fn from_crossing(atlas: &Atlas, text: &[char], head: Hit) -> Option<Match> {
    let streets = kyoto::directions(atlas, text)?;
    let (end, crossing) = (streets.length, Some(streets.crossing));
    let entities = vec![streets.street];
    let mut address = Address { atlas, text, end, name: head.name, entities, crossing };
    address.descend(&mut Vec::new());
    address.finish()
}

/// A town without its municipality, if the words around it show that it is one: 銀座4丁目, 牧地内.
fn from_town_alone(atlas: &Atlas, before: &[char], text: &[char], hit: Hit) -> Option<Match> {
    let (name, rest) = text.split_at(hit.length);
    let is_marked = before.ends_with(&['大', '字']);
    if !is_marked && !rest.first().is_some_and(|&c| may_mark_town(c)) {
        return None;
    }
    // An everyday word is a town in 清水地内, but not in 観光地内 or 山間集落.
    let is_proper = atlas.levels(hit.name).stands_alone();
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
    let towns = atlas.spelled(hit.name).map(|(entity, _)| entity);
    let towns: Vec<u32> = towns.filter(|&entity| atlas.level(entity) == Level::Town).collect();
    let (length, places) = part::refined(atlas, &towns, (name, rest))
        .or_else(|| is_town.then(|| (0, towns.iter().map(|&e| (e, atlas.point(e))).collect())))?;
    Match::new(atlas, Pattern::Address, hit.length + length, hit.name, places)
}

/// Whether a character may begin what marks a town. Few do, which spares a closer look.
fn may_mark_town(c: char) -> bool {
    matches!(c, '0'..='9' | ' ' | '字' | '地' | '集' | '町') || is_numeral(c)
}

/// Whether the name of a town ends here, and is not the start of a word as in 福岡市西部.
fn ends_well(atlas: &Atlas, text: &[char], hit: Hit, towns: &[u32]) -> bool {
    let (name, rest) = text.split_at(hit.length);
    let is_numbered = digits(rest) > 0 || is_dash(rest.first());
    if is_numbered
        || starts_with_any(rest, AFTER_TOWN_ONLY).is_some()
        || part::refined(atlas, towns, (name, rest)).is_some_and(|(length, _)| length > 1)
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
