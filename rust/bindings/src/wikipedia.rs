//! Wikipedia's dumps.

use std::io;
use std::path::PathBuf;

use geoloc_wikipedia::{Addresses, Description, Error, Place};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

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
    let mut raised = Ok(());
    let report = |done: u64| {
        raised = Python::attach(|py| {
            py.check_signals().and_then(|()| report.call1(py, (done,)).map(drop))
        });
        raised.is_ok()
    };
    let places = py.detach(|| {
        let addresses = Addresses::new(addresses);
        geoloc_wikipedia::read(&dumps, shinra.as_deref(), &addresses, threads, report)
    });
    Ok(raised.and(places.map_err(exception))?.into_iter().map(page).collect())
}

fn page(Place { description, links, anchors }: Place) -> Page {
    let Description { title, kind, sites, domestic, point } = description;
    let [lat, lon] = point.unwrap_or([f64::NAN; 2]);
    (title, kind, sites, domestic, lat, lon, links, anchors)
}

fn exception(error: Error) -> PyErr {
    match &error {
        Error::Unreadable { source, .. } => io::Error::new(source.kind(), error.to_string()).into(),
        Error::Invalid { .. } => PyValueError::new_err(error.to_string()),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}
