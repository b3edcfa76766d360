//! What a span may mean, and the odds of each meaning before the rest of the text is read.
//!
//! The meanings compete in a softmax with one more: a place that no table lists.

use crate::gazetteer::{Form, Gazetteer, Hit, Kind, Level, Precision, Spelled};
use crate::matchers::{Match, Meaning, NO_NAME, Source, WHOLE_LENGTH, unlisted};
use crate::reader::{Features, Model, bucket, key, softmax};
use crate::text::script::Script;
use crate::text::{Folder, Text};

/// The prominence that a place loses under an alias that is another's own name.
const BORROWED_NAME: f32 = 1.5;
/// The entity that an unlisted province or town in katakana may lie in.
const SOMEWHERE_ABROAD: &str = "外国のどこか";
/// The terms of [`Candidates::commonness`].
const MANY_BEARERS: f32 = 5.0;
const CLIPPED: f32 = 15.0;
const KNOWN_TO_ALL: f32 = 4.5;

/// A meaning, and how the span comes to have it.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub meaning: Meaning,
    /// Whether the span is only named after it, as 田上小学校 is after 田上.
    pub is_namesake: bool,
}

/// The meanings of one span.
pub(crate) struct Candidates {
    pub list: Vec<Candidate>,
    source: u64,
    /// Whether the span is the usual name of any of them.
    has_bearer: bool,
    /// For an unlisted name, the group of its kind, and how much of its stem is a listed name.
    make_up: [u64; 2],
    /// The highest prominence among them.
    pub top: f32,
}

impl Candidates {
    pub fn of(text: &Text, gazetteer: &Gazetteer, found: &Match) -> Self {
        let listed = |meaning| Candidate { meaning, is_namesake: false };
        let (list, make_up): (Vec<_>, _) = match found.source {
            Source::Name => (of_name(gazetteer, found.name).map(listed).collect(), [0; 2]),
            Source::Unlisted(_) | Source::Compound => of_unlisted(text, gazetteer, found),
            _ => (found.meanings.iter().copied().map(listed).collect(), [0; 2]),
        };
        let written = list.iter().filter(|candidate| candidate.meaning.form != Form::Reading);
        let top = written.map(|each| gazetteer.prominence(each.meaning.entity)).fold(0.0, f32::max);
        let has_bearer = list.iter().any(|candidate| candidate.meaning.form == Form::Name);
        Self { list, source: found.source.key(), has_bearer, make_up, top }
    }

    /// How many times likelier than usual it is that some unlisted place has this name too.
    ///
    /// That is so if many places bear it, as with 本町, or if it is only another name cut short.
    pub fn commonness(&self) -> f32 {
        let bearers = self.list.iter().filter(|candidate| !candidate.is_namesake);
        let is_clipped =
            self.top < KNOWN_TO_ALL && self.list.iter().all(|c| c.meaning.form == Form::Alias);
        1.0 + bearers.count() as f32 / MANY_BEARERS + f32::from(is_clipped) * CLIPPED
    }

    /// Replaces `features` with those of one candidate, or of the unlisted place.
    pub fn describe(
        &self,
        gazetteer: &Gazetteer,
        candidate: Option<&Candidate>,
        features: &mut Features,
    ) {
        let (source, [own_group, coverage]) = (self.source, self.make_up);
        features.clear();
        let Some(Candidate { meaning, is_namesake }) = candidate else {
            features.add(key!("unlisted", source));
            features.add(key!("unlisted, make-up", own_group, coverage));
            features.add(key!("unlisted, bearer", source, self.has_bearer, self.list.len() == 1));
            features.add(key!("unlisted, coverage", source, coverage));
            features.add(key!("unlisted, namesakes", source, bucket(self.list.len())));
            return;
        };
        let (prominence, [_, group]) =
            (gazetteer.prominence(meaning.entity), gazetteer.kind(meaning.entity).keys);
        let is_abroad = gazetteer.country(meaning.entity).is_some();
        // 備中松山城 is well known by that name, and less so by the one that another castle bears.
        let is_borrowed = meaning.form == Form::Alias && self.has_bearer;
        let prominence = prominence - f32::from(is_borrowed) * BORROWED_NAME;
        features.weigh(key!("prominence"), prominence - 2.0);
        features.weigh(key!("prominence by source", source), prominence - 2.0);
        features.weigh(key!("behind", *is_namesake), (self.top - prominence).max(0.0));
        features.add(key!("group", group, meaning.form == Form::Short, *is_namesake));
        features.add(key!("form", meaning.form as u64, *is_namesake));
        features.add(key!("abroad", is_abroad, *is_namesake));
        if *is_namesake {
            features.add(key!("lends its name", group, own_group));
            features.add(key!("lends its name, fit", group, own_group, coverage));
            features.weigh(key!("prominence by kind", own_group), prominence - 2.0);
        }
    }

