//! What each name of a text says by itself.
//!
//! Two questions are asked of a name. First, what does it mean? Each site `i` of each candidate has
//! odds `aᵢ` against the name's being no place at all, so `Pᵢ = aᵢ / (1 + Σ a)`. Second, is the
//! text set there, or is the place only spoken of? That has probability `tᵢ`. A name is then beside
//! the point with probability `B = 1 − Σ Pᵢ tᵢ`, and points to site `i` with odds `Pᵢ tᵢ / B`.

use std::ops::Range;

use foldhash::HashMap;

use super::context::{Context, Feature};
use super::cues::{Link, link};
use super::finder::Mention;
use super::knowledge::Knowledge;
use super::tally::{Tally, largest};

/// How many times likelier a candidate is inside the place named just before it.
const WITHIN: f64 = 3000.0;
/// How many times likelier a candidate is in an expected municipality than elsewhere in its region.
const NEAR_MUNICIPALITY: f64 = 30.0;
/// Favouring some candidates by a factor makes the name this power of it likelier to be a place.
const FAVOUR_TO_PLACE: f64 = 0.3;
/// The same for the odds that the text is set at a candidate that the user expects.
const FAVOUR_TO_SETTING: f64 = 0.25;

/// A candidate with less than this share of the best one's odds is left out, unless it is favoured.
const NEGLIGIBLE: f32 = 1e-3;

/// A name counts for less among many, up to this many. Without a limit a book would say nothing.
const MAX_CROWD: usize = 12;
/// Stands for the candidate behind the meaning of an address or a code.
const NO_CANDIDATE: u32 = u32::MAX;

/// One site that a name may mean.
pub(super) struct Reading {
    /// Its position in the table of candidates, or [`NO_CANDIDATE`].
    pub candidate: u32,
    pub entity: u32,
    /// Its outcome: a region, or after them a country.
    pub region: usize,
    pub municipality: u16,
    /// What multiplies the candidate's odds here: the site's share, and any favour.
    pub factor: f64,
    /// The odds that the name means this site and the text is set there.
    pub odds: f64,
    /// On the same scale, that it means this site and the text is set elsewhere.
    pub passing: f64,
}

/// A name in one context. Mentions that are alike in both share it.
pub(super) struct Name {
    /// The first of those mentions.
    pub mention: usize,
    pub context: Context,
    /// The name that begins its chain, as 広島 does for 広島の府中, and how it is joined.
    qualifier: Option<(usize, Link)>,
    /// Its first two characters, or its qualifier's. Names that share them repeat each other.
    stem: [char; 2],
    /// How many mentions share it.
    count: u32,
    /// How many independent names it counts as.
    pub worth: f64,
    pub readings: Range<usize>,
    /// Its range of `lifts`.
    pub lifts: Range<usize>,
}

/// What one text's names say. Its memory is kept for the next.
#[derive(Default)]
pub(super) struct Evidence {
    pub names: Vec<Name>,
    /// The position in `names` of each mention.
    pub name_of: Vec<usize>,
    pub readings: Vec<Reading>,
    /// For each name and each outcome that it may mean: its odds there, over the prior.
    pub lifts: Vec<(usize, f64)>,
    seen: HashMap<Likeness, usize>,
    /// The probability that the current name's qualifier lies in each outcome.
    surroundings: Tally,
    sums: Tally,
    repeats: Vec<Repeat>,
}

/// What mentions that share a [`Name`] have in common: their meanings, context and qualifier.
type Likeness = ([u32; 3], Context, Option<(u32, Link)>);

/// A name, as it is compared with those that it may repeat.
struct Repeat {
    /// Its stem and its likeliest outcome.
    key: ([char; 2], usize),
    odds: f64,
    name: usize,
}

impl Evidence {
    /// Replaces the contents with what `mentions` say.
    pub fn read(&mut self, knowledge: &Knowledge, chars: &[char], mentions: &[Mention]) {
        self.readings.clear();
        self.lifts.clear();
        self.list_names(chars, mentions);
        for at in 0..self.names.len() {
            self.read_qualifier(at);
            self.list_readings(knowledge, at, &mentions[self.names[at].mention]);
            self.mark_misplaced(knowledge, at);
            self.weigh(knowledge, at);
            self.list_lifts(knowledge, at);
        }
        self.discount_repeats(knowledge);
    }

    /// How many names compete for the text.
    pub fn crowd(&self) -> f64 {
        self.names.len().min(MAX_CROWD) as f64
    }

