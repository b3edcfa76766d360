//! Each span's meanings, divided among the outcomes and swayed by what is near.

use std::ops::Range;

use super::candidates::{Candidate, Candidates};
use super::tally::{Tally, largest};
use crate::gazetteer::{Gazetteer, Level, Point, Site};
use crate::linker::Linker;
use crate::matchers::{Match, Source};
use crate::reader::Features;
use crate::reader::context::Subject;
use crate::reader::tagger::Span;
use crate::regions::{NOWHERE, Outcome, PREFECTURES};
use crate::text::Text;
use crate::text::script::is_unit;

/// How many times likelier a meaning is in the place named just before it, as in 広島の府中.
const WITHIN: f32 = 3000.0;
/// The same for a place that only stands beside it, and may be the next in a list.
const BESIDE: f32 = 100.0;
/// The same for a place on the same way or list.
const ALONG: f32 = 1.5;
/// How much more it gains for lying in that place's municipality, or in one that the user expects.
const SAME_MUNICIPALITY: f32 = 30.0;
/// The share of `WITHIN` that is left for another municipality of the same region.
const OTHER_TOWN: f32 = 0.01;
/// How many times likelier a meaning is at the point that the text was sent from, and how far that reaches.
const AT_THE_GEOTAG: (f32, f32) = (1000.0, 15.0);
/// The share of the favour of `near` that is left beside a name that surely lies elsewhere.
const NEAR_BESIDE_AFAR: f32 = 0.03;
/// What is left of an obscure meaning that lies outside all the user's regions.
const OUTSIDE: f32 = 0.01;
/// What is left of a municipality that a span spells loosely, if it spells another one exactly.
const LOOSELY_SPELLED: f32 = 0.05;
/// The odds of an unlisted namesake grow by this share of any favour.
const ROOM: f32 = 0.03;
/// Nearness does not favour a place this far behind a namesake that is known nationally.
const FAR_BEHIND: f32 = 2.8;
const KNOWN_NATIONALLY: f32 = 3.8;
/// A sense with less probability is left out, unless something may favour it.
const NEGLIGIBLE: f32 = 1e-3;
/// A span lies in an outcome that has more than this share of it.
const MOST: f64 = 0.55;
/// A neighbour's sense with less probability favours nothing.
const UNLIKELY: f32 = 0.02;

/// The part of a candidate that lies in one outcome and municipality.
#[derive(Clone, Copy)]
pub(crate) struct Sense {
    pub candidate: Candidate,
    pub outcome: Outcome,
    /// Its municipality's code, or 0.
    pub municipality: u16,
    /// Whether it is obscure, and shares its name with a place that everyone knows.
    pub is_outshone: bool,
    /// Its probability, if the span is a name. The rest of 1 is for a place that no table lists.
    pub probability: f32,
}

impl Sense {
    pub fn entity(&self) -> u32 {
        self.candidate.meaning.entity
    }
}

/// How a span is joined to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Joint {
    Apart,
    /// 広島の府中: it lies in that place.
    Within,
    /// 広島・府中: one lies in the other, or the two are a list.
    Beside,
    /// 難波と日本橋, 難波から日本橋: a list or a way, whose places are often close.
    Along,
}

impl Joint {
    fn between(text: &Text, earlier: &Span, later: &Span) -> Self {
        let ends_unit = |span: &Span| is_unit(text.folded[span.found.span.end - 1]);
        match text.folded[earlier.found.span.end..later.found.span.start] {
            [] | ['ノ'] | ['に', 'あ', 'る'] | ['内', 'ノ'] => Self::Within,
            [' '] if ends_unit(earlier) && !ends_unit(later) => Self::Within,
            ['・' | ' ' | '(' | ','] | [',', ' '] | [' ', 'i', 'n', ' '] => Self::Beside,
            ['と' | 'や' | '、' | '→' | '〜' | '~'] | ['か', 'ら'] => Self::Along,
            _ => Self::Apart,
        }
    }

    /// Whether one of the two places may hold the other.
    pub fn is_close(self) -> bool {
        matches!(self, Self::Within | Self::Beside)
    }
}

/// The senses of one text's spans. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Senses {
    all: Vec<Sense>,
    ranges: Vec<Range<usize>>,
    pub joints: Vec<Joint>,
    pub subjects: Vec<Subject>,
    neighbours: Vec<Sense>,
    counts: Tally,
    sums: Tally,
    features: Features,
}

