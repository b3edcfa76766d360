//! Reporting progress at even intervals of work, whatever the length of the rows.

use crate::{Error, Result};

/// Cache lines touched between two reports: some tens of milliseconds.
const WORK_PER_REPORT: usize = 1 << 23;

/// Counts work and steps for `report`, which returns false to stop the job.
pub(super) struct Meter<F> {
    report: F,
    work: usize,
    steps: u64,
}

impl<F: FnMut(u64) -> bool> Meter<F> {
    pub fn new(report: F) -> Self {
        Self { report, work: 0, steps: 0 }
    }

    /// Counts one step that touched `work` cache lines.
    #[inline]
    pub fn step(&mut self, work: usize) -> Result<()> {
        self.steps += 1;
        self.spend(work)
    }

    /// Counts work that is no step.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work >= WORK_PER_REPORT { self.flush() } else { Ok(()) }
    }

    /// Reports the steps since the last report.
    pub fn flush(&mut self) -> Result<()> {
        self.work = 0;
        let proceed = (self.report)(std::mem::take(&mut self.steps));
        if proceed { Ok(()) } else { Err(Error::Interrupted) }
    }
}
