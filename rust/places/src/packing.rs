//! Tables and weights as bytes.

use std::io::{Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use geoloc_core::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every sequence knows its length")
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8], argument: &'static str) -> Result<T> {
    let damaged = |error| Error::Invalid { argument, problem: format!("is damaged: {error}") };
    postcard::from_bytes(bytes).map_err(damaged)
}

/// Packed bytes, as a file that ships with the package holds them.
pub(crate) fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes every write")
}

/// The packed bytes in a file that [`compress`] filled.
pub(crate) fn read_shipped(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        std::fs::read(path).and_then(|file| ZlibDecoder::new(&*file).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Error::Invalid {
        argument: "the package's file",
        problem: format!("{} cannot be read ({error}); install it again", path.display()),
    })
}
