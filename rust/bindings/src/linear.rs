//! Sparse matrices and the learner.

use geoloc_core::linear::{self, Sampler, Sampling, Trainer};
use geoloc_core::sparse::{self, Csr};
use numpy::{
    PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1,
    PyReadwriteArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::progress::reporting;

/// `geoloc_rs.linear.rows.Rows`.
#[derive(FromPyObject)]
pub struct Rows<'py> {
    bounds: PyReadonlyArray1<'py, usize>,
    columns: PyReadonlyArray1<'py, u32>,
    values: PyReadonlyArray1<'py, f32>,
    width: usize,
}

impl Rows<'_> {
    pub fn checked(&self) -> PyResult<Csr<'_>> {
        let (bounds, columns) = (self.bounds.as_slice()?, self.columns.as_slice()?);
        let (values, width) = (self.values.as_slice()?, self.width);
        self.bounds.py().detach(|| Csr::new(bounds, columns, values, width)).or_raise()
    }
}

/// `geoloc_rs.linear.weights.Weights`.
#[derive(FromPyObject)]
pub struct Weights<'py> {
    last: PyReadwriteArray2<'py, f32>,
    lag: PyReadwriteArray2<'py, f32>,
    steps: u64,
}

/// The labels, the name of the sampling, the seed and the number of draws to skip.
#[derive(FromPyObject)]
pub struct Stream<'py>(PyReadonlyArray1<'py, u16>, String, u64, u64);

impl Stream<'_> {
    fn sampler(&self) -> PyResult<Sampler> {
        Sampler::new(self.0.as_slice()?, self.1.parse::<Sampling>().or_raise()?, self.2, self.3)
            .or_raise()
    }
}

#[pyfunction]
pub fn stride(classes: usize) -> usize {
    linear::stride(classes)
}

#[pyfunction]
pub fn is_canonical(py: Python<'_>, rows: Rows<'_>) -> PyResult<bool> {
    let x = rows.checked()?;
    Ok(py.detach(|| x.is_canonical()))
}

#[pyfunction]
pub fn canonicalize(
    py: Python<'_>,
    mut bounds: PyReadwriteArray1<'_, usize>,
    mut columns: PyReadwriteArray1<'_, u32>,
    mut values: PyReadwriteArray1<'_, f32>,
) -> PyResult<()> {
    let (bounds, columns) = (bounds.as_slice_mut()?, columns.as_slice_mut()?);
    let values = values.as_slice_mut()?;
    py.detach(|| sparse::canonicalize(bounds, columns, values));
    Ok(())
}

#[pyfunction]
pub fn sample<'py>(
    py: Python<'py>,
    stream: Stream<'_>,
    count: usize,
) -> PyResult<Bound<'py, PyArray1<usize>>> {
    let mut sampler = stream.sampler()?;
    Ok(PyArray1::from_iter(py, (0..count).map(|_| sampler.draw())))
}

#[pyfunction]
pub fn train(
    mut weights: Weights<'_>,
    rows: Rows<'_>,
    stream: Stream<'_>,
    margins: PyReadonlyArray2<'_, f32>,
    cap_steps_threads: (f64, u64, usize),
    report: Option<Py<PyAny>>,
) -> PyResult<f64> {
    let (x, labels, sampler) = (rows.checked()?, stream.0.as_slice()?, stream.sampler()?);
    let (cap, steps, threads) = cap_steps_threads;
    let mut trainer = Trainer {
        weights: weights.last.as_slice_mut()?,
        lag: weights.lag.as_slice_mut()?,
        steps: weights.steps,
        margins: margins.as_slice()?,
        classes: margins.shape()[0],
        cap,
        threads,
    };
    reporting(margins.py(), report.as_ref(), |report| {
        trainer.run(x, labels, sampler, steps, report)
    })?
    .or_raise()
}

#[pyfunction]
pub fn bayes(totals: Rows<'_>, mut weights: PyReadwriteArray2<'_, f32>) -> PyResult<()> {
    let (py, totals, weights) = (weights.py(), totals.checked()?, weights.as_slice_mut()?);
    py.detach(|| linear::bayes(totals, weights)).or_raise()
}

#[pyfunction]
pub fn score<'py>(
    py: Python<'py>,
    rows: Rows<'_>,
    weights: PyReadonlyArray2<'_, f32>,
    classes: usize,
    threads: usize,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (x, weights) = (rows.checked()?, weights.as_slice()?);
    let scores = PyArray2::zeros(py, [x.height(), classes], false);
    let mut writer = scores.readwrite();
    let output = writer.as_slice_mut()?;
    py.detach(|| linear::score(x, weights, classes, output, threads)).or_raise()?;
    Ok(scores)
}
