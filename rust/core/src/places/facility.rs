//! Facilities that no table lists, but that are named after where they are: 田上小学校.

use std::sync::LazyLock;

use super::atlas::{Atlas, Level, form, precision};
use super::meaning::{Match, Pattern};
use super::names::Hit;
use super::names::Names;
use super::script::{is_kana, is_kanji, is_one_of, starts_with_any};

const SCHOOLS: &str =
    "小学校 中学校 小中学校 高等学校 高校 中等教育学校 義務教育学校 支援学校 特別支援学校 分校";
/// What may come between the place and the kind of school, as in 小平西高校.
const SCHOOL_MARKS: &str = "東 西 南 北 中 中央 東部 西部 南部 北部 第一 第二 第三 第四 第五 第1 第2 第3 第4 第5 \
    工業 商業 農業 農林 商工 工科 水産 総合 実業 女子 国際 学園 学院";
const OTHERS: &str = "幼稚園 保育園 保育所 こども園 児童館 公民館 地区公民館 集会所 市民センター 地区センター \
    コミュニティセンター 郵便局 図書館 体育館 交番 駐在所 警察署 消防署 支所 出張所 診療所 病院 市民病院 \
    総合病院 中央病院 交差点 バス停 団地 漁港 インターチェンジ";

/// The kinds of place that facilities are named after, the widest first.
const LEND_NAMES: [Level; 6] = [
    Level::Municipality,
    Level::Ward,
    Level::FormerMunicipality,
    Level::Neighborhood,
    Level::Station,
    Level::Town,
];
/// Words for a part of any city.
pub(super) const QUARTERS: &[&str] =
    &["中央", "東部", "西部", "南部", "北部", "東", "西", "南", "北", "中"];
/// The prominence of a city of some size.
const CITY: f32 = 3.0;
/// The longest that a school's own name may be, between its place and its kind.
const LONGEST_OWN_NAME: usize = 6;
/// Characters that show a phrase and not a name. の is folded to ノ.
const NOT_IN_NAMES: &str = "ノでにはをへ立内県市区町村都府道";

static ENDINGS: LazyLock<Names> = LazyLock::new(|| {
    let marks = || SCHOOL_MARKS.split(' ').chain([""]);
    let schools =
        SCHOOLS.split(' ').flat_map(|kind| marks().map(move |mark| [mark, kind].concat()));
    let endings: Vec<String> = schools.chain(OTHERS.split(' ').map(String::from)).collect();
    Names::new(&endings.join("\n"))
});

/// The facility whose name starts with `stem`, wherever that is.
pub(super) fn unowned(atlas: &Atlas, text: &[char], stem: Hit) -> Option<Match> {
    let (name, rest) = text.split_at(stem.length);
    if name.ends_with(&['大', '学']) {
        return attached(atlas, text, stem.length);
    }
    let levels = atlas.levels(stem.name);
    let plain = ending(rest);
    let may_be_city = levels.has(Level::Municipality) && !levels.is_official() && name.len() > 1;
    let ending = plain.or_else(|| may_be_city.then(|| named_school(atlas, rest))?)?;
    let kind = &rest[..ending];
    // 田中病院 is named after its doctor, and さくら保育園 and 昭和小学校 after no place at all.
    let is_personal = levels.has(Level::Surname) && kind == ['病', '院'];
    let is_word = levels.has(Level::NotPlace) || !name.iter().any(|c| is_kanji(Some(c)));
    if is_personal || is_word || is_one_of(name, QUARTERS) || stem.gaps > 0 {
        return None;
    }
    // A private school takes the name of a city or of an ideal, and hardly that of a hamlet.
    let is_private = plain.is_none() || starts_with_any(kind, &["学園", "学院", "女子"]).is_some();
    let least = if is_private { CITY } else { 0.0 };
    let fits =
        |&(entity, form): &(u32, u8)| form != form::LOCAL && atlas.prominence(entity) >= least;
    let named = atlas.spelled(stem.name).filter(fits).map(|(entity, _)| entity);
    near(atlas, Pattern::Facility, text, stem, ending, named.collect())
}

/// The school of the university whose name ends at `end`. It is where its own name says.
fn attached(atlas: &Atlas, text: &[char], end: usize) -> Option<Match> {
    let start = end + starts_with_any(&text[end..], &["附属", "付属", "系属"]).unwrap_or(0);
    let mut hits = Vec::new();
    atlas.names.hits(&text[start..], &mut hits);
    let is_stem = |hit: &&Hit| text[start + hit.length - 1] != '学';
    let mut stems = hits.iter().rev().filter(is_stem);
    let school = stems.find_map(|&stem| unowned(atlas, &text[start..], stem))?;
    Some(Match { length: start + school.length, ..school })
}

