//! Small questions about folded text.

use crate::text::is_letter;

/// Whether there is a character, and it is a kanji.
pub(super) fn is_kanji(c: Option<&char>) -> bool {
    c.is_some_and(|&c| ('一'..='\u{9fff}').contains(&c) || c == '々')
}

/// Whether there is a character, and it is a hiragana or a katakana.
pub(super) fn is_kana(c: Option<&char>) -> bool {
    c.is_some_and(|c| ('ぁ'..='ー').contains(c) && *c != '・')
}

/// Whether a character is a katakana or the mark that lengthens one.
pub(super) fn is_katakana(c: &char) -> bool {
    matches!(c, 'ァ'..='ヺ' | 'ー')
}

/// Whether a character is a letter or a digit, but no hiragana.
pub(super) fn is_noun_letter(c: char) -> bool {
    is_letter(c) && !('ぁ'..='ん').contains(&c)
}

/// Whether a character is one of the kanji that numbers below 100 are written with.
pub(super) fn is_numeral(c: char) -> bool {
    matches!(c, '一' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九' | '十')
}

/// How many digits a text starts with.
pub(super) fn digits(text: &[char]) -> usize {
    text.iter().take_while(|c| c.is_ascii_digit()).count()
}

/// Whether there is a character, and it may join the numbers of an address or a telephone number.
pub(super) fn is_dash(c: Option<&char>) -> bool {
    matches!(c, Some('-' | 'ー' | '―' | '—'))
}

/// The length of the first of `words` that a text starts with. They must be in folded form.
pub(super) fn starts_with_any(text: &[char], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| {
        let mut forwards = text.iter();
        word.chars().all(|c| forwards.next() == Some(&c)).then(|| word.chars().count())
    })
}

/// Whether a text is one of `words`. They must be in folded form.
pub(super) fn is_one_of(text: &[char], words: &[&str]) -> bool {
    words.iter().any(|word| word.chars().eq(text.iter().copied()))
}

/// The length of the first of `words` that a text ends with. They must be in folded form.
pub(super) fn ends_with_any(text: &[char], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| {
        let mut backwards = text.iter().rev();
        word.chars().rev().all(|c| backwards.next() == Some(&c)).then(|| word.chars().count())
    })
}

/// The characters of a text with each number below 100 in kanji, each with where it ends there.
pub(super) fn in_kanji(text: &[char]) -> Vec<(char, usize)> {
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
