//! The linker, its weights and its results.

use std::path::PathBuf;
use std::sync::Arc;

use geoloc_places::{
    self as places, Answer, Place, Point, Precision, Record, Region, Regions, Value,
};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::dialect::Dialect;
use crate::error::OrRaise;
use crate::gazetteer::Gazetteer;
use crate::records::Converter;
use crate::text::with_batch;

/// A longer text is worth letting other threads run for.
const SHORT_BYTES: usize = 4096;

#[pyclass(frozen)]
pub struct Weights(Arc<places::Weights>);

#[pymethods]
impl Weights {
    #[staticmethod]
    fn shipped(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        py.detach(|| places::Weights::shipped(&folder)).map(Arc::new).map(Self).or_raise()
    }

    #[staticmethod]
    fn fit(py: Python<'_>, gazetteer: &Gazetteer, job: &str) -> PyResult<Self> {
        let job =
            serde_json::from_str(job).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let gazetteer = gazetteer.indexed(py);
        py.detach(|| places::fit::fit(gazetteer, &job)).map(Arc::new).map(Self).or_raise()
    }

    fn to_shipped(&self) -> Vec<u8> {
        self.0.to_shipped()
    }
}

/// Python's `Layout`.
#[derive(FromPyObject)]
struct Layout<'py> {
    /// Each one's name, prior, latitude, longitude and closeness.
    regions: Vec<(String, f64, f32, f32, f32)>,
    of_prefecture: Vec<Vec<(u16, f32)>>,
    of_entity: Option<PyReadonlyArray1<'py, isize>>,
    near_municipalities: Vec<u16>,
}

#[pyclass(frozen)]
pub struct Linker(Arc<places::Linker>);

#[pymethods]
impl Linker {
    #[new]
    fn new(
        py: Python<'_>,
        gazetteer: &Gazetteer,
        weights: &Weights,
        dialect: &Dialect,
        layout: Layout<'_>,
    ) -> PyResult<Self> {
        let Layout { regions, of_prefecture, of_entity, near_municipalities } = layout;
        let region = |(name, prior, lat, lon, closeness)| Region {
            closeness,
            ..Region::new(name, prior, lat, lon)
        };
        let of_entity =
            of_entity.map(|of| of.as_array().iter().map(|&at| at.try_into().ok()).collect());
        let regions = Regions {
            list: regions.into_iter().map(region).collect(),
            of_prefecture,
            of_entity,
            near_municipalities,
        };
        let linker = places::Linker::new(gazetteer.indexed(py).clone(), weights.0.clone(), regions)
            .or_raise()?;
        Ok(Self(Arc::new(linker.with_dialect(dialect.0.clone()))))
    }

    fn knows_its_regions(&self) -> bool {
        self.0.knows_its_regions()
    }

    fn link(
        &self,
        texts: &Bound<'_, PyList>,
        geotags: Option<(PyReadonlyArray2<'_, f64>, PyReadonlyArray1<'_, isize>)>,
        threads: usize,
    ) -> PyResult<Links> {
        let geotags = geotags.map_or_else(Vec::new, |(points, regions)| {
            let degrees: Vec<f32> = points.as_array().iter().map(|&each| each as f32).collect();
            let geotag = |(&[lat, lon], &region): (&[f32; 2], &isize)| places::Geotag {
                point: Point { lat, lon, precision: Precision::Point },
                region: region.try_into().ok(),
            };
            degrees.as_chunks().0.iter().zip(regions.as_array()).map(geotag).collect()
        });
        with_batch(texts, |batch| self.0.link(batch, &geotags, threads))?.map(Links).or_raise()
    }
}

#[pyclass(frozen)]
pub struct Links(places::Links);

impl Links {
    fn checked(&self, text: usize) -> PyResult<usize> {
        let exists = self.0.texts().contains(&text);
        exists.then_some(text).ok_or_else(|| PyIndexError::new_err("there is no such text"))
    }

    /// The place of a text whose answer is a region, or abroad for -1, or nothing for less.
    fn place_of(&self, text: usize, region: isize) -> Place<'_> {
        match region {
            -1 => self.0.place_abroad(text),
            _ => self.0.place(text, region.try_into().unwrap_or(usize::MAX)),
        }
    }
}

