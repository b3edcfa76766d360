//! From texts to mentions.

use std::ops::Range;
use std::sync::Arc;

use super::Names;
use super::context::{Context, Cues, Feature};
use super::fold::{fold, fold_kanji};
use super::tags::{Tag, Token, read_tokens};
use crate::Result;
use crate::error::ensure;
use crate::text::{Batch, Normalized};

/// The characters on each side of a match that MeCab sees.
const MARGIN: usize = 3;
/// Overlapping windows are joined up to this length.
const MAX_WINDOW: usize = 256;
/// A name this long, unless all kana, is no accident and needs no tagging.
const SURE_LENGTH: usize = 4;

/// Matches names and describes their context.
pub struct Finder {
    names: Arc<Names>,
    /// Whether each name has candidates. One that has none only hides the names inside it.
    places: Vec<bool>,
    surnames: Vec<bool>,
    before: Cues,
    after: Cues,
    tags: Vec<Tag>,
}

/// A name in a text.
#[derive(Clone)]
pub(super) struct Mention {
    /// Characters of the normalised text.
    span: Range<usize>,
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
    chars: Vec<char>,
    matches: Vec<Mention>,
    windows: Vec<Range<usize>>,
    /// Where each text's characters, matches and windows start, and where the last one's end.
    bounds: Vec<[usize; 3]>,
}

impl Scan {
    /// The pieces of text that MeCab must tag.
    pub fn windows(&self) -> impl ExactSizeIterator<Item = String> {
        self.windows.iter().map(|window| self.chars[window.clone()].iter().collect())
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
    /// Takes two flags for each name, the cues on each side, and a tag for each of MeCab's ids.
    pub fn new(
        names: Arc<Names>,
        (places, surnames): (Vec<bool>, Vec<bool>),
        [before, after]: [(&str, &[u8]); 2],
        tags: &[u8],
    ) -> Result<Self> {
        ensure!(
            places.len() == names.count && surnames.len() == names.count,
            "each name",
            "needs its flags"
        );
        let (before, after) = (Cues::new(before.0, before.1)?, Cues::new(after.0, after.1)?);
        let tags = tags.iter().copied().map(Tag::from_code).collect();
        Ok(Self { names, places, surnames, before, after, tags })
    }

    pub(super) fn names(&self) -> usize {
        self.names.count
    }

    /// Finds every match, overlapping ones included. Each thread gives one scan.
    pub fn scan(&self, texts: &Batch, threads: usize) -> Vec<Scan> {
        texts.map(threads, |run| self.scan_run(texts, run))
    }

    fn scan_run(&self, texts: &Batch, run: Range<usize>) -> Scan {
        let mut scan = Scan { run: run.clone(), bounds: vec![[0; 3]], ..Scan::default() };
        let (mut text, mut folded) = (Normalized::default(), Vec::new());
        for index in run {
            text.read(texts.chars(index)).blank_contacts();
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
                    let window = start.saturating_sub(MARGIN)..folded.len().min(end + MARGIN);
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
        let [chars, matches, windows] =
            [0, 1, 2].map(|part| scan.bounds[index][part]..scan.bounds[index + 1][part]);
        tokens.clear();
        for (window, output) in scan.windows[windows.clone()].iter().zip(&tagged[windows]) {
            read_tokens(&scan.chars, window.clone(), output, &self.tags, tokens);
        }
        mentions.clear();
        for found in &scan.matches[matches] {
            let sure = found.context.has(Feature::Untagged);
            let context =
                if sure { Some(found.context) } else { Context::tagged(&found.span, tokens) };
            let Some(context) = context else { continue };
            let mention = Mention { context, ..found.clone() };
            match mentions.last_mut().filter(|last| last.span.end > found.span.start) {
                Some(last) if last.span.len() < found.span.len() => *last = mention,
                Some(_) => {}
                None => mentions.push(mention),
            }
        }
        mentions.retain(|mention| self.places[mention.name as usize]);
        for at in 1..mentions.len() {
            let between = &scan.chars[mentions[at - 1].span.end..mentions[at].span.start];
            for mention in &mut mentions[at - 1..=at] {
                mention.context.set(Feature::Chained, matches!(between, [] | ['の' | '・']));
            }
        }
        for Mention { span, name, context, .. } in mentions.iter_mut() {
            self.before.mark(fold(&scan.chars[chars.start..span.start]).rev(), context);
            self.after.mark(fold(&scan.chars[span.end..chars.end]), context);
            let placed = [Feature::Here, Feature::Locative, Feature::Away, Feature::Clipped]
                .iter()
                .any(|&f| context.has(f));
            context.set(Feature::UnplacedSurname, self.surnames[*name as usize] && !placed);
        }
        mentions.retain(|mention| !mention.context.has(Feature::Person));
    }
}

fn is_sure(name: &[char]) -> bool {
    let kana = |c: &char| ('ぁ'..='ー').contains(c);
    name.iter().all(char::is_ascii) || (name.len() >= SURE_LENGTH && !name.iter().all(kana))
}
