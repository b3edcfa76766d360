//! The linker: what all threads share.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use geoloc_core::text::Batch;
use geoloc_core::{Result, ensure};

use crate::answer::Links;
use crate::answer::radius::Extents;
use crate::dialect::Dialect;
use crate::gazetteer::{Gazetteer, Point};
use crate::posterior::senses::Sense;
use crate::reader::Weights;
use crate::regions::Regions;
use crate::worker::Worker;

/// A worker that has read a longer text than this holds too much memory to keep.
const LONGEST_KEPT: usize = 1 << 16;

/// Where a text was sent from.
#[derive(Clone, Copy)]
pub struct Geotag {
    /// The point.
    pub point: Point,
    /// The position of the region that holds it, if one does.
    pub region: Option<u16>,
}

thread_local! {
    /// Filling a new worker's memory would take longer than linking a short text does.
    static WORKER: RefCell<Worker> = RefCell::default();
}

/// Finds the mentions in texts, and weighs them against each other.
pub struct Linker {
    pub(crate) gazetteer: Arc<Gazetteer>,
    pub(crate) weights: Arc<Weights>,
    pub(crate) regions: Regions,
    pub(crate) dialect: Option<Arc<Dialect>>,
    pub(crate) extents: Extents,
    /// The senses of each name that has been met.
    senses: Vec<OnceLock<Box<[Sense]>>>,
}

impl Linker {
    /// Checks that the regions fit the gazetteer.
    pub fn new(gazetteer: Arc<Gazetteer>, weights: Arc<Weights>, regions: Regions) -> Result<Self> {
        regions.check(&gazetteer)?;
        let senses = (0..gazetteer.names.count()).map(|_| OnceLock::new()).collect();
        let extents = Extents::new(&gazetteer);
        Ok(Self { gazetteer, weights, regions, dialect: None, extents, senses })
    }

    /// The same linker, which also notes dialect forms while it reads.
    pub fn with_dialect(self, dialect: Arc<Dialect>) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// Links one text.
    pub fn link_one(self: &Arc<Self>, text: impl Iterator<Item = char>) -> Links {
        let finding = WORKER.with_borrow_mut(|worker| {
            let finding = worker.link(self, text, None);
            if worker.text.written.len() > LONGEST_KEPT {
                *worker = Worker::default();
            }
            finding
        });
        Links::new(self.clone(), vec![finding])
    }

    /// Links a batch. `geotags` is empty, or has the point that each text was sent from, if any.
    ///
    /// The threads never change a result.
    pub fn link(
        self: &Arc<Self>,
        texts: &Batch,
        geotags: &[Geotag],
        threads: usize,
    ) -> Result<Links> {
        ensure!(geotags.is_empty() || geotags.len() == texts.len(), "each text", "needs a geotag");
        let runs = texts.map_short_runs(threads, |run| {
            let mut worker = WORKER.take();
            let geotag = |text: usize| geotags.get(text).copied().filter(|tag| tag.point.exists());
            let findings: Vec<_> =
                run.map(|text| worker.link(self, texts.chars(text), geotag(text))).collect();
            if worker.text.written.capacity() <= LONGEST_KEPT {
                WORKER.set(worker);
            }
            findings
        });
        Ok(Links::new(self.clone(), runs.into_iter().flatten().collect()))
    }

    /// Whether any entity lies in any of the regions.
    pub fn knows_its_regions(&self) -> bool {
        self.gazetteer.entities().any(|entity| {
            let mut is_inside = false;
            self.regions.spread(&self.gazetteer, entity, |outcome, _, _| {
                is_inside |= usize::from(outcome) < self.regions.list.len();
            });
            is_inside
        })
    }

    /// The senses of a listed name, which are weighed the first time that it is met.
    pub(crate) fn senses_of(&self, name: u32, weigh: impl FnOnce() -> Vec<Sense>) -> &[Sense] {
        self.senses[name as usize].get_or_init(|| weigh().into())
    }
}
