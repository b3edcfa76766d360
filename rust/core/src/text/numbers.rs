//! Numbers whose form shows that they are somebody's own: telephone, card and house numbers.
//!
//! A plain number after an address is a house number too, but only the linker can tell that.

/// A number with this many digits is taken to be somebody's own.
const LONG: usize = 7;
/// So is a shorter one with this many parts, as in the house number 2-8-1.
const MANY_PARTS: usize = 3;

const DIGITS: &[char] = &[
    '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '〇', '一', '二', '三', '四', '五', '六',
    '七', '八', '九', '十', '百', '千',
];
/// The numerals of deeds and old inscriptions.
const FORMAL: &[char] = &['壱', '弐', '参', '拾', '廿', '卅'];
// Every character is looked up, and a table has no branches to mispredict.
static IS_DIGIT: [bool; 1 << 16] = marked([false; _], DIGITS);
static IS_NUMERAL: [bool; 1 << 16] = marked(IS_DIGIT, FORMAL);

const fn marked(mut table: [bool; 1 << 16], mut chars: &[char]) -> [bool; 1 << 16] {
    while let [first, rest @ ..] = chars {
        (table[*first as usize], chars) = (true, rest);
    }
    table
}

/// Overwrites each such number in normalised text with spaces; a house number only if `houses`.
pub(super) fn blank(chars: &mut [char], houses: bool) {
    let mut done = 0;
    while let Some(offset) = chars[done..].iter().position(|&c| is_digit(c)) {
        let start = done + offset;
        let number = Number::read(&chars[start..]);
        done = start + number.length;
        let has_many_parts = number.joined_parts >= MANY_PARTS && chars[start].is_ascii_digit();
        if number.digits >= LONG || (houses && (has_many_parts || number.is_house)) {
            chars[start..done].fill(' ');
        }
    }
}

/// Overwrites every number in normalised text but a year, since any other could be a house's.
///
/// A numeral alone before another kanji stays, since it is part of a word: 三重, 九州, 三丁目.
pub(super) fn fill_all(chars: &mut [char], filler: char) {
    let is_numeral = |c: char| IS_NUMERAL.get(c as usize) == Some(&true);
    let mut done = 0;
    while let Some(offset) = chars[done..].iter().position(|&c| is_numeral(c)) {
        let start = done + offset;
        done = start + chars[start..].iter().take_while(|&&c| is_numeral(c)).count();
        let before_kanji = matches!(chars.get(done), Some('一'..='\u{9fff}'));
        let is_in_word = done == start + 1
            && !chars[start].is_ascii_digit()
            && before_kanji
            && !matches!(chars[done], '番' | '号');
        if !is_in_word && chars.get(done) != Some(&'年') {
            chars[start..done].fill(filler);
        }
    }
}

/// Whether a character is a digit, or a kanji that numbers are written with.
#[inline]
pub fn is_digit(c: char) -> bool {
    IS_DIGIT.get(c as usize) == Some(&true)
}

/// Whether a character is one of the dashes that people join numbers with.
#[inline]
pub fn is_dash(c: char) -> bool {
    matches!(c, '-' | '‐'..='―' | '−' | 'ー' | '─' | '━' | '⁃')
}

/// Digits, and the separators between them.
#[derive(Default)]
pub struct Number {
    /// The characters that it takes.
    pub length: usize,
    digits: usize,
    /// Its parts between dashes or の.
    joined_parts: usize,
    /// Whether it is written as only a house number is: 123番地, 8番1号.
    is_house: bool,
}

impl Number {
    /// Reads the number that `text` starts with.
    pub fn read(text: &[char]) -> Self {
        let mut number = Self { joined_parts: 1, ..Self::default() };
        loop {
            let digits = text[number.length..].iter().take_while(|&&c| is_digit(c)).count();
            number.digits += digits;
            number.length += digits;
            let rest = &text[number.length..];
            number.is_house |= matches!(rest, ['番', '地', ..] | ['番', '0'..='9', ..]);
            let is_joint = |c: char| is_dash(c) || matches!(c, 'の' | 'ノ');
            let (separator, joins) = match *rest {
                ['番', '地', 'の' | 'ノ' | ' ', ..] => (3, false),
                ['番', '地' | 'の' | 'ノ' | ' ', ..] | [')', ' ', ..] | [' ', '(', ..] => {
                    (2, false)
                }
                [' ', joint, ' ', ..] if is_dash(joint) => (3, true),
                [joint, ..] if is_joint(joint) => (1, true),
                ['番' | ' ' | '(' | ')' | '.' | '・', ..] => (1, false),
                // A date has slashes too, but starts with a year or a month.
                ['/', ..] if text[0] == '0' && (number.digits > 2 || text.get(1) > Some(&'2')) => {
                    (1, false)
                }
                _ => return number,
            };
            let goes_on = rest.get(separator).is_some_and(|&next| {
                is_digit(next) && (rest[0] == '番' || next.is_ascii() == text[0].is_ascii())
            });
            if !goes_on {
                return number;
            }
            number.joined_parts += usize::from(joins);
            number.length += separator;
        }
    }
}

#[cfg(test)]
mod tests {
    fn blanked(text: &str) -> String {
        let mut chars: Vec<char> = text.chars().collect();
        super::blank(&mut chars, true);
        chars.into_iter().map(|c| if c == ' ' { '*' } else { c }).collect()
    }

    #[test]
    fn hides_numbers_that_are_somebodys_own() {
        assert_eq!(blanked("090―0000―0000へ"), "*************へ");
        assert_eq!(blanked("090/0000/0000"), "*************");
        assert_eq!(blanked("2丁目8番1号"), "2丁目***号");
        assert_eq!(blanked("字北45番地"), "字北**番地");
        assert_eq!(blanked("四十五番地の二"), "*******");
        assert_eq!(blanked("西4の2の9"), "西*****");
    }

    #[test]
    fn bars_every_number_but_a_year_and_a_numeral_in_a_word() {
        let mut chars: Vec<char> =
            "三重の本町87、弐拾番地と五番、三丁目の四 1959年".chars().collect();
        super::fill_all(&mut chars, '*');
        assert_eq!(String::from_iter(chars), "三重の本町**、**番地と*番、三丁目の* 1959年");
    }

    #[test]
    fn leaves_counts_scores_and_dates() {
        for text in ["3-1で勝ち", "2024/5/3", "震度5の3分後", "一番好き", "三の丸", "3番線"]
        {
            assert_eq!(blanked(text), text);
        }
    }
}
