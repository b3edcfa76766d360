//! From texts to mentions.

use std::ops::Range;
use std::sync::Arc;

use super::atlas::{Atlas, Level, Point};
use super::context::{Context, Feature};
use super::dialect::{Dialect, Found};
use super::fold::{fold, fold_kanji};
use super::meaning::{Match, Meaning, Pattern};
use super::names::Hit;
use super::script::{is_kana, is_kanji, is_katakana, is_noun_letter};
use super::tags::{self, Tag, Token, read_tokens};
use super::{address, codes, coordinates};
use crate::Result;
use crate::error::ensure;
use crate::text::{Batch, Normalized, is_letter};

/// The characters on each side of a match that MeCab sees, unless a stop comes first.
const MARGIN: usize = 4;
/// Overlapping windows are joined up to this length.
const MAX_WINDOW: usize = 256;
/// A name this long, unless all kana, is no accident and needs no tagging.
const SURE_LENGTH: usize = 4;
/// The same for the whole name of a prefecture or municipality in kana.
const SURE_KANA_LENGTH: usize = 6;
/// A shorter name is not read across a space.
const SHORTEST_SPACED: usize = 3;

/// Matches names, addresses and codes.
pub struct Finder {
    pub(super) atlas: Arc<Atlas>,
    /// Whether each name has candidates. One that has none only hides the names inside it.
    places: Vec<bool>,
    /// Whether each name is well known, and is neither a word nor a surname.
    unmistakable: Vec<bool>,
    tags: Vec<Tag>,
}

/// A name in a text.
#[derive(Clone)]
pub(super) struct Mention {
    /// Characters of the normalised text.
    pub span: Range<usize>,
    /// Code points of the original.
    pub origin: Range<u32>,
    pub name: u32,
    pub context: Context,
    /// For an address or a code, all that it may mean. Empty for a name, which has its candidates.
    pub meanings: Vec<Meaning>,
}

impl Mention {
    /// What mentions that mean the same have in common.
    pub fn identity(&self) -> [u32; 3] {
        let first = self.meanings.first();
        let (entity, spot) = first.map_or((0, 0), |meaning| {
            let Point { lat, lon, .. } = meaning.point;
            (
                meaning.entity,
                lat.to_bits() ^ lon.to_bits().rotate_left(16) ^ meaning.share.to_bits(),
            )
        });
        [self.name, entity, spot]
    }

    /// Where it points if it means `entity`.
    pub fn point(&self, atlas: &Atlas, entity: u32) -> Point {
        match self.meanings.iter().find(|meaning| meaning.entity == entity) {
            Some(meaning) => meaning.point,
            None => atlas.point_as(entity, self.name),
        }
    }
}

/// The matches in a run of texts, waiting for MeCab.
#[derive(Default)]
pub(super) struct Scan {
    /// The normalised characters of the texts that have matches.
    pub(super) chars: Vec<char>,
    matches: Vec<Mention>,
    windows: Vec<Range<usize>>,
    /// Where each text's characters, matches and windows start, and where the last one's end.
    bounds: Vec<[usize; 3]>,
    /// The dialect forms of its texts.
    pub dialect: Vec<Found>,
}

impl Scan {
    /// The pieces of text that MeCab must tag.
    pub fn windows(&self) -> Vec<String> {
        let spelled = |window: &Range<usize>| {
            let mut string = String::with_capacity(3 * window.len());
            string.extend(&self.chars[window.clone()]);
            string
        };
        self.windows.iter().map(spelled).collect()
    }

    /// The range of `chars` that holds one of its texts.
    pub(super) fn text(&self, index: usize) -> Range<usize> {
        self.bounds[index][0]..self.bounds[index + 1][0]
    }

    /// Has MeCab tag the window around a match, as part of the last window if they overlap.
    fn ask(&mut self, window: Range<usize>, start: usize) {
        match self.windows.last_mut().filter(|last| window.start < last.end) {
            Some(last) if start - last.start < MAX_WINDOW => last.end = last.end.max(window.end),
            Some(last) => {
                let end = std::mem::replace(&mut last.end, start).max(window.end);
                self.windows.push(start..end);
            }
            None => self.windows.push(window),
        }
    }
}

impl Finder {
    /// Takes two flags for each name, and a tag for each of MeCab's ids.
    pub fn new(
        atlas: Arc<Atlas>,
        places: Vec<bool>,
        unmistakable: Vec<bool>,
        tags: &[u8],
    ) -> Result<Self> {
        ensure!(
            [places.len(), unmistakable.len()] == [atlas.names.count; 2],
            "each name",
            "needs its flags"
        );
        Ok(Self {
            atlas,
            places,
            unmistakable,
            tags: tags.iter().copied().map(Tag::from_code).collect(),
        })
    }

