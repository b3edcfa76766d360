//! Where a text may be set: the caller's regions, and after them the countries.

use std::sync::LazyLock;

use geoloc_core::{Result, ensure};

use crate::gazetteer::{Gazetteer, Point, Precision, Site};

/// A region's position, or after the regions a country's.
pub(crate) type Outcome = u16;
/// The outcome of what lies in no region or country, and of Japan as a whole.
pub(crate) const NOWHERE: Outcome = Outcome::MAX;
/// The prior of a foreign country in a text that names a place there, beside 1 for all the regions.
const COUNTRY_PRIOR: f64 = 0.005;
const LETTERS: u16 = 26;

/// The prefectures, in JIS order.
pub(crate) static PREFECTURES: LazyLock<Vec<Region>> = LazyLock::new(|| {
    let rows = include_str!("../../../python/geoloc_rs/data/prefectures.csv").lines().skip(1);
    let region = |row: &str| {
        let [_, name, _, _, lat, lon, people, ..] = row.split(',').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Region::new(name.into(), people.parse().ok()?, lat.parse().ok()?, lon.parse().ok()?))
    };
    let mut regions: Vec<Region> = rows.filter_map(region).collect();
    let people: f64 = regions.iter().map(|region| region.prior).sum();
    regions.iter_mut().for_each(|region| region.prior /= people);
    regions
});

/// One of the answers to choose from.
#[derive(Clone)]
pub struct Region {
    /// What answers call it.
    pub name: String,
    /// Its probability before a text is read.
    pub prior: f64,
    /// Its office or its centre.
    pub point: Point,
    /// How many times likelier a meaning is there, for a user who expects some regions.
    pub closeness: f32,
}

impl Region {
    /// A region that is no more expected than any other.
    pub fn new(name: String, prior: f64, lat: f32, lon: f32) -> Self {
        Self {
            name,
            prior,
            point: Point { lat, lon, precision: Precision::Region },
            closeness: 1.0,
        }
    }
}

/// The regions, and how to tell which of them an entity lies in.
pub struct Regions {
    /// The regions.
    pub list: Vec<Region>,
    /// For each prefecture, the regions that share it and the share of each.
    pub of_prefecture: Vec<Vec<(u16, f32)>>,
    /// For regions that are not made of prefectures, the one at each entity's point.
    pub of_entity: Option<Vec<Option<u16>>>,
    /// The codes of the municipalities that the user expects.
    pub near_municipalities: Vec<u16>,
}

impl Regions {
    /// The 47 prefectures, each as likely as its share of the people.
    pub fn prefectures() -> Self {
        let of_prefecture = (0..Site::PREFECTURES as u16).map(|at| vec![(at, 1.0)]).collect();
        Self {
            list: PREFECTURES.clone(),
            of_prefecture,
            of_entity: None,
            near_municipalities: Vec::new(),
        }
    }

    pub(crate) fn check(&self, gazetteer: &Gazetteer) -> Result<()> {
        let shares = self.of_prefecture.iter().flatten().map(|&(region, _)| region);
        let mut named = shares.chain(self.of_entity.iter().flatten().flatten().copied());
        ensure!(
            (1..usize::from(NOWHERE - LETTERS * LETTERS)).contains(&self.list.len())
                && self.list.iter().all(|region| (1e-12..=1.0).contains(&region.prior))
                && self.of_prefecture.len() == Site::PREFECTURES
                && self.of_entity.as_ref().is_none_or(|of| of.len() == gazetteer.entities().len())
                && named.all(|region| usize::from(region) < self.list.len()),
            "the regions",
            "do not fit the gazetteer"
        );
        Ok(())
    }

    /// Calls `visit` with each outcome that an entity lies in, its municipality there or 0, and its share.
    pub(crate) fn spread(
        &self,
        gazetteer: &Gazetteer,
        entity: u32,
        mut visit: impl FnMut(Outcome, u16, f32),
    ) {
        let sites = gazetteer.sites(entity);
        let at_point_of = |entity: u32| Some(self.of_entity.as_ref()?[entity as usize]);
        let has_point = sites.len() <= 1 && gazetteer.point(entity).precision > Precision::Region;
        let own = at_point_of(entity).filter(|_| has_point);
        if sites.is_empty() {
            let country = gazetteer.country(entity).filter(|&code| code != "JP");
            return visit(
                own.flatten().or(country.map(|code| self.of_country(code))).unwrap_or(NOWHERE),
                0,
                1.0,
            );
        }
        for &site in sites {
            let hall =
                || at_point_of(gazetteer.unit(site.code).filter(|_| site.municipality() != 0)?);
            let by_point = self.of_entity.as_ref().and_then(|_| own.or_else(hall));
            match (by_point, &self.of_prefecture[site.prefecture_index()][..]) {
                (Some(region), _) => {
                    visit(region.unwrap_or(NOWHERE), site.municipality(), site.share)
                }
                (None, []) => visit(NOWHERE, site.municipality(), site.share),
                (None, shares) => {
                    shares.iter().for_each(|&(region, share)| {
                        visit(region, site.municipality(), share * site.share)
                    });
                }
            }
        }
    }

    /// The greatest closeness, which is 1 if the user expects no region.
    pub(crate) fn closest(&self) -> f32 {
        self.list.iter().fold(1.0, |most, region| region.closeness.max(most))
    }

    fn of_country(&self, code: &str) -> Outcome {
        self.list.len() as u16
            + code.bytes().fold(0, |sum, letter| sum * LETTERS + u16::from(letter - b'A'))
    }

    /// The ISO 3166 code of an outcome abroad.
    pub(crate) fn country(&self, outcome: Outcome) -> String {
        let number = outcome - self.list.len() as u16;
        [number / LETTERS, number % LETTERS].map(|at| char::from(b'A' + at as u8)).iter().collect()
    }

    #[inline]
    pub(crate) fn is_abroad(&self, outcome: Outcome) -> bool {
        usize::from(outcome) >= self.list.len() && outcome != NOWHERE
    }

    #[inline]
    pub(crate) fn prior(&self, outcome: Outcome) -> f64 {
        self.list.get(usize::from(outcome)).map_or(COUNTRY_PRIOR, |region| region.prior)
    }
}
