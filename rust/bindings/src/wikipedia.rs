//! Wikipedia's dumps.

use std::path::PathBuf;

use geoloc_wikipedia::{Addresses, Description, Place};
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::progress::reporting;

/// The fields of `geoloc_rs.places.wikipedia._Page`.
type Page = (String, &'static str, Vec<u16>, bool, f64, f64, u64, Vec<(String, u32)>);

#[pyfunction]
pub fn read_wikipedia(
    py: Python<'_>,
    dumps: Vec<PathBuf>,
    shinra: Option<PathBuf>,
    addresses: Vec<(String, u16)>,
    threads: usize,
    report: Py<PyAny>,
) -> PyResult<Vec<Page>> {
    let places = reporting(py, Some(&report), |report| {
        let addresses = Addresses::new(addresses);
        geoloc_wikipedia::read(&dumps, shinra.as_deref(), &addresses, threads, report)
    })?;
    Ok(places.or_raise()?.into_iter().map(page).collect())
}

fn page(Place { description, links, anchors }: Place) -> Page {
    let Description { title, kind, sites, domestic, point } = description;
    let [lat, lon] = point.unwrap_or([f64::NAN; 2]);
    (title, kind, sites, domestic, lat, lon, links, anchors)
}
