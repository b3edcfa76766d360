//! Telephone, card and house numbers, which tell who wrote a text.

/// A number with this many digits is taken to be somebody's own.
const LONG: usize = 7;
/// So is a shorter one with this many parts, as in the house number 2-8-1.
const MANY_PARTS: usize = 3;

/// Overwrites each such number in normalised text with spaces.
pub(super) fn blank(chars: &mut [char]) {
    let mut done = 0;
    while let Some(offset) = chars[done..].iter().position(char::is_ascii_digit) {
        let start = done + offset;
        let number = Number::read(&chars[start..]);
        done = start + number.length;
        if number.digits >= LONG || number.hyphenated_parts >= MANY_PARTS || number.is_house {
            chars[start..done].fill(' ');
        }
    }
}

/// Digits, and the separators between them.
#[derive(Default)]
struct Number {
    length: usize,
    digits: usize,
    hyphenated_parts: usize,
    /// Whether it goes on after 丁目 or 番, as in 2丁目8番1.
    is_house: bool,
}

impl Number {
    /// Reads the number that `text` starts with.
    fn read(text: &[char]) -> Self {
        let mut number = Self { hyphenated_parts: 1, ..Self::default() };
        loop {
            let digits = text[number.length..].iter().take_while(|c| c.is_ascii_digit()).count();
            number.digits += digits;
            number.length += digits;
            number.length += match text[number.length..] {
                ['-' | '‐' | '−' | '–' | 'ー', '0'..='9', ..] => {
                    number.hyphenated_parts += 1;
                    1
                }
                ['丁', '目', '0'..='9', ..] | ['番', '地', '0'..='9', ..] => {
                    number.is_house = true;
                    2
                }
                ['番', '0'..='9', ..] => {
                    number.is_house = true;
                    1
                }
                [' ' | '(' | ')' | '.' | '・', '0'..='9', ..] => 1,
                [')', ' ', '0'..='9', ..] | [' ', '(', '0'..='9', ..] => 2,
                [' ', '-', ' ', '0'..='9', ..] => 3,
                _ => return number,
            };
        }
    }
}
