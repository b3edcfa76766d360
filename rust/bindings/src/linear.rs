//! Sparse matrices and the learner.

use geoloc_core::linear::{self, Rule, Sampler, Sampling, Trainer};
use geoloc_core::sparse::{self, Csr, Matrix};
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

/// Row numbers.
type Indices<'py> = PyReadonlyArray1<'py, usize>;
type Floats<'py> = Bound<'py, PyArray1<f32>>;
/// The bounds, columns and values of a matrix.
type Arrays<'py> = (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<u32>>, Floats<'py>);

fn arrays_of(py: Python<'_>, matrix: Matrix) -> Arrays<'_> {
    let Matrix { bounds, columns, values, .. } = matrix;
    (
        PyArray1::from_vec(py, bounds),
        PyArray1::from_vec(py, columns),
        PyArray1::from_vec(py, values),
    )
}

/// `geoloc_rs.linear.weights.Stream`.
#[derive(FromPyObject)]
pub struct Stream<'py> {
    labels: PyReadonlyArray1<'py, u16>,
    sampling: String,
    seed: u64,
    position: u64,
    rows: Option<Indices<'py>>,
}

impl Stream<'_> {
    fn sampler(&self) -> PyResult<Sampler> {
        let rows = self.rows.as_ref().map(Indices::as_slice).transpose()?;
        let sampling = self.sampling.parse::<Sampling>().or_raise()?;
        let sampler = Sampler::new(self.labels.as_slice()?, rows, sampling, self.seed);
        Ok(sampler.or_raise()?.after(self.position))
    }
}

/// `geoloc_rs.linear.weights.Rule`.
#[derive(FromPyObject)]
pub struct RuleArguments<'py>(PyReadonlyArray2<'py, f32>, f64);

impl RuleArguments<'_> {
    fn rule(&self) -> PyResult<Rule<'_>> {
        Ok(Rule { margins: self.0.as_slice()?, classes: self.0.shape()[0], cap: self.1 })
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
    rule: RuleArguments<'_>,
    steps: u64,
    threads: usize,
    report: Option<Py<PyAny>>,
) -> PyResult<f64> {
    let (x, labels, sampler) = (rows.checked()?, stream.labels.as_slice()?, stream.sampler()?);
    let mut trainer = Trainer {
        weights: weights.last.as_slice_mut()?,
        lag: weights.lag.as_slice_mut()?,
        steps: weights.steps,
        rule: rule.rule()?,
        threads,
    };
    reporting(rule.0.py(), report.as_ref(), |report| {
        trainer.run(x, labels, sampler, steps, report)
    })?
    .or_raise()
}

#[pyfunction]
pub fn pitch(height: usize) -> usize {
    linear::pitch(height)
}

#[pyfunction]
pub fn gram(
    rows: Rows<'_>,
    mut gram: PyReadwriteArray2<'_, f32>,
    threads: usize,
    report: Option<Py<PyAny>>,
) -> PyResult<()> {
    let (py, x, gram) = (gram.py(), rows.checked()?, gram.as_slice_mut()?);
    reporting(py, report.as_ref(), |report| linear::gram(x, gram, threads, report))?.or_raise()
}

#[pyclass]
pub struct Dual(linear::Dual);

#[pymethods]
impl Dual {
    #[new]
    fn new(height: usize, classes: usize) -> Self {
        Self(linear::Dual::new(height, classes))
    }

    fn train(
        &mut self,
        gram: PyReadonlyArray2<'_, f32>,
        mut scores: PyReadwriteArray2<'_, f32>,
        stream: Stream<'_>,
        rule: RuleArguments<'_>,
        steps: u64,
        report: Option<Py<PyAny>>,
    ) -> PyResult<f64> {
        let (matrices, rule) = ((gram.as_slice()?, scores.as_slice_mut()?), rule.rule()?);
        let (labels, sampler) = (stream.labels.as_slice()?, stream.sampler()?);
        reporting(gram.py(), report.as_ref(), |report| {
            self.0.run(matrices, rule, labels, sampler, steps, report)
        })?
        .or_raise()
    }

    fn score(
        &self,
        gram: PyReadonlyArray2<'_, f32>,
        examples: Indices<'_>,
        mut scores: PyReadwriteArray2<'_, f32>,
    ) -> PyResult<()> {
        let (py, gram, examples) = (gram.py(), gram.as_slice()?, examples.as_slice()?);
        let scores = scores.as_slice_mut()?;
        py.detach(|| self.0.score(gram, examples, scores)).or_raise()
    }

