//! The linker's records as Python's dicts and lists.

use std::borrow::Cow;

use foldhash::HashMap;
use geoloc_places::{Record, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

/// Makes Python's objects, with one string for each name however often it comes.
pub struct Converter<'a, 'py> {
    py: Python<'py>,
    strings: HashMap<&'a str, Bound<'py, PyString>>,
}

impl<'a, 'py> Converter<'a, 'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self { py, strings: HashMap::default() }
    }

    pub fn object(&mut self, value: Value<'a>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match value {
            Value::Missing => py.None().into_bound_py_any(py),
            Value::Whole(whole) => whole.into_bound_py_any(py),
            Value::Number(number) => number.into_bound_py_any(py),
            Value::Text(Cow::Borrowed(text)) => Ok(self.string(text).into_any()),
            Value::Text(text) => text.into_bound_py_any(py),
            Value::List(items) => Ok(self.list(items)?.into_any()),
            Value::Map(pairs) => {
                let dict = PyDict::new(py);
                for (name, value) in pairs {
                    dict.set_item(self.string(name), self.object(value)?)?;
                }
                Ok(dict.into_any())
            }
        }
    }

    /// A list for each of some fields, with an item for each record.
    pub fn columns<R: Record<'a>>(
        &mut self,
        records: &[R],
        fields: Vec<String>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let columns = PyDict::new(self.py);
        for name in fields {
            let field = R::FIELDS.iter().find(|field| field.0 == name);
            let (_, read) = field.ok_or_else(|| PyKeyError::new_err(name.clone()))?;
            columns.set_item(name, self.list(records.iter().map(read))?)?;
        }
        Ok(columns)
    }

    fn list(
        &mut self,
        values: impl IntoIterator<Item = Value<'a>>,
    ) -> PyResult<Bound<'py, PyList>> {
        let objects = values.into_iter().map(|value| self.object(value));
        let objects = objects.collect::<PyResult<Vec<_>>>()?;
        PyList::new(self.py, objects)
    }

    fn string(&mut self, text: &'a str) -> Bound<'py, PyString> {
        self.strings.entry(text).or_insert_with(|| PyString::new(self.py, text)).clone()
    }
}
