//! How far from its point a place may be.
//!
//! A point has a *basis*, such as a town's centre, and a *scale*, such as the distance between the
//! towns around it. Its radius is the scale times a factor that was fitted for that basis.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use crate::gazetteer::{Gazetteer, Level, Point, Precision, Site};
use crate::linker::Linker;
use crate::matchers::Source;
use crate::posterior::candidates::Candidate;
use crate::posterior::tally::largest;
use crate::posterior::verdict::Verdict;
use crate::regions::PREFECTURES;

/// The share of a unit's towns that its extent reaches.
const MOST_TOWNS: f32 = 0.9;
/// A town's scale is the distance to its neighbour of this rank, within these kilometres.
const NEIGHBOUR: usize = 3;
const SPACING_KM: (f32, f32) = (0.3, 6.0);
/// The extents of a municipality and of a region whose towns are not known, and of a place abroad.
const USUAL_KM: [f32; 2] = [10.0, 60.0];
const ABROAD_KM: f32 = 600.0;
/// A radius reaches this share of a name's meanings, or else across Japan.
const MOST_MEANINGS: f32 = 0.8;
const JAPAN_KM: f32 = 900.0;

/// What a point stands for.
#[derive(Clone, Copy)]
pub(crate) enum Basis {
    /// Written coordinates, or a house.
    Exact,
    /// A surveyed point, such as a station's.
    Spot,
    /// A model-labelled point, or that of a district.
    Landmark,
    /// The centre of a 丁目 or 小字.
    Part,
    /// The centre of a town.
    Town,
    /// The hall of a former municipality.
    FormerHall,
    /// The hall of a municipality or ward.
    Hall,
    /// The office of a prefecture, or the middle of anything as wide.
    Wide,
}

/// For each [`Basis`], the factor for a place itself and that for one named after it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Radii(pub [[f32; 2]; Basis::Wide as usize + 1]);

impl Default for Radii {
    /// The factors for a basis that has too few examples.
    fn default() -> Self {
        Self([
            [0.05, 0.5],
            [0.3, 2.0],
            [1.0, 3.0],
            [1.0, 2.0],
            [1.0, 2.0],
            [6.0, 8.0],
            [1.0, 1.0],
            [1.0, 1.0],
        ])
    }
}

/// Scales, each worked out when it is first needed.
pub(crate) struct Extents {
    /// The bits of each entity's, or 0.
    of_entities: Vec<AtomicU32>,
    of_regions: OnceLock<Vec<f32>>,
}

impl Extents {
    pub fn new(gazetteer: &Gazetteer) -> Self {
        let of_entities = gazetteer.entities().map(|_| AtomicU32::new(0)).collect();
        Self { of_entities, of_regions: OnceLock::new() }
    }
}

impl Linker {
    /// A candidate's own point, or else that of the municipality or prefectures that hold it.
    pub(crate) fn point_of(&self, candidate: &Candidate) -> Option<Point> {
        let (gazetteer, meaning) = (&self.gazetteer, candidate.meaning);
        if meaning.point.exists() {
            return Some(meaning.point);
        }
        let unit = gazetteer.unit_code(meaning.entity).and_then(|code| gazetteer.unit(code));
        let hall = unit.map(|unit| gazetteer.point(unit)).filter(|point| point.exists());
        hall.or_else(|| middle_of(gazetteer.sites(meaning.entity)))
    }

    /// The basis and the scale of a candidate's point.
    pub(crate) fn basis(
        &self,
        candidate: &Candidate,
        source: Source,
        point: Point,
    ) -> (Basis, f32) {
        let (entity, gazetteer) = (candidate.meaning.entity, &self.gazetteer);
        let has_part = candidate.meaning.part.is_some();
        let basis = match (point.precision, gazetteer.level(entity)) {
            (Precision::Point, _) if has_part || matches!(source, Source::Coordinates) => {
                Basis::Exact
            }
            (Precision::Point, _) => Basis::Spot,
            (Precision::Neighborhood, Level::Town) if has_part => Basis::Part,
            (Precision::Neighborhood, Level::Town) => Basis::Town,
            (Precision::Neighborhood, _) if !gazetteer.town(entity).is_empty() => Basis::Town,
            (Precision::Neighborhood, _) => Basis::Landmark,
            (_, Level::FormerMunicipality) => Basis::FormerHall,
            (Precision::Region, _) => Basis::Wide,
            _ => Basis::Hall,
        };
        let scale = match basis {
            Basis::Part | Basis::Town => self.cached(entity, || spacing(gazetteer, entity)),
            Basis::Hall | Basis::Wide => self.cached(entity, || self.extent(entity)),
            _ => 1.0,
        };
        (basis, scale)
    }

