//! `geoloc_rs._core`: converts arguments, releases the GIL and maps errors. No logic lives here.

mod atlas;
mod decision;
mod dialect;
mod encoding;
mod error;
mod fusion;
mod linear;
mod places;
mod progress;
mod roles;
mod text;
mod wikipedia;

#[pyo3::pymodule]
mod _core {
    use geoloc_core::places;

    #[pymodule_export]
    use crate::atlas::{Atlas, Names, fold};
    #[pymodule_export]
    use crate::decision::decide;
    #[pymodule_export]
    use crate::dialect::Dialect;
    #[pymodule_export]
    use crate::encoding::guess_encoding;
    #[pymodule_export]
    use crate::fusion::{Neighbourhoods, fused_probabilities, fused_scores, fusion_loss};
    #[pymodule_export]
    use crate::linear::{
        Compact, Dual, bayes, canonicalize, gram, is_canonical, pitch, sample, score, stride,
        to_dense, to_sparse, totals, train,
    };
    #[pymodule_export]
    use crate::places::Linker;
    #[pymodule_export]
    use crate::roles::Roles;
    #[pymodule_export]
    use crate::text::{TermCounts, Vocabulary, mask, normalize, originals, wording_hashes};
    #[pymodule_export]
    use crate::wikipedia::read_wikipedia;

    /// The cores that this process may use, within any container's quota.
    #[pyo3::pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    #[pymodule_export]
    const COUNTRY_PRIOR: f64 = places::COUNTRY_PRIOR;
    #[pymodule_export]
    const FEATURES: &[&str] = places::FEATURES;
    #[pymodule_export]
    const LEVELS: &[&str] = &places::LEVELS;
    #[pymodule_export]
    const MATCH_FIELDS: &[&str] = &places::MATCH_FIELDS;
    #[pymodule_export]
    const ROLE_CUES: usize = places::ROLE_CUES;
    #[pymodule_export]
    const TEXT_FIELDS: &[&str] = &places::TEXT_FIELDS;
    #[pymodule_export]
    const ROLES: &[&str] = places::ROLES;
    #[pymodule_export]
    const TAGS: &[&str] = &places::TAGS;
    #[pymodule_export]
    const SHARED: u32 = geoloc_core::text::SHARED;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
