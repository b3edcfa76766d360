//! Fitting the context model: the roles, then `on_site` and the setting, then the whereabouts.

use super::example::{Example, Setting as Label};
use super::learner::{Learner, Schedule};
use crate::NameType;
use crate::linker::Linker;
use crate::posterior::setting::Setting;
use crate::reader::context::{self, COLUMNS, Context, ON_SITE, Presence, SETTING};
use crate::reader::whereabouts::Whereabouts;
use crate::reader::{Features, Model, Role, Table, sigmoid};
use crate::regions::Outcome;
use crate::worker::Worker;

const BITS: u32 = 18;
/// Each step learns from what the one before made of a text when it was fitted on the other folds,
/// since it will be no surer of new texts.
const FOLDS: usize = 4;

/// One span.
struct Row {
    /// Those of its words, and of its text.
    features: Features,
    standing: Features,
    name_type: NameType,
    role: Option<Role>,
    on_site: Option<f32>,
}

struct Text<'a> {
    example: &'a Example,
    rows: Vec<Row>,
    setting: Setting,
    whereabouts: Whereabouts,
}

/// One span, as the last step sees it.
struct Claim {
    pooled: f32,
    features: Features,
    on_site: f32,
    worth: f32,
}

pub(super) fn fit(
    linker: &Linker,
    examples: &[Example],
    [of_roles, of_rest, of_whereabouts]: [Schedule; 3],
) -> Table<COLUMNS> {
    let counts = |example: &&Example| {
        example.worth.roles + example.worth.on_site + example.worth.setting > 0.0
    };
    let (mut worker, mut presence) = (Worker::default(), Presence::default());
    let mut texts: Vec<Text> =
        examples.iter().filter(counts).filter_map(|e| read(linker, &mut worker, e)).collect();
    for fold in 0..FOLDS {
        let others: Vec<&Text> =
            texts.iter().enumerate().filter(|(at, _)| at % FOLDS != fold).map(|t| t.1).collect();
        let learner = fit_roles(&others, of_roles);
        for text in texts.iter_mut().skip(fold).step_by(FOLDS) {
            worker.read(linker, text.example.text.chars(), None);
            let (spans, subjects) = (&worker.spans, &worker.senses.subjects);
            let context = |row: &Row| Context {
                roles: context::roles(&learner.score(&row.features), row.name_type),
                ..Context::default()
            };
            let contexts: Vec<Context> = text.rows.iter().map(context).collect();
            presence.read(spans, subjects, &contexts);
            for (at, Row { standing, .. }) in text.rows.iter_mut().enumerate() {
                let known = (&contexts[at].roles, presence.around(at, &subjects[at]));
                worker.masked.describe_standing(at, &spans[at], &subjects[at], known, standing);
            }
        }
    }
    let mut claims = Vec::new();
    for fold in 0..FOLDS {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (at, text) in texts.iter_mut().enumerate() {
            if at % FOLDS == fold { &mut own } else { &mut others }.push(text);
        }
        let learner = fit_the_rest(Learner::new(BITS, of_rest), linker, others);
        claims.extend(own.into_iter().flat_map(|text| pooled_claims(&learner, linker, text)));
    }
    let learner = fit_roles(&texts.iter().collect::<Vec<_>>(), of_roles).rescheduled(of_rest);
    let learner = fit_the_rest(learner, linker, texts.iter_mut().collect());
    fit_whereabouts(learner.rescheduled(of_whereabouts), &claims).table()
}

fn read<'a>(linker: &Linker, worker: &mut Worker, example: &'a Example) -> Option<Text<'a>> {
    worker.read(linker, example.text.chars(), None);
    worker.spans.first()?;
    let mut of_text = Features::default();
    worker.masked.describe_text(&mut of_text);
    let row = |at: usize| {
        let (span, mut features) = (&worker.spans[at], Features::default());
        worker.masked.describe(at, &worker.senses.subjects[at], &mut features);
        features.0.extend(&of_text.0);
        let mark = example.mark_at(&worker.text.origin(span.found.span.clone()));
        let share_in = |code: u16| {
            let senses =
                worker.senses.of(at).iter().filter(|sense| sense.outcome == region_of(code));
            senses.map(|sense| sense.probability).sum::<f32>()
        };
        // A span whose own place is unsure says nothing of whether the writer is there.
        let is_placed =
            worker.senses.of(at).iter().map(|sense| sense.probability).sum::<f32>() > 0.5;
        let by_writer = example
            .writer
            .filter(|_| span.is_reported() && is_placed)
            .map(|code| f32::from(share_in(code) > 0.1));
        Row {
            features,
            standing: Features::default(),
            name_type: span.name_type,
            role: mark.and_then(|mark| mark.role).filter(|_| span.name_type == NameType::Place),
            on_site: by_writer.or(mark.and_then(|mark| mark.on_site)),
        }
    };
    let mut whereabouts = Whereabouts::default();
    whereabouts.read(&worker.spans, &worker.senses.subjects);
    Some(Text {
        example,
        rows: (0..worker.spans.len()).map(row).collect(),
        setting: worker.setting.clone(),
        whereabouts,
    })
}

