//! A gazetteer and the linker's weights, as numbers.

use std::ops::Range;

use super::context::{Context, Feature, Weights};
use crate::Result;
use crate::error::ensure;

/// The tables that the linker reads.
///
/// An *outcome* is where a text may be set: one of the regions, or after them a foreign country.
pub struct Knowledge {
    /// The candidates of name `n` are `name_bounds[n]..name_bounds[n + 1]`.
    pub name_bounds: Vec<u32>,
    /// Each candidate's entity.
    pub entities: Vec<u32>,
    /// Whether each candidate is obscure, and shares its name with a nationally known place.
    pub outshone: Vec<bool>,
    /// The sites of entity `e` are `entity_bounds[e]..entity_bounds[e + 1]`.
    pub entity_bounds: Vec<u32>,
    /// Whether each entity is a dish, a team or the like, where nobody can arrive or be.
    pub things: Vec<bool>,
    /// Each site's outcome.
    pub outcomes: Vec<u16>,
    /// Each site's municipality code, or 0.
    pub municipalities: Vec<u16>,
    /// Each site's share of its entity.
    pub shares: Vec<f32>,
    /// The probability of each region before reading.
    pub prior: Vec<f64>,
    /// How many times likelier a candidate is in each outcome, for a user who expects some regions.
    pub closeness: Vec<f32>,
    /// Whether the user expects any region.
    pub has_near: bool,
    /// The codes of the municipalities that the user expects, in order.
    pub near_municipalities: Vec<u16>,
    /// The weights for posts and speech.
    pub casual: Register,
    /// The weights for formal prose, which names more obscure places and seldom its writer.
    pub formal: Register,
    /// A place that is named `n` times counts as `1 + repetition · ln n` names.
    pub repetition: f32,
}

/// The weights for one kind of text.
pub struct Register {
    /// The odds that its name means each candidate and not a word, before the context is known.
    pub odds: Vec<f32>,
    /// The odds that a text which names each entity is set there, before the context is known.
    pub setting_odds: Vec<f32>,
    /// How the context changes a candidate's odds.
    pub place: Weights,
    /// How the context changes an entity's setting odds.
    pub setting: Weights,
    /// How it changes them further for an entity abroad.
    pub foreign: Weights,
    /// The log setting odds that each name gains per unit of `ln(names in the text)`.
    pub crowded: f32,
}

impl Register {
    fn fits(&self, candidates: usize, entities: usize) -> bool {
        let weights = [&self.place, &self.setting, &self.foreign]
            .into_iter()
            .flat_map(|weights| weights.bits.iter().chain([&weights.neighbours]));
        (self.odds.len(), self.setting_odds.len()) == (candidates, entities)
            && are_usable(&self.odds)
            && are_usable(&self.setting_odds)
            && weights.chain([&self.crowded]).all(|weight| weight.abs() < 20.0)
    }
}

/// The prior of a foreign country in a text that names a place there, beside 1 for all the regions.
pub const COUNTRY_PRIOR: f64 = 0.005;

impl Knowledge {
    /// Checks that the tables cover so many names and entities, and refer only to what exists.
    pub(super) fn check(&self, names: usize, entities: usize) -> Result<()> {
        let covers = |bounds: &[u32], items: usize, length: usize| {
            bounds.len() == items + 1 && bounds.is_sorted() && bounds[items] as usize == length
        };
        let (candidates, sites) = (self.entities.len(), self.outcomes.len());
        ensure!(
            covers(&self.name_bounds, names, candidates)
                && covers(&self.entity_bounds, entities, sites)
                && (self.outshone.len(), self.things.len()) == (candidates, entities)
                && [self.municipalities.len(), self.shares.len()] == [sites; 2]
                && self.entities.iter().all(|&entity| (entity as usize) < entities)
                && self.outcomes.iter().all(|&outcome| usize::from(outcome) < self.closeness.len())
                && self.casual.fits(candidates, entities)
                && self.formal.fits(candidates, entities)
                && (0.0..=1.0).contains(&self.repetition)
                && are_usable(&self.shares)
                && are_usable(&self.closeness)
                && (1..=self.closeness.len()).contains(&self.prior.len())
                && self.prior.iter().all(|p| (1e-12..=1.0).contains(p)),
            "the gazetteer",
            "is damaged: its tables do not fit together"
        );
        Ok(())
    }

    pub(super) fn register(&self, context: Context) -> &Register {
        if context.has(Feature::Formal) { &self.formal } else { &self.casual }
    }

    pub(super) fn candidates(&self, name: u32) -> Range<usize> {
        span(&self.name_bounds, name)
    }

    pub(super) fn sites(&self, entity: u32) -> Range<usize> {
        span(&self.entity_bounds, entity)
    }

    pub(super) fn is_abroad(&self, outcome: usize) -> bool {
        outcome >= self.prior.len()
    }

    pub(super) fn prior_of(&self, outcome: usize) -> f64 {
        self.prior.get(outcome).copied().unwrap_or(COUNTRY_PRIOR)
    }
}

fn are_usable(odds: &[f32]) -> bool {
    odds.iter().all(|value| (0.0..1e20).contains(value))
}

fn span(bounds: &[u32], index: u32) -> Range<usize> {
    bounds[index as usize] as usize..bounds[index as usize + 1] as usize
}
