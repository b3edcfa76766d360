//! MeCab's words and parts of speech, for a window of text.

use std::ops::Range;

use super::context::{Context, Feature};

/// The parts of speech that matter here, in the order of their codes.
pub const TAGS: [&str; 7] =
    ["other", "place", "surname", "given_name", "proper_noun", "noun", "number"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Other,
    Place,
    Surname,
    GivenName,
    ProperNoun,
    Noun,
    Number,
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
            Self::Number,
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

/// How MeCab read `span` and its neighbours, or nothing if the span is not whole words.
pub(super) fn tagged(span: &Range<usize>, tokens: &[Token]) -> Option<Context> {
    let first = tokens.partition_point(|token| token.span.start < span.start);
    let (before, rest) = tokens.split_at(first);
    let (inside, after) = rest.split_at(rest.partition_point(|token| token.span.end <= span.end));
    let (head, tail) = (inside.first()?, inside.last()?);
    let clipped = tail.span.end + 1 == span.end && tail.tag == Tag::Place;
    if head.span.start != span.start || (tail.span.end != span.end && !clipped) {
        return None;
    }
    let any = |test: fn(Tag) -> bool| inside.iter().any(|token| test(token.tag));
    let reading = match head.tag {
        _ if any(|tag| tag == Tag::Other) => Feature::TaggedOther,
        _ if any(|tag| tag == Tag::Place) => Feature::TaggedPlace,
        Tag::Number => Feature::TaggedNumber,
        _ if any(Tag::is_person) && inside.len() == 1 => Feature::TaggedPerson,
        _ if any(|tag| !matches!(tag, Tag::Noun | Tag::Number)) => Feature::TaggedProperNoun,
        _ if inside.len() == 1 => Feature::TaggedNoun,
        _ => Feature::TaggedNouns,
    };
    let previous = before.last().filter(|token| token.span.end == span.start).map(|t| t.tag);
    let next = after.first().filter(|token| token.span.start == span.end).map(|t| t.tag);
    let mut context = Context::default();
    context.set(reading, true);
    context.set(Feature::Clipped, clipped);
    context.set(Feature::AfterPerson, previous.is_some_and(Tag::is_person));
    context.set(Feature::AfterNoun, previous == Some(Tag::Noun));
    context.set(Feature::AfterNumber, previous == Some(Tag::Number));
    context.set(Feature::BeforePerson, next.is_some_and(Tag::is_person));
    context.set(Feature::BeforeNoun, next == Some(Tag::Noun));
    Some(context)
}

/// The word that holds the characters on both sides of position `at`, if MeCab saw one.
pub(super) fn word_across(at: usize, tokens: &[Token]) -> Option<&Token> {
    let first = tokens.partition_point(|token| token.span.end <= at);
    tokens.get(first).filter(|token| token.span.start < at)
}
