//! The context model: what each place is to the writer, and whether they and the text are there.
//!
//! Every name is masked, so that the model learns from the words around it. It answers in three
//! steps: first the role; then, with the role among its features, the other two questions; and last
//! `whereabouts.rs` weighs the names together for where the writer is.

use super::features::{Features, Model, sigmoid, softmax};
use super::masked::Masked;
use super::tagger::Span;
use super::whereabouts::Whereabouts;
use crate::gazetteer::NameType;
use crate::posterior::setting::Setting;
use crate::posterior::tally::Tally;
use crate::regions::{NOWHERE, Outcome, Regions};

/// The weights' columns: each role but `Other`, whose log odds are 0, and then these two.
pub(crate) const COLUMNS: usize = 8;
pub(crate) const ON_SITE: usize = 6;
pub(crate) const SETTING: usize = 7;

/// What a place is to the writer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Where the writer is now.
    Here,
    /// Where they were earlier, on a trip, a stay or an errand.
    Visited,
    /// Where they live now.
    Home,
    /// Where they grew up or once lived, or their parents' home.
    Origin,
    /// Where their journey started.
    From,
    /// Where they are heading, or plan or wish to go.
    To,
    /// Anything else.
    Other,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 7] =
        [Self::Here, Self::Visited, Self::Home, Self::Origin, Self::From, Self::To, Self::Other];

    /// What answers call it.
    pub fn name(self) -> &'static str {
        ["here", "visited", "home", "origin", "from", "to", "other"][self as usize]
    }
}

/// What the context model makes of one span.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// The probability of each role.
    pub roles: [f32; Role::ALL.len()],
    /// The probability that the writer is in the place's region.
    pub on_site: f32,
    /// The probability that the text is set there, before its other names are weighed.
    pub setting: f32,
}

impl Context {
    pub fn role(&self) -> Role {
        let likelier =
            |a: Role, b: Role| if self.roles[b as usize] > self.roles[a as usize] { b } else { a };
        Role::ALL.into_iter().fold(Role::Other, likelier)
    }
}

/// What the model is told of the place behind a masked name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Subject {
    /// How it is joined to the spans before and after it.
    pub joints: [u8; 2],
    /// The outcome that most of it lies in, if any. The model sees only which spans share one.
    pub outcome: Outcome,
    /// The log of its prefecture's population, over that of an average one.
    pub people: f32,
    /// The group of its likeliest meaning's kind.
    pub group: u64,
    /// That meaning's prominence, in whole steps.
    pub fame: u8,
    pub is_abroad: bool,
    /// Whether the text puts it where none of its meanings lies: 高岡の富士山.
    pub is_misplaced: bool,
    /// How many of the text's other names point to the same region or country.
    pub allies: usize,
    /// How many point elsewhere in Japan, and how many elsewhere abroad.
    pub rivals: [usize; 2],
    /// Whether it is the first name of its region or country in the text.
    pub is_first: bool,
}

/// The probability of each role, from the scores of a span's words and of its text.
pub(crate) fn roles(scores: &[f32; COLUMNS], name_type: NameType) -> [f32; Role::ALL.len()] {
    let can_be_at = if name_type == NameType::Place { 0.0 } else { f32::NEG_INFINITY };
    let mut roles =
        std::array::from_fn(|at| if at < ON_SITE { scores[at] + can_be_at } else { 0.0 });
    softmax(&mut roles);
    roles
}

/// Where a text's roles say that its writer is. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Presence {
    of_spans: Vec<f64>,
    by_outcome: Tally,
    total: f64,
}

impl Presence {
    /// Replaces the contents.
    pub fn read(&mut self, spans: &[Span], subjects: &[Subject], contexts: &[Context]) {
        self.of_spans.clear();
        self.by_outcome.clear();
        for ((span, subject), Context { roles, .. }) in spans.iter().zip(subjects).zip(contexts) {
            let is_placed = f32::from(subject.outcome != NOWHERE);
            let chance =
                is_placed * span.chance * (roles[Role::Here as usize] + roles[Role::Home as usize]);
            self.of_spans.push(chance.into());
            if chance > 0.0 {
                self.by_outcome.add(subject.outcome, chance.into());
            }
        }
        self.total = self.of_spans.iter().sum();
    }

    /// How far the other spans put the writer in one span's outcome, and how far elsewhere.
    pub fn around(&self, at: usize, subject: &Subject) -> [f32; 2] {
        let there = self.by_outcome.get(subject.outcome);
        [there - self.of_spans[at], self.total - there].map(|sum| sum.min(1.0) as f32)
    }
}

/// The context model's memory. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Reader {
    pub contexts: Vec<Context>,
    features: Features,
    presence: Presence,
    whereabouts: Whereabouts,
}

impl Reader {
    /// Replaces `contexts` with that of each span.
    pub fn read(
        &mut self,
        model: &impl Model<COLUMNS>,
        masked: &Masked,
        spans: &[Span],
        subjects: &[Subject],
    ) -> &[Context] {
        let Self { contexts, features, presence, .. } = self;
        masked.describe_text(features);
        let of_text = model.score(features);
        contexts.clear();
        for (at, (span, subject)) in spans.iter().zip(subjects).enumerate() {
            masked.describe(at, subject, features);
            let of_words = model.score(features);
            let scores = std::array::from_fn(|column| of_text[column] + of_words[column]);
            // Until the second step, the last two are log odds.
            let (on_site, setting) = (scores[ON_SITE], scores[SETTING]);
            contexts.push(Context { roles: roles(&scores, span.name_type), on_site, setting });
        }
        presence.read(spans, subjects, contexts);
        for (at, (context, subject)) in contexts.iter_mut().zip(subjects).enumerate() {
            let known = (&context.roles, presence.around(at, subject));
            masked.describe_standing(at, &spans[at], subject, known, features);
            let scores = model.score(features);
            context.on_site = sigmoid(context.on_site + scores[ON_SITE]);
            context.setting = sigmoid(context.setting + scores[SETTING]);
        }
        self.whereabouts.read(spans, subjects);
        contexts
    }

    /// Revises each span's `on_site`, once it is known where the text is set.
    pub fn place_the_writer(&mut self, model: &impl Model<COLUMNS>, known: (&Setting, &Regions)) {
        let Self { contexts, features, whereabouts, .. } = self;
        whereabouts.pool(contexts.iter().map(|context| context.on_site));
        for (at, context) in contexts.iter_mut().enumerate() {
            let pooled = whereabouts.describe(at, known, features);
            context.on_site = sigmoid(pooled + model.score(features)[ON_SITE]);
        }
    }
}
