//! Prefectures and municipalities in running text.

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;

/// The names of prefectures and municipalities, with their five-digit JIS codes.
pub struct Addresses {
    matcher: AhoCorasick,
    /// The codes of each of the matcher's patterns.
    codes: Vec<Vec<u16>>,
}

impl Addresses {
    /// Takes names in full, such as 東京都 (13000) and 台東区 (13106). A name may come twice.
    pub fn new(names: Vec<(String, u16)>) -> Self {
        let mut codes = HashMap::<_, Vec<_>>::default();
        for (name, code) in names {
            codes.entry(name.replace('ヶ', "ケ")).or_default().push(code);
            if name.contains(['ヶ', 'ケ']) {
                codes.entry(name.replace('ケ', "ヶ")).or_default().push(code);
            }
        }
        let (names, codes): (Vec<_>, _) = codes.into_iter().unzip();
        let matcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names);
        Self { matcher: matcher.expect("Japan's names fit"), codes }
    }

    /// The end and the code of each place that a text names, in order.
    ///
    /// A municipality counts after its prefecture, or if it is a city that opens the text and has
    /// no namesake in Japan. That keeps out 京畿道安城市.
    pub(super) fn find(&self, text: &str) -> Vec<(usize, u16)> {
        let (mut found, mut named) = (Vec::new(), Vec::new());
        for name in self.matcher.find_iter(text) {
            let codes = &self.codes[name.pattern()];
            let opens = name.start() == 0 && text[name.range()].ends_with('市');
            let code = match codes[..] {
                [code] if opens || code == prefecture(code) => Some(code),
                _ => named.iter().rev().find_map(|&home| within(codes, home)),
            };
            if let Some(code) = code {
                named.retain(|&home| home != prefecture(code));
                named.push(prefecture(code));
                found.push((name.end(), code));
            }
        }
        found
    }

    /// The codes of the name that a text starts with, and the rest of the text.
    pub(super) fn split<'a>(&self, text: &'a str) -> Option<(&[u16], &'a str)> {
        let name = self.matcher.find(text).filter(|name| name.start() == 0)?;
        Some((&self.codes[name.pattern()], &text[name.end()..]))
    }
}

pub(super) fn prefecture(code: u16) -> u16 {
    code - code % 1000
}

/// The first of some codes that lies in a prefecture.
pub(super) fn within(codes: &[u16], home: u16) -> Option<u16> {
    codes.iter().copied().find(|&code| prefecture(code) == home)
}
