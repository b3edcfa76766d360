//! The linker.

use geoloc_core::places::{self, Cues, Finder, Knowledge, Phrases, Register, Weights};
use numpy::PyArray1;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::atlas::{Atlas, column};
use crate::dialect::Dialect;
use crate::error::OrRaise;
use crate::roles::Roles;
use crate::text::with_batch;

/// Phrases before and after a mention: one a line, and the value of each.
type Sides = [(String, Vec<i8>); 2];

#[pyclass(frozen)]
pub struct Linker(places::Linker);

#[pymethods]
impl Linker {
    #[new]
    fn new(
        atlas: &Atlas,
        roles: &Roles,
        dialect: &Dialect,
        tags: &[u8],
        tables: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let item = |name| tables.as_any().get_item(name);
        let phrases = |name| -> PyResult<_> {
            Ok(item(name)?.extract::<Sides>()?.map(|(lines, values)| Phrases::new(&lines, &values)))
        };
        let finder = Finder::new(
            atlas.0.clone(),
            column(tables, "places")?,
            column(tables, "unmistakable")?,
            tags,
        )
        .or_raise()?;
        let cues = Cues {
            words: phrases("words")?,
            neighbours: phrases("neighbours")?,
            roles: roles.0.clone(),
            surnames: column(tables, "surnames")?,
            homographs: column(tables, "homographs")?,
        };
        let knowledge = Knowledge {
            name_bounds: column(tables, "name_bounds")?,
            entities: column(tables, "entities")?,
            outshone: column(tables, "outshone")?,
            entity_bounds: column(tables, "entity_bounds")?,
            things: column(tables, "things")?,
            outcomes: column(tables, "outcomes")?,
            municipalities: column(tables, "municipalities")?,
            shares: column(tables, "shares")?,
            prior: column(tables, "prior")?,
            closeness: column(tables, "closeness")?,
            near_municipalities: column(tables, "near_municipalities")?,
            has_near: item("has_near")?.extract()?,
            casual: register(item("casual")?.cast()?)?,
            formal: register(item("formal")?.cast()?)?,
            repetition: item("repetition")?.extract()?,
        };
        Ok(Self(places::Linker::new(finder, dialect.0.clone(), cues, knowledge).or_raise()?))
    }

    #[pyo3(signature = (texts, tag, threads, trace=false))]
    fn link<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        tag: Py<PyAny>,
        threads: usize,
        trace: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let py = texts.py();
        let tag =
            |windows| Python::attach(|py| tag.call1(py, (windows,))?.extract::<Vec<String>>(py));
        let links = with_batch(texts, |batch| self.0.link(batch, tag, threads, trace))??;
        let columns = PyDict::new(py);
        macro_rules! put {
            ($($name:literal: $values:expr,)+) => {
                $(columns.set_item(intern!(py, $name), PyArray1::from_vec(py, $values))?;)+
            };
        }
        put! {
            "posterior": links.posterior,
            "abroad": links.abroad,
            "answered": links.answered,
            "texts": links.texts.into_flattened(),
            "matches": links.matches.into_flattened(),
            "text_points": links.text_points.into_flattened(),
            "match_points": links.match_points.into_flattened(),
            "confidence": links.confidence,
            "relevance": links.relevance,
            "share_regions": links.share_regions,
            "shares": links.shares,
            "dialect": links.dialect.into_flattened(),
            "readings": links.readings.into_flattened(),
        }
        Ok(columns)
    }
}

fn register(tables: &Bound<'_, PyDict>) -> PyResult<Register> {
    let item = |name| tables.as_any().get_item(name);
    let weights =
        |name| item(name)?.extract().map(|(bits, neighbours)| Weights { bits, neighbours });
    Ok(Register {
        odds: column(tables, "odds")?,
        setting_odds: column(tables, "setting_odds")?,
        place: weights("place")?,
        setting: weights("setting")?,
        foreign: weights("foreign")?,
        crowded: item("crowded")?.extract()?,
    })
}
