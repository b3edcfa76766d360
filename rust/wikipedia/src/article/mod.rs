//! Whether an article is about a place, and where that place lies.

mod addresses;
mod coordinates;
mod kinds;
mod pattern;
mod wikitext;

use std::sync::LazyLock;

pub use addresses::Addresses;
use addresses::{prefecture, within};
use pattern::pattern;
use regex::Regex;
pub(crate) use wikitext::{Link, links, without_comments};

use crate::dump::Page;

/// The longest title or anchor that can be a name, in bytes.
pub(crate) const MAX_NAME: usize = 200;

static LIES_IN: LazyLock<Regex> = pattern!(
    "に(ある|あり|あった|位置|所在|存在|鎮座|立地|またが|跨|属する|本[社店部]を|本拠)\
     |を(流れ|結ぶ|通る|走る|本拠地|ホームタウン)|に至る|で(毎年|行われ|開催)"
);
/// How a place abroad can start with one in Japan: 長崎県対馬の北50kmにある.
static BEARING: LazyLock<Regex> = pattern!("から|の[東西南北]{1,3}(方|約|に|[0-9])");
static LOCATION_FIELD: LazyLock<Regex> =
    pattern!(r"\| *((本[社店部])?所在地|所在都道府県|都道府県|住所|開催地|流域) *=[^\n=]*");
static DISAMBIGUATION: LazyLock<Regex> =
    pattern!(r"\{\{ ?([Aa]imai|[Dd]isambig|([^{}|\n]{1,6}の)?曖昧さ回避) ?[|}]");

/// What an article says about its place.
#[derive(Debug)]
pub struct Description {
    /// The article's title, with any qualifier: 府中市 (広島県).
    pub title: String,
    /// One of the gazetteer's kinds.
    pub kind: &'static str,
    /// JIS codes of the prefectures or municipalities that it lies in, the first named first.
    pub sites: Vec<u16>,
    /// Whether its definition opens with Japan or a part of it, so that it cannot be abroad.
    pub domestic: bool,
    /// Its latitude and longitude. It has these or `sites`, or both.
    pub point: Option<[f64; 2]>,
}

/// A title without its qualifier.
pub(crate) fn plain_name(title: &str) -> &str {
    title.strip_suffix(')').and_then(|open| open.rsplit_once(" (")).map_or(title, |(name, _)| name)
}

/// Describes a page if it is about a place. `label` says whether it is, in place of its own signs.
pub(crate) fn describe(
    page: &Page,
    wikitext: &str,
    categories: &[&str],
    label: Option<bool>,
    addresses: &Addresses,
) -> Option<Description> {
    let is_person =
        |name: &&str| ["存命人物", "年生", "年没"].iter().any(|end| name.ends_with(end));
    let possible = || !page.title.contains("一覧") && !categories.iter().any(is_person);
    if !label.unwrap_or_else(possible) || !(1..=MAX_NAME).contains(&page.title.len()) {
        return None;
    }
    let lead =
        &wikitext[..memchr::memmem::find(wikitext.as_bytes(), b"\n==").unwrap_or(wikitext.len())];
    let definition = wikitext::definition(lead);
    let (mut sites, located) = in_definition(&definition, addresses);
    let fields = in_fields(lead, addresses);
    let kind = kinds::kind(&definition);
    let point = page.point.or_else(|| coordinates::point(wikitext, lead));
    let point = point.filter(|[lat, lon]| lat.abs() <= 90.0 && lon.abs() <= 180.0);
    let unit = as_unit(&page.title, &definition, &[&sites[..], &fields].concat(), addresses);
    let signs = located || kind.or(unit.map(|unit| unit.0)).is_some() || point.is_some();
    if !(label.is_some() || signs || !fields.is_empty())
        || page.disambiguates
        || DISAMBIGUATION.is_match(wikitext)
    {
        return None;
    }

    let opening = definition.trim_start_matches("かつて");
    let domestic = ["日本の", "日本・"].iter().any(|japan| opening.starts_with(japan))
        || addresses.split(opening).is_some() && !sites.is_empty() && !BEARING.is_match(opening);
    let mut kind = kind.unwrap_or("place");
    for more in [fields, in_categories(categories, addresses)] {
        if sites.is_empty() || kinds::EXTENDED.contains(&kind) {
            sites.extend(more);
        }
    }
    if let Some((unit, code)) = unit {
        (kind, sites) = (unit, vec![code]);
    } else if kind == "place" && is_former_municipality(&page.title, &definition) {
        kind = "former_municipality";
    } else if sites.is_empty() && point.is_none() && label.is_some() && domestic {
        let body: String = wikitext::prose(wikitext).collect();
        sites.extend(addresses.find(&body).first().map(|&(_, code)| prefecture(code)));
    }
    let (title, sites) = (page.title.to_string(), most_precise(sites));
    (!sites.is_empty() || point.is_some()).then_some(Description {
        title,
        kind,
        sites,
        domestic,
        point,
    })
}

