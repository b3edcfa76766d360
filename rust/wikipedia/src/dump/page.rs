//! What both formats tell of a page.

use std::borrow::Cow;

use serde_json::Value;

/// A page of the main namespace.
#[derive(Default)]
pub(crate) struct Page<'a> {
    pub id: u64,
    pub title: Cow<'a, str>,
    pub wikitext: Cow<'a, str>,
    /// Where it leads, if it is a redirect.
    pub target: Option<String>,
    /// The redirects that lead to it, if the dump lists them here.
    pub redirects: Vec<String>,
    /// Its latitude and longitude, if the dump has them apart from the wikitext.
    pub point: Option<[f64; 2]>,
    pub disambiguates: bool,
}

/// An id that is written as a number or as a string.
pub(crate) fn page_id(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
