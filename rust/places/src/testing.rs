//! What the unit tests share.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::gazetteer::{Entity, Form, Gazetteer, Point, Precision, Site, Spelling, Tables};
use crate::matchers::{Match, Matcher, Matches};
use crate::text::Text;

static SHIPPED: LazyLock<Arc<Gazetteer>> = LazyLock::new(|| {
    let tables = Tables::shipped(Path::new("../../python/geoloc_rs/data")).unwrap();
    Arc::new(Gazetteer::new(Arc::new(tables)))
});

pub fn gazetteer() -> Arc<Gazetteer> {
    SHIPPED.clone()
}

pub fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

pub fn entity(name: &str, kind: &str, code: u16) -> Entity {
    Entity {
        name: name.into(),
        kind: kind.into(),
        sites: vec![Site { code, share: 1.0 }],
        prominence: 3.0,
        spellings: vec![Spelling { text: name.into(), form: Form::Name, links: 0 }],
        point: Point { lat: 36.0, lon: 137.0, precision: Precision::Point },
        country: String::new(),
        ward: 0,
        town: String::new(),
        parts: Vec::new(),
        postal_codes: Vec::new(),
        id: String::new(),
        external_ids: String::new(),
    }
}

pub fn tables(entities: &[Entity]) -> Tables {
    let mut tables = Tables::default();
    entities.iter().for_each(|entity| tables.push(entity).unwrap());
    tables
}

pub fn indexed(entities: &[Entity]) -> Gazetteer {
    Gazetteer::new(Arc::new(tables(entities)))
}

pub fn text(written: &str, gazetteer: &Gazetteer) -> Text {
    let mut text = Text::default();
    text.read(written.chars(), gazetteer);
    text
}

pub fn matches(gazetteer: &Gazetteer, matcher: &dyn Matcher, written: &str) -> Vec<Match> {
    let mut matches = Matches::default();
    matches.find_with(&[matcher], &text(written, gazetteer), gazetteer);
    matches.list
}

/// What one matcher finds, as it was written.
pub fn surfaces_in(gazetteer: &Gazetteer, matcher: &dyn Matcher, written: &str) -> Vec<String> {
    let text = text(written, gazetteer);
    let surface = |found: Match| text.written[text.origin(found.span)].iter().collect();
    matches(gazetteer, matcher, written).into_iter().map(surface).collect()
}

/// The same, with the built-in gazetteer.
pub fn surfaces(matcher: &dyn Matcher, written: &str) -> Vec<String> {
    surfaces_in(&gazetteer(), matcher, written)
}
