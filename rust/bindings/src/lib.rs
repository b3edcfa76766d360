//! `geoloc_rs._core`: converts arguments, releases the GIL and maps errors. No logic lives here.

mod decision;
mod dialect;
mod encoding;
mod error;
mod fusion;
mod gazetteer;
mod linear;
mod places;
mod progress;
mod records;
mod text;
mod wikipedia;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::decision::decide;
    #[pymodule_export]
    use crate::dialect::Dialect;
    #[pymodule_export]
    use crate::encoding::guess_encoding;
    #[pymodule_export]
    use crate::fusion::{Likelihood, Neighbourhoods, fused_probabilities, fused_scores};
    #[pymodule_export]
    use crate::gazetteer::{Gazetteer, fold, kinds};
    #[pymodule_export]
    use crate::linear::{
        Compact, Dual, bayes, canonicalize, gram, is_canonical, pitch, sample, score, stride,
        to_dense, to_sparse, totals, train,
    };
    #[pymodule_export]
    use crate::places::{Linker, Links, Shortcut, Weights};
    #[pymodule_export]
    use crate::text::{TermCounts, Vocabulary, normalize, originals, reposted, wording_hashes};
    #[pymodule_export]
    use crate::wikipedia::read_wikipedia;

    /// The cores that this process may use, within any container's quota.
    #[pyo3::pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// The names of the roles.
    #[pyo3::pyfunction]
    fn roles() -> Vec<&'static str> {
        geoloc_places::Role::ALL.map(geoloc_places::Role::name).into()
    }

    #[pymodule_export]
    const SHARED: u32 = geoloc_core::text::SHARED;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
