//! A file's content, whatever its compression.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;

use super::multistream::{Multistream, Source};

/// Opens a gzip, bzip2 or plain file. Its bytes are added to `done` as they are read.
pub(crate) fn decompressed<'a>(
    path: &Path,
    threads: usize,
    done: &'a AtomicU64,
) -> io::Result<Source<'a>> {
    let mut file = BufReader::with_capacity(1 << 16, Counted { file: File::open(path)?, done });
    Ok(match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        [b'B', b'Z', b'h', ..] if threads > 1 => Box::new(Multistream::new(file, threads)),
        [b'B', b'Z', b'h', ..] => Box::new(MultiBzDecoder::new(file)),
        _ => Box::new(file),
    })
}

struct Counted<'a> {
    file: File,
    done: &'a AtomicU64,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.done.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}