    /// Finds every match in a run of texts, overlapping ones included.
    pub(super) fn scan(&self, texts: &Batch, dialect: &Dialect, run: Range<usize>) -> Scan {
        let mut scan = Scan { bounds: vec![[0; 3]], ..Scan::default() };
        let (mut text, mut folded) = (Normalized::default(), Vec::new());
        for index in run {
            text.read(texts.chars(index)).blank_contacts();
            dialect.find(&text, index, &mut scan.dialect);
            folded.clear();
            folded.extend(fold(&text.chars));
            let found = scan.matches.len();
            self.scan_text(&text, &folded, &mut scan);
            if scan.matches.len() > found {
                scan.chars.extend(fold_kanji(&text.chars));
            }
            scan.bounds.push([scan.chars.len(), scan.matches.len(), scan.windows.len()]);
        }
        scan
    }

    fn scan_text(&self, text: &Normalized, folded: &[char], scan: &mut Scan) {
        let (atlas, base) = (&*self.atlas, scan.chars.len());
        let mention = |span: Range<usize>, name, context, meanings| {
            let origin = text.origin(span.clone());
            Mention { span: base + span.start..base + span.end, origin, name, context, meanings }
        };
        let mut hits = Vec::new();
        // Where the sure matches so far end, and where all of them do. Nothing inside a sure match
        // can win, so it need not be tagged.
        let (mut covered, mut named) = (0, 0);
        for start in (0..folded.len()).filter(|&start| !splits_latin(folded, start)) {
            atlas.names.hits(&folded[start..], &mut hits);
            if hits.is_empty() && !folded[start].is_ascii_digit() {
                continue;
            }
            // A town right after a municipality that it is not in is probably a namesake.
            let follows_unit =
                start == named && start > 0 && "市区町村".contains(folded[start - 1]);
            let is_clear = start >= named && !follows_unit;
            let pattern = (start >= covered).then(|| self.pattern(folded, start, &hits, is_clear));
            if let Some(Match { pattern, length, name, meanings }) = pattern.flatten() {
                let mut context = Context::default();
                context.set(Feature::Untagged, true);
                context.set(feature_of(pattern), true);
                (covered, named) = (start + length, named.max(start + length));
                scan.matches.push(mention(start..covered, name, context, meanings));
            }
            for hit in hits.iter().rev() {
                let span = start..start + hit.length;
                if span.end <= covered
                    || is_ending(&text.chars, &span)
                    || !self.is_match(folded, start, hit)
                {
                    continue;
                }
                if start >= covered {
                    named = named.max(span.end);
                }
                let mut context = Context::default();
                if self.is_sure(&text.chars[span.clone()], hit) {
                    context.set(Feature::Untagged, true);
                    covered = span.end;
                } else if self.unmistakable[hit.name as usize] && stands_apart(&text.chars, &span) {
                    // MeCab takes half of the linker's time, and would only agree.
                    context.set(Feature::Evident, true);
                    covered = span.end;
                } else {
                    let window = window(folded, span.clone());
                    scan.ask(base + window.start..base + window.end, base + start);
                }
                scan.matches.push(mention(span, hit.name, context, Vec::new()));
            }
        }
    }

    /// The address or code at `start`, unless a name in the tables is at least as long.
    fn pattern(&self, text: &[char], start: usize, hits: &[Hit], is_clear: bool) -> Option<Match> {
        let (atlas, (before, rest)) = (&*self.atlas, text.split_at(start));
        let mut found = None;
        if rest[0].is_ascii_digit() {
            found =
                codes::read(atlas, before, rest).or_else(|| coordinates::read(atlas, before, rest));
        }
        let found = found.or_else(|| address::read(atlas, (before, rest), hits, is_clear))?;
        // Only an address says more than a name of its own length: 西新宿 in 西新宿2-8-1.
        let outdoes = |hit: &Hit| {
            let ties = hit.length == found.length && hit.name != found.name;
            (hit.length > found.length || ties) && self.is_match(text, start, hit)
        };
        (!hits.iter().any(outdoes)).then_some(found)
    }

    /// Whether a name that the text has at `start` may be a mention, or may hide those inside it.
    fn is_match(&self, text: &[char], start: usize, hit: &Hit) -> bool {
        let (levels, end) = (self.atlas.levels(hit.name), start + hit.length);
        let is_buried = hit.length == 1
            && (is_kanji(text.get(start.wrapping_sub(1))) || is_kanji(text.get(end)));
        levels.stands_alone()
            && (self.places[hit.name as usize] || hit.length >= 3)
            && !is_buried
            && !splits_latin(text, end)
            && (hit.gaps == 0 || self.spans_gaps(&text[start..], hit))
    }

