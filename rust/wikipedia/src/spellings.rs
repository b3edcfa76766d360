//! From counts of links to each place's spellings.

use foldhash::HashMap;

use crate::Result;
use crate::article::{Description, MAX_NAME, plain_name};
use crate::tally::Shard;

/// An anchor must make up one in this many of the links to a page.
const RAREST: u64 = 100;
/// MediaWiki follows one redirect, but a dump can catch a page between a move and its repair.
const MAX_HOPS: usize = 2;

/// A place, and how Wikipedia links to it.
#[derive(Debug)]
pub struct Place {
    /// What its own article says.
    pub description: Description,
    /// The links to it, those through redirects included.
    pub links: u64,
    /// The anchor texts that name it, with their counts; the commonest first.
    pub anchors: Vec<(String, u32)>,
}

/// What the pages say apart from their links.
#[derive(Default)]
pub(crate) struct Found {
    pub places: Vec<Description>,
    /// Each redirect's title and target.
    pub redirects: Vec<(String, String)>,
}

impl Found {
    pub fn extend(&mut self, other: Self) {
        self.places.extend(other.places);
        self.redirects.extend(other.redirects);
    }

    /// The place that each title leads to.
    fn titles(&self) -> HashMap<&str, usize> {
        let mut titles: HashMap<_, _> =
            self.places.iter().map(|place| &*place.title).zip(0..).collect();
        for _ in 0..MAX_HOPS {
            let redirects = self.redirects.iter();
            let reached = redirects.filter_map(|(from, to)| Some((&**from, *titles.get(&**to)?)));
            for (title, place) in reached.collect::<Vec<_>>() {
                titles.entry(title).or_insert(place);
            }
        }
        titles
    }
}

/// Appends what a link is counted as: the target's title, then `|` and the anchor unless that is it.
pub(crate) fn write_key(target: &str, anchor: &str, key: &mut String) {
    let start = key.len();
    if target.contains('_') {
        key.push_str(target.replace('_', " ").trim_ascii());
    } else {
        key.push_str(target);
    }
    if let Some(initial) = key.get_mut(start..=start) {
        initial.make_ascii_uppercase();
    }
    if key[start..] != *anchor {
        key.push('|');
        key.push_str(if anchor.len() <= MAX_NAME { anchor } else { "" });
    }
}

/// Gives each place its links. `proceed` is asked often whether to go on.
pub(crate) fn resolve(
    mut found: Found,
    shards: &[Shard],
    mut proceed: impl FnMut() -> Result<()>,
) -> Result<Vec<Place>> {
    found.places.sort_unstable_by(|a, b| a.title.cmp(&b.title));
    let titles = found.titles();
    let mut counts = vec![Vec::new(); found.places.len()];
    for shard in shards {
        proceed()?;
        for (target, anchor, count) in links(shard) {
            if let Some(&place) = titles.get(target) {
                counts[place].push((anchor, count));
            }
        }
    }
    let mut places: Vec<_> = found.places.into_iter().zip(counts).map(candidates).collect();
    drop_common_nouns(&mut places, shards, proceed)?;
    Ok(places)
}

/// Keeps a fragment of a name only if most links with that anchor lead to places that it names.
///
/// The paper's filters alone would pass 高等学校 as a name of any small school that ends with it.
fn drop_common_nouns(
    places: &mut [Place],
    shards: &[Shard],
    mut proceed: impl FnMut() -> Result<()>,
) -> Result<()> {
    #[derive(Default)]
    struct Uses {
        as_name: u64,
        all: u64,
    }
    let mut fragments = HashMap::<String, Uses>::default();
    for Place { description, anchors, .. } in &*places {
        let own = anchors.iter().filter(|(anchor, _)| is_fragment(anchor, &description.title));
        fragments.extend(own.map(|(anchor, _)| (anchor.clone(), Uses::default())));
    }
    for (anchor, count) in places.iter().flat_map(|place| &place.anchors) {
        if let Some(uses) = fragments.get_mut(anchor) {
            uses.as_name += u64::from(*count);
        }
    }
    for shard in shards {
        proceed()?;
        for (_, anchor, count) in links(shard) {
            if let Some(uses) = fragments.get_mut(anchor) {
                uses.all += u64::from(count);
            }
        }
    }
    for Place { description, anchors, .. } in places {
        anchors.retain(|(anchor, _)| {
            !is_fragment(anchor, &description.title)
                || 2 * fragments[anchor].as_name > fragments[anchor].all
        });
    }
    Ok(())
}

/// The target, anchor and count of each distinct link.
fn links(shard: &Shard) -> impl Iterator<Item = (&str, &str, u32)> {
    shard.iter().map(|(key, count)| {
        let (target, anchor) = key.split_once('|').unwrap_or((key, key));
        (target, anchor, count)
    })
}

/// A place with the anchors that pass the paper's two filters.
fn candidates((description, mut counts): (Description, Vec<(&str, u32)>)) -> Place {
    let links = counts.iter().map(|&(_, count)| u64::from(count)).sum();
    let name = plain_name(&description.title);
    counts.sort_unstable();
    let mut anchors = Vec::new();
    for same in counts.chunk_by(|a, b| a.0 == b.0) {
        let (anchor, count) = (same[0].0, same.iter().map(|&(_, count)| count).sum());
        let nested = anchor.contains(name) || (name.contains(anchor) && anchor.chars().count() > 1);
        let markup = anchor.contains(['{', '}', '<', '>', '|', '#']);
        if nested && !markup && u64::from(count) * RAREST >= links {
            anchors.push((anchor.to_owned(), count));
        }
    }
    anchors.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    Place { description, links, anchors }
}

/// Whether an anchor is the middle or the end of a name, where its common noun stands.
fn is_fragment(anchor: &str, title: &str) -> bool {
    plain_name(title).find(anchor).is_some_and(|start| start > 0)
}
