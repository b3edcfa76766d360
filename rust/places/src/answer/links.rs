//! What the linker found in a batch of texts.

use std::ops::Range;
use std::sync::Arc;

use super::{Mention, Place};
use crate::dialect::Found;
use crate::linker::Linker;
use crate::posterior::anchor::Anchor;
use crate::posterior::verdict::Verdict;
use crate::regions::Outcome;

/// Keeps the logarithm of a lift finite.
const LEAST_LIFT: f64 = 1e-9;

/// What was found in one text.
#[derive(Default)]
pub(crate) struct Finding {
    /// Each span, also those too weak to report.
    pub verdicts: Vec<Verdict>,
    /// If it is not abroad, what each named region has beyond its prior's share of the rest.
    pub named: Vec<(Outcome, f64)>,
    pub abroad: f32,
    pub country: Option<Outcome>,
    /// Its likeliest named region, or its country if it is probably abroad.
    pub outcome: Option<Outcome>,
    /// The code of the municipality that its names settle in that region, or 0.
    pub municipality: u16,
    pub anchor: Option<Anchor>,
    pub dialect: Vec<Found>,
    /// The code points of its house numbers and written coordinates.
    pub house_numbers: Vec<Range<usize>>,
}

/// The results for a batch. Texts are named by their positions in it.
pub struct Links {
    linker: Arc<Linker>,
    findings: Vec<Option<Box<Finding>>>,
}

impl Links {
    pub(crate) fn new(linker: Arc<Linker>, findings: Vec<Option<Box<Finding>>>) -> Self {
        Self { linker, findings }
    }

    /// The positions of the texts.
    pub fn texts(&self) -> Range<usize> {
        0..self.findings.len()
    }

    /// One text's mentions, in order.
    pub fn mentions(&self, text: usize) -> impl Iterator<Item = Mention<'_>> {
        self.spans(text).filter(|mention| mention.verdict.is_reported)
    }

    /// The same, with the spans that are more likely no names.
    pub fn spans(&self, text: usize) -> impl Iterator<Item = Mention<'_>> {
        let verdicts = self.finding(text).into_iter().flat_map(|finding| &finding.verdicts);
        verdicts.map(move |verdict| Mention { linker: &self.linker, verdict, row: text })
    }

    /// Where a text is set, if its answer is this region.
    pub fn place(&self, text: usize, region: usize) -> Place<'_> {
        let outcome = (region < self.linker.regions.list.len()).then_some(region as Outcome);
        Place::new(&self.linker, self.finding(text), outcome)
    }

    /// Where it is set, if its answer is abroad.
    pub fn place_abroad(&self, text: usize) -> Place<'_> {
        Place::new(&self.linker, self.finding(text), self.finding(text).and_then(|f| f.country))
    }

    /// The probability that a text is set abroad.
    pub fn abroad(&self, text: usize) -> f32 {
        self.finding(text).map_or(0.0, |finding| finding.abroad)
    }

    /// Whether a text has a mention that points to a region or abroad.
    pub fn has_evidence(&self, text: usize) -> bool {
        let points = |mention: Mention| !mention.verdict.shares.is_empty();
        self.abroad(text) >= 0.5 || self.mentions(text).any(points)
    }

    /// For each text and region: the log of its probability over its prior, if it is not abroad.
    pub fn log_lifts(&self) -> Vec<f32> {
        let regions = &self.linker.regions.list;
        let mut lifts = vec![0.0; self.findings.len() * regions.len()];
        for (finding, row) in self.findings.iter().zip(lifts.chunks_mut(regions.len())) {
            let Some(Finding { named, .. }) = finding.as_deref().filter(|f| !f.named.is_empty())
            else {
                continue;
            };
            let unnamed =
                (1.0 - named.iter().map(|&(_, excess)| excess).sum::<f64>()).max(LEAST_LIFT);
            row.fill(unnamed.ln() as f32);
            for &(region, excess) in named {
                let region = usize::from(region);
                row[region] = (unnamed + excess / regions[region].prior).ln() as f32;
            }
        }
        lifts
    }

    /// Each dialect form: its text, its start and end in code points, and its number.
    pub fn dialect(&self) -> impl Iterator<Item = Found> {
        self.texts().flat_map(|text| {
            let forms = self.finding(text).into_iter().flat_map(|finding| &finding.dialect);
            forms.map(move |&[_, start, end, form]| [text as u32, start, end, form])
        })
    }

    pub(crate) fn finding(&self, text: usize) -> Option<&Finding> {
        self.findings[text].as_deref()
    }
}
