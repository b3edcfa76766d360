//! What the linker reports, once it knows the probability of each region.

use super::Knowledge;
use super::finder::Mention;
use super::linker::{Evidence, Reading};
use super::municipality::Vote;

/// A name is reported if its odds reach this, or if its context makes it more likely than not.
const MIN_ODDS: f64 = 0.12;
/// The likeliest region is an answer if the names made its odds this many times the prior's.
const MIN_SUPPORT: f64 = 2.0;
/// Smaller shares of a mention's regions are not reported.
const MIN_SHARE: f64 = 0.02;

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

impl Links {
    /// These results, and then those of the texts that follow.
    pub(super) fn joined(mut self, later: Self) -> Self {
        let before = self.shares.len() as u32;
        self.share_ranges
            .extend(later.share_ranges.iter().map(|range| range.map(|at| before + at)));
        self.posterior.extend(later.posterior);
        self.answered.extend(later.answered);
        self.municipalities.extend(later.municipalities);
        self.anchors.extend(later.anchors);
        self.mentions.extend(later.mentions);
        self.relevance.extend(later.relevance);
        self.share_regions.extend(later.share_regions);
        self.shares.extend(later.shares);
        self
    }
}

/// Writes the results of one text after another.
pub(super) struct Reporter<'a> {
    pub links: Links,
    knowledge: &'a Knowledge,
    /// For one name: the probability, per unit of odds, that it means something in each region.
    rates: Vec<f64>,
    vote: Vote,
}

impl<'a> Reporter<'a> {
    pub fn new(knowledge: &'a Knowledge) -> Self {
        let rates = vec![0.0; knowledge.prior.len()];
        Self { links: Links::default(), knowledge, rates, vote: Vote::default() }
    }

    /// Adds a text, given its mentions in order of name.
    pub fn add(&mut self, text: u32, mentions: &[Mention], evidence: &Evidence) {
        let (k, Evidence { names, readings, lifts, posterior, .. }) = (self.knowledge, evidence);
        let top = (0..posterior.len())
            .fold(0, |top, r| if posterior[r] > posterior[top] { r } else { top });
        let local = names.iter().map(|name| &readings[name.readings.clone()]);
        let municipality =
            if posterior[top] > 0.5 { self.vote.settle(local, top, k.prior[top]) } else { 0 };
        let (mut anchor, mut any_reported) = (None, false);
        for name in names.iter().filter(|name| !name.readings.is_empty()) {
            let (readings, lifts) = (&readings[name.readings.clone()], &lifts[name.lifts.clone()]);
            let odds: f64 = readings.iter().map(|reading| reading.odds).sum();
            let relevance: f64 =
                lifts.iter().map(|&(r, lift)| posterior[r] * lift / (1.0 + lift)).sum();
            let (relevant, shares) =
                (relevance > 0.5, self.share(lifts, posterior, relevance, odds));

            let inside = |site: &Reading| site.region == top && site.municipality == municipality;
            let best =
                self.likeliest(readings, |site| relevant && municipality != 0 && inside(site));
            let entity = best[0].entity;
            let precision = k.precisions[entity as usize];
            // A point that a user or Wikipedia gave may come without its municipality.
            let fits =
                |site: &Reading| inside(site) || (site.region == top && site.municipality == 0);
            let claim = Some((precision, relevance, entity));
            if relevant && precision > 0 && best.iter().any(fits) && claim > anchor {
                anchor = claim;
            }

            let reported = odds >= MIN_ODDS || relevant;
            any_reported |= reported;
            for Mention { origin, name, context, .. } in &mentions[name.mentions.clone()] {
                let (start, end) = (origin.start, origin.end);
                self.links.mentions.push([
                    text,
                    start,
                    end,
                    *name,
                    entity,
                    context.0,
                    reported.into(),
                ]);
                self.links.relevance.push(relevance as f32);
                self.links.share_ranges.push(shares);
            }
        }
        let odds = |p: f64| p / (1.0 - p);
        let links = &mut self.links;
        links
            .answered
            .push(any_reported && odds(posterior[top]) >= MIN_SUPPORT * odds(k.prior[top]));
        links.posterior.extend(posterior.iter().map(|&p| p as f32));
        links.municipalities.push(municipality);
        links.anchors.push(anchor.map_or(-1, |(.., entity)| entity as i32));
    }

    /// Sets a name's `rates`, writes the share of each region that it may mean, and returns their range.
    fn share(
        &mut self,
        lifts: &[(usize, f64)],
        posterior: &[f64],
        relevance: f64,
        odds: f64,
    ) -> [u32; 2] {
        let (prior, first) = (&self.knowledge.prior, self.links.shares.len() as u32);
        for &(region, lift) in lifts {
            let rate =
                posterior[region] / (prior[region] * (1.0 + lift)) + (1.0 - relevance) / odds;
            self.rates[region] = rate;
            let share = rate * lift * prior[region];
            if share >= MIN_SHARE.min(0.5 / lifts.len() as f64) {
                self.links.share_regions.push(region as u16);
                self.links.shares.push(share as f32);
            }
        }
        [first, self.links.shares.len() as u32]
    }

    /// The readings of the candidate that the name most likely means. A `preferred` site comes first.
    fn likeliest<'r>(
        &self,
        readings: &'r [Reading],
        preferred: impl Fn(&Reading) -> bool,
    ) -> &'r [Reading] {
        let merit = |sites: &[Reading]| {
            let belief: f64 = sites.iter().map(|site| site.odds * self.rates[site.region]).sum();
            (sites.iter().any(&preferred), belief)
        };
        let candidates = readings.chunk_by(|a, b| a.entity == b.entity);
        candidates.reduce(|a, b| if merit(b) > merit(a) { b } else { a }).unwrap_or(readings)
    }
}
