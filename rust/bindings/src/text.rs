//! Normalisation and term counting.

use geoloc_core::text::{self, Analyzer, Batch, Matrix, Weighting};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use crate::error::OrRaise;

/// Runs `job` on a list of strings, without the GIL.
pub fn with_batch<R: Send>(
    texts: &Bound<'_, PyList>,
    job: impl FnOnce(&Batch) -> R + Send,
) -> PyResult<R> {
    let py = texts.py();
    let lengths = texts.iter().map(|text| text.len()).collect::<PyResult<Vec<_>>>()?;
    Batch::check(&lengths).or_raise()?;
    let joined = intern!(py, "").call_method1(intern!(py, "join"), (texts,))?;
    let encoded = joined.call_method1(intern!(py, "encode"), ("utf-32-le", "surrogatepass"))?;
    drop(joined);
    let batch = Batch::new(encoded.cast::<PyBytes>()?.as_bytes(), &lengths).or_raise()?;
    Ok(py.detach(|| job(&batch)))
}

/// The fields of [`Analyzer`], in order.
type Settings = (bool, usize, usize, bool, bool, bool);

fn analyzer((words, shortest, longest, contacts, whole_runs, numbers): Settings) -> Analyzer {
    Analyzer { words, shortest, longest, contacts, whole_runs, numbers }
}

/// Each column's inverse document frequency and the least length, or else whether counts are binary.
#[derive(FromPyObject)]
enum Weights<'py> {
    Binary(bool),
    Idf(PyReadonlyArray1<'py, f32>, f32),
}

impl Weights<'_> {
    fn get(&self) -> PyResult<Weighting<'_>> {
        Ok(match self {
            Self::Binary(true) => Weighting::Binary,
            Self::Binary(false) => Weighting::Count,
            Self::Idf(idf, least) => {
                Weighting::TfIdf { idf: idf.as_slice()?, least_length: *least }
            }
        })
    }
}

/// For each run of texts: the rows' lengths, the columns and the values.
type Blocks<'py> =
    Vec<(Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<f32>>)>;

fn blocks(py: Python<'_>, matrices: Vec<Matrix>) -> Blocks<'_> {
    let block = |Matrix { lengths, columns, values }| {
        (
            PyArray1::from_vec(py, lengths),
            PyArray1::from_vec(py, columns),
            PyArray1::from_vec(py, values),
        )
    };
    matrices.into_iter().map(block).collect()
}

#[pyfunction]
pub fn normalize(
    texts: &Bound<'_, PyList>,
    contacts: bool,
    threads: usize,
) -> PyResult<Vec<String>> {
    with_batch(texts, |batch| text::normalize(batch, contacts, threads))
}

#[pyfunction]
pub fn originals<'py>(
    texts: &Bound<'py, PyList>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    Ok(PyArray1::from_vec(texts.py(), with_batch(texts, |batch| text::originals(batch, threads))?))
}

#[pyfunction]
pub fn reposted<'py>(
    texts: &Bound<'py, PyList>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    Ok(PyArray1::from_vec(texts.py(), with_batch(texts, |batch| text::reposted(batch, threads))?))
}

#[pyfunction]
pub fn wording_hashes<'py>(
    texts: &Bound<'py, PyList>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let hashes = with_batch(texts, |batch| text::wording_hashes(batch, threads))?;
    Ok(PyArray1::from_vec(texts.py(), hashes))
}

#[pyclass(frozen)]
pub struct TermCounts(text::TermCounts);

#[pymethods]
impl TermCounts {
    #[new]
    fn new(
        texts: &Bound<'_, PyList>,
        settings: Settings,
        groups: PyReadonlyArray1<'_, u32>,
        threads: usize,
    ) -> PyResult<Self> {
        let (groups, analyzer) = (groups.as_slice()?, analyzer(settings));
        let counts =
            with_batch(texts, |batch| text::TermCounts::new(batch, groups, analyzer, threads))?;
        counts.map(Self).or_raise()
    }

    fn owners<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_slice(py, &self.0.owners)
    }

    fn frequencies<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_slice(py, &self.0.frequencies)
    }

    fn spell(&self, numbers: &Bound<'_, PyArray1<u32>>) -> PyResult<String> {
        self.0.spell(numbers.readonly().as_slice()?).or_raise()
    }

    fn matrix<'py>(
        &self,
        numbers: PyReadonlyArray1<'py, u32>,
        weights: Weights<'_>,
    ) -> PyResult<Blocks<'py>> {
        let (py, numbers, weighting) = (numbers.py(), numbers.as_slice()?, weights.get()?);
        Ok(blocks(py, py.detach(|| self.0.matrix(numbers, weighting)).or_raise()?))
    }
}

#[pyclass(frozen)]
pub struct Vocabulary(text::Vocabulary);

#[pymethods]
impl Vocabulary {
    #[new]
    fn new(py: Python<'_>, lines: &str) -> Self {
        Self(py.detach(|| text::Vocabulary::new(lines)))
    }

    fn contains<'py>(&self, py: Python<'py>, lines: &str) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, lines.split_terminator('\n').map(|term| self.0.contains(term)))
    }

    fn matrix<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        settings: Settings,
        weights: Weights<'_>,
        sort: bool,
        threads: usize,
    ) -> PyResult<Blocks<'py>> {
        let weighting = weights.get()?;
        let matrices = with_batch(texts, |batch| {
            self.0.matrix(batch, analyzer(settings), weighting, sort, threads)
        })?;
        Ok(blocks(texts.py(), matrices.or_raise()?))
    }
}
