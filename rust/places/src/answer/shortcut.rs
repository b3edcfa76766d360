//! The answer for one text whose only evidence is its names.
//!
//! It calls the same fusion and decision as a batch does, and spares the caller the arrays between.

use std::sync::Arc;

use geoloc_core::Result;
use geoloc_core::decision::{Rule, Status};
use geoloc_core::fusion::Fusion;

use super::{Links, Place};
use crate::linker::Linker;

/// A linker with a model's weights for the prior and for the names.
pub struct Shortcut {
    /// Finds the names.
    pub linker: Arc<Linker>,
    /// The prior's signal.
    pub log_prior: Vec<f32>,
    /// A row for that signal, and one for the names'.
    pub weights: Vec<f32>,
    /// Each region's bias.
    pub bias: Vec<f32>,
    /// Each region's odds without a text's own evidence.
    pub prior_odds: Vec<f64>,
}

/// What was decided of a text.
pub enum Answer<'a> {
    /// Its evidence is too weak.
    Unknown,
    /// It is set abroad.
    Abroad(Place<'a>),
    /// It is set in a region.
    Located {
        /// The region's name.
        region: &'a str,
        /// The probability of that.
        probability: f64,
        /// Where in the region.
        place: Place<'a>,
    },
}

impl Shortcut {
    /// The answer for the one text of some links. There is none if it has dialect to weigh too.
    pub fn answer<'a>(&'a self, links: &'a Links) -> Result<Option<Answer<'a>>> {
        if links.dialect().next().is_some() {
            return Ok(None);
        }
        if !links.has_evidence(0) {
            return Ok(Some(Answer::Unknown));
        }
        let lifts = links.log_lifts();
        let fusion = Fusion::new(&[&self.log_prior, &lifts], &self.weights, &self.bias, 1)?;
        let rule = Rule {
            hit_worth: f64::INFINITY,
            misses: &[],
            prior_odds: &self.prior_odds,
            threshold: 0.0,
        };
        let decided = rule.decide(&fusion.probabilities(1), &[true], &[links.abroad(0)])?;
        let (guess, probability) = (decided.guesses[0] as usize, decided.confidence[0]);
        Ok(Some(match decided.statuses[0] {
            status if status == Status::Abroad as u8 => Answer::Abroad(links.place_abroad(0)),
            status if status == Status::Located as u8 => {
                let region = &self.linker.regions.list[guess].name;
                Answer::Located { region, probability, place: links.place(0, guess) }
            }
            _ => Answer::Unknown,
        }))
    }
}
