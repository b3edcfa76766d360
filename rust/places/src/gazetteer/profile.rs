//! What the meanings of one name add up to.

use super::entity::Form;
use super::kinds::Level;
use super::{Gazetteer, Spelled};

/// A summary of a name, for the grammars and as features for the span tagger.
#[derive(Clone, Copy, Default)]
pub(crate) struct Profile {
    /// A bit for the level of each meaning.
    levels: u16,
    /// Its best-known meaning that counts outside an address.
    pub best: Option<Spelled>,
    /// The prominence of that meaning, in half steps.
    pub fame: u8,
    /// How usual a surname it is, from 0 to 3.
    pub surname: u8,
    /// Whether it is the whole name of a prefecture, county, municipality or ward.
    pub is_official: bool,
    /// Whether a correction says what it means.
    pub is_asserted: bool,
    /// Whether it is listed as a word, a brand or a person, and so not as a place.
    pub is_word: bool,
}

impl Profile {
    pub(super) fn new(gazetteer: &Gazetteer, meanings: &[Spelled]) -> Self {
        let (mut profile, mut highest) = (Self::default(), f32::MIN);
        for &spelled @ Spelled { entity, form, level, is_asserted } in meanings {
            let prominence = gazetteer.prominence(entity);
            profile.levels |= 1 << level as u16;
            match level {
                Level::Surname => profile.surname = profile.surname.max(prominence.min(3.0) as u8),
                Level::NotPlace => profile.is_word |= gazetteer.sites(entity).is_empty(),
                _ if form == Form::Local || !gazetteer.is_somewhere(entity) => {}
                _ => {
                    profile.is_official |= level <= Level::Ward && form != Form::Short;
                    profile.is_asserted |= is_asserted;
                    if prominence > highest {
                        (profile.best, highest) = (Some(spelled), prominence);
                        profile.fame = (2.0 * prominence.min(5.0)).round() as u8;
                    }
                }
            }
        }
        profile
    }

    pub fn has(&self, level: Level) -> bool {
        self.levels >> level as u16 & 1 == 1
    }

    /// Whether any of its levels is `level` or wider.
    pub fn reaches(&self, level: Level) -> bool {
        self.levels.trailing_zeros() <= level as u32
    }

    /// Whether it may mean a place outside an address too.
    pub fn stands_alone(&self) -> bool {
        self.best.is_some()
    }
}
