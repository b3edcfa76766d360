//! The decision on each document.

use geoloc_core::decision::Rule;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::OrRaise;

type Column<'py, T> = Bound<'py, PyArray1<T>>;

#[pyfunction]
pub fn decide<'py>(
    probabilities: PyReadonlyArray2<'py, f32>,
    found: PyReadonlyArray1<'py, bool>,
    abroad: PyReadonlyArray1<'py, f32>,
    prior_odds: PyReadonlyArray1<'py, f64>,
    misses: Option<PyReadonlyArray2<'py, f64>>,
    hit_worth: f64,
    threshold: f64,
) -> PyResult<(Column<'py, isize>, Column<'py, f64>, Column<'py, u8>)> {
    let (py, probabilities, abroad) = (abroad.py(), probabilities.as_slice()?, abroad.as_slice()?);
    let misses = misses.as_ref().map_or(Ok(&[][..]), |misses| misses.as_slice())?;
    let rule = Rule { hit_worth, misses, prior_odds: prior_odds.as_slice()?, threshold };
    let found = found.as_slice()?;
    let decisions = py.detach(|| rule.decide(probabilities, found, abroad)).or_raise()?;
    Ok((
        PyArray1::from_vec(py, decisions.guesses),
        PyArray1::from_vec(py, decisions.confidence),
        PyArray1::from_vec(py, decisions.statuses),
    ))
}
