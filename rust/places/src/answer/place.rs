//! Where in its region, or abroad, a text is set.

use super::links::Finding;
use super::mention::SEVERAL_COUNTRIES;
use super::record::{record, rounded};
use crate::gazetteer::{Level, Point};
use crate::linker::Linker;
use crate::matchers::{Meaning, Source};
use crate::posterior::candidates::Candidate;
use crate::posterior::tally::largest;
use crate::posterior::verdict::Verdict;
use crate::regions::Outcome;

/// The most exact place that a text's mentions settle, given its answer.
pub struct Place<'a> {
    linker: &'a Linker,
    finding: Option<&'a Finding>,
    outcome: Option<Outcome>,
    /// The code of its municipality, or 0.
    code: u16,
    /// The entity that gives its ward and town.
    address: Option<u32>,
    circle: Option<(Point, f32)>,
}

record! { Place:
    municipality, municipality_code, ward, town, lat, lon, precision, radius_km, on_site, country,
}

impl<'a> Place<'a> {
    pub(super) fn new(
        linker: &'a Linker,
        finding: Option<&'a Finding>,
        outcome: Option<Outcome>,
    ) -> Self {
        // What the mentions settle holds only in the outcome that they point to.
        let settled = finding.filter(|finding| outcome.is_some() && finding.outcome == outcome);
        let region = outcome.map(usize::from).filter(|&at| at < linker.regions.list.len());
        let code = settled.filter(|_| region.is_some()).map_or(0, |finding| finding.municipality);
        let anchor = settled.and_then(|finding| Some((&finding.verdicts, finding.anchor?)));
        let address = anchor.and_then(|(verdicts, anchor)| verdicts[anchor.address].best());
        let at_the_hall = || {
            let meaning = Meaning::of(linker.gazetteer.unit(code)?, &linker.gazetteer);
            let hall = Candidate { meaning, is_namesake: false };
            let point = linker.point_of(&hall)?;
            Some((point, linker.own_radius(&hall, Source::Name, point)))
        };
        let at_the_office =
            || region.map(|at| (linker.regions.list[at].point, linker.region_radius(at)));
        let named = || linker.circle(chief_mention(linker, settled?)?);
        // An office stands in for a place that may lie far from it: 東北, or one of many 葵町.
        let widened = |(office, km): (Point, f32)| {
            (office, named().map_or(km, |(point, radius)| km.max(office.km_to(point) + radius)))
        };
        let circle = anchor
            .and_then(|(verdicts, anchor)| linker.circle(&verdicts[anchor.point]))
            .or_else(|| at_the_hall().or_else(at_the_office).map(widened))
            .or_else(named);
        Self {
            linker,
            finding,
            outcome,
            code,
            address: address.map(|best| best.meaning.entity),
            circle,
        }
    }

    /// The city, town or village.
    pub fn municipality(&self) -> Option<&'a str> {
        self.unit_name(self.code)
    }

    /// Its five-digit JIS code.
    pub fn municipality_code(&self) -> Option<String> {
        (self.code != 0).then(|| format!("{:05}", self.code))
    }

    /// The ward of a designated city.
    pub fn ward(&self) -> Option<&'a str> {
        self.unit_name(self.linker.gazetteer.ward(self.address?))
    }

    /// The town (町字).
    pub fn town(&self) -> Option<&'a str> {
        let (entity, gazetteer) = (self.address?, &self.linker.gazetteer);
        let is_town = gazetteer.level(entity) == Level::Town;
        Some(if is_town { gazetteer.name(entity) } else { gazetteer.town(entity) })
            .filter(|town| !town.is_empty())
    }

    /// Its latitude.
    pub fn lat(&self) -> Option<f64> {
        self.circle.map(|(point, _)| rounded(point.lat, 5))
    }

    /// Its longitude.
    pub fn lon(&self) -> Option<f64> {
        self.circle.map(|(point, _)| rounded(point.lon, 5))
    }

    /// What the coordinates stand for.
    pub fn precision(&self) -> Option<&'a str> {
        self.circle.map(|(point, _)| point.precision.name())
    }

    /// Nine times in ten, the place is this close to the coordinates.
    pub fn radius_km(&self) -> Option<f64> {
        self.circle.map(|(_, km)| rounded(km, 2))
    }

    /// The probability that the writer is in the region or country, if a mention lies there.
    pub fn on_site(&self) -> Option<f64> {
        let outcome = self.outcome?;
        let chances = self.finding?.verdicts.iter().filter_map(|verdict| {
            let share = share_in(self.linker, verdict, outcome)?;
            Some(verdict.chance * share * verdict.context.on_site)
        });
        chances.reduce(f32::max).map(|chance| rounded(chance, 4))
    }

    /// The ISO 3166 code of a text that is set abroad, in one country.
    pub fn country(&self) -> Option<String> {
        let abroad = self.outcome.filter(|&outcome| self.linker.regions.is_abroad(outcome));
        abroad
            .map(|outcome| self.linker.regions.country(outcome))
            .filter(|code| code != SEVERAL_COUNTRIES)
    }

    fn unit_name(&self, code: u16) -> Option<&'a str> {
        let gazetteer = &self.linker.gazetteer;
        (code != 0).then(|| Some(gazetteer.name(gazetteer.unit(code)?)))?
    }
}

/// The mention that does most to put a text in its region or country.
fn chief_mention<'a>(linker: &Linker, finding: &'a Finding) -> Option<&'a Verdict> {
    let support = finding.verdicts.iter().filter_map(|verdict| {
        Some((verdict, verdict.relevance * share_in(linker, verdict, finding.outcome?)?))
    });
    largest(support).map(|(verdict, _)| verdict)
}

/// How much of a mention lies in a region or country, if any does.
fn share_in(linker: &Linker, verdict: &Verdict, outcome: Outcome) -> Option<f32> {
    if linker.regions.is_abroad(outcome) {
        let country = linker.gazetteer.country(verdict.best()?.meaning.entity)?;
        (country == linker.regions.country(outcome)).then_some(1.0)
    } else {
        verdict.shares.iter().find(|&&(region, _)| region == outcome).map(|&(_, share)| share)
    }
}
