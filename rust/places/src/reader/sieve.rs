//! A first look at each unlisted match, which spares the span tagger most of them.
//!
//! Most spans that end as a name does are everyday words, such as 水道 and 部屋. A few features
//! tell those, and their weights fit in the processor's cache.

use super::features::{Features, Model, key};
use crate::matchers::{Match, Source};
use crate::text::Text;
use crate::text::script::Script;

/// A match with lower log odds of being a name is dropped.
const HOPELESS: f32 = -5.5;

/// Whether a match deserves the tagger's attention.
pub(crate) fn passes(
    model: &impl Model<1>,
    text: &Text,
    found: &Match,
    features: &mut Features,
) -> bool {
    found.source.is_listed() || {
        describe(text, found, features);
        model.score(features)[0] > HOPELESS
    }
}

/// Replaces `features` with those of an unlisted match.
pub(crate) fn describe(text: &Text, found: &Match, features: &mut Features) {
    let (start, end, chars) = (found.span.start, found.span.end, &text.folded[found.span.clone()]);
    let kind = if let Source::Unlisted(kind) = found.source { kind.keys[0] } else { 0 };
    let script = |at: usize| text.script(at) as u64;
    let has_hiragana = text.scripts[start..end].contains(&Script::Hiragana);
    features.clear();
    features.add(key!("kind", kind, chars.len().min(6) as u64, script(start), has_hiragana));
    features.add(key!(
        "edges",
        kind != 0,
        script(start.wrapping_sub(1)),
        script(start),
        script(end)
    ));
    features.add(key!("next", chars[chars.len() - 1], text.sign(end)));
    features.add(chars.iter().fold(key!("whole"), |key, &c| key.with(c)));
    features.add_prefixes(key!("first"), chars.iter().copied().take(2));
    features.add_prefixes(key!("last"), chars.iter().rev().copied().take(3));
    let leads = text.hits_at(start).last().map_or(0, |hit| hit.length.min(3));
    features.add(key!("listed start", kind != 0, leads as u64, script(start)));
}
