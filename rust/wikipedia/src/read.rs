//! All dumps, on threads that live for one call, since a standing pool would not survive `fork`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use foldhash::HashSet;

use crate::article::{self, Addresses, Link};
use crate::dump::{Dump, Page};
use crate::shinra::{self, Labels};
use crate::spellings::{self, Found, Place};
use crate::tally::{Batch, Tally};
use crate::{Error, Result};

const REPORT_EVERY: Duration = Duration::from_millis(100);

/// The places in some dumps, in order of title.
///
/// `shinra` says which pages are geographic; those that it lacks are judged by their own signs.
/// `report` is called on this thread with the bytes of the files read so far, and stops the work by
/// returning false.
pub fn read(
    paths: &[PathBuf],
    shinra: Option<&Path>,
    addresses: &Addresses,
    threads: usize,
    mut report: impl FnMut(u64) -> bool,
) -> Result<Vec<Place>> {
    let done = AtomicU64::new(0);
    let open = |path| Dump::open(path, threads.div_ceil(paths.len()), &done).map(Mutex::new);
    let job = Job {
        dumps: paths.iter().map(PathBuf::as_path).map(open).collect::<Result<_>>()?,
        labels: shinra
            .map(|path| shinra::read(path, &done, &mut report))
            .transpose()?
            .unwrap_or_default(),
        addresses,
        tally: Tally::new(),
        seen: Mutex::default(),
        stop: AtomicBool::new(false),
    };
    let mut proceed = || report(done.load(Relaxed)).then_some(()).ok_or(Error::Interrupted);
    let found = job.run(threads, &mut proceed)?;
    spellings::resolve(found, &job.tally.into_shards(), proceed)
}

/// What the workers share.
struct Job<'a> {
    dumps: Vec<Mutex<Dump<'a>>>,
    labels: Labels,
    addresses: &'a Addresses,
    tally: Tally,
    /// The ids of the pages so far, so that overlapping files count each page once.
    seen: Mutex<HashSet<u64>>,
    stop: AtomicBool,
}

impl<'a> Job<'a> {
    fn run(&self, threads: usize, mut proceed: impl FnMut() -> Result<()>) -> Result<Found> {
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for sender in vec![sender; threads.max(1)] {
                scope.spawn(move || sender.send(self.work()));
            }
            let mut all = Found::default();
            let outcome = loop {
                let step = match results.recv_timeout(REPORT_EVERY) {
                    Ok(found) => found.map(|found| all.extend(found)),
                    Err(RecvTimeoutError::Timeout) => proceed(),
                    Err(RecvTimeoutError::Disconnected) => break Ok(all),
                };
                if let Err(error) = step {
                    break Err(error);
                }
            };
            self.stop.store(true, Relaxed);
            outcome
        })
    }

    /// Workers take turns to decompress a file, and each parses the chunk that it decompressed.
    fn work(&self) -> Result<Found> {
        let (mut found, mut links, mut chunk) = (Found::default(), self.tally.batch(), Vec::new());
        while !self.stop.load(Relaxed)
            && let Some(mut dump) = self.unfinished()
        {
            let (path, format, filled) = (dump.path, dump.format, dump.next_chunk(&mut chunk));
            drop(dump);
            filled
                .and_then(|()| {
                    format.pages(&chunk, |page| self.visit(page, &mut links, &mut found))
                })
                .map_err(|error| Error::reading(path, error))?;
            links.flush();
        }
        Ok(found)
    }

    /// A file that no other worker is decompressing, or failing that, a turn at any.
    fn unfinished(&self) -> Option<MutexGuard<'_, Dump<'a>>> {
        let free = self.dumps.iter().filter_map(|dump| dump.try_lock().ok());
        let awaited = self.dumps.iter().filter_map(|dump| dump.lock().ok());
        free.chain(awaited).find(|dump| !dump.is_finished())
    }

    fn visit(&self, page: Page, links: &mut Batch, found: &mut Found) {
        if !self.seen.lock().expect("no worker panics").insert(page.id) {
            return;
        }
        if let Some(target) = page.target {
            return found.redirects.push((page.title.into(), target));
        }
        let wikitext = article::without_comments(&page.wikitext);
        let mut categories = Vec::new();
        for link in article::links(&wikitext) {
            match link {
                Link::Category(name) => categories.push(name),
                Link::Article { target, anchor } => {
                    links.push(|key| spellings::write_key(target, anchor, key));
                }
            }
        }
        let label = self.labels.get(&page.id).copied();
        if let Some(place) = article::describe(&page, &wikitext, &categories, label, self.addresses)
        {
            let redirects = page.redirects.into_iter().map(|from| (from, place.title.clone()));
            found.redirects.extend(redirects);
            found.places.push(place);
        }
    }
}
