//! The context model's last step: whether the writer is in each region that a text names.
//!
//! The writer is in one region at most, so the names of one region share their answer, and compete
//! with those of the others. Where the text is set counts too.

use super::context::Subject;
use super::features::{Features, key};
use super::tagger::Span;
use crate::posterior::setting::Setting;
use crate::posterior::tally::Tally;
use crate::regions::{NOWHERE, Outcome, Regions};

/// Stored weights are coarse, so log odds are scaled down to leave them room.
const SCALE: f32 = 0.25;
/// No probability is taken to be closer than this to 0 or 1.
const DOUBT: f64 = 1e-3;

/// What one span's own words say of where the writer is.
#[derive(Clone, Copy)]
struct Claim {
    outcome: Outcome,
    log_odds: f64,
    /// Whether it counts for the other spans, as a sure name of one region does.
    is_shared: bool,
}

/// The claims of one text's spans. One value is reused for many texts.
#[derive(Clone, Default)]
pub(crate) struct Whereabouts {
    claims: Vec<Claim>,
    /// For each outcome: the number of its shared claims, and the sums of their log odds and odds.
    counts: Tally,
    log_odds: Tally,
    odds: Tally,
    all_odds: f64,
    outcomes: usize,
}

impl Whereabouts {
    /// Replaces the claims with those of some spans, whose odds are still to be set.
    pub fn read(&mut self, spans: &[Span], subjects: &[Subject]) {
        let claim = |(span, subject): (&Span, &Subject)| Claim {
            outcome: subject.outcome,
            log_odds: 0.0,
            is_shared: span.is_reported() && subject.outcome != NOWHERE,
        };
        self.claims.clear();
        self.claims.extend(spans.iter().zip(subjects).map(claim));
    }

    /// Sums the claims, given each span's chance of the writer's being there.
    pub fn pool(&mut self, chances: impl Iterator<Item = f32>) {
        [&mut self.counts, &mut self.log_odds, &mut self.odds].into_iter().for_each(Tally::clear);
        for (claim, chance) in self.claims.iter_mut().zip(chances) {
            claim.log_odds = log_odds(chance.into());
            if claim.is_shared {
                self.counts.add(claim.outcome, 1.0);
                self.log_odds.add(claim.outcome, claim.log_odds);
                self.odds.add(claim.outcome, claim.log_odds.exp());
            }
        }
        self.all_odds = self.odds.iter().map(|(_, odds)| odds).sum();
        self.outcomes = self.counts.iter().count();
    }

    /// Replaces `features` with those of one span, and returns the log odds that they correct.
    pub fn describe(
        &self,
        at: usize,
        (setting, regions): (&Setting, &Regions),
        features: &mut Features,
    ) -> f32 {
        let Claim { outcome, log_odds: own, is_shared } = self.claims[at];
        let unshared = f64::from(!is_shared);
        let mean =
            (self.log_odds.get(outcome) + unshared * own) / (self.counts.get(outcome) + unshared);
        let strongest = (self.odds.get(outcome) + unshared * own.exp()).ln();
        let elsewhere = (self.all_odds - self.odds.get(outcome)).max(0.0).ln_1p();
        let is_placed = outcome != NOWHERE;
        let set_there = if is_placed { log_odds(setting.of(regions, outcome)) } else { 0.0 };

        features.clear();
        features.add(key!("pooled", is_placed));
        let mut weigh = |key, value: f64| features.weigh(key, SCALE * value as f32);
        weigh(key!("mean claim"), mean);
        weigh(key!("strongest claim"), strongest - mean);
        weigh(key!("claims elsewhere", is_placed), elsewhere);
        weigh(key!("regions named", is_placed), (self.outcomes.max(1) as f64).ln());
        weigh(key!("set there", set_there > 0.0), set_there);
        mean as f32
    }
}

fn log_odds(chance: f64) -> f64 {
    let chance = chance.clamp(DOUBT, 1.0 - DOUBT);
    (chance / (1.0 - chance)).ln()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_names_of_one_region_start_from_their_mean_claim(
            chances in prop::array::uniform3(0.01..0.99_f32),
        ) {
            let claim = |outcome| Claim { outcome, log_odds: 0.0, is_shared: true };
            let mut whereabouts =
                Whereabouts { claims: [12, 3, 12].map(claim).into(), ..Whereabouts::default() };
            whereabouts.pool(chances.into_iter());
            let (regions, mut setting) = (Regions::prefectures(), Setting::default());
            setting.infer(&regions, std::iter::empty());

            let own = chances.map(|chance| log_odds(chance.into()) as f32);
            let mean = f32::midpoint(own[0], own[2]);
            for (at, expected) in [mean, own[1], mean].into_iter().enumerate() {
                let pooled = whereabouts.describe(at, (&setting, &regions), &mut Features::default());
                prop_assert!((pooled - expected).abs() < 1e-4);
            }
        }
    }
}
