//! Which of a text's places gives it its ward, town and point.

use super::atlas::{Atlas, Level, Point, precision};
use super::context::{Context, Feature};
use super::tally::largest;

/// A more exact place this close to the surest one says where in it the text is set.
const NEARBY_KM: f32 = 1.5;

/// A place that a text is probably set at, in the municipality that it settled.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub entity: u32,
    pub point: Point,
    pub context: Context,
    /// The probability that the text is set there.
    pub relevance: f64,
}

/// The claim that places a text best, given its claims in order.
///
/// Exactness alone would pick the station in 小松市林町で小松駅方面へ. So any claim as close as a
/// neighbourhood is close enough, and among those a written address is the surest.
pub(super) fn choose(atlas: &Atlas, claims: impl Iterator<Item = Claim> + Clone) -> Option<Claim> {
    let merit = |claim: &Claim| {
        let closeness = claim.point.precision.min(precision::NEIGHBORHOOD);
        // A former village's hall is nearer than the hall of the city that absorbed it.
        let is_part = atlas.level(claim.entity) != Level::Municipality;
        let is_written = claim.context.has_any(&[Feature::Address, Feature::Code]);
        let rank = 4 * closeness + 2 * u8::from(is_part || closeness > 1) + u8::from(is_written);
        // Claims that are about as sure tie, and the first of them wins.
        f64::from(rank) + (4.0 * claim.relevance).floor().min(3.0) / 4.0
    };
    let (surest, _) = largest(claims.clone().map(|claim| (claim, merit(&claim))))?;
    let mut nearby = claims.filter(|claim| claim.point.km_to(surest.point) < NEARBY_KM);
    let closer = nearby.find(|claim| claim.point.precision > surest.point.precision);
    Some(closer.map_or(surest, |closer| {
        // The town stays the address's own, unless the closer place is all that was named there.
        let entity =
            if atlas.level(surest.entity) == Level::Town { surest.entity } else { closer.entity };
        Claim { entity, ..closer }
    }))
}
