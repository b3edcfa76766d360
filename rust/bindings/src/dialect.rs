//! The spellings of dialect forms.

use std::sync::Arc;

use geoloc_places::{self as places, Spellings};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use crate::error::OrRaise;
use crate::text::with_batch;

#[pyclass(frozen)]
pub struct Dialect(pub Arc<places::Dialect>);

/// The fields of [`Spellings`].
type Group = (PyBackedStr, usize, usize, u8, u32);

#[pymethods]
impl Dialect {
    #[new]
    fn new(contexts: Vec<PyBackedStr>, groups: Vec<Group>) -> PyResult<Self> {
        let contexts: Vec<&str> = contexts.iter().map(AsRef::as_ref).collect();
        let groups = groups.iter().map(|&(ref list, before, after, tells, form)| Spellings {
            list,
            contexts: [before, after],
            tells,
            form,
        });
        let dialect = places::Dialect::new(&contexts, &groups.collect::<Vec<_>>());
        Ok(Self(Arc::new(dialect.or_raise()?)))
    }

    fn find<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let found = with_batch(texts, |batch| self.0.find_all(batch, threads))?;
        Ok(PyArray1::from_vec(texts.py(), found.into_flattened()))
    }
}
