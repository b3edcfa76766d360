//! What a gazetteer says about where its entities are, and which lies inside which.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::names::Names;
use crate::Result;
use crate::error::ensure;

/// The kinds of entity that addresses are made of, in the order of [`Level`].
pub const LEVELS: [&str; 13] = [
    "prefecture",
    "county",
    "municipality",
    "ward",
    "former_municipality",
    "grid_street",
    "town",
    "station",
    "neighborhood",
    "area_code",
    "city",
    "surname",
    "not_place",
];

/// An entity's place in an address, from the widest to the town, and then the other kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Prefecture,
    County,
    Municipality,
    Ward,
    FormerMunicipality,
    GridStreet,
    Town,
    Station,
    Neighborhood,
    AreaCode,
    CityAbroad,
    Surname,
    NotPlace,
    Other,
}

impl Level {
    const ALL: [Self; LEVELS.len()] = [
        Self::Prefecture,
        Self::County,
        Self::Municipality,
        Self::Ward,
        Self::FormerMunicipality,
        Self::GridStreet,
        Self::Town,
        Self::Station,
        Self::Neighborhood,
        Self::AreaCode,
        Self::CityAbroad,
        Self::Surname,
        Self::NotPlace,
    ];

    /// Whether it has, or had, a government of its own.
    pub fn is_government(self) -> bool {
        self <= Self::FormerMunicipality
    }
}

/// The values of Python's `Form` that matter here.
pub(super) mod form {
    pub const SHORT: u8 = 2;
    pub const LOCAL: u8 = 4;
}

/// The values of Python's `Precision`.
pub(super) mod precision {
    pub const MUNICIPALITY: u8 = 1;
    pub const NEIGHBORHOOD: u8 = 3;
    pub const POINT: u8 = 4;
}

/// Coordinates, and what they stand for.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    /// Degrees north, or NaN.
    pub lat: f32,
    /// Degrees east, or NaN.
    pub lon: f32,
    /// A value of Python's `Precision`.
    pub precision: u8,
}

impl Point {
    pub(super) const NOWHERE: Self = Self { lat: f32::NAN, lon: f32::NAN, precision: 0 };
    pub(super) const KM_PER_DEGREE: f32 = 111.2;

    /// The distance on a flat map, which is close enough between neighbours.
    pub(super) fn km_to(self, other: Self) -> f32 {
        let east = (self.lon - other.lon) * self.lat.to_radians().cos();
        Self::KM_PER_DEGREE * east.hypot(self.lat - other.lat)
    }

    /// The same coordinates, claiming no more than `precision`.
    pub(super) fn at_most(self, precision: u8) -> Self {
        Self { precision: self.precision.min(precision), ..self }
    }
}

/// A gazetteer's columns.
#[derive(Default)]
pub struct Tables {
    /// The spellings of name `n` are `name_bounds[n]..name_bounds[n + 1]`.
    pub name_bounds: Vec<u32>,
    /// Each spelling's entity.
    pub owners: Vec<u32>,
    /// Each spelling's `Form`.
    pub forms: Vec<u8>,
    /// Each entity's position in [`LEVELS`], or more for any other kind.
    pub levels: Vec<u8>,
    /// Each entity's prominence, from 0 to 5.
    pub prominence: Vec<f32>,
    /// Each entity's latitude.
    pub lat: Vec<f32>,
    /// Each entity's longitude.
    pub lon: Vec<f32>,
    /// Each entity's `Precision`.
    pub precisions: Vec<u8>,
    /// The code of each entity's ward, or 0.
    pub wards: Vec<u16>,
    /// The sites of entity `e` are `site_bounds[e]..site_bounds[e + 1]`.
    pub site_bounds: Vec<u32>,
    /// Each site's government code.
    pub site_codes: Vec<u16>,
    /// The code of each site's prefecture.
    pub site_prefectures: Vec<u16>,
    /// The parts of entity `e` are `part_bounds[e]..part_bounds[e + 1]`.
    pub part_bounds: Vec<u32>,
    /// Each part's text, one a line, in UTF-8.
    pub part_lines: Vec<u8>,
    /// Each part's latitude.
    pub part_lat: Vec<f32>,
    /// Each part's longitude.
    pub part_lon: Vec<f32>,
    /// Postal codes, in any order.
    pub postal_codes: Vec<u32>,
    /// Each postal code's entity.
    pub postal_owners: Vec<u32>,
}

/// The levels of a name's entities, as a set.
#[derive(Clone, Copy, Default)]
pub(super) struct Levels(u16);

impl Levels {
    /// Set if a spelling of the name counts outside an address too.
    const STANDS_ALONE: u16 = 1 << 14;
    /// Set if it is the whole name of a prefecture, county, municipality or ward.
    const OFFICIAL: u16 = 1 << 15;

