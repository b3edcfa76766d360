//! The one error type of this crate.

use std::io;
use std::path::{Path, PathBuf};

/// Why reading stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system could not open or read a file.
    #[error("cannot read {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A file does not hold what it should.
    #[error("{} {problem}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The rest of the sentence.
        problem: String,
    },
    /// The caller's progress function asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(path: &Path, problem: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), problem: problem.into() }
    }

    /// Tells the system's failures from a decoder's or a parser's.
    pub(crate) fn reading(path: &Path, source: io::Error) -> Self {
        if source.raw_os_error().is_some() {
            Self::Unreadable { path: path.into(), source }
        } else if source.kind() == io::ErrorKind::UnexpectedEof {
            Self::invalid(path, "is cut off; download it again")
        } else {
            Self::invalid(path, format!("is damaged ({source}); download it again"))
        }
    }
}
