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

#[pyfunction]
pub fn fusion_loss<'py>(
    sum: Sum<'py>,
    truths: PyReadonlyArray1<'py, u16>,
) -> PyResult<(f64, Matrix<'py>)> {
    let (py, fusion, truths) = (truths.py(), sum.checked()?, truths.as_slice()?);
    let (loss, gradient) = py.detach(|| fusion.loss(truths)).or_raise()?;
    Ok((loss, sum.by_region(gradient)?))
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
