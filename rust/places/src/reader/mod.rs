//! The learned models that read a text: the span tagger and the context model.

pub(crate) mod context;
mod features;
mod lattice;
pub(crate) mod masked;
pub(crate) mod sieve;
pub(crate) mod span_features;
pub(crate) mod tagger;
pub(crate) mod whereabouts;

use std::path::Path;

pub use context::Role;
pub(crate) use features::{
    Feature, Features, Key, Model, Table, bucket, hash, key, sigmoid, softmax,
};
use geoloc_core::{Result, ensure};
pub(crate) use lattice::Lattice;
use serde::{Deserialize, Serialize};

use crate::answer::radius::Radii;
use crate::packing;

const SHIPPED: &str = "reader.weights";

/// Everything that the linker has learned. It holds for any gazetteer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    pub(crate) sieve: Table<1>,
    pub(crate) spans: Table<{ tagger::COLUMNS }>,
    pub(crate) meanings: Table<1>,
    pub(crate) contexts: Table<{ context::COLUMNS }>,
    pub(crate) radii: Radii,
}

impl Weights {
    /// The built-in weights, from the package's folder of data.
    pub fn shipped(folder: &Path) -> Result<Self> {
        let bytes = packing::read_shipped(&folder.join(SHIPPED))?;
        let weights: Self = packing::unpack(&bytes, "the file of weights")?;
        let Self { sieve, spans, meanings, contexts, .. } = &weights;
        let is_whole =
            sieve.is_whole() && spans.is_whole() && meanings.is_whole() && contexts.is_whole();
        ensure!(is_whole, "the file of weights", "is damaged");
        Ok(weights)
    }

    /// What the file that ships with the package holds.
    pub fn to_shipped(&self) -> Vec<u8> {
        packing::compress(&packing::pack(self))
    }
}
