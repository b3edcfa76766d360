//! The steps from one text to what was found in it, with one thread's memory for them.

use std::ops::Range;

use crate::answer::Finding;
use crate::gazetteer::{Level, Point, Site};
use crate::linker::{Geotag, Linker};
use crate::matchers::{Match, Matches, NO_NAME, Source, facility, house_number, offset};
use crate::posterior::anchor;
use crate::posterior::municipality::Vote;
use crate::posterior::senses::{Senses, is_ruled_out};
use crate::posterior::setting::Setting;
use crate::posterior::verdict::{Judge, Verdict, place_the_rest};
use crate::reader::context::{Context, Reader};
use crate::reader::masked::Masked;
use crate::reader::tagger::{Span, Tagger};
use crate::text::Text;

/// A text is given no municipality in a region that is less likely.
const LEAST_FOR_A_TOWN: f64 = 1.0 / 3.0;

#[derive(Default)]
pub(crate) struct Worker {
    pub text: Text,
    pub matches: Matches,
    tagger: Tagger,
    pub spans: Vec<Span>,
    pub senses: Senses,
    pub masked: Masked,
    reader: Reader,
    pub setting: Setting,
    vote: Vote,
    judge: Judge,
}

impl Worker {
    /// What a text holds, or nothing if it has no span, dialect form or house number.
    pub fn link(
        &mut self,
        linker: &Linker,
        written: impl Iterator<Item = char>,
        geotag: Option<Geotag>,
    ) -> Option<Box<Finding>> {
        self.read(linker, written, geotag.map(|geotag| geotag.point));
        let mut finding =
            Finding { house_numbers: self.house_numbers(linker), ..Finding::default() };
        if let Some(dialect) = &linker.dialect {
            dialect.find(&self.text.normalized, 0, &mut finding.dialect);
        }
        if !self.spans.is_empty() {
            let subjects = &self.senses.subjects;
            let contexts =
                self.reader.read(&linker.weights.contexts, &self.masked, &self.spans, subjects);
            self.setting.infer(&linker.regions, contexts.iter().map(|context| context.setting));
            self.reader
                .place_the_writer(&linker.weights.contexts, (&self.setting, &linker.regions));
            self.conclude(linker, &mut finding);
        }
        if let Some(geotag) = geotag {
            finding.verdicts.iter_mut().for_each(|verdict| verdict.settle_on_site(geotag.region));
        }
        let is_empty =
            self.spans.is_empty() && finding.dialect.is_empty() && finding.house_numbers.is_empty();
        (!is_empty).then(|| Box::new(finding))
    }

    /// The steps before the context model: finds the spans, and weighs their senses.
    pub fn read(
        &mut self,
        linker: &Linker,
        written: impl Iterator<Item = char>,
        geotag: Option<Point>,
    ) {
        let Self { text, matches, spans, senses, .. } = self;
        text.read(written, &linker.gazetteer);
        matches.find(text, &linker.gazetteer);
        self.tagger.tag(&linker.weights, text, &linker.gazetteer, &matches.list, spans);
        if spans.is_empty() {
            return;
        }
        senses.read(linker, text, spans, geotag);
        let has_facilities = identify_facilities(linker, spans, senses);
        if apply_local_corrections(linker, spans, senses) || has_facilities {
            senses.read(linker, text, spans, geotag);
        }
        self.masked.read(text, spans);
        self.setting.read(&linker.regions, text, spans, senses);
    }

    /// Settles the municipality, each span's meaning and the anchor.
    fn conclude(&mut self, linker: &Linker, finding: &mut Finding) {
        let (regions, setting, senses) = (&linker.regions, &self.setting, &self.senses);
        let named = setting.named.iter().filter(|&(outcome, _)| !regions.is_abroad(outcome));
        let at_home = (setting.unnamed + named.clone().map(|each| each.1).sum::<f64>())
            .max(f64::MIN_POSITIVE);
        finding.named = named.map(|(region, excess)| (region, excess / at_home)).collect();
        finding.abroad = setting.abroad as f32;
        finding.country = setting.likeliest(regions, true).map(|(country, _)| country);
        let region = setting.likeliest(regions, false);
        if let Some((region, _)) =
            region.filter(|&(_, probability)| probability > LEAST_FOR_A_TOWN * at_home)
        {
            let gains = setting.pointers.iter().enumerate().map(|(at, p)| (p.gain, senses.of(at)));
            finding.municipality = self.vote.settle(gains, region, regions.prior(region));
        }

        self.judge.survey(&self.spans, senses);
        finding.verdicts.reserve_exact(self.spans.len());
        for (at, (span, &context)) in self.spans.iter().zip(&self.reader.contexts).enumerate() {
            let mut verdict = unjudged(&self.text, span, context);
            let pointing = setting.pointing(regions, at);
            self.judge.judge(
                linker,
                (span, senses.of(at)),
                pointing,
                finding.municipality,
                &mut verdict,
            );
            finding.verdicts.push(verdict);
        }
        finding.outcome =
            if setting.abroad >= 0.5 { finding.country } else { region.map(|best| best.0) };
        finding.anchor = finding.outcome.and_then(|outcome| {
            let municipality = if regions.is_abroad(outcome) { 0 } else { finding.municipality };
            anchor::choose(&linker.gazetteer, &finding.verdicts, senses, (outcome, municipality))
        });
        place_the_rest(
            linker,
            &mut finding.verdicts,
            &senses.joints,
            finding.municipality,
            setting,
        );
    }

