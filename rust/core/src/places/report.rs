//! What the linker says of each text and mention, once it knows where the text is set.

use std::ops::Range;

use super::anchor::{self, Claim};
use super::atlas::{Atlas, Point};
use super::context::ROLE_CUES;
use super::cues::role;
use super::evidence::{Evidence, Name, Reading};
use super::finder::Mention;
use super::knowledge::Knowledge;
use super::links::Links;
use super::municipality::Vote;
use super::posterior::Posterior;
use super::tally::{Tally, largest};

/// A name is reported if it is this likely to be a place.
const MIN_PLACE: f64 = 0.45;
/// The likeliest region is an answer if the names made its odds this many times the prior's.
const MIN_SUPPORT: f64 = 2.0;
/// Smaller shares of a mention's regions are not reported.
const MIN_SHARE: f64 = 0.02;
/// A place on a border gives a text its point if it is this sure.
const ALONE: f64 = 0.7;
/// Stands for an entity's own point in the links.
const OWN_POINT: [f64; 3] = [f64::NAN; 3];

/// What a name means, given the whole text.
struct Verdict {
    entity: u32,
    point: Point,
    reported: bool,
    confidence: f64,
    relevance: f64,
    shares: Range<usize>,
}

/// Writes the results of one text after another.
pub(super) struct Reporter<'a> {
    pub links: Links,
    knowledge: &'a Knowledge,
    atlas: &'a Atlas,
    trace: bool,
    likeliest_unread: usize,
    vote: Vote,
    verdicts: Vec<Verdict>,
    /// For one name: the probability of each reading, and two sums by outcome.
    beliefs: Vec<f64>,
    rates: Tally,
    by_region: Tally,
    ranked: Vec<(usize, f64)>,
}

impl<'a> Reporter<'a> {
    pub fn new(knowledge: &'a Knowledge, atlas: &'a Atlas, texts: usize, trace: bool) -> Self {
        let posterior = Vec::with_capacity(texts * knowledge.prior.len());
        let prior = knowledge.prior.iter().copied().enumerate();
        Self {
            links: Links { posterior, ..Links::default() },
            knowledge,
            atlas,
            trace,
            likeliest_unread: largest(prior).map_or(0, |(region, _)| region),
            vote: Vote::default(),
            verdicts: Vec::new(),
            beliefs: Vec::new(),
            rates: Tally::default(),
            by_region: Tally::default(),
            ranked: Vec::new(),
        }
    }

    /// Adds a text that has no names.
    pub fn add_silent(&mut self) {
        let links = &mut self.links;
        let at = links.matches.len() as i64;
        links.posterior.extend(self.knowledge.prior.iter().map(|&p| p as f32));
        links.abroad.push(0.0);
        links.answered.push(false);
        links.texts.push([at, at, -1, self.likeliest_unread as i64, 0, -1]);
        links.text_points.push(OWN_POINT);
    }

    /// Adds a text that has some.
    pub fn add(
        &mut self,
        text: usize,
        mentions: &[Mention],
        evidence: &Evidence,
        posterior: &Posterior,
    ) {
        let (k, region) = (self.knowledge, posterior.likeliest_region());
        let readings = evidence.names.iter().map(|name| evidence.readings_of(name));
        let sure = posterior.regions[region] > 0.5;
        let municipality =
            if sure { self.vote.settle(readings, region, k.prior[region]) } else { 0 };

        self.verdicts.clear();
        for name in &evidence.names {
            let verdict =
                self.judge(name, &mentions[name.mention], evidence, posterior, municipality);
            self.verdicts.push(verdict);
        }
        let anchor = self.anchor(evidence, region, municipality);
        let first = self.links.matches.len();
        self.add_matches(text, mentions, evidence);

        let odds = |p: f64| p / (1.0 - p);
        let supported = odds(posterior.regions[region]) >= MIN_SUPPORT * odds(k.prior[region]);
        let any_reported = self.verdicts.iter().any(|verdict| verdict.reported);
        let links = &mut self.links;
        links.posterior.extend(posterior.regions.iter().map(|&p| p as f32));
        links.abroad.push(posterior.abroad as f32);
        links.answered.push(posterior.abroad >= 0.5 || (any_reported && supported));
        links.texts.push([
            first as i64,
            links.matches.len() as i64,
            posterior.likeliest_country().map_or(-1, |country| country as i64),
            region as i64,
            municipality.into(),
            anchor.map_or(-1, |anchor| anchor.entity.into()),
        ]);
        let point = anchor.map(|anchor| exported(self.atlas, anchor.entity, anchor.point));
        links.text_points.push(point.unwrap_or(OWN_POINT));
    }

    fn add_matches(&mut self, text: usize, mentions: &[Mention], evidence: &Evidence) {
        let links = &mut self.links;
        for (position, (mention, &at)) in mentions.iter().zip(&evidence.name_of).enumerate() {
            let (name, verdict) = (&evidence.names[at], &self.verdicts[at]);
            if self.trace && name.mention == position {
                let (row, crowd) = (links.matches.len() as f64, evidence.crowd());
                links.readings.extend(evidence.readings_of(name).iter().map(|reading| {
                    let Reading { candidate, entity, region, factor, .. } = *reading;
                    [row, candidate.into(), entity.into(), region as f64, factor, name.worth, crowd]
                }));
            }
            links.matches.push([
                verdict.shares.start as i64,
                verdict.shares.end as i64,
                text as i64,
                mention.origin.start.into(),
                mention.origin.end.into(),
                mention.name.into(),
                verdict.entity.into(),
                role(name.context) as i64,
                verdict.reported.into(),
                name.context.bits as i64,
                (name.context.bits >> ROLE_CUES) as i64,
                name.context.neighbours.into(),
            ]);
            links.match_points.push(exported(self.atlas, verdict.entity, verdict.point));
            links.confidence.push(verdict.confidence as f32);
            links.relevance.push(verdict.relevance as f32);
        }
    }

