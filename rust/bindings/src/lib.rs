//! `geoloc_rs._core`: converts arguments, releases the GIL and maps errors. No logic lives here.

mod error;
mod linear;
mod places;
mod progress;
mod text;
mod wikipedia;

#[pyo3::pymodule]
mod _core {
    use geoloc_core::places;

    #[pymodule_export]
    use crate::linear::{bayes, canonicalize, is_canonical, sample, score, stride, train};
    #[pymodule_export]
    use crate::places::{Linker, Names};
    #[pymodule_export]
    use crate::text::{Census, Vocabulary, normalize};
    #[pymodule_export]
    use crate::wikipedia::read_wikipedia;

    #[pymodule_export]
    const FEATURES: &[&str] = places::FEATURES;
    #[pymodule_export]
    const TAGS: &[&str] = &places::TAGS;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