    pub fn has(self, level: Level) -> bool {
        self.0 >> level as u16 & 1 == 1
    }

    /// Whether any of its levels is `level` or wider.
    pub fn reaches(self, level: Level) -> bool {
        self.0.trailing_zeros() <= level as u32
    }

    pub fn stands_alone(self) -> bool {
        self.0 & Self::STANDS_ALONE != 0
    }

    pub fn is_official(self) -> bool {
        self.0 & Self::OFFICIAL != 0
    }
}

/// A gazetteer's names and geography. What few texts need is indexed on first use.
pub struct Atlas {
    pub(super) names: Arc<Names>,
    tables: Tables,
    levels_of_name: Vec<Levels>,
    /// The byte at which each part's line starts.
    part_starts: OnceLock<Vec<u32>>,
    /// Each postal code with its entity, in order.
    by_postal_code: OnceLock<Vec<(u32, u32)>>,
    /// Each town, part of a town and city abroad, from south to north.
    by_latitude: OnceLock<Vec<(Point, u32)>>,
    /// Each municipality and ward, by the codes of its site and its ward.
    governments: OnceLock<HashMap<(Option<u16>, u16), u32>>,
}

impl Atlas {
    /// Checks that the tables refer only to what exists.
    pub fn new(names: Arc<Names>, tables: Tables) -> Result<Self> {
        tables.check(names.count)?;
        let mut atlas = Self {
            names,
            tables,
            levels_of_name: Vec::new(),
            part_starts: OnceLock::new(),
            by_postal_code: OnceLock::new(),
            by_latitude: OnceLock::new(),
            governments: OnceLock::new(),
        };
        atlas.levels_of_name = (0..atlas.names.count as u32).map(|n| atlas.survey(n)).collect();
        Ok(atlas)
    }

    fn survey(&self, name: u32) -> Levels {
        Levels(self.spelled(name).fold(0, |bits, (entity, form)| {
            let level = self.level(entity);
            let stands_alone = form != form::LOCAL;
            let official = stands_alone && level <= Level::Ward && form != form::SHORT;
            bits | 1 << level as u16
                | (Levels::STANDS_ALONE * u16::from(stands_alone))
                | (Levels::OFFICIAL * u16::from(official))
        }))
    }

    pub(super) fn entities(&self) -> Range<u32> {
        0..self.tables.levels.len() as u32
    }

    pub(super) fn levels(&self, name: u32) -> Levels {
        self.levels_of_name[name as usize]
    }

    /// Each entity that a name spells, with the form of that spelling.
    pub(super) fn spelled(&self, name: u32) -> impl Iterator<Item = (u32, u8)> + Clone {
        let t = &self.tables;
        span(&t.name_bounds, name).map(|row| (t.owners[row], t.forms[row]))
    }

    pub(super) fn level(&self, entity: u32) -> Level {
        let level = usize::from(self.tables.levels[entity as usize]);
        Level::ALL.get(level).copied().unwrap_or(Level::Other)
    }

    pub(super) fn prominence(&self, entity: u32) -> f32 {
        self.tables.prominence[entity as usize]
    }

    pub(super) fn point(&self, entity: u32) -> Point {
        let (t, at) = (&self.tables, entity as usize);
        Point { lat: t.lat[at], lon: t.lon[at], precision: t.precisions[at] }
    }

    /// An entity's point when `name` means it: 渋谷 is somewhere around 渋谷駅, and not the station.
    pub(super) fn point_as(&self, entity: u32, name: u32) -> Point {
        let point = self.point(entity);
        let loose = point.precision == precision::POINT
            && self.level(entity) == Level::Station
            && self.spelled(name).any(|spelling| spelling == (entity, form::SHORT));
        if loose { point.at_most(precision::NEIGHBORHOOD) } else { point }
    }

    /// Whether `inner` lies at least partly in `outer`, as far as their codes tell.
    pub(super) fn is_inside(&self, inner: u32, outer: u32) -> bool {
        let t = &self.tables;
        let (inner_ward, outer_ward) = (t.wards[inner as usize], t.wards[outer as usize]);
        let holds = |code: &u16| {
            let mut sites = span(&t.site_bounds, inner);
            sites.any(|site| t.site_codes[site] == *code || t.site_prefectures[site] == *code)
        };
        t.site_codes[span(&t.site_bounds, outer)].iter().any(holds)
            && (inner_ward == outer_ward || inner_ward == 0 || outer_ward == 0)
    }

