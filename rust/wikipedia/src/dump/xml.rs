//! MediaWiki's XML export.

use std::error::Error;
use std::io::BufRead;

use memchr::memchr;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::page::Page;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub(super) fn pages(chunk: &str, mut visit: impl FnMut(Page)) -> Result<()> {
    let mut reader = Reader::from_str(chunk);
    // The root element opens in the first chunk and closes in the last.
    reader.config_mut().allow_unmatched_ends = true;
    let (mut page, mut is_article) = (Page::default(), false);
    loop {
        match reader.read_event()? {
            Event::Start(tag) => match tag.name().0 {
                "page" => page = Page::default(),
                "title" => page.title = unescape(raw(chunk, &mut reader))?,
                "ns" => is_article = raw(chunk, &mut reader) == "0",
                // Later ids are those of the revision and its author.
                "id" if page.id == 0 => page.id = raw(chunk, &mut reader).parse()?,
                "text" if is_article => page.wikitext = unescape(raw(chunk, &mut reader))?,
                "text" => _ = raw(chunk, &mut reader),
                _ => {}
            },
            Event::Empty(tag) if tag.name().0 == "redirect" => {
                let title = tag.try_get_attribute("title")?.ok_or("a redirect has no title")?;
                page.target = Some(title.normalized_value(XmlVersion::Implicit1_0)?.into());
            }
            Event::End(tag) if tag.name().0 == "page" && is_article => {
                visit(std::mem::take(&mut page));
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// Takes all up to the next tag. As events, its UTF-8 would be checked again, which is slow.
fn raw<'a>(chunk: &'a str, reader: &mut Reader<&[u8]>) -> &'a str {
    let rest = &chunk[reader.buffer_position() as usize..];
    let length = memchr(b'<', rest.as_bytes()).unwrap_or(rest.len());
    reader.stream().consume(length);
    &rest[..length]
}
