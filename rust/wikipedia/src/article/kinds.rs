//! What sort of place an article is about, from the noun that ends its definition.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;

/// The gazetteer's kinds and their nouns. The longest noun wins.
const NOUNS: [(&str, &str); 22] = [
    ("station", "駅 停留場 停留所"),
    ("railway", "鉄道路線 軌道路線 新幹線"),
    ("road", "道路 国道 都道 道道 府道 県道 地方道 街道"),
    ("mountain", "山 峰 山地 山脈 山塊 峠 高原 丘陵"),
    ("river", "川 本流 支流 運河"),
    ("lake", "湖 沼 池"),
    ("sea", "湾 海峡 海域 灘"),
    ("coast", "岬 半島 海岸 海水浴場"),
    ("island", "島"),
    ("town", "町名 町丁 町域 大字 地名"),
    ("county", "郡"),
    ("ward", "行政区"),
    ("area", "地域 地方 平野 盆地"),
    ("province", "令制国"),
    ("temple", "寺 寺院"),
    ("shrine", "神社"),
    ("university", "大学"),
    ("school", "学校"),
    ("event", "祭 祭り 祭礼 行事 イベント 大会 地震"),
    ("company", "企業 会社 メーカー 銀行"),
    ("team", "クラブ チーム 球団"),
    (
        "place",
        "都市 市 町 村 区 公園 施設 城 城跡 温泉 館 園 港 橋 ダム 古墳 遺跡 トンネル 滝 病院",
    ),
];

/// Kinds that may run through prefectures which their definition does not name.
pub(super) const EXTENDED: [&str; 8] =
    ["railway", "road", "mountain", "river", "lake", "sea", "area", "province"];

static COPULA: LazyLock<Regex> = pattern!(
    "(（[^（）]*）)?(の(一つ|ひとつ|1つ|総称|名称))?(である|であった|だった)?(（[^（）]*）)?$"
);

pub(super) fn kind(definition: &str) -> Option<&'static str> {
    let phrase = &definition[..COPULA.find(definition)?.start()];
    let nouns =
        NOUNS.iter().flat_map(|&(kind, nouns)| nouns.split(' ').map(move |noun| (noun, kind)));
    let (_, kind) =
        nouns.filter(|(noun, _)| phrase.ends_with(noun)).max_by_key(|(noun, _)| noun.len())?;
    Some(kind)
}