    pub fn readings_of(&self, name: &Name) -> &[Reading] {
        &self.readings[name.readings.clone()]
    }

    fn list_names(&mut self, chars: &[char], mentions: &[Mention]) {
        self.names.clear();
        self.name_of.clear();
        self.seen.clear();
        let mut head = 0;
        for (at, mention) in mentions.iter().enumerate() {
            let joined =
                if at == 0 { Link::Apart } else { link(chars, &mentions[at - 1], mention) };
            let qualifier = (joined != Link::Apart).then_some((head, joined));
            let head_name =
                |(head, joined): (usize, Link)| (mentions[self.names[head].mention].name, joined);
            let key = (mention.identity(), mention.context, qualifier.map(head_name));
            let name = *self.seen.entry(key).or_insert(self.names.len());
            if name == self.names.len() {
                let spelled = &chars[mention.span.clone()];
                let own_stem = [spelled[0], *spelled.get(1).unwrap_or(&' ')];
                self.names.push(Name {
                    mention: at,
                    context: mention.context,
                    qualifier,
                    stem: if joined == Link::Within { self.names[head].stem } else { own_stem },
                    count: 0,
                    worth: 1.0,
                    readings: 0..0,
                    lifts: 0..0,
                });
            }
            self.names[name].count += 1;
            self.name_of.push(name);
            if joined != Link::Within {
                head = name;
            }
        }
    }

    fn read_qualifier(&mut self, at: usize) {
        self.surroundings.clear();
        let Some((head, _)) = self.names[at].qualifier else { return };
        let readings = &self.readings[self.names[head].readings.clone()];
        let whole = 1.0 + readings.iter().map(|reading| reading.odds).sum::<f64>();
        // 日本 is the one place where no text is said to be set, and it narrows nothing.
        for reading in readings.iter().filter(|reading| reading.odds > 0.0) {
            self.surroundings.add(reading.region, (reading.odds + reading.passing) / whole);
        }
    }

    /// Lists a name's sites. Until they are weighed, `odds` holds their odds without any context.
    fn list_readings(&mut self, k: &Knowledge, at: usize, mention: &Mention) {
        let first = self.readings.len();
        let (mut plain, mut favoured) = (0.0, 0.0);
        let listed = if mention.meanings.is_empty() { k.candidates(mention.name) } else { 0..0 };
        let odds = &k.register(mention.context).odds;
        let best = odds[listed.clone()].iter().fold(0.0, |best, &odds| odds.max(best));
        let can_favour = k.has_near || self.names[at].qualifier.is_some();
        let listed = listed.filter(|&at| can_favour || odds[at] >= NEGLIGIBLE * best);
        let listed = listed.map(|at| (at as u32, k.entities[at], odds[at], k.outshone[at]));
        let read = mention.meanings.iter().map(|m| (NO_CANDIDATE, m.entity, m.share, false));
        for (candidate, entity, odds, outshone) in listed.chain(read) {
            let odds = f64::from(odds);
            for site in k.sites(entity).filter(|&site| odds > 0.0 && k.shares[site] > 0.0) {
                let (region, municipality) =
                    (usize::from(k.outcomes[site]), k.municipalities[site]);
                let expected = closeness(k, region, municipality, outshone);
                let share = f64::from(k.shares[site]);
                let factor = share * expected * (1.0 + WITHIN * self.surroundings.get(region));
                plain += odds * share;
                favoured += odds * factor;
                let passing = 0.0;
                self.readings.push(Reading {
                    candidate,
                    entity,
                    region,
                    municipality,
                    factor,
                    odds,
                    passing,
                });
            }
        }
        let restraint = (favoured / plain).powf(FAVOUR_TO_PLACE - 1.0);
        for reading in &mut self.readings[first..] {
            reading.factor *= restraint;
            reading.odds *= reading.factor;
        }
        self.names[at].readings = first..self.readings.len();
    }

