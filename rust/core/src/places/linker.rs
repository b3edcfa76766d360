//! The model that turns a text's mentions into a probability for each region.
//!
//! Each name in a text either points to the text's region or is beside the point. If candidate `e`
//! of name `m` has odds `o(m, e)` of pointing to it, and a share `s(e, r)` of its extent in region
//! `r`, then with `π` the prior,
//!
//! ```text
//! P(r | text) ∝ π(r) · Πₘ (1 + Σₑ o(m, e) s(e, r) / π(r))
//! ```
//!
//! Names that agree multiply each other, which settles ambiguous ones without a rule for it.

use std::ops::Range;

use super::finder::Mention;
use super::links::Reporter;
use super::{Finder, Knowledge, Links, Scan};
use crate::error::ensure;
use crate::{Result, parallel};

/// One way that a name may point somewhere.
pub(super) struct Reading {
    pub entity: u32,
    pub region: usize,
    pub municipality: u16,
    pub odds: f64,
}

/// Weighs mentions against each other.
pub struct Linker {
    /// Finds the mentions.
    pub finder: Finder,
    knowledge: Knowledge,
}

/// One distinct name of a text.
pub(super) struct Name {
    /// Its range of the text's mentions, when those are sorted by name.
    pub mentions: Range<usize>,
    /// The independent names that its repeats are worth.
    worth: f64,
    pub readings: Range<usize>,
    /// Its range of `lifts`.
    pub lifts: Range<usize>,
}

/// What one text's names say. Its memory is kept for the next.
#[derive(Default)]
pub(super) struct Evidence {
    pub names: Vec<Name>,
    pub readings: Vec<Reading>,
    /// For each name and each region that it may mean: `Σ o s / π`.
    pub lifts: Vec<(usize, f64)>,
    /// One name's lifts by region; zero between uses.
    lift: Vec<f64>,
    pub posterior: Vec<f64>,
}

impl Linker {
    /// Checks that the tables refer only to what exists.
    pub fn new(finder: Finder, knowledge: Knowledge) -> Result<Self> {
        knowledge.check(finder.names())?;
        Ok(Self { finder, knowledge })
    }

    /// Links the scans of this linker's finder, given MeCab's output for each of their windows.
    pub fn link(&self, scans: &[Scan], mut tagged: &[&str]) -> Result<Links> {
        let windows = scans.iter().map(|scan| scan.windows().len());
        ensure!(tagged.len() == windows.clone().sum(), "MeCab", "did not tag every window");
        let parts = windows.map(|count| tagged.split_off(..count).unwrap_or_default());
        let runs =
            parallel::map(scans.iter().zip(parts), |(scan, tagged)| self.link_run(scan, tagged));
        Ok(runs.into_iter().reduce(Links::joined).unwrap_or_default())
    }

    fn link_run(&self, scan: &Scan, tagged: &[&str]) -> Links {
        let mut reporter = Reporter::new(&self.knowledge);
        let mut evidence =
            Evidence { lift: vec![0.0; self.knowledge.prior.len()], ..Evidence::default() };
        let (mut tokens, mut mentions) = (Vec::new(), Vec::new());
        for (index, text) in scan.run.clone().enumerate() {
            self.finder.mentions(scan, index, tagged, &mut tokens, &mut mentions);
            mentions.sort_by_key(|mention| mention.name);
            self.read_names(&mentions, &mut evidence);
            self.infer(&mut evidence);
            reporter.add(text as u32, &mentions, &evidence);
        }
        reporter.links
    }

    /// Lists each distinct name with its readings.
    fn read_names(&self, mentions: &[Mention], evidence: &mut Evidence) {
        let k = &self.knowledge;
        let Evidence { names, readings, lifts, lift, .. } = evidence;
        names.clear();
        readings.clear();
        lifts.clear();
        let distinct = || mentions.chunk_by(|a, b| a.name == b.name);
        let crowding = k.crowded * (distinct().count() as f32).ln();
        for same in distinct() {
            let total: f32 = same.iter().map(|mention| mention.context.weigh(&k.weights)).sum();
            let scale = f64::from(total / same.len() as f32 + crowding).exp();
            let (first_reading, first_lift) = (readings.len(), lifts.len());
            for candidate in k.candidates(same[0].name) {
                let entity = k.entities[candidate];
                for site in k.sites(entity) {
                    let region = usize::from(k.regions[site]);
                    let odds = scale * f64::from(k.odds[candidate] * k.shares[site]);
                    if odds > 0.0 {
                        if lift[region] == 0.0 {
                            lifts.push((region, 0.0));
                        }
                        lift[region] += odds / k.prior[region];
                        readings.push(Reading {
                            entity,
                            region,
                            municipality: k.municipalities[site],
                            odds,
                        });
                    }
                }
            }
            for (region, value) in &mut lifts[first_lift..] {
                *value = std::mem::take(&mut lift[*region]);
            }
            let start = names.last().map_or(0, |name| name.mentions.end);
            names.push(Name {
                mentions: start..start + same.len(),
                worth: f64::from(1.0 + k.repetition * (same.len() as f32).ln()),
                readings: first_reading..readings.len(),
                lifts: first_lift..lifts.len(),
            });
        }
    }

    fn infer(&self, Evidence { names, lifts, posterior, .. }: &mut Evidence) {
        // Sums of logs, since the product over a book's names would overflow.
        posterior.clear();
        posterior.resize(self.knowledge.prior.len(), 0.0);
        for name in names.iter() {
            for &(region, lift) in &lifts[name.lifts.clone()] {
                posterior[region] += name.worth * lift.ln_1p();
            }
        }
        let top = posterior.iter().copied().fold(0.0, f64::max);
        let unnamed = (-top).exp();
        for (p, prior) in posterior.iter_mut().zip(&self.knowledge.prior) {
            *p = prior * if *p == 0.0 { unnamed } else { (*p - top).exp() };
        }
        let scale = posterior.iter().sum::<f64>().recip();
        posterior.iter_mut().for_each(|p| *p *= scale);
    }
}
