//! Where a text is set, given all its names.
//!
//! With `π` the prior and `oₘ(r)` the odds that name `m` points to outcome `r`,
//!
//! ```text
//! P(r | text) ∝ π(r) · Πₘ (1 + oₘ(r) / π(r)) ^ worth(m)
//! ```
//!
//! Names that agree multiply each other, which settles ambiguous ones without a rule for it. A
//! foreign country is an outcome only for the texts that name a place there.

use super::evidence::Evidence;
use super::knowledge::{COUNTRY_PRIOR, Knowledge};
use super::tally::{Tally, largest};

/// The probabilities for one text. Its memory is kept for the next.
#[derive(Default)]
pub(super) struct Posterior {
    /// The log of the product over the names, which for a book would overflow.
    support: Tally,
    /// Each region's probability, if the text is not abroad.
    pub regions: Vec<f64>,
    /// Each named country's probability.
    countries: Tally,
    pub abroad: f64,
}

impl Posterior {
    pub fn infer(&mut self, knowledge: &Knowledge, evidence: &Evidence) {
        self.support.clear();
        for name in &evidence.names {
            for &(outcome, lift) in evidence.lifts[name.lifts.clone()].iter().filter(|l| l.1 > 0.0)
            {
                self.support.add(outcome, name.worth * lift.ln_1p());
            }
        }
        let at_home = self.infer_regions(knowledge);
        let countries = self.support.iter().filter(|&(outcome, _)| knowledge.is_abroad(outcome));
        let top = countries.clone().fold(at_home, |top, (_, log)| top.max(log));
        let weight = |log: f64| COUNTRY_PRIOR * ((log - top).exp() - (-top).exp());
        let abroad: f64 = countries.clone().fold(0.0, |sum, (_, log)| sum + weight(log));
        let total = abroad + (at_home - top).exp();
        self.abroad = abroad / total;
        self.countries.clear();
        countries.for_each(|(country, log)| self.countries.add(country, weight(log) / total));
    }

    /// The probability of an outcome.
    pub fn of(&self, outcome: usize) -> f64 {
        match self.regions.get(outcome) {
            Some(given_home) => given_home * (1.0 - self.abroad),
            None => self.countries.get(outcome),
        }
    }

    pub fn likeliest_region(&self) -> usize {
        largest(self.regions.iter().copied().enumerate()).map_or(0, |(region, _)| region)
    }

    pub fn likeliest_country(&self) -> Option<usize> {
        largest(self.countries.iter()).map(|(country, _)| country)
    }

    /// Sets `regions`, and returns the log of their sum before it was scaled to 1.
    fn infer_regions(&mut self, knowledge: &Knowledge) -> f64 {
        let named = self.support.iter().filter(|&(outcome, _)| !knowledge.is_abroad(outcome));
        let top = named.clone().fold(0.0, |top, (_, log)| log.max(top));
        let unnamed = (-top).exp();
        let gain =
            |region: usize, log: f64| knowledge.prior[region] * ((log - top).exp() - unnamed);
        let total = named.clone().fold(unnamed, |sum, (region, log)| sum + gain(region, log));
        let scale = unnamed / total;
        self.regions.clear();
        self.regions.extend(knowledge.prior.iter().map(|prior| prior * scale));
        named.for_each(|(region, log)| self.regions[region] += gain(region, log) / total);
        top + total.ln()
    }
}
