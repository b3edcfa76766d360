//! From raw text to rows of term weights.

mod batch;
mod contacts;
mod normalize;
mod terms;
mod trie;
mod vocabulary;

pub use batch::Batch;
pub(crate) use normalize::Normalized;
pub use normalize::normalize;
pub use terms::Analyzer;
pub(crate) use trie::{ROOT, Trie};
pub use vocabulary::{Census, Matrix, Vocabulary, Weighting};
