//! What the linker says of each text and mention.

mod links;
mod masking;
mod mention;
mod place;
pub(crate) mod radius;
mod record;
mod shortcut;

pub(crate) use links::Finding;
pub use links::Links;
pub use mention::Mention;
pub use place::Place;
pub use record::{Field, Pairs, Record, Value};
pub use shortcut::{Answer, Shortcut};