    fn mean<'py>(&self, py: Python<'py>, rows: Rows<'_>) -> PyResult<Arrays<'py>> {
        let x = rows.checked()?;
        Ok(arrays_of(py, py.detach(|| self.0.mean(x)).or_raise()?))
    }

    fn expand(&self, py: Python<'_>, rows: Rows<'_>, mut weights: Weights<'_>) -> PyResult<()> {
        let (x, last) = (rows.checked()?, weights.last.as_slice_mut()?);
        let lag = weights.lag.as_slice_mut()?;
        py.detach(|| self.0.expand(x, last, lag)).or_raise()
    }
}

#[pyfunction]
pub fn totals<'py>(
    rows: Rows<'py>,
    chosen: Indices<'py>,
    labels: PyReadonlyArray1<'_, u16>,
    classes: usize,
) -> PyResult<Arrays<'py>> {
    let (py, x) = (chosen.py(), rows.checked()?);
    let (chosen, labels) = (chosen.as_slice()?, labels.as_slice()?);
    Ok(arrays_of(py, py.detach(|| linear::totals(x, chosen, labels, classes)).or_raise()?))
}

#[pyfunction]
pub fn bayes<'py>(py: Python<'py>, totals: Rows<'_>, a: f32, b: f32) -> PyResult<[Floats<'py>; 3]> {
    let totals = totals.checked()?;
    Ok(py.detach(|| linear::bayes(totals, a, b)).map(|array| PyArray1::from_vec(py, array)))
}

#[pyfunction]
pub fn to_dense(
    weights: Rows<'_>,
    baseline: PyReadonlyArray1<'_, f32>,
    strengths: PyReadonlyArray1<'_, f32>,
    mut dense: PyReadwriteArray2<'_, f32>,
) -> PyResult<()> {
    let (py, weights, baseline) = (dense.py(), weights.checked()?, baseline.as_slice()?);
    let (strengths, dense) = (strengths.as_slice()?, dense.as_slice_mut()?);
    py.detach(|| linear::to_dense(weights, baseline, strengths, dense)).or_raise()
}

#[pyfunction]
pub fn to_sparse<'py>(dense: PyReadonlyArray2<'py, f32>, classes: usize) -> PyResult<Arrays<'py>> {
    let (py, dense) = (dense.py(), dense.as_slice()?);
    Ok(arrays_of(py, py.detach(|| linear::to_sparse(dense, classes))))
}

#[pyclass(frozen)]
pub struct Compact(linear::Compact);

#[pymethods]
impl Compact {
    #[new]
    fn new(
        weights: Rows<'_>,
        baseline: PyReadonlyArray1<'_, f32>,
        strengths: PyReadonlyArray1<'_, f32>,
    ) -> PyResult<Self> {
        let strengths = strengths.to_vec()?;
        let (py, weights, baseline) = (baseline.py(), weights.checked()?, baseline.as_slice()?);
        py.detach(|| linear::Compact::new(weights, baseline, strengths)).or_raise().map(Self)
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        rows: Rows<'_>,
        threads: usize,
        chosen: Option<Indices<'_>>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (x, chosen) = (rows.checked()?, chosen.as_ref().map(Indices::as_slice).transpose()?);
        let shape = [chosen.map_or(x.height(), <[usize]>::len), self.0.width()];
        filled(py, shape, |scores| self.0.score(x, chosen, scores, threads))
    }
}

#[pyfunction]
#[pyo3(signature = (rows, weights, classes, threads, chosen=None))]
pub fn score<'py>(
    rows: Rows<'_>,
    weights: PyReadonlyArray2<'py, f32>,
    classes: usize,
    threads: usize,
    chosen: Option<Indices<'_>>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (py, x, weights) = (weights.py(), rows.checked()?, weights.as_slice()?);
    let chosen = chosen.as_ref().map(Indices::as_slice).transpose()?;
    let shape = [chosen.map_or(x.height(), <[usize]>::len), classes];
    filled(py, shape, |scores| linear::score(x, chosen, weights, classes, scores, threads))
}

/// A matrix of zeros after `fill` has written to it, without the GIL.
fn filled(
    py: Python<'_>,
    shape: [usize; 2],
    fill: impl FnOnce(&mut [f32]) -> geoloc_core::Result<()> + Send,
) -> PyResult<Bound<'_, PyArray2<f32>>> {
    let matrix = PyArray2::zeros(py, shape, false);
    let mut writer = matrix.readwrite();
    let output = writer.as_slice_mut()?;
    py.detach(|| fill(output)).or_raise()?;
    Ok(matrix)
}
