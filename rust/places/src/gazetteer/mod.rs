//! A list of places, indexed by their names.

mod beginnings;
mod entity;
mod geography;
pub(crate) mod houses;
mod jagged;
mod kinds;
mod merge;
mod names;
mod profile;
mod tables;

use std::ops::Deref;
use std::sync::Arc;

use beginnings::Beginnings;
pub use entity::{Entity, Form, Part, Point, Precision, Site, Spelling};
use jagged::Jagged;
pub(crate) use kinds::Level;
pub use kinds::{Kind, NameType};
pub use merge::{Scope, Strike};
pub(crate) use names::{Hit, Names};
pub(crate) use profile::Profile;
pub use tables::Tables;

use crate::text::Folder;

/// [`Tables`] with their indexes. Spellings that fold alike are one *name*, which has a number.
pub struct Gazetteer {
    tables: Arc<Tables>,
    pub(crate) names: Names,
    pub(crate) beginnings: Beginnings,
    meanings: Jagged<Spelled>,
    profiles: Vec<Profile>,
    /// The kind behind each of the tables' names of kinds.
    kinds: Vec<&'static Kind>,
    indexes: geography::Indexes,
}

/// An entity, as one name spells it.
#[derive(Clone, Copy)]
pub(crate) struct Spelled {
    pub entity: u32,
    pub form: Form,
    /// The entity's, which is kept here too since looking it up would miss the cache.
    pub level: Level,
    is_asserted: bool,
}

impl Deref for Gazetteer {
    type Target = Tables;

    fn deref(&self) -> &Tables {
        &self.tables
    }
}

impl Gazetteer {
    /// Indexes the names.
    pub fn new(tables: Arc<Tables>) -> Self {
        let spellings = tables.spellings.items.len();
        let (mut names, mut folder) = (Names::with_capacity(spellings), Folder::default());
        let (mut meanings, mut beginnings) = (Vec::with_capacity(spellings), Beginnings::default());
        let kinds: Vec<_> = tables.kind_names.iter().map(|name| Kind::called(name)).collect();
        for entity in tables.entities() {
            let level = kinds[usize::from(tables.facts[entity as usize].kind)].level;
            for (text, usage) in tables.spellings_of(entity) {
                let spelled =
                    Spelled { entity, form: usage.form, level, is_asserted: usage.is_asserted };
                let name = folder.fold(text);
                beginnings.add(name, usage.form == Form::Local);
                meanings.push((names.insert(name), spelled));
            }
        }
        let mut gazetteer = Self {
            meanings: Jagged::grouped(names.count(), &meanings),
            kinds,
            tables,
            names,
            beginnings,
            profiles: Vec::new(),
            indexes: geography::Indexes::default(),
        };
        let profile = |name| Profile::new(&gazetteer, gazetteer.spelled(name));
        gazetteer.profiles = (0..gazetteer.names.count() as u32).map(profile).collect();
        gazetteer
    }

    /// Each entity that `text` is a spelling of, with that spelling.
    pub fn lookup(&self, text: &str) -> Vec<(u32, Spelling)> {
        let (mut folder, mut found) = (Folder::default(), Vec::new());
        let Some(name) = self.names.find(folder.fold(text)) else { return found };
        for same in self.spelled(name).chunk_by(|a, b| a.entity == b.entity) {
            for (text, usage) in self.spellings_of(same[0].entity) {
                if self.names.find(folder.fold(text)) == Some(name) {
                    let (form, links) = (usage.form, usage.links);
                    found.push((same[0].entity, Spelling { text: text.into(), form, links }));
                }
            }
        }
        found
    }

    /// What a name may mean.
    #[inline]
    pub(crate) fn spelled(&self, name: u32) -> &[Spelled] {
        self.meanings.get(name)
    }

    /// The entities of one level that a name may mean.
    pub(crate) fn spelled_at(&self, name: u32, level: Level) -> impl Iterator<Item = u32> + Clone {
        self.spelled(name).iter().filter(move |s| s.level == level).map(|s| s.entity)
    }

    #[inline]
    pub(crate) fn profile(&self, name: u32) -> &Profile {
        &self.profiles[name as usize]
    }

    #[inline]
    pub(crate) fn kind(&self, entity: u32) -> &'static Kind {
        self.kinds[usize::from(self.facts[entity as usize].kind)]
    }

    #[inline]
    pub(crate) fn level(&self, entity: u32) -> Level {
        self.kind(entity).level
    }

    /// Whether an entity points anywhere, as a surname does not.
    pub(crate) fn is_somewhere(&self, entity: u32) -> bool {
        let is_placed = !self.sites(entity).is_empty()
            || self.country(entity).is_some()
            || self.point(entity).exists();
        is_placed && self.kind(entity).group != "look_alike"
    }
}