    fn judge(
        &mut self,
        name: &Name,
        mention: &Mention,
        evidence: &Evidence,
        posterior: &Posterior,
        municipality: u16,
    ) -> Verdict {
        let readings = evidence.readings_of(name);
        let relevance = self.believe(&evidence.lifts[name.lifts.clone()], readings, posterior);
        let place: f64 = self.beliefs.iter().sum();

        // The likeliest entity, but first one in the municipality that the name helped to settle.
        let settled = |site: &Reading| municipality != 0 && site.municipality == municipality;
        let mut beliefs = self.beliefs.iter();
        let entities = readings.chunk_by(|a, b| a.entity == b.entity).map(|sites| {
            let belief: f64 = beliefs.by_ref().take(sites.len()).sum();
            (sites, belief + f64::from(relevance > 0.5 && sites.iter().any(settled)))
        });
        let best = largest(entities).map_or(readings, |(sites, _)| sites);

        // A city, its station and its old town are one place to someone who writes only 札幌.
        let same_place = |site: &Reading| match best {
            [one] if one.municipality != 0 => site.municipality == one.municipality,
            _ => site.entity == best[0].entity,
        };
        let same = readings.iter().zip(&self.beliefs).filter(|(site, _)| same_place(site));
        let confidence: f64 = same.map(|(_, belief)| belief).sum();
        let at_home = best.first().is_some_and(|site| !self.knowledge.is_abroad(site.region));
        Verdict {
            entity: best.first().map_or(0, |site| site.entity),
            point: best
                .first()
                .map_or(Point::NOWHERE, |site| mention.point(self.atlas, site.entity)),
            reported: place >= MIN_PLACE,
            confidence: confidence.min(1.0),
            relevance,
            shares: self.add_shares(if at_home { readings } else { &[] }),
        }
    }

    /// Sets the `beliefs` in a name's readings, and returns its relevance.
    fn believe(
        &mut self,
        lifts: &[(usize, f64)],
        readings: &[Reading],
        posterior: &Posterior,
    ) -> f64 {
        // If the text is set in an outcome, the name points there `lift` times for each time that
        // it is beside the point.
        let mut relevance = 0.0;
        self.rates.clear();
        for &(outcome, lift) in lifts {
            let beside = posterior.of(outcome) / (1.0 + lift);
            relevance += beside * lift;
            self.rates.add(outcome, beside / self.knowledge.prior_of(outcome));
        }
        // A name that loses the text to another is no less of a place for that.
        let whole = 1.0 + readings.iter().map(|reading| reading.odds).sum::<f64>();
        let beside = (1.0 - relevance).min(1.0 / whole);
        let lost = 1.0 - relevance - beside;
        self.beliefs.clear();
        self.beliefs.extend(readings.iter().map(|reading| {
            let by_itself = (reading.odds + reading.passing) / whole;
            let pointing = reading.odds * self.rates.get(reading.region);
            pointing + reading.passing * beside + by_itself * lost
        }));
        relevance
    }

    /// Writes the share of each region among the readings, and returns their range.
    fn add_shares(&mut self, readings: &[Reading]) -> Range<usize> {
        self.by_region.clear();
        for (reading, &belief) in readings.iter().zip(&self.beliefs) {
            if !self.knowledge.is_abroad(reading.region) {
                self.by_region.add(reading.region, belief);
            }
        }
        self.ranked.clear();
        self.ranked.extend(self.by_region.iter());
        let sum = |shares: &[(usize, f64)]| shares.iter().map(|(_, share)| share).sum::<f64>();
        let least = sum(&self.ranked) * MIN_SHARE.min(0.5 / self.ranked.len() as f64);
        self.ranked.retain(|&(_, share)| share > least);
        self.ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (first, kept) = (self.links.shares.len(), sum(&self.ranked));
        for &(region, share) in &self.ranked {
            self.links.share_regions.push(region as u16);
            self.links.shares.push((share / kept) as f32);
        }
        first..self.links.shares.len()
    }

    /// Of the entities that the text is about, the one that places it best.
    fn anchor(&self, evidence: &Evidence, region: usize, municipality: u16) -> Option<Claim> {
        let claims = evidence.names.iter().zip(&self.verdicts).filter_map(|(name, verdict)| {
            let Verdict { entity, point, relevance, confidence, .. } = *verdict;
            let mut sites = evidence.readings_of(name).iter().filter(|site| site.entity == entity);
            let is_shared = sites.clone().count() > 1;
            // A summit lies in several municipalities, and a user's point may come without one.
            let is_alone = municipality == 0 && is_shared && confidence > ALONE;
            let fits = sites.any(|site| {
                site.region == region
                    && (is_alone || [0, municipality].contains(&site.municipality))
            });
            let claim = Claim { entity, point, context: name.context, relevance };
            (relevance > 0.5 && point.precision > 0 && fits).then_some(claim)
        });
        anchor::choose(self.atlas, claims)
    }
}

/// A point as the links hold it, to about a metre.
fn exported(atlas: &Atlas, entity: u32, point: Point) -> [f64; 3] {
    if point.lat.is_nan() || point == atlas.point(entity) {
        return OWN_POINT;
    }
    let rounded = |degrees: f32| (f64::from(degrees) * 1e5).round() / 1e5;
    [rounded(point.lat), rounded(point.lon), point.precision.into()]
}