    /// Notes a name that the text puts where none of its candidates lies.
    fn mark_misplaced(&mut self, knowledge: &Knowledge, at: usize) {
        let name = &mut self.names[at];
        if !matches!(name.qualifier, Some((_, Link::Within))) {
            return;
        }
        self.sums.clear();
        for reading in &self.readings[name.readings.clone()] {
            self.sums.add(reading.region, 1.0);
        }
        let elsewhere = |abroad: bool| -> f64 {
            let lacks =
                |outcome| knowledge.is_abroad(outcome) == abroad && self.sums.get(outcome) == 0.0;
            self.surroundings.iter().filter(|&(outcome, _)| lacks(outcome)).map(|(_, p)| p).sum()
        };
        let fits: f64 = self.sums.iter().map(|(outcome, _)| self.surroundings.get(outcome)).sum();
        let at_home = self.sums.iter().any(|(outcome, _)| !knowledge.is_abroad(outcome));
        if fits < 0.05 {
            let abroad = at_home && elsewhere(true) > 0.5;
            name.context.set(Feature::MisplacedAbroad, abroad);
            name.context
                .set(Feature::Misplaced, !abroad && elsewhere(false) + elsewhere(true) > 0.5);
        }
    }

    /// Gives each of a name's readings its `odds` and `passing`, by the formula at the top.
    fn weigh(&mut self, k: &Knowledge, at: usize) {
        let crowd = self.crowd();
        let Name { context, readings, .. } = &self.names[at];
        let readings = &mut self.readings[readings.clone()];
        let register = k.register(*context);
        let crowding = crowd.powf(register.crowded.into());
        let place = context.odds(&register.place);
        let at_home = crowding * context.odds(&register.setting);
        let abroad = at_home * context.odds(&register.foreign);
        // All three of Pᵢ tᵢ, Pᵢ (1 − tᵢ) and B are kept times 1 + Σ a, which cancels.
        let mut beside = 1.0;
        for reading in readings.iter_mut() {
            let context = match k.closeness[reading.region] {
                _ if k.is_abroad(reading.region) => abroad,
                1.0 => at_home,
                closeness => at_home * f64::from(closeness).powf(FAVOUR_TO_SETTING),
            };
            let entity = reading.entity as usize;
            let context = if k.things[entity] { context.min(1.0) } else { context };
            let setting = context * f64::from(register.setting_odds[entity]);
            reading.passing = place * reading.odds / (1.0 + setting);
            reading.odds = reading.passing * setting;
            beside += reading.passing;
        }
        for reading in readings {
            reading.odds /= beside;
            reading.passing /= beside;
        }
    }

    fn list_lifts(&mut self, knowledge: &Knowledge, at: usize) {
        let name = &mut self.names[at];
        self.sums.clear();
        for reading in &self.readings[name.readings.clone()] {
            self.sums.add(reading.region, reading.odds);
        }
        let first = self.lifts.len();
        let lift = |(outcome, odds)| (outcome, odds / knowledge.prior_of(outcome));
        self.lifts.extend(self.sums.iter().map(lift));
        name.lifts = first..self.lifts.len();
    }

    /// Of names that repeat each other, as 福井, 福井駅 and 福井新聞 do, counts the strongest in full
    /// and lets the others share `repetition · ln n`.
    fn discount_repeats(&mut self, knowledge: &Knowledge) {
        self.repeats.clear();
        for (at, name) in self.names.iter().enumerate() {
            let lifts = self.lifts[name.lifts.clone()].iter();
            let odds = lifts.map(|&(outcome, lift)| (outcome, lift * knowledge.prior_of(outcome)));
            if let Some((outcome, odds)) = largest(odds) {
                self.repeats.push(Repeat { key: (name.stem, outcome), odds, name: at });
            }
        }
        self.repeats.sort_by(|a, b| a.key.cmp(&b.key).then(b.odds.total_cmp(&a.odds)));
        for alike in self.repeats.chunk_by(|a, b| a.key == b.key) {
            let count: f64 = alike.iter().map(|r| f64::from(self.names[r.name].count)).sum();
            let each = f64::from(knowledge.repetition) * count.ln() / (count - 1.0).max(1.0);
            for (rank, repeat) in alike.iter().enumerate() {
                let name = &mut self.names[repeat.name];
                let in_full = f64::from(rank == 0);
                name.worth = in_full + each * (f64::from(name.count) - in_full);
            }
        }
    }
}

/// How many times likelier a site is for being where the user expects.
fn closeness(knowledge: &Knowledge, outcome: usize, municipality: u16, outshone: bool) -> f64 {
    let of_region = f64::from(knowledge.closeness[outcome]);
    match knowledge.near_municipalities.binary_search(&municipality) {
        Ok(_) if outshone => NEAR_MUNICIPALITY,
        Ok(_) => NEAR_MUNICIPALITY * of_region,
        Err(_) if outshone => 1.0,
        Err(_) => of_region,
    }
}
