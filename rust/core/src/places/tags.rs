//! MeCab's words and parts of speech, for a window of text.

use std::ops::Range;

/// The parts of speech that matter here, in the order of their codes.
pub const TAGS: [&str; 6] = ["other", "place", "surname", "given_name", "proper_noun", "noun"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Other,
    Place,
    Surname,
    GivenName,
    ProperNoun,
    Noun,
}

impl Tag {
    pub fn from_code(code: u8) -> Self {
        let all = [
            Self::Other,
            Self::Place,
            Self::Surname,
            Self::GivenName,
            Self::ProperNoun,
            Self::Noun,
        ];
        all.get(usize::from(code)).copied().unwrap_or(Self::Other)
    }

    pub fn is_person(self) -> bool {
        matches!(self, Self::Surname | Self::GivenName)
    }
}

pub(super) struct Token {
    pub span: Range<usize>,
    pub tag: Tag,
}

/// Appends the tokens of `chars[window]`.
///
/// `output` is MeCab's: for each token its length in bytes and its left-context id, which `tags`
/// maps to a part of speech. MeCab skips spaces.
pub(super) fn read_tokens(
    chars: &[char],
    window: Range<usize>,
    output: &str,
    tags: &[Tag],
    tokens: &mut Vec<Token>,
) {
    let mut numbers =
        output.split_ascii_whitespace().map_while(|number| number.parse::<usize>().ok());
    let mut at = window.start;
    while let (Some(mut bytes), Some(context)) = (numbers.next(), numbers.next()) {
        at += chars[at..window.end].iter().take_while(|&&c| c == ' ').count();
        let start = at;
        while bytes > 0 && at < window.end {
            bytes = bytes.saturating_sub(chars[at].len_utf8());
            at += 1;
        }
        tokens
            .push(Token { span: start..at, tag: tags.get(context).copied().unwrap_or(Tag::Other) });
    }
}
