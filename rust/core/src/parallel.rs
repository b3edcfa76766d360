//! Fork-join over threads that live for one call, since a standing pool would not survive `fork`.

use std::iter::repeat_with;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

/// Less work than this (characters or matrix entries) does not pay for starting a thread.
const MIN_WORK: usize = 1 << 13;

/// Cuts items into at most `threads` runs of similar work; item `i` spans `bounds[i]..bounds[i + 1]`.
pub(crate) fn split(bounds: &[usize], threads: usize) -> Vec<Range<usize>> {
    cut(bounds, threads.min(bounds[bounds.len() - 1] / MIN_WORK))
}

/// The same, into so many runs, or one.
pub(crate) fn cut(bounds: &[usize], runs: usize) -> Vec<Range<usize>> {
    let (items, runs) = (bounds.len() - 1, runs.max(1));
    let work = bounds[items];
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
    let (first, second) = (jobs.next(), jobs.next());
    if second.is_none() {
        return first.map(run).into_iter().collect();
    }
    thread::scope(|scope| {
        let others = second.into_iter().chain(jobs);
        let others: Vec<_> = others.map(|job| scope.spawn(|| run(job))).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        first.map(&run).into_iter().chain(joined).collect()
    })
}

/// Has each thread take the next job until none is left or one fails. The results are in order.
pub(crate) fn queue<J: Sync, R: Send, E: Send>(
    jobs: &[J],
    threads: usize,
    run: impl Fn(&J) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicUsize::new(0);
    let by_thread = map(0..threads.min(jobs.len()).max(1), |_| {
        let numbers = repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&at| at < jobs.len());
        let done: Result<Vec<_>, E> = numbers.map(|at| Ok((at, run(&jobs[at])?))).collect();
        done.inspect_err(|_| next.store(jobs.len(), Relaxed))
    });
    let mut done = Vec::with_capacity(jobs.len());
    for own in by_thread {
        done.extend(own?);
    }
    done.sort_unstable_by_key(|&(at, _)| at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// Cuts `slice` into consecutive parts of the given lengths.
pub(crate) fn parts<T>(
    mut slice: &mut [T],
    lengths: impl IntoIterator<Item = usize>,
) -> Vec<&mut [T]> {
    let part = |length| slice.split_off_mut(..length).expect("the parts fit");
    lengths.into_iter().map(part).collect()
}
