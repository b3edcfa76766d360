//! From spans to where the text is set, and back to what each span means.
//!
//! 1. `candidates` lists what a span may mean, with fitted odds.
//! 2. `senses` divides those among the regions, and lets `near` and joined names sway them.
//! 3. `setting` combines the spans into a probability for each region and for abroad.
//! 4. `municipality`, `verdict` and `anchor` settle the rest in that light.

pub(crate) mod anchor;
pub(crate) mod candidates;
pub(crate) mod municipality;
pub(crate) mod senses;
pub(crate) mod setting;
pub(crate) mod tally;
pub(crate) mod verdict;
