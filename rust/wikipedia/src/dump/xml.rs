//! MediaWiki's XML export.

use std::borrow::Cow;
use std::error::Error;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Page;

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
                "title" => page.title = text(&mut reader, &tag)?,
                "ns" => is_article = text(&mut reader, &tag)? == "0",
                // Later ids are those of the revision and its author.
                "id" if page.id == 0 => page.id = text(&mut reader, &tag)?.parse()?,
                "text" if is_article => page.wikitext = text(&mut reader, &tag)?,
                "text" => drop(reader.read_to_end(tag.name())?),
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

fn text<'a>(reader: &mut Reader<&'a [u8]>, tag: &BytesStart) -> Result<Cow<'a, str>> {
    Ok(match reader.read_text(tag.name())?.into_inner() {
        Cow::Borrowed(raw) => unescape(raw)?,
        Cow::Owned(raw) => unescape(&raw)?.into_owned().into(),
    })
}
