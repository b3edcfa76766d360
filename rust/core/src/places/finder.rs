//! From texts to mentions.

use std::ops::Range;
use std::sync::Arc;

use super::context::{Context, Feature};
use super::dialect::{Dialect, Found};
use super::fold::{fold, fold_kanji};
use super::names::Names;
use super::tags::{self, Tag, Token, read_tokens};
use crate::Result;
use crate::error::ensure;
use crate::text::{Batch, Normalized};

/// The characters on each side of a match that MeCab sees, unless a stop comes first.
const MARGIN: usize = 5;
/// Overlapping windows are joined up to this length.
const MAX_WINDOW: usize = 256;
/// A name this long, unless all kana, is no accident and needs no tagging.
const SURE_LENGTH: usize = 4;

/// Matches names.
pub struct Finder {
    names: Arc<Names>,
    /// Whether each name has candidates. One that has none only hides the names inside it.
    places: Vec<bool>,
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
}

/// The matches in a run of texts, waiting for MeCab.
#[derive(Default)]
pub struct Scan {
    /// The positions of its texts in their batch.
    pub(super) run: Range<usize>,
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
    pub fn windows(&self) -> impl ExactSizeIterator<Item = String> {
        self.windows.iter().map(|window| self.chars[window.clone()].iter().collect())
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
    /// Takes whether each name has candidates, and a tag for each of MeCab's ids.
    pub fn new(names: Arc<Names>, places: Vec<bool>, tags: &[u8]) -> Result<Self> {
        ensure!(places.len() == names.count, "each name", "needs its flag");
        Ok(Self { names, places, tags: tags.iter().copied().map(Tag::from_code).collect() })
    }

    pub(super) fn names(&self) -> usize {
        self.names.count
    }

    /// Finds every match, overlapping ones included. Each thread gives one scan.
    pub fn scan(&self, texts: &Batch, dialect: &Dialect, threads: usize) -> Vec<Scan> {
        texts.map(threads, |run| self.scan_run(texts, dialect, run))
    }

    fn scan_run(&self, texts: &Batch, dialect: &Dialect, run: Range<usize>) -> Scan {
        let mut scan = Scan { run: run.clone(), bounds: vec![[0; 3]], ..Scan::default() };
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
        let base = scan.chars.len();
        let joined = |at: usize| {
            at > 0
                && at < folded.len()
                && folded[at - 1..=at].iter().all(char::is_ascii_alphanumeric)
        };
        let is_kanji = |at: usize| folded.get(at).is_some_and(|c| ('一'..='\u{9fff}').contains(c));
        let mut here = Vec::new();
        // Nothing inside a sure match can win, so it need not be tagged.
        let mut covered = 0;
        for start in (0..folded.len()).filter(|&start| !joined(start)) {
            here.extend(self.names.prefixes(folded[start..].iter().copied()));
            while let Some((length, name)) = here.pop() {
                let end = start + length;
                let place = self.places[name as usize];
                let buried = length == 1 && (is_kanji(start.wrapping_sub(1)) || is_kanji(end));
                if end <= covered || joined(end) || buried || (!place && length < 3) {
                    continue;
                }
                let mut context = Context::default();
                if !place || is_sure(&text.chars[start..end]) {
                    context.set(Feature::Untagged, true);
                    covered = end;
                } else {
                    let window = window(folded, start..end);
                    scan.ask(base + window.start..base + window.end, base + start);
                }
                let origin = text.origin(start..end);
                scan.matches.push(Mention {
                    span: base + start..base + end,
                    origin,
                    name,
                    context,
                });
            }
        }
    }

    /// Replaces `mentions` with those of one text: the longest matches that are whole words.
    pub(super) fn mentions(
        &self,
        scan: &Scan,
        index: usize,
        tagged: &[&str],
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
            let sure = found.context.has(Feature::Untagged);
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
        mentions.retain(|mention| self.places[mention.name as usize]);
    }
}

/// A match with enough of its clause for MeCab to read it well.
fn window(chars: &[char], span: Range<usize>) -> Range<usize> {
    let goes_on = |c: &&char| !matches!(c, '。' | '、' | '!' | '?');
    let before = chars[..span.start].iter().rev().take(MARGIN).take_while(goes_on).count();
    let after = chars[span.end..].iter().take(MARGIN).take_while(goes_on).count();
    span.start - before..span.end + after
}

fn is_sure(name: &[char]) -> bool {
    let kana = |c: &char| ('ぁ'..='ー').contains(c);
    name.iter().all(char::is_ascii) || (name.len() >= SURE_LENGTH && !name.iter().all(kana))
}
