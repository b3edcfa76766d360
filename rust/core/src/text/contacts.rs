//! URLs, e-mail addresses and handles, which tell who wrote a text and not where.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// How far a URL is followed past its ASCII part.
const MAX_URL: usize = 500;
/// The longest label of a domain name.
const MAX_LABEL: usize = 63;
/// What a Japanese domain name ends with. After any other dot, the sentence goes on.
const TOP_LEVELS: [&str; 4] = [".jp", ".com", ".net", ".org"];

/// URLs, e-mail addresses and handles (`@<span>name` in HTML), in a lower-case run of ASCII.
static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        [a-z]+://.* | www\..+
      | [\w.+%-]+ @ [\w-]+ (\.[\w-]+)+
      | @ (<\w+>)* \w+ ([.@-]\w+)*
      | ([\w-]+\.)+ ( [a-z]{2,}/.* | (com|net|org|jp|info|io|social|dev|app|me|co)\b )";
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
});

/// Overwrites each contact in normalised text with spaces. `ascii` is scratch space.
pub(super) fn blank(chars: &mut [char], ascii: &mut Vec<u8>) {
    let is_sign = |c: &char| matches!(c, '@' | '.' | '/');
    let mut done = 0;
    while let Some(offset) = chars[done..].iter().position(is_sign) {
        let (before, after) = chars.split_at(done + offset);
        let start =
            before.len() - before[done..].iter().rev().take_while(|c| c.is_ascii_graphic()).count();
        done = before.len() + after.iter().take_while(|c| c.is_ascii_graphic()).count();
        ascii.clear();
        ascii.extend(chars[start..done].iter().map(|&c| c as u8));
        if let Some(length) = open_address(ascii)
            && let Some(ending) = top_level(&chars[done..])
        {
            // The Japanese words between them stay, since they may as well be a sentence.
            chars[done - length..done].fill(' ');
            chars[done..][ending].fill(' ');
        }
        for found in CONTACT.find_iter(ascii) {
            let mut end = start + found.end();
            if end == done {
                end += rest_of_url(found.as_bytes(), &chars[end..]);
                done = end;
            }
            chars[start + found.start()..end].fill(' ');
        }
    }
}

/// The characters that still belong to a URL: a path may go on in Japanese, but so may the sentence.
fn rest_of_url(url: &[u8], after: &[char]) -> usize {
    let rest = after.iter().take(MAX_URL).take_while(|c| !" 、。」".contains(**c));
    let goes_on = url.contains(&b'/')
        && (matches!(url.last(), Some(b'/' | b'=' | b'#' | b'_'))
            || rest.clone().any(|c| matches!(c, '/' | '=')));
    if goes_on { rest.count() } else { 0 }
}

/// The length of the `name@` or `name@host.` that a run of ASCII ends with.
fn open_address(ascii: &[u8]) -> Option<usize> {
    let fits = |byte: &&u8| byte.is_ascii_alphanumeric() || b"@_.+%-".contains(byte);
    let length = ascii.iter().rev().take_while(fits).count();
    ascii[ascii.len() - length..].contains(&b'@').then_some(length)
}

/// Where the .jp is, in a text that starts like 例え.jp.
fn top_level(text: &[char]) -> Option<Range<usize>> {
    let label =
        text.iter().take(MAX_LABEL).take_while(|c| c.is_alphanumeric() || **c == '-').count();
    let ending = text[label..].iter().take(5).take_while(|c| c.is_ascii_alphabetic() || **c == '.');
    let ending: String = ending.collect();
    let known = label > 0 && TOP_LEVELS.contains(&ending.trim_end_matches('.'));
    known.then_some(label..label + ending.len())
}
