//! What is asked of every character, from one table.

use std::sync::LazyLock;

use super::fold::{TWINS, variants};
use super::script::{Script, is_numeral};

/// One normalised character.
#[derive(Clone, Copy)]
pub(crate) struct Letter {
    /// The one spelling of its group of variants.
    pub folded: char,
    pub script: Script,
    /// Whether it looks like a character of another script.
    pub has_twin: bool,
    /// Whether it may end what stands before a town: 金沢市, 県立, 大字.
    pub may_precede_town: bool,
    /// Whether it may begin what marks a town: 3丁目, 地内.
    pub may_follow_town: bool,
}

/// The Basic Multilingual Plane.
pub(crate) struct Letters(Box<[Letter]>);

pub(crate) static LETTERS: LazyLock<Letters> = LazyLock::new(|| {
    let plane = (0..=0xffff).map(|code| char::from_u32(code).unwrap_or_default());
    let mut letters: Box<[Letter]> = plane.map(Letter::new).collect();
    for (variant, folded) in variants() {
        letters.get_mut(variant as usize).into_iter().for_each(|letter| letter.folded = folded);
    }
    for twin in TWINS.into_iter().flat_map(<[char; 2]>::from) {
        letters[twin as usize].has_twin = true;
    }
    Letters(letters)
});

impl Letters {
    #[inline(always)]
    pub fn get(&self, c: char) -> Letter {
        self.0.get(c as usize).copied().unwrap_or_else(|| Letter::rare(c))
    }
}

impl Letter {
    #[inline(always)]
    pub fn of(c: char) -> Self {
        LETTERS.get(c)
    }

    /// Whether it may stand inside a name without being a part of it, as an address's 字 does.
    #[inline(always)]
    pub fn is_gap(self) -> bool {
        (self.folded == ' ') | (self.folded == '字')
    }

    fn new(c: char) -> Self {
        Self {
            folded: c,
            script: Script::of(c),
            has_twin: false,
            may_precede_town: matches!(c, '市' | '区' | '町' | '村' | '立' | '字' | ' '),
            may_follow_town: matches!(c, '0'..='9' | ' ' | '字' | '地' | '集' | '町')
                || is_numeral(c),
        }
    }

    #[cold]
    fn rare(c: char) -> Self {
        let folded = if c == '𠮷' { '吉' } else { c };
        Self { folded, ..Self::new(c) }
    }
}