    /// Whether a name with spaces in it is one name, as 和歌 山市 is, and not two words.
    fn spans_gaps(&self, text: &[char], hit: &Hit) -> bool {
        let (levels, letters) = (self.atlas.levels(hit.name), hit.length - hit.gaps);
        let (last, next) = (text.get(hit.length - 1), text.get(hit.length));
        let last_piece = self.atlas.names.prefixes(text[hit.last_piece..].iter().copied());
        let runs_on = last_piece.last().is_some_and(|(length, name)| {
            hit.last_piece + length > hit.length && self.places[name as usize]
        });
        let is_obscure = levels.has(Level::Town) || levels.has(Level::FormerMunicipality);
        let shortest = if levels.is_official() || !is_obscure { SHORTEST_SPACED } else { 5 };
        let ends_word = !is_kanji(next) && is_kanji(last) || letters >= SURE_KANA_LENGTH;
        self.places[hit.name as usize]
            && letters >= shortest
            && !runs_on
            && (ends_word || levels.is_official() && is_kanji(last))
    }

    /// Whether a name needs no tagging.
    fn is_sure(&self, name: &[char], hit: &Hit) -> bool {
        let is_long = if name.iter().all(|c| is_kana(Some(c)) || *c == '・') {
            name.len() >= SURE_KANA_LENGTH && self.atlas.levels(hit.name).is_official()
        } else {
            name.len() >= SURE_LENGTH
        };
        is_long
            || hit.gaps > 0
            || !self.places[hit.name as usize]
            || name.iter().all(char::is_ascii)
    }

    /// Replaces `mentions` with those of one text: the longest matches that are whole words.
    pub(super) fn mentions(
        &self,
        scan: &Scan,
        index: usize,
        tagged: &[String],
        tokens: &mut Vec<Token>,
        mentions: &mut Vec<Mention>,
    ) {
        let [matches, windows] =
            [1, 2].map(|part| scan.bounds[index][part]..scan.bounds[index + 1][part]);
        tokens.clear();
        for (window, output) in scan.windows[windows.clone()].iter().zip(&tagged[windows]) {
            read_tokens(&scan.chars, window.clone(), output, &self.tags, tokens);
        }
        mentions.clear();
        for found in &scan.matches[matches] {
            let sure = found.context.has_any(&[Feature::Untagged, Feature::Evident]);
            let context =
                if sure { Some(found.context) } else { tags::tagged(&found.span, tokens) };
            let Some(context) = context else { continue };
            let mention = Mention { context, ..found.clone() };
            match mentions.last_mut().filter(|last| last.span.end > found.span.start) {
                Some(last) if last.span.len() < found.span.len() => *last = mention,
                Some(_) => {}
                None => mentions.push(mention),
            }
        }
        mentions.retain(|m| !m.meanings.is_empty() || self.places[m.name as usize]);
    }
}

/// Whether a name in kanji or katakana has none of those beside it to make another word with.
fn stands_apart(chars: &[char], span: &Range<usize>) -> bool {
    chars[span.clone()].iter().all(|c| is_kanji(Some(c)) || is_katakana(c))
        && !chars[..span.start].last().is_some_and(|&c| is_noun_letter(c))
        && chars
            .get(span.end)
            .is_none_or(|&c| !is_letter(c) || "でにのはをへとがもかなや".contains(c))
}

/// Whether two hiragana go on from a word, as いの does in 多いので. That is grammar and no name.
fn is_ending(chars: &[char], span: &Range<usize>) -> bool {
    let follows_word = |&c: &char| is_letter(c) && !"はがのでにへとも".contains(c);
    matches!(chars[span.clone()], ['ぁ'..='ん', 'ぁ'..='ん'])
        && chars[..span.start].last().is_some_and(follows_word)
}

/// A match with enough of its clause for MeCab to read it well.
fn window(chars: &[char], span: Range<usize>) -> Range<usize> {
    let goes_on = |c: &&char| !matches!(c, '。' | '、' | '!' | '?');
    let before = chars[..span.start].iter().rev().take(MARGIN).take_while(goes_on).count();
    let after = chars[span.end..].iter().take(MARGIN).take_while(goes_on).count();
    span.start - before..span.end + after
}

/// Whether a position is inside a number or a word in Latin letters.
fn splits_latin(text: &[char], at: usize) -> bool {
    at > 0 && at < text.len() && text[at - 1..=at].iter().all(char::is_ascii_alphanumeric)
}

fn feature_of(pattern: Pattern) -> Feature {
    match pattern {
        Pattern::Address => Feature::Address,
        Pattern::Code => Feature::Code,
        Pattern::Facility => Feature::Facility,
    }
}
