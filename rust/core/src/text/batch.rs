//! Texts as the caller holds them.

use std::convert::Infallible;
use std::ops::Range;

use crate::error::ensure;
use crate::{Result, parallel};

/// The most characters in one text.
const MAX_LENGTH: usize = 100_000_000;

/// The threads finish together if each has several runs, of at least and at most these characters.
const RUNS_FOR_A_THREAD: usize = 4;
const SHORT_RUN: (usize, usize) = (1 << 11, 1 << 15);

/// Texts laid end to end in UTF-32, so that offsets count code points and a lone surrogate fits.
pub struct Batch<'a> {
    units: &'a [[u8; 4]],
    bounds: Vec<usize>,
}

impl<'a> Batch<'a> {
    /// Refuses a text that is too long, which the caller can ask before encoding it.
    pub fn check(lengths: &[usize]) -> Result<()> {
        for (index, &length) in lengths.iter().enumerate() {
            ensure!(
                length <= MAX_LENGTH,
                "text",
                "{index} has {length} characters, and the limit is {MAX_LENGTH}"
            );
        }
        Ok(())
    }

    /// Splits little-endian UTF-32 into texts of these lengths.
    pub fn new(bytes: &'a [u8], lengths: &[usize]) -> Result<Self> {
        Self::check(lengths)?;
        let mut bounds = vec![0];
        for (index, length) in lengths.iter().enumerate() {
            bounds.push(bounds[index] + length);
        }
        ensure!(bytes.len() == 4 * bounds[lengths.len()], "texts", "do not match their lengths");
        Ok(Self { units: bytes.as_chunks().0, bounds })
    }

    /// The number of texts.
    #[expect(clippy::len_without_is_empty, reason = "no caller asks")]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The characters in a run of texts.
    pub(super) fn characters(&self, run: &Range<usize>) -> usize {
        self.bounds[run.end] - self.bounds[run.start]
    }

    /// One text, with U+FFFD for whatever is not a character.
    pub fn chars(&self, index: usize) -> impl Iterator<Item = char> {
        self.units[self.bounds[index]..self.bounds[index + 1]].iter().map(|&unit| {
            char::from_u32(u32::from_le_bytes(unit)).unwrap_or(char::REPLACEMENT_CHARACTER)
        })
    }

    /// Calls `run` on consecutive runs of texts in parallel, and returns the results in order.
    pub fn map<R: Send>(&self, threads: usize, run: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
        parallel::map(parallel::split(&self.bounds, threads), run)
    }

    /// Like [`Self::map`], with many short runs that the threads take in turn.
    pub fn map_short_runs<R: Send>(
        &self,
        threads: usize,
        run: impl Fn(Range<usize>) -> R + Sync,
    ) -> Vec<R> {
        let characters = self.bounds[self.len()];
        let length =
            (characters / (RUNS_FOR_A_THREAD * threads.max(1))).clamp(SHORT_RUN.0, SHORT_RUN.1);
        let runs = parallel::cut(&self.bounds, characters / length);
        let Ok(results) = parallel::queue(&runs, threads, |r| Ok::<_, Infallible>(run(r.clone())));
        results
    }
}
