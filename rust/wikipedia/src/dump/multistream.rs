//! bzip2 on several threads, for files that are many streams laid end to end.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read};
use std::mem;
use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

use bzip2::bufread::MultiBzDecoder;
use memchr::memmem::rfind_iter;

/// Decompressed bytes, from any decoder.
pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// Compressed bytes for one thread: about a tenth of a second of work.
const PIECE: u64 = 1 << 19;
/// A longer stream is not worth holding in memory, so the rest of its file is read on one thread.
const MAX_STREAM: usize = 8 << 20;
/// What a piece holds beyond this is decompressed only when it is read.
const MAX_AHEAD: u64 = 16 << 20;

/// Decompresses pieces ahead of the reader, each on a thread that ends with it.
pub(super) struct Multistream<'a> {
    /// None once all of it is handed out.
    file: Option<Box<dyn BufRead + Send + 'a>>,
    threads: usize,
    /// Read from the file and not yet handed out. It starts at a stream.
    unsent: Vec<u8>,
    current: Source<'a>,
    ahead: VecDeque<JoinHandle<io::Result<Source<'static>>>>,
    /// The end of the file, from the first stream that is too long.
    tail: Option<Source<'a>>,
}

impl<'a> Multistream<'a> {
    pub fn new(file: impl BufRead + Send + 'a, threads: usize) -> Self {
        Self {
            file: Some(Box::new(file)),
            threads,
            unsent: Vec::new(),
            current: Box::new(io::empty()),
            ahead: VecDeque::new(),
            tail: None,
        }
    }

    fn read_ahead(&mut self) -> io::Result<()> {
        while self.ahead.len() < self.threads
            && let Some(mut file) = self.file.take()
        {
            if file.by_ref().take(PIECE).read_to_end(&mut self.unsent)? == 0 {
                self.send(self.unsent.len())?;
            } else if self.unsent.len() > MAX_STREAM {
                let rest = Cursor::new(mem::take(&mut self.unsent)).chain(file);
                self.tail = Some(Box::new(MultiBzDecoder::new(rest)));
            } else {
                self.file = Some(file);
                if let Some(cut @ 1..) = last_stream(&self.unsent) {
                    self.send(cut)?;
                }
            }
        }
        Ok(())
    }

    fn send(&mut self, length: usize) -> io::Result<()> {
        let mut piece =
            MultiBzDecoder::new(Cursor::new(Vec::from_iter(self.unsent.drain(..length))));
        self.ahead.push_back(thread::Builder::new().spawn(move || {
            let mut start = Vec::new();
            piece.by_ref().take(MAX_AHEAD).read_to_end(&mut start)?;
            Ok(Box::new(Cursor::new(start).chain(piece)) as Source)
        })?);
        Ok(())
    }
}

impl Read for Multistream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            self.read_ahead()?;
            if let Some(next) = self.ahead.pop_front() {
                self.read_ahead()?;
                self.current = next.join().unwrap_or_else(|panic| resume_unwind(panic))?;
            } else if let Some(tail) = self.tail.take() {
                self.current = tail;
            } else {
                return Ok(0);
            }
        }
    }
}

impl Drop for Multistream<'_> {
    fn drop(&mut self) {
        self.ahead.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Finds "BZh", a block size and a block's magic number. Chance does not produce those 76 bits.
fn last_stream(bytes: &[u8]) -> Option<usize> {
    let mut starts = rfind_iter(bytes, b"1AY&SY").filter_map(|block| block.checked_sub(4));
    starts.find(|&start| matches!(bytes[start..], [b'B', b'Z', b'h', b'1'..=b'9', ..]))
}
