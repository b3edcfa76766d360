//! From raw text to rows of term weights.

mod batch;
mod contacts;
mod copies;
mod normalize;
mod numbers;
mod post;
mod rows;
mod terms;
mod trie;
mod vocabulary;

pub use batch::Batch;
pub use copies::{originals, reposted, wording_hashes};
pub use normalize::{Normalized, is_letter, normalize};
pub use numbers::{Number, is_dash, is_digit};
pub use rows::{Matrix, Weighting};
pub use terms::Analyzer;
pub use trie::{ROOT, Trie};
pub use vocabulary::{SHARED, TermCounts, Vocabulary};
