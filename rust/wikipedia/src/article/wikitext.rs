//! The little of wikitext that we need. Every scan moves forward only, so broken markup costs no more.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memmem};

/// MediaWiki's limit, in bytes.
const MAX_TITLE: usize = 255;
const CATEGORIES: [&str; 2] = ["category", "カテゴリ"];
const FILES: [&str; 4] = ["file", "image", "ファイル", "画像"];

#[derive(Debug, PartialEq)]
pub(crate) enum Link<'a> {
    /// The target is without its section, and the anchor without its bold or italics.
    Article {
        target: &'a str,
        anchor: &'a str,
    },
    Category(&'a str),
}

pub(crate) fn without_comments(wikitext: &str) -> Cow<'_, str> {
    let (mut kept, mut from) = (String::new(), 0);
    for start in memmem::find_iter(wikitext.as_bytes(), "<!--") {
        if start >= from {
            kept.reserve(wikitext.len() - from);
            kept.push_str(&wikitext[from..start]);
            from = wikitext[start..].find("-->").map_or(wikitext.len(), |end| start + end + 3);
        }
    }
    if from == 0 { wikitext.into() } else { (kept + &wikitext[from..]).into() }
}

/// The links to articles and the categories, also those inside captions and templates.
pub(crate) fn links(wikitext: &str) -> impl Iterator<Item = Link<'_>> {
    memmem::find_iter(wikitext.as_bytes(), "[[").filter_map(|open| {
        let rest = &wikitext[open + 2..];
        let (inside, after) = rest.split_at(memchr2(b'[', b']', rest.as_bytes())?);
        after.starts_with("]]").then(|| link(inside))?
    })
}

fn link(inside: &str) -> Option<Link<'_>> {
    let (target, anchor) = split(inside, b'|').unwrap_or((inside, inside));
    if let Some(name) = in_namespace(target, &CATEGORIES) {
        return Some(Link::Category(name.trim_ascii()));
    }
    // A leading colon is how pages link to other languages and namespaces.
    let elsewhere = target.starts_with(':') || in_namespace(target, &FILES).is_some();
    let target = split(target, b'#').map_or(target, |(title, _)| title).trim();
    let anchor = anchor.trim().trim_matches('\'');
    (!elsewhere && (1..=MAX_TITLE).contains(&target.len()))
        .then_some(Link::Article { target, anchor })
}

fn in_namespace<'a>(target: &'a str, names: &[&str]) -> Option<&'a str> {
    let (prefix, title) = split(target, b':')?;
    names.iter().any(|name| name.eq_ignore_ascii_case(prefix.trim_ascii())).then_some(title)
}

fn split(text: &str, mark: u8) -> Option<(&str, &str)> {
    memchr(mark, text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

/// The running text, in pieces: no templates, tables, pictures, footnotes, tags or indented notes.
pub(super) fn prose(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let plain = rest.bytes().position(|byte| b"[]{<\n".contains(&byte)).unwrap_or(rest.len());
        let (piece, markup) = rest.split_at(plain);
        rest = match markup.as_bytes() {
            [] if piece.is_empty() => return None,
            [] => markup,
            [b'{', ..] => after_nested(markup, b'{', b'}'),
            [b'[', b'[', ..] => at_anchor(markup),
            [b'<', b'r', b'e', b'f', ..] => after_footnote(markup),
            [b'<', b'/' | b'a'..=b'z', ..] => after(markup, ">"),
            [b'\n', b':', ..] => markup[1..].find('\n').map_or("", |end| &markup[1 + end..]),
            _ => &markup[1..],
        };
        Some(piece)
    })
}

/// Moves from the start of a link to the text that it shows.
fn at_anchor(link: &str) -> &str {
    let inside = &link[2..];
    let (target, after) = inside.split_at(inside.find(['|', '[', ']']).unwrap_or(inside.len()));
    if in_namespace(target, &FILES).or(in_namespace(target, &CATEGORIES)).is_some() {
        after_nested(link, b'[', b']')
    } else {
        after.strip_prefix('|').unwrap_or(inside)
    }
}

fn after_footnote(footnote: &str) -> &str {
    match split(footnote, b'>') {
        Some((tag, rest)) if tag.ends_with('/') => rest,
        _ => after(footnote, "</ref"),
    }
    .trim_start_matches('>')
}

fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}

/// What follows the bracket that closes the one at the start.
fn after_nested(text: &str, open: u8, close: u8) -> &str {
    let mut depth = 0;
    let mut brackets = memchr::memchr2_iter(open, close, text.as_bytes());
    let end = brackets.find(|&at| {
        depth += if text.as_bytes()[at] == open { 1 } else { -1 };
        depth == 0
    });
    end.map_or("", |end| &text[end + 1..])
}

/// What the first sentence says of its subject: all between the topic's は and the full stop.
pub(super) fn definition(lead: &str) -> String {
    let (mut definition, mut started) = (String::new(), false);
    let (mut parentheses, mut quotes) = (0usize, 0usize);
    for character in prose(lead).flat_map(str::chars) {
        match character {
            '（' | '(' => parentheses += 1,
            '）' | ')' => parentheses = parentheses.saturating_sub(1),
            '。' if started && parentheses == 0 => break,
            _ => {}
        }
        match character {
            '\'' => quotes += 1,
            _ if started => definition.push(character),
            // The subject is in bold, between two runs of three quotes, and may itself hold a は.
            'は' => started = parentheses == 0 && quotes % 2 == 0,
            _ => {}
        }
    }
    definition.trim_start_matches(['、', '，', ',', ' ', '　']).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_found_inside_captions_and_not_in_comments() {
        let text = "[[ファイル:a.jpg|[[上野恩賜公園#歴史|'''上野公園''']]]]<!-- [[隠し]] -->[[浅草]]\
            [[:en:Ueno]][[#節]][[File:b.png]][[category:台東区|*]]";
        let expected = [
            Link::Article { target: "上野恩賜公園", anchor: "上野公園" },
            Link::Article { target: "浅草", anchor: "浅草" },
            Link::Category("台東区"),
        ];
        assert_eq!(Vec::from_iter(links(&without_comments(text))), expected);
    }

    #[test]
    fn the_definition_is_the_first_sentence_after_its_topic() {
        for (lead, expected) in [
            (
                "'''はりまや橋'''（はりまやばし）は、[[高知市]]にある[[橋|橋梁]]。次。",
                "高知市にある橋梁",
            ),
            ("{{箱|a={{b|は}}。}}\n[[画像:a|[[b]]は。]]{{読み仮名|'''甲'''|こう}}とは乙。", "乙"),
            (
                "\n:これは注記。\n'''甲'''は<ref name=a/>乙<ref>丙。</ref>（丁。）<br />戊。",
                "乙（丁。）戊",
            ),
        ] {
            assert_eq!(definition(lead), expected);
        }
    }
}
