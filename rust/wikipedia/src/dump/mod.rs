//! Dump files, as chunks of whole pages.

mod cirrus;
mod multistream;
mod page;
mod source;
mod xml;

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::AtomicU64;

use memchr::memmem::rfind;
pub(crate) use page::{Page, page_id};
pub(crate) use source::decompressed;

use crate::{Error, Result};

/// Small enough to stay in a core's cache from decompression to parsing.
const CHUNK: usize = 1 << 19;
/// MediaWiki allows 2 MB of wikitext, which a record may hold twice and escaped.
pub(crate) const MAX_RECORD: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Cirrus,
    Xml,
}

impl Format {
    /// Calls `visit` on each page of a chunk.
    pub fn pages(self, chunk: &[u8], visit: impl FnMut(Page)) -> io::Result<()> {
        let chunk = simdutf8::basic::from_utf8(chunk).map_err(io::Error::other)?;
        match self {
            Self::Cirrus => cirrus::pages(chunk, visit),
            Self::Xml => xml::pages(chunk, visit).map_err(io::Error::other),
        }
    }

    fn of(start: &[u8]) -> Option<Self> {
        match start.trim_ascii_start() {
            start if start.starts_with(br#"{"index""#) => Some(Self::Cirrus),
            start if start.starts_with(b"<mediawiki") || start.starts_with(b"<?xml") => {
                Some(Self::Xml)
            }
            _ => None,
        }
    }

    /// Where the last record starts. Neither mark can stand unescaped inside a record.
    fn last_record(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Cirrus => rfind(bytes, b"\n{\"index\""),
            Self::Xml => rfind(bytes, b"<page>"),
        }
    }

    fn is_complete(self, last_chunk: &[u8]) -> bool {
        match self {
            Self::Cirrus => cirrus::is_complete(last_chunk),
            Self::Xml => last_chunk.trim_ascii_end().ends_with(b"</mediawiki>"),
        }
    }
}

/// One file, part of the way through.
pub(crate) struct Dump<'a> {
    pub path: &'a Path,
    pub format: Format,
    /// Dropped at the end, with its buffers.
    source: Option<multistream::Source<'a>>,
    /// The start of the next chunk.
    rest: Vec<u8>,
}

impl<'a> Dump<'a> {
    /// Opens a file of either format. Its bytes are added to `done` as they are read.
    pub fn open(path: &'a Path, threads: usize, done: &'a AtomicU64) -> Result<Self> {
        let reading = |error| Error::reading(path, error);
        let mut source = decompressed(path, threads, done).map_err(reading)?;
        let mut rest = Vec::new();
        source.by_ref().take(64).read_to_end(&mut rest).map_err(reading)?;
        let format = Format::of(&rest).ok_or_else(|| {
            Error::invalid(path, "is neither a CirrusSearch dump nor a pages-articles XML dump")
        })?;
        Ok(Self { path, format, source: Some(source), rest })
    }

    pub fn is_finished(&self) -> bool {
        self.source.is_none()
    }

    /// Replaces `chunk` with the next pages: none, if the file is finished.
    pub fn next_chunk(&mut self, chunk: &mut Vec<u8>) -> io::Result<()> {
        chunk.clear();
        let Some(mut source) = self.source.take() else { return Ok(()) };
        chunk.append(&mut self.rest);
        while chunk.len() <= MAX_RECORD {
            let wanted = CHUNK.max(chunk.len());
            chunk.reserve(wanted);
            if source.by_ref().take(wanted as u64).read_to_end(chunk)? == 0 {
                let complete = self.format.is_complete(chunk);
                return complete.then_some(()).ok_or(io::ErrorKind::UnexpectedEof.into());
            }
            if let Some(cut @ 1..) = self.format.last_record(chunk) {
                self.rest.extend(chunk.drain(cut..));
                self.source = Some(source);
                return Ok(());
            }
        }
        Err(io::Error::other(format!("a page is over the limit of {} MB", MAX_RECORD >> 20)))
    }
}