fn region_of(prefecture: u16) -> Outcome {
    prefecture / 1000 - 1
}

fn fit_roles(texts: &[&Text], schedule: Schedule) -> Learner<COLUMNS> {
    let rows =
        texts.iter().flat_map(|text| text.rows.iter().map(|row| (row, text.example.worth.roles)));
    let rows: Vec<_> = rows.filter_map(|(row, worth)| Some((row, row.role?, worth))).collect();
    let mut learner = Learner::new(BITS, schedule);
    learner.go_through(rows.len(), |learner, at| {
        let (row, role, worth) = rows[at];
        let features = learner.thinned(&row.features);
        let roles = context::roles(&learner.score(&features), row.name_type);
        let slope = |at: usize| {
            if at < ON_SITE { worth * (roles[at] - f32::from(at == role as usize)) } else { 0.0 }
        };
        learner.step(&features, std::array::from_fn(slope));
    });
    learner
}

fn fit_the_rest(
    mut learner: Learner<COLUMNS>,
    linker: &Linker,
    mut texts: Vec<&mut Text>,
) -> Learner<COLUMNS> {
    learner.go_through(texts.len(), |learner, at| learn_the_rest(learner, linker, texts[at]));
    learner
}

/// One step for the `on_site` and the setting of one text.
fn learn_the_rest(learner: &mut Learner<COLUMNS>, linker: &Linker, text: &mut Text) {
    let (regions, worth) = (&linker.regions, text.example.worth);
    let joined =
        |row: &Row| Features([&learner.thinned(&row.features).0[..], &row.standing.0].concat());
    let features: Vec<Features> = text.rows.iter().map(joined).collect();
    let scores: Vec<_> = features.iter().map(|features| learner.score(features)).collect();
    text.setting.infer(regions, scores.iter().map(|scores| sigmoid(scores[SETTING])));
    let by_setting = match text.example.setting {
        Some(Label::Prefecture(code)) => {
            text.setting.gradient(regions, Some(&|o| o == region_of(code)))
        }
        Some(Label::Named) if text.setting.named.iter().next().is_some() => {
            text.setting.gradient(regions, Some(&|o| text.setting.named.get(o) > 0.0))
        }
        Some(Label::Abroad) if text.setting.abroad > 0.0 => {
            text.setting.gradient(regions, Some(&|o| regions.is_abroad(o)))
        }
        Some(Label::Nowhere) => text.setting.gradient(regions, None),
        _ => vec![0.0; text.rows.len()],
    };
    for (at, row) in text.rows.iter().enumerate() {
        let mut gradient = [0.0; COLUMNS];
        gradient[ON_SITE] =
            row.on_site.map_or(0.0, |label| worth.on_site * (sigmoid(scores[at][ON_SITE]) - label));
        gradient[SETTING] = worth.setting * by_setting[at];
        learner.step(&features[at], gradient);
    }
}

/// What the last step is given for each span whose `on_site` is known.
fn pooled_claims(learner: &Learner<COLUMNS>, linker: &Linker, text: &mut Text) -> Vec<Claim> {
    let Text { example, rows, setting, whereabouts } = text;
    let score =
        |row: &Row| learner.score(&Features([&row.features.0[..], &row.standing.0].concat()));
    let scores: Vec<_> = rows.iter().map(score).collect();
    setting.infer(&linker.regions, scores.iter().map(|scores| sigmoid(scores[SETTING])));
    whereabouts.pool(scores.iter().map(|scores| sigmoid(scores[ON_SITE])));
    let claim = |(at, row): (usize, &Row)| {
        let mut features = Features::default();
        let pooled = whereabouts.describe(at, (setting, &linker.regions), &mut features);
        Some(Claim { pooled, features, on_site: row.on_site?, worth: example.worth.whereabouts })
    };
    rows.iter().enumerate().filter_map(claim).collect()
}

fn fit_whereabouts(mut learner: Learner<COLUMNS>, claims: &[Claim]) -> Learner<COLUMNS> {
    learner.go_through(claims.len(), |learner, at| {
        let Claim { pooled, features, on_site, worth } = &claims[at];
        let mut gradient = [0.0; COLUMNS];
        gradient[ON_SITE] = worth * (sigmoid(pooled + learner.score(features)[ON_SITE]) - on_site);
        learner.step(features, gradient);
    });
    learner
}