impl Senses {
    pub fn of(&self, span: usize) -> &[Sense] {
        &self.all[self.ranges[span].clone()]
    }

    /// Replaces the contents.
    pub fn read(&mut self, linker: &Linker, text: &Text, spans: &[Span], geotag: Option<Point>) {
        self.joints.clear();
        self.joints.push(Joint::Apart);
        self.joints.extend(spans.windows(2).map(|two| Joint::between(text, &two[0], &two[1])));
        self.joints.push(Joint::Apart);
        self.all.clear();
        self.ranges.clear();
        self.subjects.clear();
        self.subjects.resize(spans.len(), Subject::default());
        for (at, span) in spans.iter().enumerate() {
            let may_be_favoured =
                geotag.is_some() || self.joints[at..=at + 1].iter().any(|joint| joint.is_close());
            self.list(linker, text, &span.found, may_be_favoured);
            if let Some(geotag) = geotag {
                let ((most, reach), senses) =
                    (AT_THE_GEOTAG, &mut self.all[self.ranges[at].clone()]);
                let closeness =
                    |sense: &Sense| nearness(sense.candidate.meaning.point, geotag, reach);
                favour(senses, 1.0 + ROOM * most, |s| {
                    if s.is_outshone { 1.0 } else { 1.0 + most * closeness(s) }
                });
            }
        }
        self.doubt_near(linker, spans);
        for at in 1..spans.len() {
            self.sway(linker, (at, at - 1), self.joints[at], spans[at - 1].chance);
        }
        for at in (1..spans.len()).rev() {
            if self.joints[at] != Joint::Within {
                self.sway(linker, (at - 1, at), self.joints[at], spans[at].chance);
            }
        }
        self.survey(linker, spans);
    }

    /// Takes back some of what `near` gave each span, for every other span that stays elsewhere.
    fn doubt_near(&mut self, linker: &Linker, spans: &[Span]) {
        if spans.len() < 2 || linker.regions.closest() == 1.0 {
            return;
        }
        let closeness = |sense: &Sense| {
            linker
                .regions
                .list
                .get(usize::from(sense.outcome))
                .map_or(1.0, |region| region.closeness)
        };
        let trust = |at: usize| {
            let afar = self.of(at).iter().filter(|sense| closeness(sense) == 1.0);
            let afar: f32 = afar.map(|sense| sense.probability).sum();
            (1.0 - (1.0 - NEAR_BESIDE_AFAR) * spans[at].chance * afar).max(NEAR_BESIDE_AFAR).ln()
        };
        let trusts: Vec<f32> = (0..spans.len()).map(trust).collect();
        let whole: f32 = trusts.iter().sum();
        for (range, own) in self.ranges.iter().zip(trusts) {
            let kept = (whole - own).exp();
            favour(&mut self.all[range.clone()], 1.0, |sense| {
                if sense.is_outshone { 1.0 } else { kept + (1.0 - kept) / closeness(sense) }
            });
        }
    }

    fn list(&mut self, linker: &Linker, text: &Text, found: &Match, in_full: bool) {
        let first = self.all.len();
        let mut weigh = || plain_senses(linker, text, found, &mut self.features);
        if let Source::Name = found.source {
            let senses = linker.senses_of(found.name, weigh);
            self.all
                .extend(senses.iter().filter(|sense| in_full || sense.probability >= NEGLIGIBLE));
            prefer_the_exact_spelling(&linker.gazetteer, text, found, &mut self.all[first..]);
        } else {
            self.all.extend(weigh());
        }
        self.ranges.push(first..self.all.len());
    }

