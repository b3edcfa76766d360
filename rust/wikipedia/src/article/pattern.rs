//! Regular expressions that are compiled on first use.

macro_rules! pattern {
    ($pattern:expr) => {
        LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"))
    };
}
pub(super) use pattern;
