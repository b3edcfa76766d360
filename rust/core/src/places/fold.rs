//! Spellings of one name that NFKC keeps apart.

use std::sync::LazyLock;

/// Each group folds to its first character: connecting kana, old and variant kanji, the radicals
/// that PDF text has in place of kanji, and the macrons and dashes of romaji.
const GROUPS: &str = "ケヶヵがガ ノの之 崎﨑嵜碕 高髙 長⻑ 青⻘ 西⻄ 亀龜⻲ 竜龍⻯ 鬼⻤ 黄⻩ 麦⻨ 斉齊⻫ 斎齋 民⺠ \
    釜竈竃 沢澤 浜濱 島嶋嶌 桧檜 曽曾 国國 広廣 県縣 滝瀧 条條 辺邊邉 淵渕 舘館 桜櫻 関關 徳德 恵惠 真眞 \
    万萬 芦蘆 籠篭 薮藪 鴬鶯 諌諫 梼檮 祢禰 峰峯 岳嶽 塚塚 吉𠮷 仏佛 宝寶 会會 横橫 黒黑 瀬瀨 駅驛 \
    aā iī uūû eē oōô -‐‑–−";

static TABLE: LazyLock<Vec<u16>> = LazyLock::new(|| {
    // Sized to reach 𠮷. Untouched pages cost nothing.
    let mut table = vec![0; 0x2_1000];
    for group in GROUPS.split(' ') {
        let first = group.encode_utf16().next().unwrap_or_default();
        group.chars().for_each(|c| table[c as usize] = first);
    }
    table
});

/// Like [`fold`], but kana stay as they are: MeCab needs が to be が, and does not know ⻑.
pub(super) fn fold_kanji(chars: &[char]) -> impl Iterator<Item = char> {
    chars.iter().zip(fold(chars)).map(|(&c, folded)| if folded >= '一' { folded } else { c })
}

/// The normalised characters with one spelling for each group of variants, one for one.
pub(super) fn fold(chars: &[char]) -> impl DoubleEndedIterator<Item = char> {
    let table = TABLE.as_slice();
    chars.iter().map(|&c| match table.get(c as usize) {
        None | Some(0) => c,
        Some(&first) => char::from_u32(first.into()).unwrap_or(c),
    })
}
