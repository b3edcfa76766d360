//! The posterior once more, among the municipalities of one region.

use super::senses::Sense;
use crate::regions::Outcome;

/// The municipalities of a typical prefecture.
const MUNICIPALITIES: f64 = 37.0;
/// The probability at which a municipality counts as settled.
const SETTLED: f64 = 0.7;

/// Each name's log support for municipalities, kept to reuse its memory.
#[derive(Default)]
pub(crate) struct Vote(Vec<(u16, f64)>);

impl Vote {
    /// The municipality that the gains and senses of a text's spans settle within `region`, or 0.
    pub fn settle<'a>(
        &mut self,
        names: impl Iterator<Item = (f64, &'a [Sense])>,
        region: Outcome,
        prior: f64,
    ) -> u16 {
        let support = &mut self.0;
        support.clear();
        for (gain, senses) in names {
            let local = || senses.iter().filter(|sense| sense.outcome == region);
            let vague: f64 = local()
                .filter(|sense| sense.municipality == 0)
                .map(|sense| gain * f64::from(sense.probability))
                .sum();
            let first = support.len();
            support.extend(
                local()
                    .filter(|sense| sense.municipality != 0)
                    .map(|sense| (sense.municipality, gain * f64::from(sense.probability))),
            );
            sum_by_code(support, first);
            for (_, odds) in &mut support[first..] {
                *odds = (MUNICIPALITIES * *odds / (prior + vague)).ln_1p();
            }
        }
        sum_by_code(support, 0);
        let Some(&(best, top)) = support.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else {
            return 0;
        };
        let unnamed = (MUNICIPALITIES - support.len() as f64).max(0.0) * (-top).exp();
        let total = unnamed + support.iter().map(|(_, log)| (log - top).exp()).sum::<f64>();
        if total * SETTLED <= 1.0 { best } else { 0 }
    }
}

/// Merges the pairs from `first` on that share a code.
fn sum_by_code(pairs: &mut Vec<(u16, f64)>, first: usize) {
    pairs[first..].sort_by_key(|&(code, _)| code);
    let mut kept = first;
    for at in first..pairs.len() {
        if kept > first && pairs[kept - 1].0 == pairs[at].0 {
            pairs[kept - 1].1 += pairs[at].1;
        } else {
            pairs[kept] = pairs[at];
            kept += 1;
        }
    }
    pairs.truncate(kept);
}
