//! The loops of geoloc_rs: learning, counting and linking. Nothing here knows of Python.

mod error;
pub mod linear;
mod parallel;
pub mod places;
pub mod sparse;
pub mod text;

pub use error::{Error, Result};

#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed};

    /// Property tests that try the same `cases` inputs on every run.
    pub fn seeded(cases: u32) -> Config {
        Config {
            cases,
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..Config::default()
        }
    }
}
