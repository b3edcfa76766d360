//! Texts that are copies of each other: reposts, and repeats with a tag or a typo.
//!
//! Comparing all pairs would take quadratic time. So each text gets a few fingerprints that a copy
//! is likely to share, and only texts that share one are compared.

use foldhash::HashMap;

use super::post::Post;
use super::{Batch, Normalized, is_letter};

/// Texts are compared by their runs of this many letters, which are called shingles.
const SHINGLE: usize = 3;
/// A text's start and end, of this many letters, are fingerprints.
const EDGE: usize = 8;
/// So are its least shingle hashes in this many classes, taken two at a time (MinHash).
const CLASSES: usize = 8;
const FINGERPRINTS: usize = 3 + CLASSES / 2;
/// An original makes up at least this many tenths of its copy.
const LEAST_TENTHS: usize = 6;
/// A copy may lack one in so many of the original's shingles.
const TYPOS: usize = 8;
/// Fewer if their numbers differ, because then they are likely two reports in one wording.
const TYPOS_WITH_OTHER_NUMBERS: usize = 40;

/// For each text, the position of the text that it copies, or its own.
///
/// The original is the shortest of its copies, and among equals the first.
pub fn originals(texts: &Batch, threads: usize) -> Vec<u32> {
    let wordings = read(texts, threads, |chars| {
        let wording = letters(chars);
        (fingerprints(&wording), wording)
    });
    trace(&wordings, Vec::len, |copy, original| is_copy(copy, original))
}

/// The same, but only for copies that say nothing new, so that they may be dropped.
pub fn reposted(texts: &Batch, threads: usize) -> Vec<u32> {
    let posts = read(texts, threads, |chars| {
        let post = Post::read(chars);
        (fingerprints(&post.wording), post)
    });
    let is_repost = |copy: &Post, original: &Post| {
        is_copy(&copy.wording, &original.wording) && copy.says_the_same_as(original)
    };
    trace(&posts, |post| post.wording.len(), is_repost)
}

/// For each text, a hash of its wording that is the same in every process.
pub fn wording_hashes(texts: &Batch, threads: usize) -> Vec<u64> {
    read(texts, threads, |chars| hash(&letters(chars)))
}

fn trace<T>(
    wordings: &[([u64; FINGERPRINTS], T)],
    length: impl Fn(&T) -> usize,
    is_copy: impl Fn(&T, &T) -> bool,
) -> Vec<u32> {
    let mut order: Vec<u32> = (0..wordings.len() as u32).collect();
    order.sort_by_key(|&text| length(&wordings[text as usize].1));

    let mut originals = vec![0; wordings.len()];
    // The latest original with a fingerprint is the nearest in length, and so the likeliest.
    let mut latest = HashMap::<u64, u32>::default();
    latest.reserve(wordings.len() * FINGERPRINTS);
    for text in order {
        let (prints, wording) = &wordings[text as usize];
        let mut candidates = prints.iter().filter_map(|print| latest.get(print).copied());
        let original = candidates.find(|&other| is_copy(wording, &wordings[other as usize].1));
        originals[text as usize] = original.unwrap_or(text);
        if original.is_none() {
            latest.extend(prints.iter().map(|&print| (print, text)));
        }
    }
    originals
}

/// What `describe` makes of each text without contacts or a repost's "RT".
fn read<R: Send>(texts: &Batch, threads: usize, describe: impl Fn(&[char]) -> R + Sync) -> Vec<R> {
    let runs = texts.map(threads, |run| {
        let mut text = Normalized::default();
        let described = run.map(|index| {
            let mut chars = &text.read(texts.chars(index)).blank_contacts().chars[..];
            while let Some(rest) = chars.strip_prefix(&['r', 't', ' ']) {
                chars = &rest[rest.iter().take_while(|c| matches!(c, ' ' | ':')).count()..];
            }
            describe(chars)
        });
        described.collect::<Vec<_>>()
    });
    runs.into_iter().flatten().collect()
}

/// A text's letters and digits, or all of it if it has none.
fn letters(chars: &[char]) -> Vec<char> {
    let mut letters = chars.to_vec();
    letters.retain(|&c| is_letter(c));
    if letters.is_empty() { chars.to_vec() } else { letters }
}

fn hash(letters: &[char]) -> u64 {
    letters.iter().fold(0, |hash, &c| mix(hash ^ u64::from(c)))
}

fn mix(value: u64) -> u64 {
    let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

fn shingles(letters: &[char]) -> impl Iterator<Item = u64> {
    let pack = |run: &[char]| run.iter().fold(0, |bits, &c| bits << 21 | u64::from(c));
    letters.windows(SHINGLE).map(pack)
}

fn fingerprints(letters: &[char]) -> [u64; FINGERPRINTS] {
    let mut least = [u64::MAX; CLASSES];
    for hash in shingles(letters).map(mix) {
        let class = &mut least[hash as usize % CLASSES];
        *class = hash.min(*class);
    }
    let edge = EDGE.min(letters.len());
    std::array::from_fn(|at| match at {
        0 => hash(letters),
        1 => !hash(&letters[..edge]),
        2 => mix(!hash(&letters[letters.len() - edge..])),
        _ => mix(least[2 * (at - 3)]) ^ least[2 * (at - 3) + 1],
    })
}

/// Whether `copy` has nearly all of `original`, which is no longer, and not much else.
fn is_copy(copy: &[char], original: &[char]) -> bool {
    if original.len() < EDGE || 10 * original.len() < LEAST_TENTHS * copy.len() {
        return copy == original;
    }
    let digits = |text| <[char]>::iter(text).filter(|c| c.is_ascii_digit());
    let same_numbers = digits(copy).eq(digits(original));
    let allowed = original.len() / if same_numbers { TYPOS } else { TYPOS_WITH_OTHER_NUMBERS };
    let mut present: Vec<u64> = shingles(copy).collect();
    present.sort_unstable();
    let mut lacking = shingles(original).filter(|shingle| present.binary_search(shingle).is_err());
    lacking.nth(allowed).is_none()
}
