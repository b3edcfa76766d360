//! What the span tagger sees of a match: its characters, those around it, and the gazetteer.

use super::features::{Features, bucket, key};
use crate::gazetteer::{Gazetteer, Hit, Level, Profile};
use crate::matchers::{Match, NO_NAME, Source, unlisted};
use crate::text::Text;
use crate::text::script::Script;

/// How far back the start of the name before a match is looked for.
const LONGEST_NEIGHBOUR: usize = 8;
/// Names with more meanings than this are not checked against their neighbours.
const MOST_MEANINGS: usize = 64;

/// Replaces `features` with those of a match. An address has none: only a rival can overrule it.
pub(crate) fn describe(text: &Text, gazetteer: &Gazetteer, found: &Match, features: &mut Features) {
    let mut span = Span { text, gazetteer, found, standing: 0, features };
    span.features.clear();
    if let Source::Address = found.source {
        return;
    }
    span.standing = span.standing();
    span.add_spelling();
    span.add_context();
    span.add_neighbours();
    match found.source {
        Source::Name => span.add_listing(),
        Source::Unlisted(_) | Source::Compound => span.add_make_up(),
        _ => {}
    }
}

/// How well known a name is, and what else it may be, as a small number.
fn standing_of(profile: &Profile) -> u64 {
    let doubt = if profile.is_word { 3 } else { profile.surname.min(2) };
    let fame = profile.best.map_or(0, |_| 1 + profile.fame.saturating_sub(2).min(6) / 2);
    (4 * fame + doubt).into()
}

struct Span<'a> {
    text: &'a Text,
    gazetteer: &'a Gazetteer,
    found: &'a Match,
    /// Its source, and for a short name its [`standing_of`]. Context counts differently for each.
    standing: u64,
    features: &'a mut Features,
}

