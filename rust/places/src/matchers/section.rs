//! The two stations that bound a section of a line: 福島―野田間.

use geoloc_core::text::is_dash;

use super::{Match, Matcher, Matches, Meaning, Source};
use crate::gazetteer::{Gazetteer, Hit, Level};
use crate::text::Text;
use crate::text::scan::for_each_where;

const LONGEST_NAME: usize = 12;
/// Ends that are farther apart may as well be cities.
const LONGEST_KM: f32 = 30.0;

pub(super) struct Sections;

impl Matcher for Sections {
    fn find(&self, text: &Text, gazetteer: &Gazetteer, matches: &mut Matches) {
        let find_at = |end: usize| {
            let section = stations_ending_at(text, gazetteer, end).find_map(|last| {
                let joint = last.start.checked_sub(1).filter(|&at| is_joint(text.folded[at]))?;
                let mut firsts = stations_ending_at(text, gazetteer, joint);
                firsts.find_map(|first| closest(gazetteer, [first, last]))
            });
            section.into_iter().flatten().for_each(|station| matches.add_whole(station));
        };
        for_each_where(&text.folded, |&c| c == '間', find_at);
    }
}

fn is_joint(c: char) -> bool {
    is_dash(c) || matches!(c, '〜' | '~' | '→' | '⇔' | '・')
}

/// Longest first.
fn stations_ending_at<'a>(
    text: &'a Text,
    gazetteer: &'a Gazetteer,
    end: usize,
) -> impl Iterator<Item = &'a Hit> {
    let hits = text.hits_in(end.saturating_sub(LONGEST_NAME)..end).iter();
    hits.filter(move |hit| hit.end() == end && gazetteer.profile(hit.name).has(Level::Station))
}

/// The closest two stations with these names.
fn closest(gazetteer: &Gazetteer, ends: [&Hit; 2]) -> Option<[Match; 2]> {
    let [firsts, lasts] = ends.map(|hit| gazetteer.spelled_at(hit.name, Level::Station));
    let km = |&[first, last]: &[u32; 2]| gazetteer.point(first).km_to(gazetteer.point(last));
    let pairs = firsts.flat_map(|first| lasts.clone().map(move |last| [first, last]));
    let pair = pairs.filter(|pair| km(pair) < LONGEST_KM).min_by(|a, b| km(a).total_cmp(&km(b)))?;
    Some([0, 1].map(|at| Match {
        meanings: vec![Meaning::of(pair[at], gazetteer)],
        ..Match::open(ends[at].start..ends[at].end(), Source::List, ends[at].name)
    }))
}

#[cfg(test)]
mod tests {
    use super::Sections;
    use crate::testing::{gazetteer, matches, surfaces};

    #[test]
    fn each_end_settles_the_other() {
        let gazetteer = gazetteer();
        let found = matches(&gazetteer, &Sections, "大久保〜魚住間で遅れ");
        let city = |at: usize| gazetteer.sites(found[at].meanings[0].entity)[0].code;
        assert_eq!([city(0), city(1)], [28203; 2]);
    }

    #[test]
    fn far_ends_are_left_to_the_tagger() {
        assert!(surfaces(&Sections, "東京―大阪間").is_empty());
    }
}
