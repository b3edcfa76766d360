//! What a stretch of text means when its form says more than a name alone would.

use super::atlas::{Atlas, Point};

/// Stands for the name of what has none, such as a postal code.
pub(super) const NO_NAME: u32 = u32::MAX;

/// One of the places that a [`Match`] may mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Meaning {
    pub entity: u32,
    /// Its probability among the match's meanings.
    pub share: f32,
    /// May be closer than the entity's own, as for a 丁目.
    pub point: Point,
}

/// The forms of text that settle their own meaning.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pattern {
    /// 東京都港区芝3丁目
    Address,
    /// 〒060-0001, a telephone number, or coordinates
    Code,
    /// 田上小学校, which no table lists
    Facility,
}

/// A pattern that a text starts with.
pub(super) struct Match {
    pub pattern: Pattern,
    pub length: usize,
    /// The last name in it, or [`NO_NAME`].
    pub name: u32,
    pub meanings: Vec<Meaning>,
}

impl Match {
    /// A match whose meanings share it by their prominence, or nothing if there are none.
    pub fn new(
        atlas: &Atlas,
        pattern: Pattern,
        length: usize,
        name: u32,
        places: impl IntoIterator<Item = (u32, Point)>,
    ) -> Option<Self> {
        // Each step of prominence is this much likelier. Even a hamlet has a school and a hall.
        let fame: f32 = if pattern == Pattern::Facility { 2.5 } else { 4.0 };
        let weighed = |(entity, point)| Meaning {
            entity,
            share: fame.powf(atlas.prominence(entity).clamp(0.0, 5.0)),
            point,
        };
        let mut meanings: Vec<Meaning> = places.into_iter().map(weighed).collect();
        meanings.dedup_by_key(|meaning| meaning.entity);
        let total: f32 = meanings.iter().map(|meaning| meaning.share).sum();
        meanings.iter_mut().for_each(|meaning| meaning.share /= total);
        (!meanings.is_empty()).then_some(Self { pattern, length, name, meanings })
    }
}
