//! How a gazetteer stores its entities.

use std::ops::Range;
use std::path::Path;

use geoloc_core::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::entity::{Entity, Form, Part, Point, Precision, Site, Spelling};
use super::jagged::{Bytes, Jagged};
use super::merge::Strike;
use crate::packing;

const LONGEST_NAME: usize = 200;
/// The files of the built-in gazetteer. Each is merged onto those before it.
const SHIPPED: [&str; 2] = ["builtin.places", "corrections.places"];

/// A list of entities. Changing these fields, or their order, changes the format of files.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tables {
    /// Whom to credit for the data.
    pub credits: Vec<String>,
    /// The meanings that it takes away from a gazetteer that it is merged onto.
    pub strikes: Vec<Strike>,
    pub(super) kind_names: Vec<String>,

    // A row for each entity.
    pub(super) facts: Vec<Facts>,
    pub(super) points: Vec<Point>,
    pub(super) names: Bytes,
    pub(super) towns: Bytes,
    pub(super) ids: Bytes,
    pub(super) external_ids: Bytes,
    pub(super) sites: Jagged<Site>,
    pub(super) postal_codes: Jagged<u32>,
    pub(super) spellings: Jagged<Usage>,
    pub(super) parts: Jagged<[f32; 2]>,

    // A row for each spelling, and for each part.
    pub(super) spelling_texts: Bytes,
    pub(super) part_texts: Bytes,
    pub(super) part_external_ids: Bytes,
    pub(super) houses: Bytes,
}

/// The small fields of an [`Entity`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Facts {
    /// Its position among the names of kinds.
    pub kind: u16,
    pub prominence: f32,
    /// The letters of an ISO 3166 code, or zeros.
    pub country: [u8; 2],
    pub ward: u16,
}

/// How a spelling is used.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Usage {
    pub form: Form,
    pub links: u32,
    /// Whether a correction has taken this meaning away.
    pub is_struck: bool,
    /// Whether a correction gave it this meaning, which is then believed.
    pub is_asserted: bool,
}

impl Tables {
    /// The built-in gazetteer, from the package's folder of data.
    pub fn shipped(folder: &Path) -> Result<Self> {
        let mut tables = Self::default();
        for file in SHIPPED {
            tables = tables.merged(&Self::from_bytes(&packing::read_shipped(&folder.join(file))?)?);
        }
        Ok(tables)
    }

