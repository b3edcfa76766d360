//! A listed facility after its municipality: 金沢市 中央公民館, 金沢市立田上小学校.
//!
//! Such a name may be too common to count alone, but the pair leaves no doubt. It also counts once
//! the rest of the text, or the user, has told the municipality.

use super::{Match, Matcher, Matches, Meaning, NO_NAME, Source};
use crate::gazetteer::{Form, Gazetteer, Hit, Level, Precision, Spelled};
use crate::text::Text;
use crate::text::script::{Script, starts_with_any};

/// What may stand between the two. の is folded to ノ.
const JOINTS: &[&str] = &["立 ", "立", "内ノ", "にある", "ノ", " ", "、", ""];

pub(super) struct Facilities;

impl Matcher for Facilities {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        for owner in text.hits.iter().filter(|hit| gazetteer.profile(hit.name).is_official) {
            if let Some(found) = owned_by(text, gazetteer, owner) {
                matches.add_whole(found);
            }
        }
    }
}

fn owned_by(text: &Text, gazetteer: &Gazetteer, owner: &Hit) -> Option<Match> {
    let rest = &text.folded[owner.end()..];
    let start = owner.end() + starts_with_any(rest, JOINTS)?;
    let hit = text.hits_at(start).last().filter(|hit| hit.length > 1)?;
    let owners = gazetteer.spelled(owner.name).iter().map(|spelled| spelled.entity);
    let owners =
        owners.filter(|&e| matches!(gazetteer.level(e), Level::Municipality | Level::Ward));
    if hit.length < 4 && text.script(hit.end()) == Script::Kanji {
        return None;
    }
    let is_inside = |s: &&Spelled| owners.clone().any(|owner| gazetteer.is_inside(s.entity, owner));
    let inside = gazetteer.spelled(hit.name).iter().filter(is_inside);
    let facilities = inside.clone().filter(|spelled| is_facility(gazetteer, spelled.entity));
    let meaning = |spelled: &Spelled| Meaning::of(spelled.entity, gazetteer);
    let is_surveyed =
        |s: &&Spelled| s.form == Form::Local && meaning(s).point.precision == Precision::Point;
    let is_known = |spelled: &&Spelled| matches!(spelled.form, Form::Name | Form::Alias);
    let meanings: Vec<Meaning> = match facilities.clone().find(is_surveyed) {
        // A list's row for a place that is known already gives it a point, and replaces nothing.
        Some(row) if inside.clone().any(|spelled| is_known(&spelled)) => {
            let at_row = |known: Meaning| match known.point.precision {
                Precision::Point => known,
                _ => Meaning { point: meaning(row).point, ..known },
            };
            facilities.filter(is_known).map(meaning).map(at_row).collect()
        }
        _ => facilities.filter(|s| s.form == Form::Local || hit.length > 3).map(meaning).collect(),
    };
    // 金沢市立 is a part of the name, and 金沢市の is a mention of its own.
    let start = if rest.first() == Some(&'立') { owner.start } else { start };
    Match::settled(start..hit.end(), Source::Facility, hit.name, meanings)
}

/// An unlisted name as a listed facility, if just one of some `municipalities` has one so called.
pub(crate) fn in_one_of(
    gazetteer: &Gazetteer,
    found: &Match,
    municipalities: &[u16],
) -> Option<Match> {
    let rows = |code: u16| rows_in(gazetteer, found.name, code);
    let mut holders = municipalities.iter().filter(|&&code| rows(code).next().is_some());
    let only = *holders.next().filter(|_| holders.next().is_none())?;
    let meanings = rows(only).map(|entity| Meaning::of(entity, gazetteer));
    Match::settled(found.span.clone(), Source::Facility, found.name, meanings)
}

/// An imported list's own row for a facility that was `known` already, under this name.
pub(crate) fn row_for(
    gazetteer: &Gazetteer,
    name: u32,
    known: u32,
    municipality: u16,
) -> Option<u32> {
    if name == NO_NAME || !is_facility(gazetteer, known) {
        return None;
    }
    let mut rows = rows_in(gazetteer, name, municipality);
    rows.next().filter(|&row| row != known && rows.next().is_none())
}

/// The facilities of one municipality that bear a name which only counts there.
fn rows_in(gazetteer: &Gazetteer, name: u32, municipality: u16) -> impl Iterator<Item = u32> {
    let local = gazetteer.spelled(name).iter().filter(|spelled| spelled.form == Form::Local);
    local.map(|spelled| spelled.entity).filter(move |&entity| {
        is_facility(gazetteer, entity)
            && gazetteer.sites(entity).iter().any(|site| site.municipality() == municipality)
    })
}

fn is_facility(gazetteer: &Gazetteer, entity: u32) -> bool {
    gazetteer.level(entity) == Level::Other && gazetteer.kind(entity).precision == Precision::Point
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{entity, indexed, surfaces_in};

    #[test]
    fn a_common_name_counts_only_after_its_own_municipality() {
        let mut hall = entity("中央公民館", "shelter", 17201);
        hall.spellings[0].form = Form::Local;
        let cities =
            [entity("金沢市", "municipality", 17201), entity("小松市", "municipality", 17203)];
        let gazetteer = indexed(&[&cities[..], &[hall]].concat());
        let found = |text| surfaces_in(&gazetteer, &Facilities, text);
        assert_eq!(found("金沢市の中央公民館へ"), ["中央公民館"]);
        assert_eq!(found("金沢市立中央公民館"), ["金沢市立中央公民館"]);
        assert!(found("小松市の中央公民館").is_empty());
    }
}