/// The facility of one of `owners` that a text starts with, as 立田上小学校 is of 金沢市.
pub(super) fn owned_by(atlas: &Atlas, owners: &[u32], text: &[char]) -> Option<Match> {
    let skipped = starts_with_any(text, &["立 ", "立", " "]).unwrap_or(0);
    let text = &text[skipped..];
    let mut hits = Vec::new();
    atlas.names.hits(text, &mut hits);
    // 東小学校 is in the east of its city, and not in 東町.
    hits.retain(|stem| !is_one_of(&text[..stem.length], QUARTERS));
    let is_owned = |&entity: &u32| owners.iter().any(|&owner| atlas.is_inside(entity, owner));
    let owned = |stem: Hit| atlas.spelled(stem.name).map(|(entity, _)| entity).filter(is_owned);
    let named_after = |stem: Hit, ending: Option<usize>| {
        near(atlas, Pattern::Address, text, stem, ending?, owned(stem).collect())
    };
    let plain = hits.iter().rev().find_map(|&stem| {
        let (name, rest) = text.split_at(stem.length);
        if !(1..name.len()).any(|at| ending(&name[at..]) == Some(name.len() - at)) {
            return named_after(stem, ending(rest));
        }
        // A table lists it, without the owner.
        let places = owned(stem).map(|entity| (entity, atlas.point(entity)));
        Match::new(atlas, Pattern::Address, stem.length, stem.name, places)
    });
    let mut stems = hits.iter().rev().filter(|stem| stem.length > 1);
    let found = plain.or_else(|| {
        stems.find_map(|&stem| named_after(stem, named_school(atlas, &text[stem.length..])))
    })?;
    Some(Match { length: skipped + found.length, ..found })
}

/// The length of the kind of facility that a text starts with. 高校生 are not one.
fn ending(text: &[char]) -> Option<usize> {
    let (length, _) = ENDINGS.prefixes(text.iter().copied()).last()?;
    starts_with_any(&text[length..], &["生", "野球", "入試", "受験"]).is_none().then_some(length)
}

/// The length of a high school's own name and kind, such as 向陽高校 after 新潟.
fn named_school(atlas: &Atlas, text: &[char]) -> Option<usize> {
    let is_letter = |c: &&char| is_kanji(Some(c)) || is_kana(Some(c));
    let letters = text.iter().take(LONGEST_OWN_NAME + 1).take_while(is_letter).count();
    let is_school = |&at: &usize| starts_with_any(&text[at..], &["高等学校", "高校"]).is_some();
    let length = (1..letters).find(is_school)?;
    let own_name = &text[..length];
    // 大阪の高校 and 福岡県立高校 are no names.
    let has_kana = own_name.iter().any(|c| is_kana(Some(c)));
    let is_phrase = own_name.iter().any(|&c| NOT_IN_NAMES.contains(c))
        || own_name.windows(2).any(|pair| pair == ['大', '学'])
        || (has_kana && !text[length..].starts_with(&['高', '等']));
    let is_listed = atlas.names.prefixes(text.iter().copied()).any(|(n, _)| n > length + 1);
    (!is_phrase && !is_listed).then(|| Some(length + ending(&text[length..])?))?
}

/// A facility somewhere near one of the `namesakes` of its `stem`.
fn near(
    atlas: &Atlas,
    pattern: Pattern,
    text: &[char],
    stem: Hit,
    ending: usize,
    mut namesakes: Vec<u32>,
) -> Option<Match> {
    namesakes.retain(|&entity| LEND_NAMES.contains(&atlas.level(entity)));
    let length = stem.length + ending;
    let written = &text[stem.length..length];
    // A high school serves a wide area, so takes its name from the widest namesake.
    if written.contains(&'高') && pattern == Pattern::Address {
        let rank = |&entity: &u32| LEND_NAMES.iter().position(|&l| l == atlas.level(entity));
        let widest = namesakes.iter().map(rank).min().flatten();
        namesakes.retain(|entity| rank(entity) == widest);
    }
    let mut places: Vec<u32> = namesakes.iter().flat_map(|&e| closer(atlas, e, written)).collect();
    if places.is_empty() {
        places = namesakes;
    }
    let places = places.into_iter().map(|e| (e, atlas.point(e).at_most(precision::NEIGHBORHOOD)));
    Match::new(atlas, pattern, length, stem.name, places)
}

/// The town or station in a municipality that a school's own name is, as 芝山 is in 船橋芝山高校.
fn closer(atlas: &Atlas, municipality: u32, written: &[char]) -> Option<u32> {
    let names = atlas.names.prefixes(written.iter().copied());
    let (_, name) =
        names.filter(|&(length, _)| length > 1 && written.get(length) == Some(&'高')).last()?;
    let is_within = |&entity: &u32| {
        LEND_NAMES[1..].contains(&atlas.level(entity)) && atlas.is_inside(entity, municipality)
    };
    let is_own_name = atlas.level(municipality) == Level::Municipality && ending(written).is_none();
    atlas.spelled(name).map(|(entity, _)| entity).find(is_within).filter(|_| is_own_name)
}
