//! From raw text to rows of term weights.

mod batch;
mod contacts;
mod copies;
mod normalize;
mod numbers;
mod terms;
mod trie;
mod vocabulary;

pub use batch::Batch;
pub use copies::{originals, wording_hashes};
pub(crate) use normalize::{Normalized, is_letter};
pub use normalize::{mask, normalize};
pub use terms::Analyzer;
pub(crate) use trie::{ROOT, Trie};
pub use vocabulary::{Matrix, SHARED, TermCounts, Vocabulary, Weighting};
