//! Small questions about folded text.

use geoloc_core::text::{self, is_letter};

/// A way of writing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Script {
    Kanji,
    Hiragana,
    Katakana,
    Latin,
    Digit,
    /// Punctuation, a space, or the edge of the text.
    Mark,
}

impl Script {
    #[inline]
    pub fn of(c: char) -> Self {
        match c {
            'ぁ'..='ゖ' => Self::Hiragana,
            '一'..='\u{9fff}' | '々' | 'ヶ' | 'ヵ' => Self::Kanji,
            'ァ'..='ヺ' | 'ー' => Self::Katakana,
            '0'..='9' => Self::Digit,
            'a'..='z' => Self::Latin,
            '\u{c0}'..='\u{24f}' if is_letter(c) => Self::Latin,
            '\u{3400}'.. if is_letter(c) => Self::Kanji,
            _ => Self::Mark,
        }
    }

    /// Whether nouns are written in it, and so not grammar or punctuation.
    pub fn is_of_nouns(self) -> bool {
        !matches!(self, Self::Hiragana | Self::Mark)
    }
}

/// Whether there is a character, and it is a kanji.
pub(crate) fn is_kanji(c: Option<&char>) -> bool {
    c.is_some_and(|&c| ('一'..='\u{9fff}').contains(&c) || c == '々')
}

/// Whether there is a character, and it is a hiragana or a katakana.
pub(crate) fn is_kana(c: Option<&char>) -> bool {
    c.is_some_and(|c| ('ぁ'..='ー').contains(c) && *c != '・')
}

/// Whether a character is a katakana or the mark that lengthens one.
pub(crate) fn is_katakana(c: &char) -> bool {
    matches!(c, 'ァ'..='ヺ' | 'ー')
}

/// Whether a character is one of the kanji that numbers below 100 are written with.
pub(crate) fn is_numeral(c: char) -> bool {
    matches!(c, '一' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九' | '十')
}

/// Whether a character ends the whole name of a prefecture, municipality or ward.
pub(crate) fn is_unit(c: char) -> bool {
    matches!(c, '都' | '道' | '府' | '県' | '市' | '区' | '町' | '村')
}

/// How many digits a text starts with.
pub(crate) fn digits(text: &[char]) -> usize {
    text.iter().take_while(|c| c.is_ascii_digit()).count()
}

/// The value and the length of the number below 10,000, in digits or kanji, that a text starts with.
pub(crate) fn small_number(text: &[char]) -> Option<(u16, usize)> {
    let is_ascii = text.first()?.is_ascii_digit();
    let goes_on = |c: &&char| text::is_digit(**c) && c.is_ascii_digit() == is_ascii;
    let length = text.iter().take(8).take_while(goes_on).count();
    let (mut total, mut pending) = (0, 0_u32);
    for &c in &text[..length] {
        let in_kanji =
            || "〇一二三四五六七八九".chars().position(|digit| digit == c).map(|d| d as u32);
        if let Some(digit) = c.to_digit(10).or_else(in_kanji) {
            pending = 10 * pending + digit;
        } else {
            let unit = 10_u32.pow("十百千".chars().position(|unit| unit == c)? as u32 + 1);
            total += unit.saturating_mul(std::mem::take(&mut pending).clamp(1, 10_000));
        }
    }
    (length > 0 && total + pending < 10_000).then_some(((total + pending) as u16, length))
}

/// Whether there is a character, and it may join the numbers of an address or a telephone number.
pub(crate) fn is_dash(c: Option<&char>) -> bool {
    c.is_some_and(|&c| text::is_dash(c))
}

/// The length of the first of `words` that a text starts with. They must be in folded form.
pub(crate) fn starts_with_any(text: &[char], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| {
        let mut forwards = text.iter();
        word.chars().all(|c| forwards.next() == Some(&c)).then(|| word.chars().count())
    })
}

/// Whether a text is one of `words`. They must be in folded form.
pub(crate) fn is_one_of(text: &[char], words: &[&str]) -> bool {
    words.iter().any(|word| word.chars().eq(text.iter().copied()))
}

/// The length of the first of `words` that a text ends with. They must be in folded form.
pub(crate) fn ends_with_any(text: &[char], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| {
        let mut backwards = text.iter().rev();
        word.chars().rev().all(|c| backwards.next() == Some(&c)).then(|| word.chars().count())
    })
}

/// The characters of a text with each number below 100 in kanji, each with where it ends there.
pub(crate) fn in_kanji(text: &[char]) -> Vec<(char, usize)> {
    const KANJI: [char; 10] = ['〇', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
    let kanji = |digit: char| KANJI[digit as usize - '0' as usize];
    let (mut spelled, mut end) = (Vec::with_capacity(text.len() + 2), 0);
    for run in text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        end += run.len();
        let number = match *run {
            [ones @ '0'..='9'] => [Some(kanji(ones)), None, None],
            [tens @ '1'..='9', ones] => {
                [(tens > '1').then(|| kanji(tens)), Some('十'), (ones > '0').then(|| kanji(ones))]
            }
            _ => [Some(run[0]), None, None],
        };
        spelled.extend(number.into_iter().flatten().map(|c| (c, end)));
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_small_numbers_in_kanji() {
        let text: Vec<char> = "第15地割20号3丁目".chars().collect();
        let spelled = in_kanji(&text);
        assert_eq!(spelled.iter().map(|&(c, _)| c).collect::<String>(), "第十五地割二十号三丁目");
        assert_eq!(spelled[1..3], [('十', 3), ('五', 3)]);
    }
}