/// The places that a definition names, and whether it says that its subject lies in them.
///
/// What follows that verb is left out: 青森県今別町にある、北海道旅客鉄道の駅 is not in 北海道.
fn in_definition(definition: &str, addresses: &Addresses) -> (Vec<u16>, bool) {
    let named = addresses.find(definition);
    let verb = named.first().and_then(|&(end, _)| LIES_IN.find_at(definition, end));
    let before = named.iter().filter(|(end, _)| verb.is_none_or(|verb| *end <= verb.start()));
    (before.map(|&(_, code)| code).collect(), verb.is_some())
}

fn in_fields(lead: &str, addresses: &Addresses) -> Vec<u16> {
    let values = LOCATION_FIELD.find_iter(lead).filter_map(|field| field.as_str().split_once('='));
    let texts = values.map(|(_, value)| wikitext::prose(value.trim()).collect::<String>());
    texts.flat_map(|text| addresses.find(&text)).map(|(_, code)| code).collect()
}

/// The prefectures of categories such as 山形県の山.
fn in_categories(categories: &[&str], addresses: &Addresses) -> Vec<u16> {
    let home = |name: &&str| match addresses.split(name)? {
        (&[code], rest) if code == prefecture(code) && rest.starts_with('の') => {
            (!rest.contains("姉妹") && !rest.contains("友好")).then_some(code)
        }
        _ => None,
    };
    categories.iter().filter_map(home).collect()
}

/// The kind and the code of a page that is itself a prefecture or one of today's municipalities.
fn as_unit(
    title: &str,
    definition: &str,
    sites: &[u16],
    addresses: &Addresses,
) -> Option<(&'static str, u16)> {
    let (codes, "") = addresses.split(plain_name(title))? else { return None };
    if codes[0] == prefecture(codes[0]) {
        return (title == plain_name(title)).then_some(("prefecture", codes[0]));
    }
    let code = within(codes, prefecture(*sites.first()?))?;
    let is_namesake = kinds::kind(definition).is_some_and(|kind| kind != "place");
    (!is_namesake && !is_former_municipality(title, definition)).then_some(("municipality", code))
}

fn is_former_municipality(title: &str, definition: &str) -> bool {
    let name = plain_name(title);
    name.ends_with(['市', '町', '村'])
        && ["にあった", "存在した", "していた"].iter().any(|past| definition.contains(past))
}

/// Each code once, with a prefecture's municipalities standing in its place.
fn most_precise(codes: Vec<u16>) -> Vec<u16> {
    let mut distinct = Vec::new();
    for code in codes {
        if !distinct.contains(&code) {
            distinct.push(code);
        }
    }
    let mut sites = distinct.clone();
    sites.retain(|&code| !distinct.iter().any(|&other| other != code && prefecture(other) == code));
    sites.sort_by_key(|&code| {
        distinct.iter().position(|&other| prefecture(other) == prefecture(code))
    });
    sites
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    const MARKUP: &[&str] = &[
        "[[",
        "]]",
        "[",
        "]",
        "{{",
        "}}",
        "{|",
        "|",
        "#",
        ":",
        "_",
        "=",
        "\n",
        "\n:",
        "\n==",
        "<",
        ">",
        "<!--",
        "-->",
        "<ref",
        "</ref>",
        "<ref/>",
        "'''",
        "（",
        "）",
        "は",
        "。",
        " ",
        "a",
        "é",
        "画像:",
        "Category:",
        "東京都",
        "府中市",
        "にある",
        "駅",
        "|所在地=",
        "{{Coord|",
        "|緯度度=1",
        "35",
        "|N",
        "nan",
        "日本の",
    ];

    fn markup(most: usize) -> impl Strategy<Value = String> {
        prop::collection::vec(select(MARKUP), 1..most).prop_map(|parts| parts.concat())
    }

    fn read(wikitext: &str) -> Option<Description> {
        static ADDRESSES: LazyLock<Addresses> = LazyLock::new(|| {
            let names = [("東京都", 13000), ("府中市", 13206), ("府中市", 34208)];
            Addresses::new(names.map(|(name, code)| (name.into(), code)).into())
        });
        let (wikitext, mut categories) = (without_comments(wikitext), Vec::new());
        for link in links(&wikitext) {
            match link {
                Link::Category(name) => categories.push(name),
                Link::Article { target, anchor } => {
                    crate::spellings::write_key(target, anchor, &mut String::new());
                }
            }
        }
        let page = Page { title: "甲".into(), ..Page::default() };
        describe(&page, &wikitext, &categories, Some(true), &ADDRESSES)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn any_wikitext_gives_a_sound_place_or_none(text in prop_oneof![markup(40), any::<String>()]) {
            if let Some(place) = read(&text) {
                prop_assert!(matches!(place.sites[..], [] | [13000] | [13206]));
                prop_assert!(place.point.is_none_or(|[lat, _]| lat.abs() <= 90.0));
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(100))]

        /// A page as large as MediaWiki allows, which a quadratic scan would not get through.
        #[test]
        fn repeated_markup_does_not_hang(start in select(&["", "は", "は東京都"][..]), unit in markup(4)) {
            let text = start.to_owned() + &unit.repeat((2 << 20) / unit.len());
            prop_assert!(read(&text).is_none_or(|place| place.sites.len() <= 1));
        }
    }
}
