//! Finding place names in text, and working out where they point.
//!
//! A [`Linker`] runs these steps, one module each:
//!
//! 1. `finder` matches [`Names`], and keeps those that MeCab (`tags`) reads as whole words.
//!    With the [`Atlas`] it also reads an `address`, a `facility`, `codes` and `coordinates`.
//! 2. `cues` reads the text around each mention, and gives it a `context` and one of the `roles`.
//! 3. `evidence` asks what each name means, and whether the text is set there.
//! 4. `posterior` combines the names into a probability for each region and for abroad.
//! 5. `report` judges each mention in that light, settles the `municipality` and the `anchor`
//!    within the region, and writes the `links`.
//!
//! The first step also finds the forms of `dialect`, in the same normalised text.

mod address;
mod anchor;
mod atlas;
mod automaton;
mod codes;
mod context;
mod coordinates;
mod cues;
mod dialect;
mod evidence;
mod facility;
mod finder;
mod fold;
mod knowledge;
mod kyoto;
mod linker;
mod links;
mod meaning;
mod municipality;
mod names;
mod openings;
mod part;
mod posterior;
mod report;
mod roles;
mod script;
mod tags;
mod tally;

pub use atlas::{Atlas, LEVELS, Tables};
pub use context::{FEATURES, ROLE_CUES, Weights};
pub use cues::{Cues, Phrases};
pub use dialect::{Dialect, Spellings};
pub use finder::Finder;
pub use fold::folded;
pub use knowledge::{COUNTRY_PRIOR, Knowledge, Register};
pub use linker::Linker;
pub use links::{Links, MATCH_FIELDS, TEXT_FIELDS};
pub use names::Names;
pub use roles::{Patterns, ROLES, Role, Roles, Rule, Usage};
pub use tags::TAGS;