    /// Favours the senses of one span that agree with those of the span that it is joined to.
    fn sway(&mut self, linker: &Linker, (own, other): (usize, usize), joint: Joint, chance: f32) {
        if joint == Joint::Apart {
            return;
        }
        let (gazetteer, regions) = (&*linker.gazetteer, &linker.regions);
        let counts = |sense: &&Sense| sense.probability >= UNLIKELY && sense.outcome != NOWHERE;
        self.neighbours.clear();
        self.neighbours.extend(self.all[self.ranges[other].clone()].iter().filter(counts));
        // A place on a road may be in any prefecture that it crosses, however short its stretch.
        let is_route = |sense: &&mut Sense| gazetteer.kind(sense.entity()).group == "route";
        self.neighbours.iter_mut().filter(is_route).for_each(|sense| sense.probability = 0.5);
        let (neighbours, senses) = (&self.neighbours, &mut self.all[self.ranges[own].clone()]);
        let share = |test: &dyn Fn(&Sense) -> bool| {
            chance * neighbours.iter().filter(|n| test(n)).map(|n| n.probability).sum::<f32>()
        };
        let most = match joint {
            Joint::Within => WITHIN,
            Joint::Beside => BESIDE,
            _ => ALONG,
        };
        // Only a few places abroad are listed, so there an unlisted namesake is as likely as not.
        let room = match joint {
            Joint::Within => {
                most * (ROOM * share(&|_| true) + share(&|n| regions.is_abroad(n.outcome)))
            }
            _ => 0.0,
        };
        let agreement = |sense: &Sense| share(&|n| n.outcome == sense.outcome);
        let fits = senses.iter().any(|sense| agreement(sense) > 0.05);
        self.subjects[own].is_misplaced =
            joint == Joint::Within && !fits && !senses.is_empty() && share(&|_| true) > 0.5;
        favour(senses, 1.0 + room, |sense| {
            let same_town = share(&|n| n.municipality != 0 && n.municipality == sense.municipality);
            let is_other_town = |n: &Sense| {
                n.outcome == sense.outcome && n.municipality != 0 && sense.municipality != 0
            };
            let in_region = match joint {
                Joint::Beside | Joint::Along if sense.is_outshone => 0.0,
                Joint::Within => agreement(sense) - (1.0 - OTHER_TOWN) * share(&is_other_town),
                _ => agreement(sense),
            };
            1.0 + most * (in_region + SAME_MUNICIPALITY * same_town)
        });
    }

    /// Completes the `subjects`.
    fn survey(&mut self, linker: &Linker, spans: &[Span]) {
        self.counts.clear();
        let mut totals = [0; 2];
        for (at, span) in spans.iter().enumerate() {
            let senses = &self.all[self.ranges[at].clone()];
            let subject = &mut self.subjects[at];
            introduce(subject, linker, senses, span.found.source, &mut self.sums);
            subject.joints = [self.joints[at] as u8, self.joints[at + 1] as u8];
            subject.is_first = self.counts.get(subject.outcome) == 0.0;
            if subject.outcome != NOWHERE && span.is_reported() {
                self.counts.add(subject.outcome, 1.0);
                totals[usize::from(subject.is_abroad)] += 1;
            }
        }
        for (subject, span) in self.subjects.iter_mut().zip(spans) {
            let together = self.counts.get(subject.outcome) as usize;
            subject.allies = together.saturating_sub(usize::from(span.is_reported()));
            subject.rivals = totals;
            subject.rivals[usize::from(subject.is_abroad)] -= together;
        }
    }
}

/// Tells the context model what one span's senses come to.
fn introduce(
    subject: &mut Subject,
    linker: &Linker,
    senses: &[Sense],
    source: Source,
    sums: &mut Tally,
) {
    let gazetteer = &linker.gazetteer;
    sums.clear();
    senses
        .iter()
        .filter(|s| s.outcome != NOWHERE)
        .for_each(|s| sums.add(s.outcome, s.probability.into()));
    let (outcome, share) = largest(sums.iter()).unwrap_or((NOWHERE, 0.0));
    subject.is_abroad = linker.regions.is_abroad(outcome);
    subject.outcome = if share > MOST { outcome } else { NOWHERE };
    if let Some((best, _)) = largest(senses.iter().map(|sense| (sense.entity(), sense.probability)))
    {
        subject.group = gazetteer.kind(best).keys[1];
        subject.fame = gazetteer.prominence(best) as u8;
        let site = gazetteer.sites(best).first().filter(|_| share > MOST);
        let people = site.map(|site| PREFECTURES[site.prefecture_index()].prior as f32);
        subject.people = people.map_or(0.0, |share| (share * Site::PREFECTURES as f32).ln());
    }
    if let Source::Unlisted(kind) = source {
        (subject.group, subject.fame) = (kind.keys[1], 0);
    }
}

