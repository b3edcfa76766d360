//! A gazetteer and its entities.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use geoloc_places::{self as places, Form, Kind, Point, Precision, Scope, Site, Strike, Tables};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict, PyString};

use crate::error::OrRaise;

/// Python's `Entity`.
#[derive(FromPyObject, IntoPyObject)]
struct Entity {
    name: Line,
    kind: Line,
    sites: Sites,
    prominence: f32,
    spellings: Vec<(Line, usize, u32)>,
    lat: f32,
    lon: f32,
    precision: usize,
    country: String,
    ward: u16,
    town: Line,
    parts: Vec<(Line, f32, f32, Line, Houses)>,
    postal_codes: Vec<u32>,
    id: Line,
    external_ids: Line,
}

/// A string in which a lone surrogate is replaced, and not refused.
#[derive(IntoPyObject)]
struct Line(String);

impl FromPyObject<'_, '_> for Line {
    type Error = PyErr;

    fn extract(text: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(text.cast::<PyString>()?.to_string_lossy().into()))
    }
}

#[derive(IntoPyObject)]
struct Houses(Vec<u8>);

impl FromPyObject<'_, '_> for Houses {
    type Error = PyErr;

    fn extract(bytes: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(bytes.extract::<PyBackedBytes>()?.to_vec()))
    }
}

/// A dict of weights by code, whose order is kept.
struct Sites(Vec<Site>);

impl FromPyObject<'_, '_> for Sites {
    type Error = PyErr;

    fn extract(sites: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let site = |(code, share): (Bound<PyAny>, Bound<PyAny>)| {
            Ok(Site { code: code.extract()?, share: share.extract()? })
        };
        sites.cast::<PyDict>()?.iter().map(site).collect::<PyResult<_>>().map(Self)
    }
}

impl<'py> IntoPyObject<'py> for Sites {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        pyo3::types::IntoPyDict::into_py_dict(self.0.iter().map(|site| (site.code, site.share)), py)
    }
}

impl TryFrom<Entity> for places::Entity {
    type Error = PyErr;

    fn try_from(entity: Entity) -> PyResult<Self> {
        let unknown = || PyValueError::new_err("an entity has an unknown form or precision");
        let spelling = |(Line(text), form, links): (Line, usize, u32)| {
            Ok(places::Spelling { text, form: *Form::ALL.get(form).ok_or_else(unknown)?, links })
        };
        let part = |(Line(text), lat, lon, Line(external_ids), Houses(houses))| places::Part {
            text,
            lat,
            lon,
            external_ids,
            houses,
        };
        let precision = *Precision::ALL.get(entity.precision).ok_or_else(unknown)?;
        Ok(Self {
            name: entity.name.0,
            kind: entity.kind.0,
            sites: entity.sites.0,
            prominence: entity.prominence,
            spellings: entity.spellings.into_iter().map(spelling).collect::<PyResult<_>>()?,
            point: Point { lat: entity.lat, lon: entity.lon, precision },
            country: entity.country,
            ward: entity.ward,
            town: entity.town.0,
            parts: entity.parts.into_iter().map(part).collect(),
            postal_codes: entity.postal_codes,
            id: entity.id.0,
            external_ids: entity.external_ids.0,
        })
    }
}

impl From<places::Entity> for Entity {
    fn from(entity: places::Entity) -> Self {
        let part = |part: places::Part| {
            (Line(part.text), part.lat, part.lon, Line(part.external_ids), Houses(part.houses))
        };
        Self {
            name: Line(entity.name),
            kind: Line(entity.kind),
            sites: Sites(entity.sites),
            prominence: entity.prominence,
            spellings: entity
                .spellings
                .into_iter()
                .map(|s| (Line(s.text), s.form as usize, s.links))
                .collect(),
            lat: entity.point.lat,
            lon: entity.point.lon,
            precision: entity.point.precision as usize,
            country: entity.country,
            ward: entity.ward,
            town: Line(entity.town),
            parts: entity.parts.into_iter().map(part).collect(),
            postal_codes: entity.postal_codes,
            id: Line(entity.id),
            external_ids: Line(entity.external_ids),
        }
    }
}

/// The code or the id that a strike is limited to.
#[derive(FromPyObject)]
enum Limit {
    Within(u16),
    Id(String),
}

