//! The loops of geoloc_rs: learning, counting and deciding. Nothing here knows of Python.

pub mod decision;
mod error;
pub mod fusion;
pub mod linear;
mod parallel;
pub mod sparse;
pub mod text;

pub use error::{Error, Result};
