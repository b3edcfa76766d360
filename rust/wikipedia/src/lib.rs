//! From dumps of Japanese Wikipedia to its places. Nothing here knows of Python.
//!
//! Each dump is cut into chunks of whole pages. Workers count the links of every page and describe
//! those that are about places. When all is read, the links are resolved through the redirects.

mod article;
mod dump;
mod error;
mod read;
mod shinra;
mod spellings;
mod tally;

pub use article::{Addresses, Description};
pub use error::{Error, Result};
pub use read::read;
pub use spellings::Place;