#[pyclass(frozen)]
pub struct Gazetteer {
    tables: Arc<Tables>,
    indexed: OnceLock<Arc<places::Gazetteer>>,
}

impl From<Tables> for Gazetteer {
    fn from(tables: Tables) -> Self {
        Self { tables: Arc::new(tables), indexed: OnceLock::new() }
    }
}

impl Gazetteer {
    /// The same with its indexes, which one that is only merged or saved never needs.
    pub fn indexed(&self, py: Python<'_>) -> &Arc<places::Gazetteer> {
        let index = || Arc::new(places::Gazetteer::new(self.tables.clone()));
        self.indexed.get().unwrap_or_else(|| py.detach(|| self.indexed.get_or_init(index)))
    }

    fn checked(&self, entity: u32) -> PyResult<u32> {
        let exists = self.tables.entities().contains(&entity);
        exists.then_some(entity).ok_or_else(|| PyIndexError::new_err("there is no such entity"))
    }
}

#[pymethods]
impl Gazetteer {
    #[new]
    fn new(
        entities: &Bound<'_, PyAny>,
        credits: Vec<String>,
        strikes: Vec<(Line, Option<Limit>)>,
    ) -> PyResult<Self> {
        let strike = |(Line(text), limit)| {
            let scope = match limit {
                None => Scope::Everywhere,
                Some(Limit::Within(code)) => Scope::Within(code),
                Some(Limit::Id(id)) => Scope::Id(id),
            };
            Strike { text, scope }
        };
        let mut tables = Tables::default();
        (tables.credits, tables.strikes) = (credits, strikes.into_iter().map(strike).collect());
        for entity in entities.try_iter()? {
            tables.push(&entity?.extract::<Entity>()?.try_into()?).or_raise()?;
        }
        Ok(tables.into())
    }

    #[staticmethod]
    fn shipped(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        py.detach(|| Tables::shipped(&folder)).map(Self::from).or_raise()
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| Tables::from_bytes(bytes)).map(Self::from).or_raise()
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.tables.to_bytes())
    }

    fn to_shipped(&self) -> Vec<u8> {
        self.tables.to_shipped()
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Self {
        py.detach(|| Tables::clone(&self.tables).merged(&other.tables).into())
    }

    fn overriding(&self) -> Self {
        Tables::clone(&self.tables).overriding().into()
    }

    fn __len__(&self) -> usize {
        self.tables.entities().len()
    }

    fn spelling_count(&self) -> usize {
        self.tables.spelling_count()
    }

    fn credits(&self) -> Vec<String> {
        self.tables.credits.clone()
    }

    fn entity(&self, entity: u32) -> PyResult<Entity> {
        Ok(self.tables.entity(self.checked(entity)?).into())
    }

    fn id(&self, entity: u32) -> PyResult<String> {
        Ok(self.tables.id(self.checked(entity)?))
    }

    fn lookup(&self, py: Python<'_>, text: Line) -> Vec<(u32, (String, usize, u32))> {
        let found = self.indexed(py).lookup(&text.0).into_iter();
        found.map(|(entity, s)| (entity, (s.text, s.form as usize, s.links))).collect()
    }

    fn units(&self, py: Python<'_>) -> HashMap<u16, u32> {
        self.indexed(py).units().iter().map(|(&code, &entity)| (code, entity)).collect()
    }

    fn points(&self, kinds: Vec<String>) -> (Vec<&str>, Vec<f32>, Vec<f32>) {
        let tables = &self.tables;
        let is_chosen =
            |&at: &u32| kinds.is_empty() || kinds.iter().any(|kind| kind == tables.kind_name(at));
        let chosen = tables.entities().filter(is_chosen);
        chosen.map(|at| (tables.name(at), tables.point(at).lat, tables.point(at).lon)).collect()
    }
}

#[pyfunction]
pub fn fold(name: &str) -> String {
    places::folded(name)
}

/// Each kind's group, and the precision of its points.
#[pyfunction]
pub fn kinds() -> Vec<(&'static str, (&'static str, usize))> {
    Kind::all().iter().map(|kind| (kind.name, (kind.group, kind.precision as usize))).collect()
}
