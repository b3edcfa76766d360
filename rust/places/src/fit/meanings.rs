//! Fitting the odds of meanings: the likelihood of the place that each marked name lies in.

use super::example::{Example, Mark};
use super::learner::{Learner, Schedule};
use crate::gazetteer::{Gazetteer, Point, Site};
use crate::matchers::Matches;
use crate::posterior::candidates::{Candidate, Candidates};
use crate::posterior::tally::largest;
use crate::reader::{Features, Model, Table, softmax};
use crate::text::Text;

const BITS: u32 = 14;
/// A candidate this close to an example's point is the right one.
const RIGHT_KM: f32 = 20.0;

/// The features of each candidate and then of the unlisted place, and which of them is right.
struct Row {
    options: Vec<Features>,
    right: usize,
    worth: f32,
}

pub(super) fn fit(gazetteer: &Gazetteer, examples: &[Example], schedule: Schedule) -> Table<1> {
    let (mut text, mut matches, mut rows) = (Text::default(), Matches::default(), Vec::new());
    for example in examples.iter().filter(|example| example.worth.meanings > 0.0) {
        text.read(example.text.chars(), gazetteer);
        matches.find(&text, gazetteer);
        for found in &matches.list {
            let origin = text.origin(found.span.clone());
            let is_placed = |mark: &&Mark| mark.code.is_some() || mark.country.is_some();
            let mark = example.mark_at(&origin).filter(|mark| origin == (mark.start..mark.end));
            if let Some(mark) = mark.filter(is_placed) {
                let candidates = Candidates::of(&text, gazetteer, found);
                let describe = |candidate| {
                    let mut features = Features::default();
                    candidates.describe(gazetteer, candidate, &mut features);
                    features
                };
                let options =
                    candidates.list.iter().map(Some).chain([None]).map(describe).collect();
                let right = right_one(gazetteer, &candidates.list, mark, example.truth());
                rows.push(Row {
                    options,
                    right: right.unwrap_or(candidates.list.len()),
                    worth: example.worth.meanings,
                });
            }
        }
    }
    let mut learner = Learner::new(BITS, schedule);
    learner.go_through(rows.len(), |learner, at| {
        let Row { options, right, worth } = &rows[at];
        let mut chances: Vec<f32> =
            options.iter().map(|features| learner.score(features)[0]).collect();
        softmax(&mut chances);
        for (at, (features, chance)) in options.iter().zip(chances).enumerate() {
            learner.step(features, [worth * (chance - f32::from(at == *right))]);
        }
    });
    learner.table()
}

/// Of the candidates that lie where the label says, the best known.
fn right_one(
    gazetteer: &Gazetteer,
    candidates: &[Candidate],
    mark: &Mark,
    truth: Option<Point>,
) -> Option<usize> {
    let fits = |candidate: &Candidate| {
        let (entity, point) = (candidate.meaning.entity, candidate.meaning.point);
        match (truth.filter(|_| point.exists()), mark.code) {
            (Some(truth), _) => point.km_to(truth) < RIGHT_KM,
            (_, Some(code)) => {
                // A label names one municipality of a river, and the model's may be the next one.
                let is_loose = candidates.len() == 1
                    || candidate.is_namesake
                    || gazetteer.sites(entity).len() > 1;
                let code = if is_loose { code / 1000 * 1000 } else { code };
                gazetteer.sites(entity).iter().any(|site| site.overlaps(Site { code, share: 1.0 }))
            }
            _ => gazetteer.country(entity).is_some_and(|country| country != "JP"),
        }
    };
    let right = candidates.iter().enumerate().filter(|(_, candidate)| fits(candidate));
    let merit = |c: &Candidate| (!c.is_namesake, gazetteer.prominence(c.meaning.entity));
    largest(right.map(|(at, candidate)| (at, merit(candidate)))).map(|(at, _)| at)
}
