//! Spellings of one name that NFKC keeps apart.

use geoloc_core::text::Normalized;

use super::letter::Letter;
use super::script::{is_kana, is_kanji, is_katakana};

/// Each group folds to its first character: connecting kana, characters that scanners confuse, old and
/// variant kanji, the radicals that PDF text has for kanji, and the macrons and dashes of romaji.
const GROUPS: &str = "ケヶヵがガ ノの之 ツッ 市巿 千干 土士 津律 ばぱ びぴ ぶぷ べぺ ぼぽ 崎﨑嵜碕 高髙 長⻑ 青⻘ 西⻄ 亀龜⻲ 竜龍⻯ 鬼⻤ 黄⻩ 麦⻨ 斉齊⻫ 斎齋 民⺠ \
    釜竈竃 沢澤 浜濱 島嶋嶌 桧檜 曽曾 国國 広廣 県縣 滝瀧 条條 辺邊邉 淵渕 舘館 桜櫻 関關 徳德 恵惠 真眞 \
    万萬 芦蘆 籠篭 薮藪 鴬鶯 諌諫 梼檮 祢禰 峰峯 岳嶽 塚塚 仏佛 宝寶 会會 横橫 黒黑 瀬瀨 駅驛 \
    亜亞 悪惡 圧壓 囲圍 為爲 医醫 壱壹 稲稻 飲飮 隠隱 営營 栄榮 衛衞 円圓 塩鹽 縁緣 応應 \
    奥奧 温溫 穏穩 仮假 価價 画畫 絵繪 懐懷 学學 楽樂 覚覺 巻卷 勧勸 寛寬 観觀 歓歡 巌巖 \
    気氣 帰歸 旧舊 挙擧 峡峽 狭狹 郷鄕 暁曉 区區 駆驅 勲勳 薫薰 径徑 渓溪 経經 継繼 蛍螢 \
    軽輕 鶏鷄 芸藝 剣劍剱劔 圏圈 検檢 権權 顕顯 験驗 厳嚴 戸戶 呉吳 効效 恒恆 鉱鑛礦 号號 \
    砕碎 済濟 剤劑 雑雜 参參 桟棧 蚕蠶 賛贊 残殘 糸絲 歯齒 児兒 辞辭 湿濕 実實 舎舍 写寫 \
    釈釋 寿壽 収收 従從 渋澁澀 獣獸 縦縱 粛肅 処處 緒緖 将將 称稱 焼燒 証證 乗乘 浄淨 剰剩 \
    場塲 畳疊 穣穰 譲讓 醸釀 触觸 寝寢 慎愼 晋晉 尽盡 図圖 粋粹 穂穗 随隨 数數 声聲 静靜 \
    清淸 摂攝 専專 浅淺 戦戰 銭錢 潜潛 禅禪 双雙 壮壯 争爭 荘莊 捜搜 巣巢 装裝 総總 蔵藏 \
    増增 属屬 続續 体體 対對 帯帶 台臺 択擇 担擔 胆膽 団團 断斷 遅遲 昼晝 虫蟲 鋳鑄 庁廳 \
    聴聽 鎮鎭 逓遞 鉄鐵 点點 転轉 伝傳 当當 灯燈 盗盜 闘鬪 独獨 読讀 届屆 縄繩 内內 弐貳 \
    脳腦 拝拜 廃廢 売賣 発發 髪髮 抜拔 蛮蠻 秘祕 払拂 並竝 変變 弁辨辯瓣 舗舖 歩步 豊豐 翻飜 \
    毎每 槙槇 満滿 弥彌 薬藥 訳譯 予豫 余餘 与與 誉譽 様樣 揺搖 謡謠 遥遙 来來 頼賴 乱亂 \
    覧覽 両兩 猟獵 緑綠 塁壘 礼禮 励勵 霊靈 齢齡 歴歷 恋戀 炉爐 労勞 楼樓 禄祿 録錄 湾灣 \
    尭堯 富冨 鰺鯵 頸頚 蠣蛎 壺壷 桑桒 柳栁 麹麴 蝉蟬 \
    aā iī uūû eē oōô -‐‑–−";

/// Each character of a group, with the group's first.
pub(super) fn variants() -> impl Iterator<Item = (char, char)> {
    GROUPS.split(' ').flat_map(|group| group.chars().zip(group.chars().take(1).cycle()))
}

/// Each katakana with the kanji that it looks like.
pub(super) const TWINS: [(char, char); 9] = [
    ('タ', '夕'),
    ('ハ', '八'),
    ('ニ', '二'),
    ('カ', '力'),
    ('エ', '工'),
    ('ロ', '口'),
    ('ト', '卜'),
    ('チ', '千'),
    ('ー', '一'),
];

/// The one spelling that all the variants of a name share.
pub fn folded(name: &str) -> String {
    Folder::default().fold(name).iter().collect()
}

/// Folds one name after another, in the same memory.
#[derive(Default)]
pub(crate) struct Folder(Normalized);

impl Folder {
    pub fn fold(&mut self, name: &str) -> &[char] {
        let chars = &mut self.0.read(name.chars()).chars;
        for at in 0..chars.len() {
            chars[at] = twin(chars, at).unwrap_or(chars[at]);
        }
        chars.iter_mut().for_each(|c| *c = fold(*c));
        chars
    }

    /// Whether a name, once folded, may start with a character that passes `test`.
    pub fn may_start_with(name: &str, test: impl Fn(char) -> bool) -> bool {
        let is_stable = |c: &char| is_kanji(Some(c)) && !TWINS.iter().any(|twins| twins.1 == *c);
        name.chars().next().filter(is_stable).is_none_or(|first| test(fold(first)))
    }
}

/// The twin of a katakana or kanji that stands among the other script: タ張, 二セコ.
#[inline]
pub(super) fn twin(chars: &[char], at: usize) -> Option<char> {
    let (before, own) = (chars[..at].last(), chars[at]);
    match &chars[at + 1..] {
        [second, third, ..] if is_katakana(second) && is_katakana(third) => {
            let (katakana, _) = TWINS.into_iter().find(|&(_, kanji)| kanji == own)?;
            (katakana != 'ー' && !is_kanji(before)).then_some(katakana)
        }
        ['一'..='\u{9fff}', ..] if is_katakana(&own) && !before.is_some_and(is_katakana) => {
            let (_, kanji) = TWINS.into_iter().find(|&(katakana, _)| katakana == own)?;
            (own != 'ー' || !is_kana(before)).then_some(kanji)
        }
        _ => None,
    }
}

/// The one spelling of a normalised character's group of variants.
#[inline]
pub(crate) fn fold(c: char) -> char {
    Letter::of(c).folded
}

#[cfg(test)]
mod tests {
    use super::folded;

    #[test]
    fn variants_and_look_alikes_share_a_spelling() {
        let pairs = [
            ("鎌が谷", "鎌ヶ谷"),
            ("ハ幡平", "八幡平"),
            ("カルデラ", "力ルデラ"),
            ("⻑崎", "長﨑"),
        ];
        for (one, other) in pairs {
            assert_eq!(folded(one), folded(other));
        }
        assert_ne!(folded("パリ"), folded("バリ"));
    }
}
