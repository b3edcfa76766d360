//! The patterns that give mentions their roles.

use std::sync::Arc;

use geoloc_core::places::{self, Patterns, Rule};
use pyo3::prelude::*;

use crate::error::OrRaise;

#[pyclass(frozen)]
pub struct Roles(pub Arc<places::Roles>);

#[pymethods]
impl Roles {
    #[new]
    fn new(sides: [Vec<String>; 4], joints: [String; 3], rules: Vec<Rule>) -> PyResult<Self> {
        let ([before, after, verb, ending], [suffix, link, clause_end]) = (sides, joints);
        let patterns = Patterns { before, after, verb, ending, suffix, link, clause_end };
        Ok(Self(Arc::new(places::Roles::new(&patterns, rules).or_raise()?)))
    }

    /// The role and the cues of each span of code points in one normalised text.
    fn read(&self, text: &str, spans: Vec<(usize, usize)>) -> Vec<(u8, u64)> {
        let chars: Vec<char> = text.chars().collect();
        let usages = self.0.read(&chars, spans.into_iter().map(|(start, end)| start..end));
        usages.into_iter().map(|usage| (usage.role as u8, usage.cues)).collect()
    }
}