    /// The inverse of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let tables: Self = packing::unpack(bytes, "the gazetteer")?;
        ensure!(tables.fit_together(), "the gazetteer", "is damaged: its tables do not fit");
        Ok(tables)
    }

    /// What a gazetteer or model file holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        packing::pack(self)
    }

    /// What a file that ships with the package holds.
    pub fn to_shipped(&self) -> Vec<u8> {
        packing::compress(&self.to_bytes())
    }

    /// The numbers of the entities.
    pub fn entities(&self) -> Range<u32> {
        0..self.facts.len() as u32
    }

    /// How many spellings the entities have between them.
    pub fn spelling_count(&self) -> usize {
        self.spellings.items.iter().filter(|usage| !usage.is_struck).count()
    }

    /// Adds an entity. The shares of its sites may be any positive weights.
    pub fn push(&mut self, entity: &Entity) -> Result<()> {
        check(entity)?;
        let kind = self.kind_number(&entity.kind);
        let country = entity.country.as_bytes().try_into().unwrap_or_default();
        self.facts.push(Facts { kind, prominence: entity.prominence, country, ward: entity.ward });
        self.points.push(entity.point);
        self.names.push(&entity.name);
        self.towns.push(&entity.town);
        self.ids.push(&entity.id);
        self.external_ids.push(&entity.external_ids);
        let whole: f32 = entity.sites.iter().map(|site| site.share).sum();
        self.sites
            .push(entity.sites.iter().map(|&site| Site { share: site.share / whole, ..site }));
        self.postal_codes.push(entity.postal_codes.iter().copied());
        self.spellings.push(entity.spellings.iter().map(|&Spelling { form, links, .. }| Usage {
            form,
            links,
            is_struck: false,
            is_asserted: false,
        }));
        entity.spellings.iter().for_each(|spelling| self.spelling_texts.push(&spelling.text));
        self.parts.push(entity.parts.iter().map(|part| [part.lat, part.lon]));
        for part in &entity.parts {
            self.part_texts.push(&part.text);
            self.part_external_ids.push(&part.external_ids);
            self.houses.push(&part.houses);
        }
        Ok(())
    }

    /// One entity, whole.
    pub fn entity(&self, entity: u32) -> Entity {
        let part = |part: u32| Part {
            text: self.part_text(part).into(),
            lat: self.part_point(part).lat,
            lon: self.part_point(part).lon,
            external_ids: self.part_external_ids.text(part).into(),
            houses: self.houses(part).into(),
        };
        let spelling = |(text, usage): (&str, Usage)| Spelling {
            text: text.into(),
            form: usage.form,
            links: usage.links,
        };
        Entity {
            name: self.name(entity).into(),
            kind: self.kind_name(entity).into(),
            sites: self.sites(entity).into(),
            prominence: self.prominence(entity),
            spellings: self.spellings_of(entity).map(spelling).collect(),
            point: self.point(entity),
            country: self.country(entity).unwrap_or_default().into(),
            ward: self.ward(entity),
            town: self.towns.text(entity).into(),
            parts: self.parts(entity).map(part).collect(),
            postal_codes: self.postal_codes.get(entity).into(),
            id: self.ids.text(entity).into(),
            external_ids: self.external_ids.text(entity).into(),
        }
    }

    /// An entity's usual name.
    pub fn name(&self, entity: u32) -> &str {
        self.names.text(entity)
    }

    /// An entity's kind, as it was given.
    pub fn kind_name(&self, entity: u32) -> &str {
        &self.kind_names[usize::from(self.facts[entity as usize].kind)]
    }

    /// What identifies an entity in every release.
    pub fn id(&self, entity: u32) -> String {
        if let given @ [_, ..] = self.ids.get(entity) {
            return String::from_utf8_lossy(given).into();
        }
        let (kind, name) = (self.kind_name(entity), self.name(entity));
        let code = match self.sites(entity) {
            [] => return format!("{kind}:{}:{name}", self.country(entity).unwrap_or_default()),
            [_] if self.ward(entity) != 0 => self.ward(entity),
            [only] => only.code,
            several => several.iter().map(|site| site.prefecture()).min().unwrap_or_default(),
        };
        format!("{kind}:{code:05}:{name}")
    }

    /// Where in Japan an entity lies.
    #[inline]
    pub fn sites(&self, entity: u32) -> &[Site] {
        self.sites.get(entity)
    }

    /// An entity's own coordinates.
    #[inline]
    pub fn point(&self, entity: u32) -> Point {
        self.points[entity as usize]
    }

    #[inline]
    pub(crate) fn prominence(&self, entity: u32) -> f32 {
        self.facts[entity as usize].prominence
    }

    #[inline]
    pub(crate) fn ward(&self, entity: u32) -> u16 {
        self.facts[entity as usize].ward
    }

    /// The ISO 3166 code of an entity that has no sites.
    #[inline]
    pub(crate) fn country(&self, entity: u32) -> Option<&str> {
        let letters = &self.facts[entity as usize].country;
        (letters[0] != 0).then(|| str::from_utf8(letters).ok())?
    }

    pub(crate) fn town(&self, entity: u32) -> &str {
        self.towns.text(entity)
    }

    /// What other databases call an entity, or one of its parts.
    pub(crate) fn external_ids(&self, entity: u32, part: Option<u32>) -> &str {
        part.map_or(self.external_ids.text(entity), |part| self.part_external_ids.text(part))
    }

    /// The numbers of a town's 丁目 and 小字.
    pub(crate) fn parts(&self, town: u32) -> Range<u32> {
        self.parts.positions(town)
    }

    pub(crate) fn part_text(&self, part: u32) -> &str {
        self.part_texts.text(part)
    }

    pub(crate) fn part_point(&self, part: u32) -> Point {
        let [lat, lon] = self.parts.items[part as usize];
        Point { lat, lon, precision: Precision::Neighborhood }
    }

    pub(crate) fn houses(&self, part: u32) -> &[u8] {
        self.houses.get(part)
    }

    /// The spellings that mean an entity.
    pub(super) fn spellings_of(&self, entity: u32) -> impl Iterator<Item = (&str, Usage)> {
        let spelling = |row| (self.spelling_texts.text(row), self.spellings.items[row as usize]);
        self.spellings.positions(entity).map(spelling).filter(|(_, usage)| !usage.is_struck)
    }

    /// The position of a kind among their names, to which it is added if it is new.
    pub(super) fn kind_number(&mut self, kind: &str) -> u16 {
        let known = self.kind_names.iter().position(|name| name == kind);
        known.unwrap_or_else(|| {
            self.kind_names.push(kind.into());
            self.kind_names.len() - 1
        }) as u16
    }

    fn fit_together(&self) -> bool {
        let (entities, parts) = (self.facts.len(), self.parts.items.len());
        let texts = [&self.names, &self.towns, &self.ids, &self.external_ids];
        let of_parts = [&self.part_texts, &self.part_external_ids, &self.houses];
        let is_usable = |facts: &Facts| {
            usize::from(facts.kind) < self.kind_names.len()
                && facts.prominence.is_finite()
                && (facts.country == [0; 2] || is_country(&facts.country))
        };
        self.points.len() == entities
            && texts.iter().all(|column| column.has_rows(entities))
            && of_parts.iter().all(|column| column.has_rows(parts))
            && self.sites.has_rows(entities)
            && self.postal_codes.has_rows(entities)
            && self.spellings.has_rows(entities)
            && self.parts.has_rows(entities)
            && self.spelling_texts.has_rows(self.spellings.items.len())
            && self.facts.iter().all(is_usable)
            && self.sites.items.iter().all(is_site)
    }
}

