//! Which entity lies inside which, and which is nearest. Each index is built on first use.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Gazetteer;
use super::entity::{Point, Precision, Site};
use super::kinds::Level;

#[derive(Default)]
pub(super) struct Indexes {
    /// Each postal code with its entity, in order.
    by_postal_code: OnceLock<Vec<(u32, u32)>>,
    /// Each town, part of a town and city abroad, from south to north.
    by_latitude: OnceLock<Vec<(Point, u32)>>,
    /// Each prefecture, municipality and ward, by its code.
    units: OnceLock<HashMap<u16, u32>>,
    /// The points of the towns in each of those, by its code.
    towns: OnceLock<HashMap<u16, Vec<Point>>>,
}

impl Gazetteer {
    /// Whether `inner` lies at least partly in `outer`, as far as their codes tell.
    pub(crate) fn is_inside(&self, inner: u32, outer: u32) -> bool {
        let (inner_ward, outer_ward) = (self.ward(inner), self.ward(outer));
        let holds = |outer: &Site| {
            self.sites(inner)
                .iter()
                .any(|site| [site.code, site.prefecture()].contains(&outer.code))
        };
        self.sites(outer).iter().any(holds)
            && (inner_ward == outer_ward || inner_ward == 0 || outer_ward == 0)
    }

    /// The entities that have a postal code.
    pub(crate) fn with_postal_code(&self, code: u32) -> impl Iterator<Item = u32> {
        let sorted = self.indexes.by_postal_code.get_or_init(|| {
            let codes_of = |entity| self.postal_codes.get(entity).iter().map(move |&c| (c, entity));
            let mut pairs: Vec<_> = self.entities().flat_map(codes_of).collect();
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        });
        let from = &sorted[sorted.partition_point(|&(other, _)| other < code)..];
        from.iter().take_while(move |&&(other, _)| other == code).map(|&(_, entity)| entity)
    }

    /// The town or city abroad that is nearest to a point, with its distance, if within `km`.
    pub(crate) fn nearest(&self, point: Point, km: f32) -> Option<(u32, f32)> {
        let sorted = self.indexes.by_latitude.get_or_init(|| self.sorted_by_latitude());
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

    /// The entity of each prefecture, municipality and ward, by its code.
    pub fn units(&self) -> &HashMap<u16, u32> {
        self.indexes.units.get_or_init(|| {
            let with_code = |entity: u32| match (self.level(entity), self.sites(entity)) {
                (Level::Prefecture, [site]) => Some((site.prefecture(), entity)),
                (Level::Municipality, [site]) if site.municipality() != 0 => {
                    Some((site.code, entity))
                }
                (Level::Ward, _) if self.ward(entity) != 0 => Some((self.ward(entity), entity)),
                _ => None,
            };
            self.entities().rev().filter_map(with_code).collect()
        })
    }

    pub(crate) fn unit(&self, code: u16) -> Option<u32> {
        self.units().get(&code).copied()
    }

    /// The code of the ward, or else of the municipality or prefecture, that holds all of an entity.
    pub(crate) fn unit_code(&self, entity: u32) -> Option<u16> {
        match self.sites(entity) {
            [] => None,
            [_] if self.ward(entity) != 0 => Some(self.ward(entity)),
            [only] => Some(only.code),
            [first, others @ ..] => {
                let is_together = others.iter().all(|site| site.prefecture() == first.prefecture());
                is_together.then_some(first.prefecture())
            }
        }
    }

    /// The ward, or else the municipality, that a town is in.
    pub(crate) fn government_of(&self, town: u32) -> Option<u32> {
        self.unit(self.unit_code(town)?)
    }

    /// The points of the towns in a prefecture, municipality or ward.
    pub(crate) fn towns_in(&self, code: u16) -> &[Point] {
        let towns = self.indexes.towns.get_or_init(|| {
            let mut towns = HashMap::<u16, Vec<Point>>::default();
            for town in self.entities().filter(|&entity| self.is_placed_town(entity)) {
                let codes = self.sites(town).iter().flat_map(|site| [site.code, site.prefecture()]);
                for code in codes.chain([self.ward(town)]).filter(|&code| code != 0) {
                    towns.entry(code).or_default().push(self.point(town));
                }
            }
            towns
        });
        towns.get(&code).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn is_placed_town(&self, entity: u32) -> bool {
        let point = self.point(entity);
        self.level(entity) == Level::Town
            && point.precision >= Precision::Neighborhood
            && point.exists()
    }

    fn sorted_by_latitude(&self) -> Vec<(Point, u32)> {
        let mut points = Vec::new();
        for entity in self.entities() {
            if self.is_placed_town(entity) || self.level(entity) == Level::CityAbroad {
                let parts = self.parts(entity).map(|part| self.part_point(part));
                points.extend(parts.chain([self.point(entity)]).map(|point| (point, entity)));
            }
        }
        points.retain(|(point, _)| point.exists());
        points.sort_by(|a, b| a.0.lat.total_cmp(&b.0.lat));
        points
    }
}
