//! The fusion of signals.

use geoloc_core::fusion::{self, Fusion};
use numpy::{
    PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::error::OrRaise;

type Matrix<'py> = Bound<'py, PyArray2<f32>>;

/// The signals, their weights, the bias and the number of documents.
#[derive(FromPyObject)]
pub struct Sum<'py>(
    Vec<PyReadonlyArray2<'py, f32>>,
    PyReadonlyArray2<'py, f32>,
    PyReadonlyArray1<'py, f32>,
    usize,
);

impl<'py> Sum<'py> {
    fn checked(&self) -> PyResult<Fusion<'_>> {
        let Self(signals, weights, bias, documents) = self;
        let signals = signals.iter().map(|s| s.as_slice()).collect::<Result<Vec<_>, _>>()?;
        Fusion::new(&signals, weights.as_slice()?, bias.as_slice()?, *documents).or_raise()
    }

    fn by_region(&self, values: Vec<f32>) -> PyResult<Matrix<'py>> {
        matrix(self.2.py(), values, self.2.len())
    }
}

fn matrix(py: Python<'_>, values: Vec<f32>, width: usize) -> PyResult<Matrix<'_>> {
    let height = values.len() / width;
    PyArray1::from_vec(py, values).reshape([height, width])
}

#[pyfunction]
pub fn fused_scores(sum: Sum<'_>) -> PyResult<Matrix<'_>> {
    sum.by_region(sum.checked()?.scores())
}

#[pyfunction]
pub fn fused_probabilities<'py>(
    py: Python<'py>,
    sum: Sum<'py>,
    threads: usize,
) -> PyResult<Matrix<'py>> {
    let fusion = sum.checked()?;
    sum.by_region(py.detach(|| fusion.probabilities(threads)))
}

#[pyclass(frozen)]
pub struct Likelihood(fusion::Likelihood);

#[pymethods]
impl Likelihood {
    #[new]
    fn new(
        signals: Vec<PyReadonlyArray2<'_, f32>>,
        truths: PyReadonlyArray1<'_, u16>,
        regions: usize,
    ) -> PyResult<Self> {
        let signals = signals.iter().map(|s| s.as_slice()).collect::<Result<Vec<_>, _>>()?;
        fusion::Likelihood::new(&signals, truths.as_slice()?, regions).map(Self).or_raise()
    }

    fn loss<'py>(
        &self,
        weights: PyReadonlyArray2<'py, f32>,
        threads: usize,
    ) -> PyResult<(f64, Matrix<'py>)> {
        let (py, values) = (weights.py(), weights.as_slice()?);
        let (loss, gradient) = py.detach(|| self.0.loss(values, threads)).or_raise()?;
        Ok((loss, matrix(py, gradient, weights.shape()[1])?))
    }
}

#[pyclass(frozen)]
pub struct Neighbourhoods(fusion::Neighbourhoods);

#[pymethods]
impl Neighbourhoods {
    #[new]
    fn new(shares: PyReadonlyArray2<'_, f32>) -> PyResult<Self> {
        fusion::Neighbourhoods::new(shares.as_slice()?, shares.shape()[0]).map(Self).or_raise()
    }

    fn spread<'py>(
        &self,
        scores: PyReadonlyArray2<'py, f32>,
        threads: usize,
    ) -> PyResult<Matrix<'py>> {
        let (py, values) = (scores.py(), scores.as_slice()?);
        let spread = py.detach(|| self.0.spread(values, threads)).or_raise()?;
        matrix(py, spread, scores.shape()[1].max(1))
    }
}
