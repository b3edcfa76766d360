//! Names and the linker.

use std::sync::Arc;

use geoloc_core::places::{self, Finder, Knowledge, Scan};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList};

use crate::error::OrRaise;
use crate::text::with_batch;

#[pyclass(frozen)]
pub struct Names(Arc<places::Names>);

#[pymethods]
impl Names {
    #[new]
    fn new(py: Python<'_>, lines: &str) -> Self {
        Self(Arc::new(py.detach(|| places::Names::new(lines))))
    }

    fn of_line<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_slice(py, &self.0.of_line)
    }

    fn find(&self, text: &Bound<'_, pyo3::types::PyString>) -> Option<u32> {
        self.0.find(&text.to_string_lossy())
    }
}

/// Words, one a line, and the feature of each.
type Cues = (String, Vec<u8>);

#[pyclass(frozen)]
pub struct Linker(places::Linker);

#[pymethods]
impl Linker {
    #[new]
    fn new(
        names: &Names,
        cues: [Cues; 2],
        tags: &[u8],
        tables: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let flags = (column(tables, "places")?, column(tables, "surnames")?);
        let cues = cues.each_ref().map(|(lines, features)| (lines.as_str(), features.as_slice()));
        let finder = Finder::new(names.0.clone(), flags, cues, tags).or_raise()?;
        let knowledge = Knowledge {
            name_bounds: column(tables, "name_bounds")?,
            entities: column(tables, "entities")?,
            odds: column(tables, "odds")?,
            entity_bounds: column(tables, "entity_bounds")?,
            regions: column(tables, "regions")?,
            municipalities: column(tables, "municipalities")?,
            shares: column(tables, "shares")?,
            precisions: column(tables, "precisions")?,
            prior: column(tables, "prior")?,
            weights: column(tables, "weights")?,
            repetition: tables.as_any().get_item("repetition")?.extract()?,
            crowded: tables.as_any().get_item("crowded")?.extract()?,
        };
        places::Linker::new(finder, knowledge).map(Self).or_raise()
    }

    fn link<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        tag: &Bound<'_, PyAny>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let py = texts.py();
        let scans = with_batch(texts, |batch| self.0.finder.scan(batch, threads))?;
        let windows: Vec<String> = scans.iter().flat_map(Scan::windows).collect();
        let tagged: Vec<PyBackedStr> = tag.call1((windows,))?.extract()?;
        let tagged: Vec<&str> = tagged.iter().map(AsRef::as_ref).collect();
        let links = py.detach(|| self.0.link(&scans, &tagged)).or_raise()?;
        let columns = PyDict::new(py);
        put(&columns, "posterior", links.posterior)?;
        put(&columns, "answered", links.answered)?;
        put(&columns, "municipalities", links.municipalities)?;
        put(&columns, "anchors", links.anchors)?;
        put(&columns, "mentions", links.mentions.into_flattened())?;
        put(&columns, "relevance", links.relevance)?;
        put(&columns, "share_ranges", links.share_ranges.into_flattened())?;
        put(&columns, "share_regions", links.share_regions)?;
        put(&columns, "shares", links.shares)?;
        Ok(columns)
    }
}

fn column<T: Element>(tables: &Bound<'_, PyDict>, name: &str) -> PyResult<Vec<T>> {
    Ok(tables.as_any().get_item(name)?.cast::<PyArray1<T>>()?.to_vec()?)
}

fn put<T: Element>(columns: &Bound<'_, PyDict>, name: &str, values: Vec<T>) -> PyResult<()> {
    columns.set_item(name, PyArray1::from_vec(columns.py(), values))
}
