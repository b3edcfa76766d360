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
}
