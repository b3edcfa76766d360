//! What each span means, once it is known where the text is set.

use super::candidates::Candidate;
use super::senses::{Joint, Sense, Senses};
use super::setting::Setting;
use super::tally::Tally;
use crate::gazetteer::{Kind, NameType, Precision};
use crate::linker::Linker;
use crate::matchers::offset::Offset;
use crate::matchers::{Meaning, Source};
use crate::reader::context::Context;
use crate::reader::tagger::Span;
use crate::regions::{NOWHERE, Outcome};

/// How far the other names of a text draw a name that is beside the point to their regions.
const COHERENCE: f64 = 0.5;
/// A less likely meaning is not kept, nor are more than so many.
const LEAST_BELIEF: f32 = 0.01;
const MOST_CHOICES: usize = 8;
/// Smaller shares of a mention's regions are not reported.
const LEAST_SHARE: f64 = 0.02;
/// An unlisted name that is less likely to lie at its namesake is placed by the names around it.
const LEAST_NAMESAKE: f32 = 0.2;

/// One place that a mention may mean.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub candidate: Candidate,
    /// Its probability given the whole text, if the span is a name.
    pub belief: f32,
}

/// All that is known of one span.
pub(crate) struct Verdict {
    /// Its code points in the caller's text.
    pub start: u32,
    pub end: u32,
    pub surface: Box<str>,
    pub source: Source,
    pub name: u32,
    pub name_type: NameType,
    /// The probability that it is a name.
    pub chance: f32,
    pub is_reported: bool,
    pub context: Context,
    /// The probability that the text is set where it points.
    pub relevance: f32,
    /// Its likeliest meanings, the best first.
    pub choices: Vec<Choice>,
    /// The share of each region that it may mean, the largest first.
    pub shares: Vec<(Outcome, f32)>,
    pub offset: Option<Offset>,
}

impl Verdict {
    pub fn best(&self) -> Option<&Candidate> {
        self.choices.first().map(|choice| &choice.candidate)
    }

    /// The entity that it is, and is not only named after.
    pub fn entity(&self) -> Option<u32> {
        self.best().filter(|best| !best.is_namesake).map(|best| best.meaning.entity)
    }

    /// Replaces the guess of whether the writer is there, given the `region` that they are in.
    pub fn settle_on_site(&mut self, region: Option<Outcome>) {
        // A writer outside every region may still be at a place that is outside them too.
        if region.is_some() || !self.shares.is_empty() {
            let there = self.shares.iter().find(|&&(own, _)| Some(own) == region);
            self.context.on_site = there.map_or(0.0, |&(_, share)| share);
        }
    }

    /// Places an unlisted name that its own letters do not place beside `other`.
    fn lean_on(&mut self, other: Choice) {
        if self.choices.is_empty() && self.name_type == NameType::Place {
            let meaning = other.candidate.meaning;
            let meaning =
                Meaning { point: meaning.point.at_most(Precision::Neighborhood), ..meaning };
            self.choices
                .push(Choice { candidate: Candidate { meaning, is_namesake: true }, ..other });
        }
    }
}

/// The memory for judging spans. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Judge {
    /// How many of the text's names to expect in each outcome.
    presence: Tally,
    own: Tally,
    rates: Tally,
    beliefs: Vec<f32>,
}

impl Judge {
    /// Takes note of where a text's names lie.
    pub fn survey(&mut self, spans: &[Span], senses: &Senses) {
        self.presence.clear();
        for (at, span) in spans.iter().enumerate().filter(|_| spans.len() > 1) {
            count(&mut self.presence, span, senses.of(at));
        }
    }

    /// Sets the `relevance`, `choices`, `shares` and type of one span's verdict.
    pub fn judge(
        &mut self,
        linker: &Linker,
        (span, senses): (&Span, &[Sense]),
        pointing: impl Iterator<Item = (Outcome, f64)>,
        municipality: u16,
        verdict: &mut Verdict,
    ) {
        verdict.relevance = self.believe(linker, span, senses, pointing);
        verdict.chance = verdict.chance.max(verdict.relevance);
        verdict.choices = self.choices(senses, municipality, verdict.relevance);
        let is_doubtful =
            |best: &Choice| !span.found.source.is_listed() && best.belief < LEAST_NAMESAKE;
        if verdict.choices.first().is_some_and(is_doubtful) {
            verdict.choices.clear();
        }
        let Some(best) = verdict.best() else { return };
        let (entity, gazetteer) = (best.meaning.entity, &linker.gazetteer);
        let Kind { name_type, .. } = gazetteer.kind(entity);
        if !best.is_namesake && *name_type != NameType::Place {
            verdict.name_type = *name_type;
        }
        let is_at_home = |sense: &Sense| usize::from(sense.outcome) < linker.regions.list.len();
        if senses.iter().any(|sense| sense.entity() == entity && is_at_home(sense)) {
            verdict.shares = self.shares(senses, is_at_home);
        }
    }

