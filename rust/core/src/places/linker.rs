//! Runs the steps from a batch of texts to its links.

use std::ops::Range;
use std::sync::Arc;

use super::cues::Cues;
use super::dialect::Dialect;
use super::evidence::Evidence;
use super::finder::{Finder, Scan};
use super::knowledge::Knowledge;
use super::links::Links;
use super::posterior::Posterior;
use super::report::Reporter;
use crate::Result;
use crate::text::Batch;

/// Finds mentions, and weighs them against each other.
pub struct Linker {
    finder: Finder,
    dialect: Arc<Dialect>,
    cues: Cues,
    knowledge: Knowledge,
}

impl Linker {
    /// Checks that the tables refer only to what exists.
    pub fn new(
        finder: Finder,
        dialect: Arc<Dialect>,
        cues: Cues,
        knowledge: Knowledge,
    ) -> Result<Self> {
        knowledge.check(finder.atlas.names.count, finder.atlas.entities().len())?;
        Ok(Self { finder, dialect, cues, knowledge })
    }

    /// Links a batch. `tag` gives MeCab's output for each of some pieces of text.
    ///
    /// MeCab serves one thread at a time. So the threads take short runs of texts, and while one
    /// has its run tagged, the others do the steps before and after.
    ///
    /// With `trace`, the links also list every reading that was weighed, for fitting the weights.
    pub fn link<E: Send>(
        &self,
        texts: &Batch,
        tag: impl Fn(Vec<String>) -> Result<Vec<String>, E> + Sync,
        threads: usize,
        trace: bool,
    ) -> Result<Links, E> {
        let runs = texts.map_short_runs(threads, |run| {
            let scan = self.finder.scan(texts, &self.dialect, run.clone());
            let windows = scan.windows();
            let count = windows.len();
            let tagged = if count == 0 { Vec::new() } else { tag(windows)? };
            assert_eq!(tagged.len(), count, "MeCab did not tag every window");
            Ok(self.link_run(run, scan, &tagged, trace))
        })?;
        Ok(runs.into_iter().reduce(Links::joined).unwrap_or_default())
    }

    fn link_run(&self, run: Range<usize>, scan: Scan, tagged: &[String], trace: bool) -> Links {
        let mut reporter = Reporter::new(&self.knowledge, &self.finder.atlas, run.len(), trace);
        let (mut tokens, mut mentions) = (Vec::new(), Vec::new());
        let (mut evidence, mut posterior) = (Evidence::default(), Posterior::default());
        self.cues.roles.with_reader(|roles| {
            for (index, text) in run.enumerate() {
                self.finder.mentions(&scan, index, tagged, &mut tokens, &mut mentions);
                if mentions.is_empty() {
                    reporter.add_silent();
                    continue;
                }
                self.cues.describe(roles, &scan.chars, scan.text(index), &tokens, &mut mentions);
                evidence.read(&self.knowledge, &scan.chars, &mentions);
                posterior.infer(&self.knowledge, &evidence);
                reporter.add(text, &mentions, &evidence, &posterior);
            }
        });
        Links { dialect: scan.dialect, ..reporter.links }
    }
}
