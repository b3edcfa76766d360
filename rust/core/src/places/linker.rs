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

use super::context::FEATURES;
use super::finder::Mention;
use super::municipality::Vote;
use super::{Finder, Scan};
use crate::Result;
use crate::error::ensure;

/// A name is reported if its odds reach this, or if its context makes it more likely than not.
const MIN_ODDS: f64 = 0.12;
/// The likeliest region is an answer if the names made its odds this many times the prior's.
const MIN_SUPPORT: f64 = 2.0;
/// Smaller shares of a mention's regions are not reported.
const MIN_SHARE: f64 = 0.02;

/// A gazetteer as numbers.
pub struct Knowledge {
    /// The candidates of name `n` are `name_bounds[n]..name_bounds[n + 1]`.
    pub name_bounds: Vec<u32>,
    /// Each candidate's entity.
    pub entities: Vec<u32>,
    /// Each candidate's odds before the context is known.
    pub odds: Vec<f32>,
    /// The sites of entity `e` are `entity_bounds[e]..entity_bounds[e + 1]`.
    pub entity_bounds: Vec<u32>,
    /// Each site's region.
    pub regions: Vec<u16>,
    /// Each site's municipality code, or 0.
    pub municipalities: Vec<u16>,
    /// Each site's share of its entity.
    pub shares: Vec<f32>,
    /// How closely each entity's coordinates place it; 0 if it has none.
    pub precisions: Vec<u8>,
    /// The probability of each region before reading.
    pub prior: Vec<f64>,
    /// The log odds that each of [`FEATURES`] adds.
    pub weights: Vec<f32>,
    /// A name that occurs `n` times counts as `1 + repetition · ln n` names.
    pub repetition: f32,
    /// The log odds that each name gains per unit of `ln(names in the text)`.
    pub crowded: f32,
}

/// One way that a name may point somewhere.
pub(super) struct Reading {
    pub entity: u32,
    pub region: usize,
    pub municipality: u16,
    pub odds: f64,
}

/// The results for a batch, in columns.
#[derive(Default)]
pub struct Links {
    /// For each text, the probability of each region.
    pub posterior: Vec<f32>,
    /// For each text, whether its likeliest region rests on its mentions.
    pub answered: Vec<bool>,
    /// For each text, the municipality that its mentions settle in the likeliest region, or 0.
    pub municipalities: Vec<u16>,
    /// For each text, the entity that places it most closely there, or −1.
    pub anchors: Vec<i32>,
    /// For each mention: its text, start, end, name, entity, features, and 1 if it is reported.
    pub mentions: Vec<[u32; 7]>,
    /// For each mention, the probability that it points to the text's region.
    pub relevance: Vec<f32>,
    /// For each mention, its range of `share_regions` and `shares`.
    pub share_ranges: Vec<[u32; 2]>,
    /// The regions that mentions may mean.
    pub share_regions: Vec<u16>,
    /// The probability of each, given the whole text.
    pub shares: Vec<f32>,
}

/// Weighs mentions against each other.
pub struct Linker {
    /// Finds the mentions.
    pub finder: Finder,
    knowledge: Knowledge,
}

/// One distinct name of a text.
struct Name {
    /// Its range of the text's mentions, when those are sorted by name.
    mentions: Range<usize>,
    /// The independent names that its repeats are worth.
    worth: f64,
    readings: Range<usize>,
    /// Its range of `lifts`.
    lifts: Range<usize>,
}

/// What linking one text needs, kept for the next.
#[derive(Default)]
struct Scratch {
    names: Vec<Name>,
    readings: Vec<Reading>,
    /// For each name and each region that it may mean: `Σ o s / π`.
    lifts: Vec<(usize, f64)>,
    /// One name's lifts by region; zero between uses.
    lift: Vec<f64>,
    posterior: Vec<f64>,
    vote: Vote,
}

impl Linker {
    /// Checks that the tables refer only to what exists.
    pub fn new(finder: Finder, knowledge: Knowledge) -> Result<Self> {
        let k = &knowledge;
        let covers = |bounds: &[u32], items: usize, length: usize| {
            bounds.len() == items + 1 && bounds.is_sorted() && bounds[items] as usize == length
        };
        let usable = |values: &[f32]| values.iter().all(|value| (0.0..1e20).contains(value));
        ensure!(
            covers(&k.name_bounds, finder.names(), k.entities.len())
                && covers(&k.entity_bounds, k.precisions.len(), k.regions.len())
                && k.odds.len() == k.entities.len()
                && [k.municipalities.len(), k.shares.len()] == [k.regions.len(); 2]
                && k.entities.iter().all(|&entity| (entity as usize) < k.precisions.len())
                && k.regions.iter().all(|&region| usize::from(region) < k.prior.len())
                && k.weights.len() == FEATURES.len()
                && k.weights
                    .iter()
                    .chain([&k.repetition, &k.crowded])
                    .all(|weight| weight.abs() < 20.0)
                && usable(&k.odds)
                && usable(&k.shares)
                && !k.prior.is_empty()
                && k.prior.iter().all(|p| (1e-12..=1.0).contains(p)),
            "the gazetteer",
            "is damaged: its tables do not fit together"
        );
        Ok(Self { finder, knowledge })
    }

