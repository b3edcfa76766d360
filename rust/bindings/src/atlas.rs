//! A gazetteer's names and geography.

use std::sync::Arc;

use geoloc_core::places::{self, Tables};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::OrRaise;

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

    fn find(&self, text: &Bound<'_, PyString>) -> Option<u32> {
        self.0.find(&text.to_string_lossy())
    }
}

#[pyfunction]
pub fn fold(name: &str) -> String {
    places::folded(name)
}

#[pyclass(frozen)]
pub struct Atlas(pub Arc<places::Atlas>);

#[pymethods]
impl Atlas {
    #[new]
    fn new(names: &Names, tables: &Bound<'_, PyDict>) -> PyResult<Self> {
        let tables = Tables {
            name_bounds: column(tables, "name_bounds")?,
            owners: column(tables, "owners")?,
            forms: column(tables, "forms")?,
            levels: column(tables, "levels")?,
            prominence: column(tables, "prominence")?,
            lat: column(tables, "lat")?,
            lon: column(tables, "lon")?,
            precisions: column(tables, "precisions")?,
            wards: column(tables, "wards")?,
            site_bounds: column(tables, "site_bounds")?,
            site_codes: column(tables, "site_codes")?,
            site_prefectures: column(tables, "site_prefectures")?,
            part_bounds: column(tables, "part_bounds")?,
            part_lines: tables.as_any().get_item("part_lines")?.extract::<&[u8]>()?.to_vec(),
            part_lat: column(tables, "part_lat")?,
            part_lon: column(tables, "part_lon")?,
            postal_codes: column(tables, "postal_codes")?,
            postal_owners: column(tables, "postal_owners")?,
        };
        places::Atlas::new(names.0.clone(), tables).map(|atlas| Self(Arc::new(atlas))).or_raise()
    }
}

pub fn column<T: Element>(tables: &Bound<'_, PyDict>, name: &str) -> PyResult<Vec<T>> {
    Ok(tables.as_any().get_item(name)?.cast::<PyArray1<T>>()?.to_vec()?)
}