    /// The probability of each candidate, and last that of the unlisted place.
    pub fn probabilities(
        &self,
        model: &impl Model<1>,
        gazetteer: &Gazetteer,
        features: &mut Features,
    ) -> Vec<f32> {
        let mut score = |candidate| {
            self.describe(gazetteer, candidate, features);
            model.score(features)[0]
        };
        let mut scores: Vec<f32> =
            self.list.iter().map(Some).chain([None]).map(&mut score).collect();
        softmax(&mut scores);
        scores
    }
}

/// The meanings of a listed name outside an address.
fn of_name(gazetteer: &Gazetteer, name: u32) -> impl Iterator<Item = Meaning> {
    // Bare 福井 is the prefecture, and never 福井市 or 福井駅.
    let prefecture = gazetteer.spelled_at(name, Level::Prefecture).next();
    let is_in_namesake =
        move |entity| prefecture.is_some_and(|p| p != entity && gazetteer.is_inside(entity, p));
    let counts =
        move |meaning: &Meaning| meaning.form != Form::Local && !is_in_namesake(meaning.entity);
    spelled(gazetteer, name).filter(counts)
}

/// Every place that a name spells, once each.
fn spelled(gazetteer: &Gazetteer, name: u32) -> impl Iterator<Item = Meaning> {
    let entities = gazetteer.spelled(name).chunk_by(|a, b| a.entity == b.entity);
    let plainest = entities.filter_map(|same| same.iter().min_by_key(|spelled| spelled.form as u8));
    plainest.filter(|spelled| gazetteer.is_somewhere(spelled.entity)).map(
        |&Spelled { entity, form, .. }| {
            // 渋谷 is somewhere around 渋谷駅, and not the station.
            let most = if form == Form::Short { Precision::Neighborhood } else { Precision::Point };
            Meaning { entity, form, part: None, point: gazetteer.point(entity).at_most(most) }
        },
    )
}

/// The places that an unlisted name may be named after, and any that it spells in an address.
fn of_unlisted(text: &Text, gazetteer: &Gazetteer, found: &Match) -> (Vec<Candidate>, [u64; 2]) {
    let span = found.span.clone();
    let stem_end = span.end - unlisted::ending_length(&text.folded[span.clone()]);
    let is_inner = |hit: &&Hit| {
        let is_word = gazetteer.profile(hit.name).is_word;
        // After 県立, even a word such as 日立 or 萩 is a place.
        let follows_owner = hit.start > span.start && text.folded[hit.start - 1] == '立';
        (2 - usize::from(follows_owner)..span.len()).contains(&hit.length)
            && hit.end() <= span.end
            && (follows_owner || !is_word)
            && text.is_edge(hit.start)
            && text.is_edge(hit.end())
    };
    let inner: Vec<Hit> =
        text.hits_in(span.start..stem_end).iter().filter(is_inner).copied().collect();
    let at_the_end = inner.iter().filter(|hit| hit.end() == span.end);
    let mut lines = at_the_end.map(|hit| (hit.start, on_a_line(gazetteer, hit)));
    let longest = lines.find(|(_, meanings)| !meanings.is_empty());
    // One letter before it is no operator, but a part of another name: 新高岡駅.
    if let Some((_, meanings)) = longest.filter(|&(start, _)| start > span.start + 1) {
        return (meanings, [0; 2]);
    }
    let (mut namesakes, end, is_narrowed) = namesakes(text, gazetteer, &inner);

    let namesake = |meaning: Meaning| {
        let point = meaning.point.at_most(Precision::Neighborhood);
        Candidate { meaning: Meaning { point, ..meaning }, is_namesake: true }
    };
    // A facility's name that is listed as too common, such as 中央公園, says nothing of where it is.
    let kind = if let Source::Unlisted(kind) = found.source { Some(kind) } else { None };
    let is_town = found.name != NO_NAME && kind.is_some_and(|kind| kind.level <= Level::Town);
    let whole = is_town.then(|| spelled(gazetteer, found.name)).into_iter().flatten();
    let whole = whole.map(|meaning| Candidate { meaning, is_namesake: false });
    // A high school takes the name of a city, and a primary school that of a hamlet.
    let ending = text.folded[stem_end..span.end].iter().fold(key!("ending"), |key, &c| key.with(c));
    let katakana = text.scripts[span.clone()].iter().filter(|&&s| s == Script::Katakana).count();
    let is_division = kind.is_some_and(|kind| kind.level <= Level::Ward || kind.name == "area");
    let may_be_abroad = is_division && katakana >= 3 && namesakes.is_empty();
    if may_be_abroad {
        let name = gazetteer.names.find(Folder::default().fold(SOMEWHERE_ABROAD));
        namesakes.extend(name.into_iter().flat_map(|name| spelled(gazetteer, name)));
    }
    let by_ending = |kind: &Kind| kind.name == "school" || may_be_abroad;
    let group = kind.map_or(0, |kind| if by_ending(kind) { ending.0 } else { kind.keys[1] });
    let coverage = u64::from(end >= stem_end)
        + 2 * u64::from(inner.first().is_some_and(|hit| hit.start == span.start))
        + 4 * u64::from(is_narrowed);
    (whole.chain(namesakes.into_iter().map(namesake)).collect(), [group, coverage])
}