    /// Links a scan of this linker's finder, given MeCab's output for each of its windows.
    pub fn link(&self, scan: &Scan, tagged: &[impl AsRef<str>]) -> Result<Links> {
        ensure!(tagged.len() == scan.windows().len(), "MeCab", "did not tag every window");
        let mut links = Links::default();
        let mut scratch =
            Scratch { lift: vec![0.0; self.knowledge.prior.len()], ..Scratch::default() };
        let (mut tokens, mut mentions) = (Vec::new(), Vec::new());
        for text in 0..scan.texts() {
            self.finder.mentions(scan, text, tagged, &mut tokens, &mut mentions);
            mentions.sort_by_key(|mention| mention.name);
            self.read_names(&mentions, &mut scratch);
            self.infer(&mut scratch);
            self.report(text as u32, &mentions, &mut scratch, &mut links);
        }
        Ok(links)
    }

    /// Lists each distinct name with its readings.
    fn read_names(&self, mentions: &[Mention], scratch: &mut Scratch) {
        let k = &self.knowledge;
        let Scratch { names, readings, lifts, lift, .. } = scratch;
        names.clear();
        readings.clear();
        lifts.clear();
        let distinct = || mentions.chunk_by(|a, b| a.name == b.name);
        let crowding = k.crowded * (distinct().count() as f32).ln();
        for same in distinct() {
            let total: f32 = same.iter().map(|mention| mention.context.weigh(&k.weights)).sum();
            let scale = f64::from(total / same.len() as f32 + crowding).exp();
            let (first_reading, first_lift) = (readings.len(), lifts.len());
            for candidate in span(&k.name_bounds, same[0].name) {
                let entity = k.entities[candidate];
                for site in span(&k.entity_bounds, entity) {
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

    fn infer(&self, Scratch { names, lifts, posterior, .. }: &mut Scratch) {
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

    fn report(&self, text: u32, mentions: &[Mention], scratch: &mut Scratch, links: &mut Links) {
        let k = &self.knowledge;
        let Scratch { names, readings, lifts, lift, posterior, vote } = scratch;
        let first = links.mentions.len();
        let top = (0..posterior.len())
            .fold(0, |top, r| if posterior[r] > posterior[top] { r } else { top });
        let local = names.iter().map(|name| &readings[name.readings.clone()]);
        let municipality =
            if posterior[top] > 0.5 { vote.settle(local, top, k.prior[top]) } else { 0 };
        let mut anchor: Option<(u8, f64, u32)> = None;
        for name in names.iter().filter(|name| !name.readings.is_empty()) {
            let (readings, lifts) = (&readings[name.readings.clone()], &lifts[name.lifts.clone()]);
            let odds: f64 = readings.iter().map(|reading| reading.odds).sum();
            let relevance: f64 =
                lifts.iter().map(|&(r, lift)| posterior[r] * lift / (1.0 + lift)).sum();
            // The probability, per unit of odds, that the name means something in a region.
            let rate = |r: usize, lift: f64| {
                posterior[r] / (k.prior[r] * (1.0 + lift)) + (1.0 - relevance) / odds
            };

            let first_share = links.shares.len() as u32;
            for &(region, value) in lifts {
                lift[region] = rate(region, value);
                let share = lift[region] * value * k.prior[region];
                if share >= MIN_SHARE.min(0.5 / lifts.len() as f64) {
                    links.share_regions.push(region as u16);
                    links.shares.push(share as f32);
                }
            }
            let inside =
                |reading: &Reading| reading.region == top && reading.municipality == municipality;
            let belief = |sites: &[Reading]| {
                let belief: f64 = sites.iter().map(|site| site.odds * lift[site.region]).sum();
                (municipality != 0 && relevance > 0.5 && sites.iter().any(inside), belief)
            };
            let candidates = readings.chunk_by(|a, b| a.entity == b.entity);
            let best = candidates
                .reduce(|a, b| if belief(b) > belief(a) { b } else { a })
                .unwrap_or(readings);
            lifts.iter().for_each(|&(region, _)| lift[region] = 0.0);

            let entity = best[0].entity;
            let claim = (k.precisions[entity as usize], relevance, entity);
            // A point that a user or Wikipedia gave may come without its municipality.
            let fits =
                |site: &Reading| inside(site) || (site.region == top && site.municipality == 0);
            if relevance > 0.5 && claim.0 > 0 && best.iter().any(fits) && Some(claim) > anchor {
                anchor = Some(claim);
            }
            for Mention { origin, name: number, context, .. } in &mentions[name.mentions.clone()] {
                let reported = odds >= MIN_ODDS || relevance > 0.5;
                links.mentions.push([
                    text,
                    origin.start,
                    origin.end,
                    *number,
                    entity,
                    context.0,
                    reported.into(),
                ]);
                links.relevance.push(relevance as f32);
                links.share_ranges.push([first_share, links.shares.len() as u32]);
            }
        }
        links.posterior.extend(posterior.iter().map(|&p| p as f32));
        let odds = |p: f64| p / (1.0 - p);
        let reported = links.mentions[first..].iter().any(|&[.., reported]| reported == 1);
        links.answered.push(reported && odds(posterior[top]) >= MIN_SUPPORT * odds(k.prior[top]));
        links.municipalities.push(municipality);
        links.anchors.push(anchor.map_or(-1, |(.., entity)| entity as i32));
    }
}

fn span(bounds: &[u32], index: u32) -> Range<usize> {
    bounds[index as usize] as usize..bounds[index as usize + 1] as usize
}
