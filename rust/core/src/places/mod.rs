//! Finding place names in text, and working out where they point.
//!
//! The steps are: match [`Names`], have MeCab tag a window around each doubtful match, keep the
//! matches that are words and describe their context, and weigh them in a [`Linker`].

mod context;
mod finder;
mod fold;
mod knowledge;
mod linker;
mod links;
mod municipality;
mod names;
mod roles;
mod tags;

pub use context::FEATURES;
pub use finder::{Finder, Scan};
pub use knowledge::Knowledge;
pub use linker::Linker;
pub use links::Links;
pub use names::Names;
pub use roles::{Patterns, ROLES, Role, Roles, Rule, Usage};
pub use tags::TAGS;
