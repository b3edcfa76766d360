//! CirrusSearch's content dump: an action line and then a page, over and over.

use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::page::{Page, page_id};

#[derive(Deserialize)]
struct Record {
    title: Option<String>,
    namespace: Option<i64>,
    page_type: Option<String>,
    source_text: Option<String>,
    redirect: Option<Vec<Redirect>>,
    template: Option<Vec<String>>,
    coordinates: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Redirect {
    namespace: i64,
    title: String,
}

pub(super) fn pages(chunk: &str, mut visit: impl FnMut(Page)) -> io::Result<()> {
    let mut lines = chunk.lines().filter(|line| !line.trim_ascii().is_empty());
    while let Some(action) = lines.next() {
        let action: Value = serde_json::from_str(action).map_err(io::Error::other)?;
        let id = page_id(&action["index"]["_id"]).ok_or(io::Error::other("a page has no id"))?;
        let record: Record =
            serde_json::from_str(lines.next().unwrap_or_default()).map_err(io::Error::other)?;
        if record.namespace.unwrap_or(0) != 0 || record.page_type.as_deref() == Some("redirect") {
            continue;
        }
        let redirects = record.redirect.into_iter().flatten().filter(|from| from.namespace == 0);
        visit(Page {
            id,
            title: record.title.unwrap_or_default().into(),
            wikitext: record.source_text.unwrap_or_default().into(),
            target: None,
            redirects: redirects.map(|from| from.title).collect(),
            point: record.coordinates.iter().flatten().find_map(primary_point),
            disambiguates: record.template.iter().flatten().any(|name| name == "Template:Dmbox"),
        });
    }
    Ok(())
}

/// Whether the last chunk of a file, which is one record, holds both of its lines whole.
pub(super) fn is_complete(last_chunk: &[u8]) -> bool {
    let values = serde_json::Deserializer::from_slice(last_chunk).into_iter::<IgnoredAny>();
    values.map_while(Result::ok).count() >= 2
}

fn primary_point(entry: &Value) -> Option<[f64; 2]> {
    let point = [entry["coord"]["lat"].as_f64()?, entry["coord"]["lon"].as_f64()?];
    let on_earth = entry["globe"].as_str().is_none_or(|globe| globe == "earth");
    (on_earth && entry["primary"] == true).then_some(point)
}