/// The senses of a match, with the user's expectations and without the rest of its text.
fn plain_senses(
    linker: &Linker,
    text: &Text,
    found: &Match,
    features: &mut Features,
) -> Vec<Sense> {
    let (gazetteer, regions) = (&*linker.gazetteer, &linker.regions);
    let candidates = Candidates::of(text, gazetteer, found);
    let probabilities = candidates.probabilities(&linker.weights.meanings, gazetteer, features);
    let mut senses = Vec::with_capacity(candidates.list.len());
    for (&candidate, probability) in candidates.list.iter().zip(probabilities) {
        let behind = candidates.top - gazetteer.prominence(candidate.meaning.entity);
        let is_outshone = candidates.top >= KNOWN_NATIONALLY && behind >= FAR_BEHIND;
        regions.spread(gazetteer, candidate.meaning.entity, |outcome, municipality, share| {
            senses.push(Sense {
                candidate,
                outcome,
                municipality,
                is_outshone,
                probability: probability * share,
            });
        });
    }
    // A grammar, or the user, has ruled out any other place.
    let is_asserted =
        matches!(found.source, Source::Name) && gazetteer.profile(found.name).is_asserted;
    if is_asserted || found.source.is_certain() {
        favour(&mut senses, 0.0, |_| 1.0);
    }
    let expected = |sense: &Sense| {
        let in_region = match regions.list.get(usize::from(sense.outcome)) {
            Some(_) if sense.is_outshone => 1.0,
            // Any region has a hamlet that some part of an unlisted name spells.
            Some(region) if sense.candidate.is_namesake => region.closeness.sqrt(),
            Some(region) => region.closeness,
            None if sense.outcome == NOWHERE && is_obscure(gazetteer, sense) => OUTSIDE,
            _ => 1.0,
        };
        let is_in_town = regions.near_municipalities.contains(&sense.municipality);
        if is_in_town { in_region * SAME_MUNICIPALITY } else { in_region }
    };
    favour(&mut senses, 1.0 + ROOM * candidates.commonness() * (regions.closest() - 1.0), expected);
    senses
}

/// Tells apart municipalities whose names sound or fold alike, such as 鹿島市 and 鹿嶋市.
fn prefer_the_exact_spelling(
    gazetteer: &Gazetteer,
    text: &Text,
    found: &Match,
    senses: &mut [Sense],
) {
    if senses.len() < 2 || !gazetteer.profile(found.name).is_official {
        return;
    }
    let written = &text.normalized.chars[found.span.clone()];
    let is_municipality = |sense: &Sense| gazetteer.level(sense.entity()) == Level::Municipality;
    let is_exact =
        |sense: &Sense| gazetteer.name(sense.entity()).chars().eq(written.iter().copied());
    if senses.iter().any(|sense| is_municipality(sense) && is_exact(sense)) {
        let is_loose = |sense: &Sense| is_municipality(sense) && !is_exact(sense);
        favour(senses, 1.0, |sense| if is_loose(sense) { LOOSELY_SPELLED } else { 1.0 });
    }
}

fn is_obscure(gazetteer: &Gazetteer, sense: &Sense) -> bool {
    gazetteer.prominence(sense.entity()) < KNOWN_NATIONALLY
}

/// Multiplies the odds of each sense by its factor, and those of the unlisted place by `unlisted`.
fn favour(senses: &mut [Sense], unlisted: f32, factor: impl Fn(&Sense) -> f32) {
    let listed: f32 = senses.iter().map(|sense| sense.probability).sum();
    senses.iter_mut().for_each(|sense| sense.probability *= factor(sense));
    let total = unlisted * (1.0 - listed).max(0.0)
        + senses.iter().map(|sense| sense.probability).sum::<f32>();
    senses.iter_mut().for_each(|sense| sense.probability /= total.max(f32::MIN_POSITIVE));
}

/// 1 at a point, falling by a factor of e over each `reach` in kilometres.
fn nearness(one: Point, other: Point, reach: f32) -> f32 {
    if one.exists() && other.exists() { (-one.km_to(other) / reach).exp() } else { 0.0 }
}

/// Whether a correction says that a span is no place in the area that its text is about.
pub(crate) fn is_ruled_out(
    linker: &Linker,
    found: &Match,
    is_about: impl Fn(Site) -> bool,
) -> bool {
    let gazetteer = &linker.gazetteer;
    matches!(found.source, Source::Name)
        && gazetteer.profile(found.name).has(Level::NotPlace)
        && gazetteer
            .spelled_at(found.name, Level::NotPlace)
            .flat_map(|e| gazetteer.sites(e))
            .any(|&site| is_about(site))
}