/// The railways and the stops on a line or road that a name spells in full.
///
/// They stay themselves after an operator or a road: JR常磐線, 名神西宮インター.
fn on_a_line(gazetteer: &Gazetteer, hit: &Hit) -> Vec<Candidate> {
    let is_on_line = |meaning: &Meaning| {
        let kind = gazetteer.kind(meaning.entity).name;
        matches!(kind, "station" | "railway" | "interchange" | "service_area")
            && matches!(meaning.form, Form::Name | Form::Alias)
    };
    let meanings = spelled(gazetteer, hit.name).filter(is_on_line);
    meanings.map(|meaning| Candidate { meaning, is_namesake: false }).collect()
}

/// What the names inside an unlisted one may mean, where the last ends, and whether one narrowed them.
///
/// A name that lies in the one before narrows it, as 芝山 does in 船橋芝山高校.
fn namesakes(text: &Text, gazetteer: &Gazetteer, inner: &[Hit]) -> (Vec<Meaning>, usize, bool) {
    let mut is_narrowed = false;
    let (mut meanings, mut end, mut is_owned) = (Vec::<Meaning>::new(), 0, false);
    for hits in inner.chunk_by(|a, b| a.start == b.start) {
        // The 立 of 金沢市立 belongs to neither name.
        if hits[0].start < end + usize::from(is_owned && text.folded.get(end) == Some(&'立')) {
            continue;
        }
        let lies_in_last = |inner: &Meaning| {
            let level = gazetteer.level(inner.entity);
            let holds = |outer: u32| match gazetteer.level(outer) {
                Level::Prefecture => inner.form != Form::Local || level < Level::Town,
                outer_level => outer_level <= Level::Ward && outer_level < level,
            };
            meanings
                .iter()
                .any(|outer| holds(outer.entity) && gazetteer.is_inside(inner.entity, outer.entity))
        };
        let narrower =
            |hit: &Hit| spelled(gazetteer, hit.name).filter(lies_in_last).collect::<Vec<_>>();
        let mut narrowed = hits.iter().rev().map(|hit| (hit, narrower(hit)));
        let last = if let Some((hit, inside)) = narrowed.find(|(_, inside)| !inside.is_empty()) {
            (meanings, is_narrowed) = (inside, true);
            hit
        } else {
            // 明石南 is a town in 仙台, but 明石南高校 is the south school of 明石.
            let counts = |hit: &&Hit| {
                !(is_owned || is_narrowed) && gazetteer.profile(hit.name).stands_alone()
            };
            let Some(longest) = hits.iter().rfind(counts) else { continue };
            let profile = gazetteer.profile(longest.name);
            let is_settled = profile.is_official
                || profile.has(Level::Municipality)
                || longest.length >= WHOLE_LENGTH;
            for hit in
                hits.iter().filter(counts).filter(|hit| !is_settled || hit.name == longest.name)
            {
                meanings.extend(spelled(gazetteer, hit.name).filter(|m| m.form != Form::Local));
            }
            longest
        };
        (end, is_owned) = (last.end(), is_owned || gazetteer.profile(last.name).is_official);
    }
    (meanings, end, is_narrowed)
}
