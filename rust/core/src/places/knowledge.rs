//! A gazetteer and the linker's weights, as numbers.

use std::ops::Range;

use super::FEATURES;
use crate::Result;
use crate::error::ensure;

/// The tables that a [`Linker`](super::Linker) reads.
pub struct Knowledge {
    /// The candidates of name `n` are `name_bounds[n]..name_bounds[n + 1]`.
    pub name_bounds: Vec<u32>,
    /// Each candidate's entity.
    pub entities: Vec<u32>,
    /// Each candidate's odds before the context is known.
    pub odds: Vec<f32>,
    /// The sites of entity `e` are `entity_bounds[e]..entity_bounds[e + 1]`.
    pub entity_bounds: Vec<u32>,
    /// Each site's region.
    pub regions: Vec<u16>,
    /// Each site's municipality code, or 0.
    pub municipalities: Vec<u16>,
    /// Each site's share of its entity.
    pub shares: Vec<f32>,
    /// How closely each entity's coordinates place it; 0 if it has none.
    pub precisions: Vec<u8>,
    /// The probability of each region before reading.
    pub prior: Vec<f64>,
    /// The log odds that each of [`FEATURES`] adds.
    pub weights: Vec<f32>,
    /// A name that occurs `n` times counts as `1 + repetition · ln n` names.
    pub repetition: f32,
    /// The log odds that each name gains per unit of `ln(names in the text)`.
    pub crowded: f32,
}

impl Knowledge {
    /// Checks that the tables cover so many names, and refer only to what exists.
    pub(super) fn check(&self, names: usize) -> Result<()> {
        let covers = |bounds: &[u32], items: usize, length: usize| {
            bounds.len() == items + 1 && bounds.is_sorted() && bounds[items] as usize == length
        };
        let usable = |values: &[f32]| values.iter().all(|value| (0.0..1e20).contains(value));
        ensure!(
            covers(&self.name_bounds, names, self.entities.len())
                && covers(&self.entity_bounds, self.precisions.len(), self.regions.len())
                && self.odds.len() == self.entities.len()
                && [self.municipalities.len(), self.shares.len()] == [self.regions.len(); 2]
                && self.entities.iter().all(|&entity| (entity as usize) < self.precisions.len())
                && self.regions.iter().all(|&region| usize::from(region) < self.prior.len())
                && self.weights.len() == FEATURES.len()
                && self
                    .weights
                    .iter()
                    .chain([&self.repetition, &self.crowded])
                    .all(|weight| weight.abs() < 20.0)
                && usable(&self.odds)
                && usable(&self.shares)
                && !self.prior.is_empty()
                && self.prior.iter().all(|p| (1e-12..=1.0).contains(p)),
            "the gazetteer",
            "is damaged: its tables do not fit together"
        );
        Ok(())
    }

    pub(super) fn candidates(&self, name: u32) -> Range<usize> {
        span(&self.name_bounds, name)
    }

    pub(super) fn sites(&self, entity: u32) -> Range<usize> {
        span(&self.entity_bounds, entity)
    }
}

fn span(bounds: &[u32], index: u32) -> Range<usize> {
    bounds[index as usize] as usize..bounds[index as usize + 1] as usize
}
