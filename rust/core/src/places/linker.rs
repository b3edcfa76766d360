//! Runs the steps from the matches in a batch of texts to its links.

use super::cues::Cues;
use super::evidence::Evidence;
use super::finder::{Finder, Scan};
use super::knowledge::Knowledge;
use super::links::Links;
use super::posterior::Posterior;
use super::report::Reporter;
use crate::error::ensure;
use crate::{Result, parallel};

/// Weighs mentions against each other.
pub struct Linker {
    /// Finds the mentions.
    pub finder: Finder,
    cues: Cues,
    knowledge: Knowledge,
}

impl Linker {
    /// Checks that the tables refer only to what exists.
    pub fn new(finder: Finder, cues: Cues, knowledge: Knowledge) -> Result<Self> {
        knowledge.check(finder.atlas.names.count, finder.atlas.entities().len())?;
        Ok(Self { finder, cues, knowledge })
    }

    /// Links the scans of this linker's finder, given MeCab's output for each of their windows.
    ///
    /// With `trace`, the links also list every reading that was weighed, for fitting the weights.
    pub fn link(&self, scans: &[Scan], mut tagged: &[&str], trace: bool) -> Result<Links> {
        let windows = scans.iter().map(|scan| scan.windows().len());
        ensure!(tagged.len() == windows.clone().sum(), "MeCab", "did not tag every window");
        let parts = windows.map(|count| tagged.split_off(..count).unwrap_or_default());
        let link = |(scan, tagged)| self.link_run(scan, tagged, trace);
        let runs = parallel::map(scans.iter().zip(parts), link);
        Ok(runs.into_iter().reduce(Links::joined).unwrap_or_default())
    }

    fn link_run(&self, scan: &Scan, tagged: &[&str], trace: bool) -> Links {
        let mut reporter =
            Reporter::new(&self.knowledge, &self.finder.atlas, scan.run.len(), trace);
        let (mut tokens, mut mentions) = (Vec::new(), Vec::new());
        let (mut evidence, mut posterior) = (Evidence::default(), Posterior::default());
        for (index, text) in scan.run.clone().enumerate() {
            self.finder.mentions(scan, index, tagged, &mut tokens, &mut mentions);
            if mentions.is_empty() {
                reporter.add_silent();
                continue;
            }
            self.cues.describe(&scan.chars, scan.text(index), &tokens, &mut mentions);
            evidence.read(&self.knowledge, &scan.chars, &mentions);
            posterior.infer(&self.knowledge, &evidence);
            reporter.add(text, &mentions, &evidence, &posterior);
        }
        reporter.links
    }
}