    /// The radius of one candidate's point, if that is the one meant.
    pub(crate) fn own_radius(&self, candidate: &Candidate, source: Source, point: Point) -> f32 {
        let (basis, scale) = self.basis(candidate, source, point);
        scale * self.weights.radii.0[basis as usize][usize::from(candidate.is_namesake)]
    }

    /// A mention's point, and the radius that also takes in its other likely meanings.
    pub(crate) fn circle(&self, verdict: &Verdict) -> Option<(Point, f32)> {
        let centre = self.point_of(verdict.best()?)?;
        let reach = |candidate: &Candidate| {
            let point = self.point_of(candidate)?;
            Some(centre.km_to(point) + self.own_radius(candidate, verdict.source, point))
        };
        let choices = verdict.choices.iter();
        let mut reaches: Vec<_> =
            choices.map(|c| (reach(&c.candidate).unwrap_or(JAPAN_KM), c.belief)).collect();
        let own = reaches[0].0;
        reaches.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut belief = 0.0;
        let enough = reaches.iter().find(|(_, more)| {
            belief += more;
            belief >= MOST_MEANINGS
        });
        let radius = own.max(enough.map_or(JAPAN_KM, |&(km, _)| km));
        Some(verdict.offset.map_or((centre, radius), |offset| {
            let moved = centre.moved(offset.north_and_east);
            (moved.at_most(Precision::Neighborhood), radius + offset.error)
        }))
    }

    /// The radius around a region's point that holds most of its towns.
    pub(crate) fn region_radius(&self, region: usize) -> f32 {
        let (gazetteer, regions) = (&self.gazetteer, &self.regions);
        self.extents.of_regions.get_or_init(|| {
            let mut distances = vec![Vec::new(); regions.list.len()];
            for town in gazetteer.entities().filter(|&entity| gazetteer.is_placed_town(entity)) {
                regions.spread(gazetteer, town, |outcome, _, _| {
                    if let Some(region) = regions.list.get(usize::from(outcome)) {
                        distances[usize::from(outcome)]
                            .push(region.point.km_to(gazetteer.point(town)));
                    }
                });
            }
            distances
                .into_iter()
                .map(|own| quantile(own, MOST_TOWNS).unwrap_or(USUAL_KM[1]))
                .collect()
        })[region]
    }

    /// The distance from an entity's point that holds most of the towns of the units that it lies in.
    fn extent(&self, entity: u32) -> f32 {
        let gazetteer = &self.gazetteer;
        let meaning = crate::matchers::Meaning::of(entity, gazetteer);
        let Some(centre) = self.point_of(&Candidate { meaning, is_namesake: false }) else {
            return JAPAN_KM;
        };
        let is_wide = centre.precision == Precision::Region;
        let codes: Vec<u16> = match gazetteer.sites(entity) {
            [] => return if is_wide { ABROAD_KM } else { 2.0 * USUAL_KM[0] },
            [_] => gazetteer.unit_code(entity).into_iter().collect(),
            several => several.iter().map(|site| site.code).collect(),
        };
        let towns = codes.into_iter().flat_map(|code| gazetteer.towns_in(code));
        let distances = towns.map(|&town| centre.km_to(town)).collect();
        quantile(distances, MOST_TOWNS).map_or(USUAL_KM[usize::from(is_wide)], |km| km.max(2.0))
    }

    fn cached(&self, entity: u32, work_out: impl FnOnce() -> f32) -> f32 {
        let bits = &self.extents.of_entities[entity as usize];
        if bits.load(Relaxed) == 0 {
            bits.store(work_out().to_bits(), Relaxed);
        }
        f32::from_bits(bits.load(Relaxed))
    }
}

/// The office of the prefecture that lies nearest to all of some sites.
fn middle_of(sites: &[Site]) -> Option<Point> {
    let office = |site: &Site| PREFECTURES[site.prefecture_index()].point;
    let farthest =
        |from: &Site| sites.iter().map(|to| office(from).km_to(office(to))).fold(0.0, f32::max);
    largest(sites.iter().map(|site| (site, -farthest(site)))).map(|(site, _)| office(site))
}

/// How far apart the towns around a town lie.
fn spacing(gazetteer: &Gazetteer, town: u32) -> f32 {
    let others = gazetteer.unit_code(town).map_or(&[][..], |code| gazetteer.towns_in(code));
    let mut distances: Vec<f32> =
        others.iter().map(|&other| gazetteer.point(town).km_to(other)).collect();
    if distances.len() <= NEIGHBOUR {
        return SPACING_KM.1 / 2.0;
    }
    distances.select_nth_unstable_by(NEIGHBOUR, f32::total_cmp).1.clamp(SPACING_KM.0, SPACING_KM.1)
}

/// The value that this share of some values do not exceed.
pub(crate) fn quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    let rank = (share * values.len() as f32) as usize;
    (rank < values.len()).then(|| *values.select_nth_unstable_by(rank, f32::total_cmp).1)
}