impl Span<'_> {
    fn standing(&self) -> u64 {
        let Match { span, source, name, .. } = self.found;
        let Source::Name = source else { return 100 + source.key() };
        let profile = self.gazetteer.profile(*name);
        let is_long = span.len() > 3 && self.text.script(span.end - 1) == Script::Kanji;
        if is_long || profile.is_official { 99 } else { standing_of(profile) }
    }

    fn add_spelling(&mut self) {
        let Self { text, found, standing, features, .. } = self;
        let signs = found.span.clone().map(|at| text.sign(at));
        let (length, source) = (found.span.len().min(9) as u64, found.source.key());
        let scripts = text.scripts[found.span.clone()].chunk_by(|a, b| a == b).take(5);
        let shape = scripts.fold(key!("shape", source), |key, run| key.with(run[0] as u64));
        let whole = signs.clone().fold(key!("whole"), |key, c| key.with(c));
        features.add(key!("source", source));
        features.add(key!("standing", *standing));
        features.add(shape);
        features.add(shape.with(length).with(*standing));
        features.add(whole);
        features.add(whole.with(text.sign(found.span.end)));
        features.add_prefixes(key!("first", source), signs.clone().take(2));
        features.add_prefixes(key!("last", source), signs.rev().take(3));
    }

    fn add_context(&mut self) {
        let Self { text, found, standing, features, .. } = self;
        let (start, end, standing) = (found.span.start, found.span.end, *standing);
        let [l1, l2, l3] = [1, 2, 3].map(|back| text.sign(start.wrapping_sub(back)));
        let [r1, r2, r3, r4] = [0, 1, 2, 3].map(|on| text.sign(end + on));
        let (first, last) = (text.sign(start), text.sign(end - 1));
        features.add_prefixes(key!("left"), [l1, l2, l3]);
        features.add_prefixes(key!("right"), [r1, r2, r3, r4]);
        features.add(key!("standing, left", standing, l1));
        features.add_prefixes(key!("standing, right", standing), [r1, r2]);
        // Characters on both sides of an edge show whether it cuts a word.
        features.add_prefixes(key!("across start", first), [l1, l2]);
        features.add_prefixes(key!("across end", last), [r1, r2]);
        features.add(key!("across start, deep", l1, first, text.sign(start + 1)));
        features.add(key!("across end, deep", text.sign(end.wrapping_sub(2)), last, r1));

        let script = |at: usize| text.script(at) as u64;
        let (before, after) = (script(start.wrapping_sub(1)), script(end));
        features.add(key!("scripts at start", standing, before, script(start)));
        features.add(key!("scripts at end", standing, script(end - 1), after, script(end + 1)));
        features.add(key!("scripts around", standing, before, after));
        // A title comes after the given name, and a particle after the compound.
        let run = (end..end + 4).take_while(|&at| text.script(at).is_of_nouns()).count();
        if run > 0 {
            let beyond = [end + run, end + run + 1].map(|at| text.sign(at));
            let is_surname = standing < 99 && !standing.is_multiple_of(4);
            features.add(key!("second", is_surname, r2, r3));
            features.add(key!("third", is_surname, r3, r4));
            features.add_prefixes(key!("beyond the run", is_surname, run as u64), beyond);
        }
    }

    /// The names just before and after it, as in a list or an address.
    fn add_neighbours(&mut self) {
        let (text, span) = (self.text, &self.found.span);
        let is_joint = |at: usize| {
            matches!(
                text.sign(at),
                'の' | '、' | '・' | ' ' | 'と' | 'や' | ',' | '-' | '―' | '~' | '〜' | '→'
            )
        };
        let is_name = |hit: &&Hit| hit.length > 1 && self.gazetteer.profile(hit.name).fame >= 3;
        let (left, right) = (is_joint(span.start.wrapping_sub(1)), is_joint(span.end));
        let earlier = text.hits_in(span.start.saturating_sub(LONGEST_NEIGHBOUR)..span.start).iter();
        let before =
            earlier.filter(|hit| hit.end() + usize::from(left) == span.start).find(is_name);
        let after = text.hits_at(span.end + usize::from(right)).iter().rev().find(is_name);
        let joints = [left.then(|| text.sign(span.start - 1)), right.then(|| text.sign(span.end))];
        for (side, (neighbour, joint)) in [before, after].into_iter().zip(joints).enumerate() {
            let Some(neighbour) = neighbour else { continue };
            let profile = self.gazetteer.profile(neighbour.name);
            let key =
                key!("neighbour", side as u64, joint.unwrap_or('\0'), self.found.source.key());
            self.features.add(key.with(profile.is_official).with(profile.surname > 1));
            self.features.add(key!("beside a name", side as u64, joint.is_some(), self.standing));
            if profile.reaches(Level::Ward) && self.lies_in(neighbour.name) {
                self.features.add(key!(
                    "inside its neighbour",
                    side as u64,
                    self.found.source.key()
                ));
            }
        }
    }

    fn lies_in(&self, outer: u32) -> bool {
        let (gazetteer, name) = (self.gazetteer, self.found.name);
        let Some(outer) = gazetteer.profile(outer).best.filter(|_| name != NO_NAME) else {
            return false;
        };
        let mut meanings = gazetteer.spelled(name).iter().take(MOST_MEANINGS);
        meanings.any(|inner| gazetteer.is_inside(inner.entity, outer.entity))
    }

    /// What the gazetteer says of a listed name.
    fn add_listing(&mut self) {
        let Self { text, gazetteer, found, features, .. } = self;
        let (profile, span) = (gazetteer.profile(found.name), &found.span);
        let Some(best) = profile.best else { return };
        let ([kind, group], form) = (gazetteer.kind(best.entity).keys, best.form as u64);
        let (length, script) = (span.len().min(7) as u64, text.script(span.start) as u64);
        let is_abroad = gazetteer.country(best.entity).is_some();
        features.add(key!("kind", kind));
        features.add(key!("type", gazetteer.kind(best.entity).name_type as u64, length));
        features.add(key!("group, form", group, form, length));
        features.add(key!("group, fame", group, profile.fame));
        features.add(key!("fame, length", profile.fame / 2, length, script, is_abroad));
        features.add(key!("surname", profile.surname, profile.fame / 2));
        features.add(key!(
            "namesakes",
            bucket(gazetteer.spelled(found.name).len()),
            profile.fame / 3
        ));
        features.add(key!("group, next", group, form, text.sign(span.end)));
        features.weigh(key!("fame"), f32::from(profile.fame) / 4.0 - 1.0);
        if script == Script::Latin as u64 {
            features.add(key!("in a hashtag", text.is_in_hashtag(span.start)));
        }
    }

    /// What an unlisted name is made of.
    fn add_make_up(&mut self) {
        let Self { text, gazetteer, found, features, .. } = self;
        let span = found.span.clone();
        let stem = span.start..span.end - unlisted::ending_length(&text.folded[span.clone()]);
        let ending = (stem.end..span.end).fold(key!("ending"), |key, at| key.with(text.sign(at)));
        let [kind, group] =
            if let Source::Unlisted(kind) = found.source { kind.keys } else { [0; 2] };
        let stem_script = text.script(stem.end.wrapping_sub(1)) as u64;
        features.add(key!("unlisted kind", kind));
        features.add(ending.with(stem.len().min(6) as u64).with(stem_script));
        features.add(key!("before the ending", text.sign(stem.end.wrapping_sub(1)), group));

        let counts = |hit: &&Hit| hit.length > 1 && gazetteer.profile(hit.name).stands_alone();
        let inside =
            text.hits_in(span.clone()).iter().filter(counts).filter(|h| h.end() <= span.end);
        let longest = inside.clone().max_by_key(|hit| hit.length);
        let fit = longest.map_or(0, |hit| {
            1 + u64::from(hit.start == span.start)
                + 2 * u64::from(hit.end() == stem.end)
                + 4 * u64::from(hit.end() == span.end)
        });
        let profile = longest.map(|hit| *gazetteer.profile(hit.name)).unwrap_or_default();
        let inner_group = profile.best.map_or(0, |best| gazetteer.kind(best.entity).keys[1]);
        features.add(ending.with(fit).with(profile.fame >= 5));
        features.add(key!("inner name", group, fit, standing_of(&profile)));
        features.add(key!(
            "inner group",
            inner_group,
            fit,
            profile.is_official,
            found.source.key()
        ));
        if found.name != NO_NAME {
            features.add(key!("also listed", standing_of(gazetteer.profile(found.name))));
        }
        // Pairs of characters tell a name from a phrase, and a foreign town from a loanword.
        for at in span.start + 1..stem.end {
            features.weigh(key!("inner pair", text.sign(at - 1), text.sign(at)), 0.5);
            if text.script(at) != text.script(at - 1) && !text.script(at).is_of_nouns() {
                features.add(key!("inner joint", text.sign(at), text.script(at + 1) as u64));
            }
        }
    }
}