    /// Sets the `beliefs` in a span's senses, and returns the probability that it is to the point.
    fn believe(
        &mut self,
        linker: &Linker,
        span: &Span,
        senses: &[Sense],
        pointing: impl Iterator<Item = (Outcome, f64)>,
    ) -> f32 {
        self.rates.clear();
        pointing.for_each(|(outcome, rate)| self.rates.add(outcome, rate));
        self.own.clear();
        count(&mut self.own, span, senses);
        let to_the_point =
            |sense: &Sense| f64::from(sense.probability) * self.rates.get(sense.outcome);
        let in_passing = |sense: &Sense| {
            let others =
                (self.presence.get(sense.outcome) - self.own.get(sense.outcome)).clamp(0.0, 1.0);
            let pull =
                if sense.is_outshone { 0.0 } else { others / linker.regions.prior(sense.outcome) };
            f64::from(sense.probability) * (1.0 + COHERENCE * pull)
        };
        let relevance = senses.iter().map(to_the_point).sum::<f64>().min(1.0);
        let unlisted = 1.0 - senses.iter().map(|sense| f64::from(sense.probability)).sum::<f64>();
        let passing =
            (1.0 - relevance) / (unlisted.max(1e-9) + senses.iter().map(in_passing).sum::<f64>());
        self.beliefs.clear();
        self.beliefs
            .extend(senses.iter().map(|s| (to_the_point(s) + passing * in_passing(s)) as f32));
        relevance as f32
    }

    /// The likeliest entities, but first one in the municipality that the span helped to settle.
    fn choices(&self, senses: &[Sense], municipality: u16, relevance: f32) -> Vec<Choice> {
        let mut beliefs = self.beliefs.iter();
        let entities = senses.chunk_by(|a, b| a.entity() == b.entity()).map(|parts| {
            let belief: f32 = beliefs.by_ref().take(parts.len()).sum();
            let is_settled =
                municipality != 0 && parts.iter().any(|part| part.municipality == municipality);
            (
                belief + f32::from(is_settled && relevance > 0.5),
                Choice { candidate: parts[0].candidate, belief },
            )
        });
        let mut ranked: Vec<(f32, Choice)> = entities.collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let kept = ranked
            .iter()
            .enumerate()
            .filter(|(rank, each)| *rank == 0 || each.1.belief >= LEAST_BELIEF);
        kept.map(|(_, each)| each.1).take(MOST_CHOICES).collect()
    }

    fn shares(
        &mut self,
        senses: &[Sense],
        is_at_home: impl Fn(&Sense) -> bool,
    ) -> Vec<(Outcome, f32)> {
        self.own.clear();
        for (sense, &belief) in
            senses.iter().zip(&self.beliefs).filter(|(sense, _)| is_at_home(sense))
        {
            self.own.add(sense.outcome, belief.into());
        }
        let whole: f64 = self.own.iter().map(|(_, share)| share).sum();
        let least = whole * LEAST_SHARE.min(0.5 / self.own.iter().count() as f64);
        let kept = self.own.iter().filter(|&(_, share)| share > least);
        let total: f64 = kept.clone().map(|(_, share)| share).sum();
        let mut shares: Vec<_> =
            kept.map(|(region, share)| (region, (share / total) as f32)).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}

fn count(tally: &mut Tally, span: &Span, senses: &[Sense]) {
    for sense in senses.iter().filter(|sense| sense.outcome != NOWHERE) {
        tally.add(sense.outcome, f64::from(span.chance * sense.probability));
    }
}

/// Places each unlisted name that has no meaning by the name before it, or else by the text's municipality.
pub(crate) fn place_the_rest(
    linker: &Linker,
    verdicts: &mut [Verdict],
    joints: &[Joint],
    municipality: u16,
    setting: &Setting,
) {
    let hall = linker.gazetteer.unit(municipality).map(|entity| Choice {
        candidate: Candidate { meaning: Meaning::of(entity, &linker.gazetteer), is_namesake: true },
        belief: (1.0 - setting.unnamed) as f32,
    });
    for at in 0..verdicts.len() {
        let earlier = verdicts[..at].last().filter(|_| joints[at].is_close());
        if let Some(other) = earlier.and_then(|v| v.choices.first()).copied().or(hall) {
            verdicts[at].lean_on(other);
        }
    }
}
