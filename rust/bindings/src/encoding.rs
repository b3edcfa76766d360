//! The encoding of a text file.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use pyo3::prelude::*;

/// The encoding that a browser would choose for a page from Japan that starts with these bytes.
#[pyfunction]
pub fn guess_encoding(start: &[u8]) -> Option<&'static str> {
    if let Some((encoding, _)) = Encoding::for_bom(start) {
        return Some(encoding.name());
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(start, false);
    let guess = detector.guess(Some(b"jp"), Utf8Detection::Allow);
    // The detector answers even when no encoding fits. Only the last character may be cut short.
    let (text, _) = guess.decode_without_bom_handling(start);
    let fits =
        !text.trim_end_matches(char::REPLACEMENT_CHARACTER).contains(char::REPLACEMENT_CHARACTER);
    fits.then(|| guess.name())
}
