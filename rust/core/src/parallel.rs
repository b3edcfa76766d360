//! Fork-join over threads that live for one call, since a standing pool would not survive `fork`.

use std::ops::Range;
use std::panic::resume_unwind;
use std::thread;

/// Less work than this (characters or matrix entries) does not pay for starting a thread.
const MIN_WORK: usize = 1 << 15;

/// Cuts items into at most `threads` runs of similar work; item `i` spans `bounds[i]..bounds[i + 1]`.
pub(crate) fn split(bounds: &[usize], threads: usize) -> Vec<Range<usize>> {
    let items = bounds.len() - 1;
    let work = bounds[items];
    let runs = threads.min(work / MIN_WORK).max(1);
    let cut = |run| {
        if run == runs { items } else { bounds.partition_point(|&bound| bound < work / runs * run) }
    };
    (0..runs).map(|run| cut(run)..cut(run + 1)).collect()
}

/// Runs every job at once, the first on this thread, and returns the results in order.
pub(crate) fn map<J: Send, R: Send>(
    jobs: impl IntoIterator<Item = J>,
    run: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let mut jobs = jobs.into_iter();
    let first = jobs.next();
    thread::scope(|scope| {
        let others: Vec<_> = jobs.map(|job| scope.spawn(|| run(job))).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        first.map(&run).into_iter().chain(joined).collect()
    })
}

/// Cuts `slice` into consecutive parts of the given lengths.
pub(crate) fn parts<T>(
    mut slice: &mut [T],
    lengths: impl IntoIterator<Item = usize>,
) -> Vec<&mut [T]> {
    let part = |length| slice.split_off_mut(..length).expect("the parts fit");
    lengths.into_iter().map(part).collect()
}
