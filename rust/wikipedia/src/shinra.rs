//! SHINRA's Extended Named Entity labels, in the layouts of 2019, 2020-ML and 2022.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use serde_json::Value;

use crate::dump::{MAX_RECORD, decompressed, page_id};
use crate::{Error, Result};

/// The field that holds a code, and its organisations, locations, facilities and events.
///
/// The 2022 layout has version 9 of the hierarchy, where 1.9 has become natural objects.
const GEOGRAPHIC: [(&str, [&str; 4]); 2] =
    [("ENE_id", ["4", "5", "6", "9"]), ("ENE", ["4", "5", "6", "8"])];

/// For each labelled page, whether it is a geographic entity.
pub(crate) type Labels = HashMap<u64, bool>;

pub(crate) fn read(
    path: &Path,
    done: &AtomicU64,
    mut report: impl FnMut(u64) -> bool,
) -> Result<Labels> {
    let reading = |error| Error::reading(path, error);
    let mut file = BufReader::new(decompressed(path, 1, done).map_err(reading)?);
    let (mut labels, mut line) = (Labels::default(), Vec::new());
    for number in 1u64.. {
        line.clear();
        if file.by_ref().take(MAX_RECORD as u64).read_until(b'\n', &mut line).map_err(reading)? == 0
        {
            break;
        }
        if !line.trim_ascii().is_empty() {
            let (id, geographic) = label(&line).ok_or_else(|| {
                Error::invalid(path, format!("line {number} is not JSON with a page id and ENEs"))
            })?;
            *labels.entry(id).or_default() |= geographic;
        }
        if number % 10_000 == 0 && !report(done.load(Ordering::Relaxed)) {
            return Err(Error::Interrupted);
        }
    }
    if labels.is_empty() { Err(Error::invalid(path, "has no SHINRA labels")) } else { Ok(labels) }
}

fn label(line: &[u8]) -> Option<(u64, bool)> {
    let row: Value = serde_json::from_slice(line).ok()?;
    // Where both are given, `pageid` belongs to another language's Wikipedia.
    let id = ["ja_pageid", "page_id", "pageid"].iter().find_map(|key| page_id(&row[key]))?;
    let labels = match &row["ENEs"] {
        Value::Object(editions) => {
            let rank = |key| (str::starts_with(key, "HAND."), str::rsplit(key, '.').next());
            editions
                .iter()
                .max_by_key(|(key, _)| rank(key))
                .map_or(Some(&[][..]), |(_, labels)| labels.as_array().map(Vec::as_slice))?
        }
        labels => labels.as_array()?,
    };
    Some((id, labels.iter().any(is_geographic)))
}

fn is_geographic(label: &Value) -> bool {
    let class = |field| label[field].as_str()?.strip_prefix("1.")?.split('.').next();
    GEOGRAPHIC.iter().any(|&(field, classes)| class(field).is_some_and(|c| classes.contains(&c)))
}
