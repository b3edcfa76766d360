//! Fitting the [`Weights`]. Each model learns through the features and formulas that answer with it.

mod contexts;
mod example;
mod learner;
mod meanings;
mod radii;
mod spans;

use std::sync::Arc;

pub use example::{Example, Mark, Setting, Worth};
use geoloc_core::Result;
pub use learner::Schedule;

use crate::answer::radius::Radii;
use crate::gazetteer::Gazetteer;
use crate::linker::Linker;
use crate::reader::{Table, Weights};
use crate::regions::Regions;

/// What to learn from, and how.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The texts and their labels.
    pub examples: Vec<Example>,
    /// For the span tagger.
    pub spans: Schedule,
    /// For the odds of meanings.
    pub meanings: Schedule,
    /// For the roles.
    pub roles: Schedule,
    /// For `on_site` and the setting.
    pub settings: Schedule,
    /// For weighing a text's names together for `on_site`.
    pub whereabouts: Schedule,
}

/// Fits each model in turn, on what the ones before it make of the examples.
pub fn fit(gazetteer: &Arc<Gazetteer>, job: &Job) -> Result<Weights> {
    let linker = |weights: &Weights| {
        Linker::new(gazetteer.clone(), Arc::new(weights.clone()), Regions::prefectures())
    };
    let (sieve, spans) = spans::fit(gazetteer, &job.examples, job.spans);
    let mut weights = Weights {
        sieve,
        spans,
        meanings: meanings::fit(gazetteer, &job.examples, job.meanings),
        contexts: Table::new(&[Default::default()]),
        radii: Radii::default(),
    };
    let schedules = [job.roles, job.settings, job.whereabouts];
    weights.contexts = contexts::fit(&linker(&weights)?, &job.examples, schedules);
    weights.radii = radii::fit(&Arc::new(linker(&weights)?), &job.examples);
    Ok(weights)
}