    /// The 丁目 and 小字 of a town, as they are written and with their points.
    pub(super) fn parts(&self, town: u32) -> impl Iterator<Item = (&str, Point)> {
        let t = &self.tables;
        span(&t.part_bounds, town).map(|part| {
            let starts = self.part_starts.get_or_init(|| {
                let ends =
                    (1..).zip(&t.part_lines).filter(|&(_, &b)| b == b'\n').map(|(end, _)| end);
                std::iter::once(0).chain(ends).collect()
            });
            let line = str::from_utf8(&t.part_lines[span(starts, part as u32)]).unwrap_or_default();
            (line.trim_end(), self.part_point(part))
        })
    }

    fn part_point(&self, part: usize) -> Point {
        let t = &self.tables;
        Point { lat: t.part_lat[part], lon: t.part_lon[part], precision: precision::NEIGHBORHOOD }
    }

    /// The entities that have a postal code.
    pub(super) fn with_postal_code(&self, code: u32) -> impl Iterator<Item = u32> {
        let t = &self.tables;
        let sorted = self.by_postal_code.get_or_init(|| {
            let mut pairs: Vec<_> =
                t.postal_codes.iter().copied().zip(t.postal_owners.iter().copied()).collect();
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        });
        let from = &sorted[sorted.partition_point(|&(other, _)| other < code)..];
        from.iter().take_while(move |&&(other, _)| other == code).map(|&(_, entity)| entity)
    }

    /// The town or city abroad that is nearest to a point, with its distance, if within `km`.
    pub(super) fn nearest(&self, point: Point, km: f32) -> Option<(u32, f32)> {
        let sorted = self.by_latitude.get_or_init(|| self.sorted_by_latitude());
        let (south, north) = sorted.split_at(sorted.partition_point(|(p, _)| p.lat < point.lat));
        let (mut nearest, mut least) = (None, km);
        let mut search = |outwards: &mut dyn Iterator<Item = &(Point, u32)>| {
            for &(other, entity) in outwards {
                if (other.lat - point.lat).abs() * Point::KM_PER_DEGREE > least {
                    break;
                }
                if point.km_to(other) < least {
                    (nearest, least) = (Some(entity), point.km_to(other));
                }
            }
        };
        search(&mut north.iter());
        search(&mut south.iter().rev());
        Some((nearest?, least))
    }

    /// The ward, or else the municipality, that a town is in.
    pub(super) fn government_of(&self, town: u32) -> Option<u32> {
        let t = &self.tables;
        let key = |entity: u32| {
            let site = t.site_codes[span(&t.site_bounds, entity)].first().copied();
            (site, t.wards[entity as usize])
        };
        let governments = self.governments.get_or_init(|| {
            let has_towns = |&e: &u32| matches!(self.level(e), Level::Municipality | Level::Ward);
            self.entities().rev().filter(has_towns).map(|entity| (key(entity), entity)).collect()
        });
        governments.get(&key(town)).copied()
    }

    fn sorted_by_latitude(&self) -> Vec<(Point, u32)> {
        let mut points = Vec::new();
        for entity in self.entities() {
            let (level, point) = (self.level(entity), self.point(entity));
            let is_placed = level == Level::Town && point.precision >= precision::NEIGHBORHOOD;
            if is_placed || level == Level::CityAbroad {
                let parts = span(&self.tables.part_bounds, entity).map(|p| self.part_point(p));
                points.extend(parts.chain([point]).map(|point| (point, entity)));
            }
        }
        points.retain(|(point, _)| point.lat.is_finite());
        points.sort_by(|a, b| a.0.lat.total_cmp(&b.0.lat));
        points
    }
}

impl Tables {
    fn check(&self, names: usize) -> Result<()> {
        let entities = self.levels.len();
        let covers = |bounds: &[u32], items: usize, length: usize| {
            bounds.len() == items + 1 && bounds.is_sorted() && bounds[items] as usize == length
        };
        let exist = |owners: &[u32]| owners.iter().all(|&owner| (owner as usize) < entities);
        let per_entity = [&self.prominence, &self.lat, &self.lon].map(Vec::len);
        let parts = self.part_lines.iter().filter(|&&byte| byte == b'\n').count();
        ensure!(
            covers(&self.name_bounds, names, self.owners.len())
                && covers(&self.site_bounds, entities, self.site_codes.len())
                && covers(&self.part_bounds, entities, parts)
                && per_entity == [entities; 3]
                && [self.precisions.len(), self.wards.len()] == [entities; 2]
                && [self.part_lat.len(), self.part_lon.len()] == [parts; 2]
                && self.forms.len() == self.owners.len()
                && self.site_prefectures.len() == self.site_codes.len()
                && self.postal_codes.len() == self.postal_owners.len()
                && exist(&self.owners)
                && exist(&self.postal_owners),
            "the gazetteer",
            "is damaged: its tables do not fit together"
        );
        Ok(())
    }
}

fn span(bounds: &[u32], index: u32) -> Range<usize> {
    bounds[index as usize] as usize..bounds[index as usize + 1] as usize
}
