//! Finds the place names in Japanese text, and works out where they point.
//!
//! ```text
//! text ─ normalise ─ spans ──────────── meanings ─ context ─────── posterior ─ mentions
//!                    matchers, tagger   gazetteer  learned weights
//! ```
//!
//! | Module | Step |
//! |---|---|
//! | `text` | Normalises a text, and finds the [`Gazetteer`]'s names in it |
//! | `matchers` | Propose spans: names, addresses, codes, unlisted names and more |
//! | `reader` | The span tagger picks among them, and the context model gives each its role |
//! | `posterior` | Weighs each span's meanings, and combines them into where the text is set |
//! | `answer` | Describes each [`Mention`] and the text's [`Place`] |
//! | `fit` | Fits the [`Weights`], through the same code |
//!
//! ```
//! use std::sync::Arc;
//!
//! use geoloc_places::{Gazetteer, Linker, Regions, Tables, Weights};
//!
//! let data = std::path::Path::new("../../python/geoloc_rs/data");
//! let gazetteer = Arc::new(Gazetteer::new(Arc::new(Tables::shipped(data)?)));
//! let weights = Arc::new(Weights::shipped(data)?);
//! let regions = Regions::prefectures();
//! let linker = Arc::new(Linker::new(gazetteer, weights, regions)?);
//!
//! let links = linker.link_one("金沢駅に着いた".chars());
//! let mention = links.mentions(0).next().expect("it names a place");
//! assert_eq!((mention.surface(), mention.municipality()), ("金沢駅", Some("金沢市")));
//! # Ok::<(), geoloc_core::Error>(())
//! ```

mod answer;
mod dialect;
pub mod fit;
mod gazetteer;
mod linker;
mod matchers;
mod packing;
mod posterior;
mod reader;
mod regions;
#[cfg(test)]
mod testing;
mod text;
mod worker;

pub use answer::{Answer, Field, Links, Mention, Pairs, Place, Record, Shortcut, Value};
pub use dialect::{Dialect, Spellings};
pub use gazetteer::{
    Entity, Form, Gazetteer, Kind, NameType, Part, Point, Precision, Scope, Site, Spelling, Strike,
    Tables,
};
pub use linker::{Geotag, Linker};
pub use reader::{Role, Weights};
pub use regions::{Region, Regions};
pub use text::folded;
