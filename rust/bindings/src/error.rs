//! The one place where errors of the core become Python exceptions.

use std::io;

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

/// Raises the error of a core result.
pub trait OrRaise<T> {
    /// The value, or the matching Python exception.
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for geoloc_core::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        use geoloc_core::Error;
        self.map_err(|error| match error {
            Error::Invalid { .. } => PyValueError::new_err(error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        })
    }
}

impl<T> OrRaise<T> for geoloc_wikipedia::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        use geoloc_wikipedia::Error;
        self.map_err(|error| match &error {
            Error::Unreadable { source, .. } => {
                io::Error::new(source.kind(), error.to_string()).into()
            }
            Error::Invalid { .. } => PyValueError::new_err(error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        })
    }
}