#[pymethods]
impl Links {
    fn log_lifts<'py>(
        &self,
        py: Python<'py>,
        regions: usize,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        PyArray1::from_vec(py, self.0.log_lifts()).reshape([self.0.texts().len(), regions])
    }

    fn abroad<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_iter(py, self.0.texts().map(|text| self.0.abroad(text)))
    }

    fn has_evidence<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.0.texts().map(|text| self.0.has_evidence(text)))
    }

    fn dialect<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_iter(py, self.0.dialect().flatten())
    }

    fn mentions<'py>(
        &self,
        py: Python<'py>,
        text: usize,
        fields: Vec<String>,
    ) -> PyResult<Bound<'py, PyDict>> {
        Converter::new(py)
            .columns(&self.0.mentions(self.checked(text)?).collect::<Vec<_>>(), fields)
    }

    fn mention_columns<'py>(
        &self,
        py: Python<'py>,
        fields: Vec<String>,
        weak: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let mut mentions = Vec::new();
        for text in self.0.texts() {
            if weak {
                mentions.extend(self.0.spans(text))
            } else {
                mentions.extend(self.0.mentions(text))
            }
        }
        Converter::new(py).columns(&mentions, fields)
    }

    fn place<'py>(
        &self,
        py: Python<'py>,
        text: usize,
        region: isize,
    ) -> PyResult<Bound<'py, PyAny>> {
        Converter::new(py).object(self.place_of(self.checked(text)?, region).to_value())
    }

    fn place_columns<'py>(
        &self,
        regions: PyReadonlyArray1<'py, isize>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let answers = self.0.texts().zip(regions.as_slice()?);
        let places: Vec<Place> =
            answers.map(|(text, &region)| self.place_of(text, region)).collect();
        Converter::new(regions.py())
            .columns(&places, Place::FIELDS.iter().map(|field| field.0.into()).collect())
    }

    fn masked(&self, texts: &Bound<'_, PyList>, shows_addresses: bool) -> PyResult<Vec<String>> {
        with_batch(texts, |batch| {
            let texts = self.0.texts().take(batch.len());
            texts.map(|text| self.0.masked(text, batch.chars(text), shows_addresses)).collect()
        })
    }
}

#[pyclass(frozen)]
pub struct Shortcut {
    inner: places::Shortcut,
    /// The names of a place's fields, made once.
    fields: Vec<Py<PyString>>,
}

#[pymethods]
impl Shortcut {
    #[new]
    fn new(
        py: Python<'_>,
        linker: &Linker,
        log_prior: Vec<f32>,
        weights: Vec<f32>,
        bias: Vec<f32>,
        prior_odds: Vec<f64>,
    ) -> Self {
        let inner =
            places::Shortcut { linker: linker.0.clone(), log_prior, weights, bias, prior_odds };
        let fields =
            Place::FIELDS.iter().map(|field| PyString::intern(py, field.0).unbind()).collect();
        Self { inner, fields }
    }

    /// The fields of a text's `Location` that apply, or nothing if it must go the long way.
    fn answer<'py>(&self, text: &Bound<'py, PyString>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Some(written) = text.to_str().ok().filter(|written| written.len() < SHORT_BYTES) else {
            return Ok(None);
        };
        let (py, links) = (text.py(), self.inner.linker.link_one(written.chars()));
        let Some(answer) = self.inner.answer(&links).or_raise()? else { return Ok(None) };
        let fields = PyDict::new(py);
        let (status, place) = match answer {
            Answer::Unknown => (intern!(py, "unknown"), None),
            Answer::Abroad(place) => (intern!(py, "abroad"), Some(place)),
            Answer::Located { region, probability, place } => {
                fields.set_item(intern!(py, "region"), region)?;
                fields.set_item(
                    intern!(py, "probability"),
                    (probability * 1e4).round_ties_even() / 1e4,
                )?;
                (intern!(py, "located"), Some(place))
            }
        };
        fields.set_item(intern!(py, "text"), text)?;
        fields.set_item(intern!(py, "status"), status)?;
        for (name, (_, read)) in self.fields.iter().zip(Place::FIELDS) {
            match place.as_ref().map(read) {
                Some(Value::Text(text)) => fields.set_item(name, text)?,
                Some(Value::Number(number)) => fields.set_item(name, number)?,
                _ => {}
            }
        }
        Ok(Some(fields))
    }
}