fn check(entity: &Entity) -> Result<()> {
    for text in entity.spellings.iter().map(|spelling| &spelling.text) {
        let start: String = text.chars().take(20).collect();
        let fits = text.chars().count() <= LONGEST_NAME;
        ensure!(fits, "a name", "may have {LONGEST_NAME} characters; '{start}'… has more");
    }
    let (name, country) = (&entity.name, &entity.country);
    ensure!(
        country.is_empty() || is_country(country.as_bytes()),
        "a country",
        "must be a two-letter ISO 3166 code such as FR, not '{country}'"
    );
    let are_sites = entity.sites.iter().all(is_site);
    ensure!(are_sites, "the sites", "of {name} need JIS codes and weights that are not negative");
    ensure!(entity.prominence.is_finite(), "the prominence", "of {name} must be a number");
    Ok(())
}

fn is_country(letters: &[u8]) -> bool {
    matches!(letters, [b'A'..=b'Z', b'A'..=b'Z'])
}

fn is_site(site: &Site) -> bool {
    (1..=Site::PREFECTURES).contains(&usize::from(site.code / 1000))
        && (0.0..f32::INFINITY).contains(&site.share)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{entity, tables};

    #[test]
    fn an_entity_comes_back_as_it_went_in() {
        let station = entity("金沢駅", "station", 17201);
        let saved = Tables::from_bytes(&tables(std::slice::from_ref(&station)).to_bytes()).unwrap();
        assert_eq!(saved.entity(0), station);
        assert_eq!(saved.id(0), "station:17201:金沢駅");
    }

    proptest! {
        #[test]
        fn damage_is_refused_or_harmless(at: prop::sample::Index, byte: u8) {
            let mut bytes = tables(&[entity("金沢駅", "station", 17201)]).to_bytes();
            *at.get_mut(&mut bytes) = byte;
            if let Ok(damaged) = Tables::from_bytes(&bytes) {
                prop_assert!(damaged.entities().all(|at| damaged.entity(at).sites.iter().all(is_site)));
            }
        }
    }
}
