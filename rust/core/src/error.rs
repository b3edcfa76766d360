//! The one error type of this crate.

/// Why an input was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument breaks a rule.
    #[error("{argument} {problem}")]
    Invalid {
        /// The argument, as the user knows it.
        argument: &'static str,
        /// The rest of the sentence.
        problem: String,
    },
    /// The caller's progress function asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Invalid`] for the argument unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $argument:literal, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid {
                argument: $argument,
                problem: format!($($problem)+),
            });
        }
    };
}
pub(crate) use crate::ensure;
