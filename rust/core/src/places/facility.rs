//! Facilities that no table lists, but that are named after where they are: 田上小学校.

use std::sync::LazyLock;

use super::Names;
use super::atlas::{Atlas, Level, form, precision};
use super::meaning::{Match, Pattern};
use super::names::Hit;
use super::script::{is_kanji, starts_with_any};

const SCHOOLS: &str =
    "小学校 中学校 小中学校 高等学校 高校 中等教育学校 義務教育学校 支援学校 特別支援学校 分校";
/// What may come between the place and the kind of school, as in 小平西高校.
const SCHOOL_MARKS: &str = "東 西 南 北 中 中央 東部 西部 南部 北部 第一 第二 第三 第四 第五 第1 第2 第3 第4 第5 \
    工業 商業 農業 農林 商工 工科 水産 総合 実業 女子 国際 学園 学院";
const OTHERS: &str = "幼稚園 保育園 保育所 こども園 児童館 公民館 地区公民館 集会所 市民センター 地区センター \
    コミュニティセンター 郵便局 図書館 体育館 交番 駐在所 警察署 消防署 支所 出張所 診療所 病院 市民病院 \
    総合病院 中央病院 交差点 バス停 団地 漁港 インターチェンジ";

static ENDINGS: LazyLock<Names> = LazyLock::new(|| {
    let marks = || SCHOOL_MARKS.split(' ').chain([""]);
    let schools =
        SCHOOLS.split(' ').flat_map(|kind| marks().map(move |mark| [mark, kind].concat()));
    let endings: Vec<String> = schools.chain(OTHERS.split(' ').map(String::from)).collect();
    Names::new(&endings.join("\n"))
});

/// The facility whose name starts with `stem`, wherever that is.
pub(super) fn unowned(atlas: &Atlas, text: &[char], stem: Hit) -> Option<Match> {
    let length = stem.length + ending(&text[stem.length..])?;
    let levels = atlas.levels(stem.name);
    // 田中病院 is named after its doctor, and さくら保育園 and 昭和小学校 after no place at all.
    let is_personal = levels.has(Level::Surname) && text[..length].ends_with(&['病', '院']);
    let is_word =
        levels.has(Level::NotPlace) || !text[..stem.length].iter().any(|c| is_kanji(Some(c)));
    if is_personal || is_word || stem.gaps > 0 {
        return None;
    }
    let named = atlas.spelled(stem.name).filter(|&(_, form)| form != form::LOCAL);
    near(atlas, Pattern::Facility, length, stem.name, named.map(|(entity, _)| entity))
}

/// The facility of one of `owners` that a text starts with, as 立田上小学校 is of 金沢市.
pub(super) fn owned_by(atlas: &Atlas, owners: &[u32], text: &[char]) -> Option<Match> {
    let skipped = starts_with_any(text, &["立 ", "立"]).unwrap_or(0);
    let mut hits = Vec::new();
    atlas.names.hits(&text[skipped..], &mut hits);
    let is_owned = |&entity: &u32| owners.iter().any(|&owner| atlas.is_inside(entity, owner));
    hits.iter().rev().find_map(|stem| {
        let end = skipped + stem.length;
        let named = atlas.spelled(stem.name).map(|(entity, _)| entity).filter(is_owned);
        if let Some(ending) = ending(&text[end..]) {
            return near(atlas, Pattern::Address, end + ending, stem.name, named);
        }
        // A table lists it, without the owner.
        let listed = named.filter(|&entity| skipped > 0 && atlas.level(entity) == Level::Other);
        let has_ending = (skipped + 1..end).any(|at| ending(&text[at..end]) == Some(end - at));
        let places = listed.filter(|_| has_ending).map(|entity| (entity, atlas.point(entity)));
        Match::new(atlas, Pattern::Address, end, stem.name, places)
    })
}

/// The length of the kind of facility that a text starts with. 高校生 are not one.
fn ending(text: &[char]) -> Option<usize> {
    let (length, _) = ENDINGS.prefixes(text.iter().copied()).last()?;
    starts_with_any(&text[length..], &["生", "野球", "入試", "受験"]).is_none().then_some(length)
}

/// A facility somewhere near one of the places that it may be named after.
fn near(
    atlas: &Atlas,
    pattern: Pattern,
    length: usize,
    name: u32,
    namesakes: impl Iterator<Item = u32>,
) -> Option<Match> {
    let lends_its_name =
        |&entity: &u32| (Level::Municipality..=Level::Neighborhood).contains(&atlas.level(entity));
    let places = namesakes.filter(lends_its_name).filter(|&e| atlas.level(e) != Level::GridStreet);
    let places = places.map(|e| (e, atlas.point(e).at_most(precision::NEIGHBORHOOD)));
    Match::new(atlas, pattern, length, name, places)
}
