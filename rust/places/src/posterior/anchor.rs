//! Which of a text's mentions gives it its ward, town and point.

use super::senses::{Sense, Senses};
use super::tally::largest;
use super::verdict::Verdict;
use crate::gazetteer::{Gazetteer, Level, NameType, Point, Precision};
use crate::matchers::Source;
use crate::regions::Outcome;

/// A more exact place this close to the surest one says where in it the text is set.
const NEARBY_KM: f32 = 1.5;
/// A place on a border gives a text its point if it is this sure.
const ALONE: f32 = 0.7;
const LEAST_RELEVANCE: f32 = 0.4;

/// The mentions that place a text best.
#[derive(Clone, Copy)]
pub(crate) struct Anchor {
    /// The one that gives its point.
    pub point: usize,
    /// The one that gives its ward and town.
    pub address: usize,
}

/// A mention that the text is probably set at.
#[derive(Clone, Copy)]
struct Claim {
    at: usize,
    point: Point,
    level: Level,
}

/// The anchor of a text that is set in `outcome`, and there in `municipality` unless that is 0.
///
/// Exactness alone would pick the station in 小松市林町で小松駅方面へ. So any claim as close as a
/// neighbourhood is close enough, and among those a written address is the surest.
pub(crate) fn choose(
    gazetteer: &Gazetteer,
    verdicts: &[Verdict],
    senses: &Senses,
    (outcome, municipality): (Outcome, u16),
) -> Option<Anchor> {
    let claims = verdicts.iter().enumerate().filter_map(|(at, verdict)| {
        let best = verdict.choices.first()?;
        let (entity, point) = (best.candidate.meaning.entity, best.candidate.meaning.point);
        let mut parts = senses.of(at).iter().filter(|sense| sense.entity() == entity);
        // A summit lies in several municipalities, and a user's point may come without one.
        let is_alone = municipality == 0 && parts.clone().count() > 1 && best.belief > ALONE;
        let fits = |part: &Sense| {
            part.outcome == outcome && (is_alone || [0, municipality].contains(&part.municipality))
        };
        let is_spot = point.precision > Precision::Region
            || verdict.offset.is_some()
            || gazetteer.sites(entity).is_empty();
        let counts =
            verdict.relevance > LEAST_RELEVANCE && is_spot && point.exists() && parts.any(fits);
        counts.then_some(Claim { at, point, level: gazetteer.level(entity) })
    });
    let merit = |claim: &Claim| {
        let verdict = &verdicts[claim.at];
        let closeness = claim.point.precision.min(Precision::Neighborhood);
        // A former village's hall is nearer than the hall of the city that absorbed it.
        let is_part = claim.level != Level::Municipality || closeness > Precision::Municipality;
        let form = match verdict.source {
            Source::Coordinates => 5,
            Source::Facility => 4,
            Source::Address => 3,
            Source::Code => 2,
            _ => u8::from(verdict.entity().is_some()),
        };
        // Claims that are about as sure tie, and the first of them wins.
        let sureness = (4.0 * verdict.relevance).min(3.0) as u8;
        (
            verdict.name_type == NameType::Place,
            closeness,
            is_part,
            verdict.offset.is_some(),
            form,
            sureness,
        )
    };
    let (surest, _) = largest(claims.clone().map(|claim| (claim, merit(&claim))))?;
    let mut nearby = claims.filter(|claim| claim.point.km_to(surest.point) < NEARBY_KM);
    let closer =
        nearby.find(|claim| claim.point.precision > surest.point.precision).unwrap_or(surest);
    // The town stays the address's own, unless the closer place is all that was named there.
    Some(Anchor {
        point: closer.at,
        address: if surest.level == Level::Town { surest.at } else { closer.at },
    })
}
