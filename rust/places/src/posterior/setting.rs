//! Where a text is set, given all its names.
//!
//! A span is a name with probability `q`, which then means outcome `r` with probability `p(r)`, and
//! the text is set there with probability `t`. So the span is beside the point with probability
//! `B = 1 − q t Σ p`, and points to `r` with odds `o(r) = q t p(r) / B`. With `π` the prior,
//!
//! ```text
//! P(r | text) ∝ π(r) · Π (1 + o(r) / π(r)) ^ worth
//! ```
//!
//! Names that agree multiply each other, which settles ambiguous ones without a rule for it. A
//! foreign country is an outcome only for the texts that name a place there.

use std::ops::Range;

use super::senses::{Joint, Senses};
use super::tally::{Tally, largest};
use crate::reader::hash;
use crate::reader::tagger::Span;
use crate::regions::{NOWHERE, Outcome, Regions};
use crate::text::Text;

/// A place that is named `n` times counts as `1 + REPETITION · ln n` names.
const REPETITION: f64 = 0.3;
/// No span is ever quite sure to be to the point.
const LEAST_BESIDE: f64 = 1e-4;

/// What one span says by itself.
#[derive(Clone)]
pub(crate) struct Pointer {
    /// `q`.
    chance: f64,
    /// `Σ p`.
    placed: f64,
    /// Its first two characters and its likeliest outcome. Spans that share them repeat each other.
    topic: ([char; 2], Outcome),
    /// Its range of the `lifts`.
    lifts: Range<usize>,
    /// `t`.
    setting: f64,
    /// `q t / B`.
    pub gain: f64,
    /// How many independent names it counts as.
    worth: f64,
}

/// One text's pointers and their posterior. One value is reused for many texts.
#[derive(Clone, Default)]
pub(crate) struct Setting {
    pub pointers: Vec<Pointer>,
    /// For each span and each outcome that it may mean, `p / π`.
    lifts: Vec<(Outcome, f64)>,
    order: Vec<usize>,
    /// The log of the product, which for a book would overflow.
    support: Tally,
    /// The probability that each named outcome has beyond its share of `unnamed`.
    pub named: Tally,
    /// The probability that every span is beside the point. The regions share it as the prior does.
    pub unnamed: f64,
    pub abroad: f64,
}

impl Setting {
    /// Replaces the pointers with those of some spans.
    pub fn read(&mut self, regions: &Regions, text: &Text, spans: &[Span], senses: &Senses) {
        self.pointers.clear();
        self.lifts.clear();
        let mut stem = [' '; 2];
        for (at, span) in spans.iter().enumerate() {
            if senses.joints[at] != Joint::Within {
                stem = [0, 1].map(|offset| text.sign(span.found.span.start + offset));
            }
            self.support.clear();
            // A road has said all that it can by settling the name after it.
            let is_spent = senses.subjects[at].group == const { hash("route") }
                && senses.joints[at + 1] == Joint::Within
                && senses.subjects[at + 1].outcome != NOWHERE;
            for sense in senses.of(at).iter().filter(|sense| sense.outcome != NOWHERE && !is_spent)
            {
                self.support.add(sense.outcome, sense.probability.into());
            }
            let first = self.lifts.len();
            self.lifts.extend(
                self.support.iter().map(|(outcome, p)| (outcome, p / regions.prior(outcome))),
            );
            self.pointers.push(Pointer {
                chance: span.chance.into(),
                placed: self.support.iter().map(|(_, p)| p).sum(),
                topic: (stem, senses.subjects[at].outcome),
                lifts: first..self.lifts.len(),
                setting: 0.0,
                gain: 0.0,
                worth: 1.0,
            });
        }
    }

    /// Works out the posterior, given each span's `t`.
    pub fn infer(&mut self, regions: &Regions, settings: impl Iterator<Item = f32>) {
        for (pointer, setting) in self.pointers.iter_mut().zip(settings) {
            pointer.setting = setting.into();
            pointer.gain = pointer.chance * pointer.setting / pointer.beside();
        }
        self.discount_repeats();
        self.support.clear();
        for pointer in &self.pointers {
            for &(outcome, lift) in &self.lifts[pointer.lifts.clone()] {
                self.support.add(outcome, pointer.worth * (pointer.gain * lift).ln_1p());
            }
        }
        let top = self.support.iter().fold(0.0, |top, (_, log)| log.max(top));
        let unnamed = (-top).exp();
        let excess =
            |(outcome, log): (Outcome, f64)| regions.prior(outcome) * ((log - top).exp() - unnamed);
        self.named.clear();
        self.support.iter().for_each(|each| self.named.add(each.0, excess(each)));
        let total = unnamed + self.named.iter().map(|(_, excess)| excess).sum::<f64>();
        self.named.scale(1.0 / total);
        self.unnamed = unnamed / total;
        self.abroad =
            self.named.iter().filter(|each| regions.is_abroad(each.0)).map(|each| each.1).sum();
    }

    /// The probability of an outcome.
    pub fn of(&self, regions: &Regions, outcome: Outcome) -> f64 {
        let unnamed =
            if regions.is_abroad(outcome) { 0.0 } else { self.unnamed * regions.prior(outcome) };
        unnamed + self.named.get(outcome)
    }