    /// The code points of each number beside what may be an address, and of written coordinates.
    fn house_numbers(&self, linker: &Linker) -> Vec<Range<usize>> {
        let (text, gazetteer) = (&self.text, &linker.gazetteer);
        // A match that the tagger passed over still counts, since a doubt is no reason to show it.
        let number_after = |found: &Match| {
            let profile = (found.name != NO_NAME).then(|| gazetteer.profile(found.name));
            let is_town = match found.source {
                Source::Coordinates => return Some(found.span.clone()),
                Source::Unlisted(kind) if kind.level <= Level::Town => kind.level == Level::Town,
                Source::Address => profile?.has(Level::Town) || profile?.has(Level::GridStreet),
                Source::Name if profile?.has(Level::Prefecture) => return None,
                Source::Name if profile?.reaches(Level::Town) && found.span.len() > 1 => {
                    profile?.has(Level::Town) && self.is_tagged(found)
                }
                _ => return None,
            };
            house_number::after(&text.folded, found.span.end, is_town)
                .or_else(|| is_town.then(|| house_number::set_off(&text.folded, found.span.end))?)
        };
        let with_further = |first: Range<usize>| {
            let further = house_number::further(&text.folded, first.end);
            [first].into_iter().chain(further).map(|span| text.origin(span))
        };
        let leading =
            text.numbers.iter().filter_map(|&at| house_number::leading(text, gazetteer, at));
        let following = self.matches.list.iter().filter_map(number_after).flat_map(with_further);
        following.chain(leading.map(|span| text.origin(span))).collect()
    }

    fn is_tagged(&self, found: &Match) -> bool {
        self.spans.binary_search_by_key(&found.span.end, |span| span.found.span.end).is_ok()
    }
}

/// Links unlisted names to the facilities of the municipalities in view. Says if any was linked.
fn identify_facilities(linker: &Linker, spans: &mut [Span], senses: &Senses) -> bool {
    let may_be_listed = |span: &Span| !span.found.source.is_listed() && span.found.name != NO_NAME;
    if !spans.iter().any(may_be_listed) {
        return false;
    }
    let listed = (0..spans.len()).filter(|&at| spans[at].found.source.is_listed());
    let sure = listed.flat_map(|at| {
        let chance = spans[at].chance;
        senses.of(at).iter().filter(move |sense| chance * sense.probability > 0.5)
    });
    let mut named: Vec<u16> = sure.map(|sense| sense.municipality).filter(|&c| c != 0).collect();
    named.sort_unstable();
    named.dedup();
    let in_view = if named.is_empty() { &linker.regions.near_municipalities } else { &named };
    let mut has_changed = false;
    for span in spans.iter_mut().filter(|span| may_be_listed(span)) {
        if let Some(found) = facility::in_one_of(&linker.gazetteer, &span.found, in_view) {
            (span.found, span.chance, has_changed) = (found, 1.0, true);
        }
    }
    has_changed
}

/// Drops the spans that a correction rules out where the text's other names lie. Says if any went.
fn apply_local_corrections(linker: &Linker, spans: &mut Vec<Span>, senses: &Senses) -> bool {
    let is_correctable = |span: &Span| is_ruled_out(linker, &span.found, |_| true);
    if !spans.iter().any(is_correctable) {
        return false;
    }
    let others =
        (0..spans.len()).filter(|&at| spans[at].is_reported() && !is_correctable(&spans[at]));
    let mut outcomes: Vec<_> = others.map(|at| senses.subjects[at].outcome).collect();
    let most = linker.regions.closest();
    outcomes.extend(
        (0..)
            .zip(&linker.regions.list)
            .filter(|r| most > 1.0 && r.1.closeness == most)
            .map(|r| r.0),
    );
    outcomes.sort_unstable();
    let is_about = |site: Site| {
        let regions = &linker.regions.of_prefecture[site.prefecture_index()];
        regions.iter().any(|(region, _)| outcomes.binary_search(region).is_ok())
    };
    let before = spans.len();
    spans.retain(|span| !is_ruled_out(linker, &span.found, is_about));
    spans.len() < before
}

/// A span's verdict, without its meanings.
fn unjudged(text: &Text, span: &Span, context: Context) -> Verdict {
    let Match { source, name, .. } = span.found;
    let origin = text.origin(span.found.span.clone());
    Verdict {
        start: origin.start as u32,
        end: origin.end as u32,
        surface: text.written[origin].iter().collect(),
        source,
        name,
        name_type: span.name_type,
        chance: span.chance,
        is_reported: span.is_reported(),
        context,
        relevance: 0.0,
        choices: Vec::new(),
        shares: Vec::new(),
        offset: offset::after(&text.folded, span.found.span.end),
    }
}
