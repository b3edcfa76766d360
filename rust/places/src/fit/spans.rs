//! Fitting the span tagger: the likelihood of the marked names, among all sets of matches.

use std::ops::Range;

use super::example::Example;
use super::learner::{Learner, Schedule};
use crate::gazetteer::{Gazetteer, NameType};
use crate::matchers::{Match, Matches, Source};
use crate::reader::tagger::{self, COLUMNS};
use crate::reader::{Features, Lattice, Model, Table, sieve, sigmoid, softmax, span_features};
use crate::text::Text;

const BITS: u32 = 19;
const SIEVE_BITS: u32 = 17;
/// Added to a score, this makes a match certain, and taken from it, impossible.
const DECISIVE: f32 = 40.0;

/// What the labels say of a match.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Name(NameType),
    NoName,
    Unknown,
}

struct Row {
    span: Range<usize>,
    features: Features,
    /// What the sieve sees of it, if it is unlisted.
    first_look: Features,
    prior: f32,
    label: Label,
}

/// The weights of the sieve, and of the tagger.
pub(super) fn fit(
    gazetteer: &Gazetteer,
    examples: &[Example],
    schedule: Schedule,
) -> (Table<1>, Table<COLUMNS>) {
    let (mut text, mut matches) = (Text::default(), Matches::default());
    let mut rows_of = |example: &Example| {
        text.read(example.text.chars(), gazetteer);
        matches.find(&text, gazetteer);
        (rows(example, &text, gazetteer, &matches.list), example.worth.spans)
    };
    let counted = examples.iter().filter(|example| example.worth.spans > 0.0);
    let texts: Vec<_> = counted.map(&mut rows_of).filter(|(rows, _)| !rows.is_empty()).collect();
    let (mut sieve, mut learner) =
        (Learner::new(SIEVE_BITS, schedule), Learner::new(BITS, schedule));
    learner.go_through(texts.len(), |learner, at| learn(learner, &texts[at].0, texts[at].1));
    sieve.go_through(texts.len(), |sieve, at| {
        texts[at].0.iter().for_each(|row| learn_to_sift(sieve, row, texts[at].1));
    });
    (sieve.table(), learner.table())
}

fn rows(example: &Example, text: &Text, gazetteer: &Gazetteer, matches: &[Match]) -> Vec<Row> {
    let origins: Vec<_> = matches.iter().map(|found| text.origin(found.span.clone())).collect();
    let label = |found: &Match, origin: &Range<usize>| match example.mark_at(origin) {
        _ if example.marks.is_none() => by_words(example, found, origin),
        None => Label::NoName,
        Some(mark) if *origin == (mark.start..mark.end) => {
            mark.name_type.map_or(Label::Unknown, Label::Name)
        }
        Some(mark) if origins.contains(&(mark.start..mark.end)) && mark.name_type.is_some() => {
            Label::NoName
        }
        // No matcher proposes the whole name, so a part of it is better than nothing.
        Some(mark) if mark.start <= origin.start && origin.end <= mark.end => Label::Unknown,
        // A listed name that hides the marked one is the best that can be had.
        Some(mark)
            if found.source.is_listed()
                && origin.start <= mark.start
                && mark.end <= origin.end
                && mark.name_type.is_some() =>
        {
            Label::Unknown
        }
        Some(_) => Label::NoName,
    };
    let row = |(found, origin): (&Match, &Range<usize>)| {
        let label = label(found, origin);
        // Beside words, only what cannot be a name teaches anything.
        if found.source.is_certain() || (example.marks.is_none() && label == Label::Unknown) {
            return None;
        }
        let mut features = Features::default();
        span_features::describe(text, gazetteer, found, &mut features);
        let mut first_look = Features::default();
        if !found.source.is_listed() {
            sieve::describe(text, found, &mut first_look);
        }
        Some(Row {
            span: found.span.clone(),
            features,
            first_look,
            prior: tagger::prior(gazetteer, found),
            label,
        })
    };
    matches.iter().zip(&origins).filter_map(row).collect()
}

fn by_words(example: &Example, found: &Match, origin: &Range<usize>) -> Label {
    let word_ending_at = |end| example.words.binary_search_by_key(&end, |word| word.0).ok();
    let first =
        if origin.start == 0 { Some(0) } else { word_ending_at(origin.start).map(|at| at + 1) };
    let is_no_name = match (first, word_ending_at(origin.end)) {
        (Some(first), Some(last)) => first == last && example.words[last].1,
        // A dictionary may read 札幌市内 as 札幌 and 市内, and does not know most long names.
        _ => match found.source {
            Source::Name | Source::Unlisted(_) => origin.len() < 3 || first.is_none(),
            source => matches!(source, Source::Compound) && first.is_none(),
        },
    };
    if is_no_name { Label::NoName } else { Label::Unknown }
}

fn learn_to_sift(sieve: &mut Learner<1>, row: &Row, worth: f32) {
    if row.label != Label::Unknown {
        let features = sieve.thinned(&row.first_look);
        let (chance, is_name) = (sigmoid(sieve.score(&features)[0]), row.label != Label::NoName);
        sieve.step(&features, [worth * (chance - f32::from(is_name))]);
    }
}

/// One step for one text. The gradient is each match's probability, less that given the labels.
fn learn(learner: &mut Learner<COLUMNS>, rows: &[Row], worth: f32) {
    let features: Vec<Features> = rows.iter().map(|row| learner.thinned(&row.features)).collect();
    let (mut free, mut bound, mut types) = (Lattice::default(), Lattice::default(), Vec::new());
    for (row, features) in rows.iter().zip(&features) {
        let mut by_type = tagger::by_type(learner.score(features), row.prior);
        let score = softmax(&mut by_type);
        let push = match row.label {
            Label::Name(_) => DECISIVE,
            Label::NoName => -DECISIVE,
            Label::Unknown => 0.0,
        };
        free.spans.push((row.span.clone(), score));
        bound.spans.push((row.span.clone(), score + push));
        types.push(by_type);
    }
    free.solve();
    bound.solve();
    for (at, row) in rows.iter().enumerate() {
        let [place, organisation, thing] = NameType::ALL.map(|name_type| {
            let expected = types[at][name_type as usize];
            let labelled = if let Label::Name(marked) = row.label {
                f32::from(marked == name_type)
            } else {
                expected
            };
            worth * (free.chances[at] * expected - bound.chances[at] * labelled)
        });
        learner.step(&features[at], [place, organisation, thing, place + organisation + thing]);
    }
}