    /// The likeliest of the named outcomes that are, or are not, `abroad`, with its probability.
    pub fn likeliest(&self, regions: &Regions, abroad: bool) -> Option<(Outcome, f64)> {
        let named = self.named.iter().filter(|each| regions.is_abroad(each.0) == abroad);
        largest(named.map(|(outcome, _)| (outcome, self.of(regions, outcome))))
    }

    /// For each outcome of a span: the probability that the text is set there and the span says so,
    /// for each unit of `p`.
    pub fn pointing(&self, regions: &Regions, span: usize) -> impl Iterator<Item = (Outcome, f64)> {
        let pointer = &self.pointers[span];
        self.lifts[pointer.lifts.clone()].iter().map(move |&(outcome, lift)| {
            let rate = pointer.gain / regions.prior(outcome) / (1.0 + pointer.gain * lift);
            (outcome, self.of(regions, outcome) * rate)
        })
    }

    /// For each span, the gradient of the negative log likelihood by the log odds of its `t`.
    ///
    /// Any of the outcomes that pass `is_right` is right. Without a test, no place is.
    pub fn gradient(
        &self,
        regions: &Regions,
        is_right: Option<&dyn Fn(Outcome) -> bool>,
    ) -> Vec<f32> {
        let outcomes = (0..regions.list.len() as Outcome)
            .chain(self.named.iter().map(|each| each.0).filter(|&o| regions.is_abroad(o)));
        let is_right = |outcome| is_right.is_some_and(|test| test(outcome));
        let right: f64 = outcomes
            .filter(|&outcome| is_right(outcome))
            .map(|outcome| self.of(regions, outcome))
            .sum();
        let by_support = |outcome: Outcome| {
            let weight = self.named.get(outcome) + self.unnamed * regions.prior(outcome);
            if is_right(outcome) { weight - weight / right.max(1e-12) } else { weight }
        };
        let by_setting = |pointer: &Pointer| {
            let lifts = self.lifts[pointer.lifts.clone()]
                .iter()
                .map(|&(outcome, lift)| (outcome, pointer.gain * lift));
            let by_gain: f64 =
                lifts.map(|(outcome, odds)| by_support(outcome) * odds / (1.0 + odds)).sum();
            (pointer.worth * by_gain * (1.0 - pointer.setting) / pointer.beside()) as f32
        };
        self.pointers.iter().map(by_setting).collect()
    }

    /// Of spans that repeat each other, as 福井, 福井駅 and 福井新聞 do, counts the strongest in full.
    fn discount_repeats(&mut self) {
        let Self { pointers, order, .. } = self;
        order.clear();
        order.extend(0..pointers.len());
        order.sort_by(|&a, &b| {
            let (a, b) = (&pointers[a], &pointers[b]);
            a.topic.cmp(&b.topic).then(b.gain.total_cmp(&a.gain))
        });
        let mut rest = &order[..];
        while let [strongest, others @ ..] = rest {
            let repeats = others
                .iter()
                .take_while(|&&at| pointers[at].topic == pointers[*strongest].topic)
                .count();
            pointers[*strongest].worth = 1.0;
            for &at in &others[..repeats] {
                pointers[at].worth = REPETITION * (repeats as f64).ln_1p() / repeats as f64;
            }
            rest = &others[repeats..];
        }
    }
}

impl Pointer {
    /// `B`.
    fn beside(&self) -> f64 {
        (1.0 - self.chance * self.setting * self.placed).max(LEAST_BESIDE)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::reader::sigmoid;

    const TOKYO: Outcome = 12;

    fn three_names(regions: &Regions) -> Setting {
        let meanings = [(TOKYO, 0.7), (33, 0.2), (33, 0.9), (60, 0.95)];
        let lifts = meanings.map(|(outcome, p)| (outcome, p / regions.prior(outcome))).into();
        let pointer = |(stem, lifts, placed): (char, Range<usize>, f64)| Pointer {
            chance: 0.9,
            placed,
            topic: ([stem; 2], 0),
            lifts,
            setting: 0.0,
            gain: 0.0,
            worth: 1.0,
        };
        let pointers = [('a', 0..2, 0.9), ('b', 2..3, 0.9), ('c', 3..4, 0.95)].map(pointer).into();
        Setting { pointers, lifts, ..Setting::default() }
    }

    proptest! {
        #[test]
        fn the_gradient_is_that_of_the_posterior(
            log_odds in prop::array::uniform3(-3.0..3.0_f32),
            right in prop::sample::select(vec![Some(TOKYO), Some(5), Some(60), None]),
        ) {
            let regions = Regions::prefectures();
            let mut setting = three_names(&regions);
            let mut loss = |span: usize, step: f32| {
                let moved = (0..3).map(|at| sigmoid(log_odds[at] + if at == span { step } else { 0.0 }));
                setting.infer(&regions, moved);
                -right.map_or(setting.unnamed, |outcome| setting.of(&regions, outcome)).ln()
            };
            let slopes = [0, 1, 2].map(|span| (loss(span, 0.01) - loss(span, -0.01)) / 0.02);
            loss(0, 0.0);
            let is_right = |outcome| Some(outcome) == right;
            let gradient = setting.gradient(&regions, right.map(|_| &is_right as &dyn Fn(_) -> _));
            for (slope, computed) in slopes.into_iter().zip(gradient) {
                prop_assert!((slope - f64::from(computed)).abs() < 2e-3, "{slope} {computed}");
            }
        }
    }
}
