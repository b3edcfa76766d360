//! Finding dialect forms in text.
//!
//! Most forms are a few kana that also occur inside standard words, so each spelling says which
//! characters may stand on either side of it. A spelling without a form is a guard: a standard
//! word that hides the forms which start inside it.

use crate::Result;
use crate::error::ensure;
use crate::text::{Batch, Normalized, Trie};

/// A form in a text: the text's position, the start and end in code points, and the form.
pub type Found = [u32; 4];

/// One way to write a form: the characters, the contexts before and after them, and the form.
pub type Spelling<'a> = (&'a str, usize, usize, Option<u32>);

/// Matches the spellings of dialect forms.
pub struct Dialect {
    trie: Trie,
    /// The first of the rules that end at each node.
    first_rules: Vec<Option<u32>>,
    rules: Vec<Rule>,
    /// For each pair of characters, the third ones with which a spelling may start. It turns away
    /// most positions of a text without a walk of the trie.
    openings: Vec<u32>,
}

struct Rule {
    before: Context,
    after: Context,
    form: Option<u32>,
    /// The next rule with the same spelling.
    next: Option<u32>,
}

/// A set of characters: one bit for each hiragana, and one for each class below.
type Context = u128;

const KANJI: Context = 1 << 100;
/// Katakana, Latin letters and digits.
const KATAKANA: Context = 1 << 101;
/// A comma or an opening bracket, after which the sentence goes on.
const PAUSE: Context = 1 << 102;
/// Other punctuation, a space, an emoji, or the edge of the text.
const BREAK: Context = 1 << 103;

impl Dialect {
    /// A context lists its hiragana, and any one kanji, katakana, comma or stop for that whole class.
    /// Of equal spellings, the first whose contexts fit is the one found.
    pub fn new(contexts: &[&str], spellings: &[Spelling]) -> Result<Self> {
        let contexts: Vec<Context> =
            contexts.iter().map(|set| set.chars().fold(0, |bits, c| bits | class(c))).collect();
        let (mut trie, mut first_rules, mut rules) = (Trie::default(), Vec::new(), Vec::new());
        let (mut openings, mut chars) = (vec![0; 1 << 14], Vec::new());
        for &(spelling, before, after, form) in spellings.iter().rev() {
            ensure!(before.max(after) < contexts.len(), "dialect", "has no context for {spelling}");
            chars.clear();
            chars.extend(spelling.chars().map(fold));
            ensure!(!chars.is_empty(), "dialect", "has an empty spelling");
            match chars[..] {
                [a, b, c, ..] => openings[pair(a, b)] |= bit(c),
                [a, b] => openings[pair(a, b)] = u32::MAX,
                _ => openings[pair(chars[0], '\0')..][..128].fill(u32::MAX),
            }
            let node = trie.insert(chars.iter().copied());
            first_rules.resize(trie.len(), None);
            let next = first_rules[node as usize].replace(rules.len() as u32);
            rules.push(Rule { before: contexts[before], after: contexts[after], form, next });
        }
        Ok(Self { trie, first_rules, rules, openings })
    }

    /// The forms of each text. The linker finds the same ones while it looks for names.
    pub fn find_all(&self, texts: &Batch, threads: usize) -> Vec<Found> {
        let runs = texts.map(threads, |run| {
            let (mut text, mut found) = (Normalized::default(), Vec::new());
            for index in run {
                self.find(text.read(texts.chars(index)).blank_contacts(), index, &mut found);
            }
            found
        });
        runs.concat()
    }

    /// Appends the forms of one text, leaving out those that lie inside a longer spelling.
    pub(super) fn find(&self, text: &Normalized, index: usize, found: &mut Vec<Found>) {
        let mut folded = text.chars.iter().copied().map(fold).chain([' ', ' ']);
        let (Some(mut a), Some(mut b)) = (folded.next(), folded.next()) else { return };
        let (mut covered, mut guarded) = (0, 0);
        for (start, c) in folded.enumerate() {
            if self.openings[pair(a, b)] & bit(c) != 0
                && start >= guarded
                && let Some((end, rule)) = self.longest(&text.chars, start)
                && end > covered
            {
                covered = end;
                let origin = text.origin(start..end);
                match rule.form {
                    Some(form) => found.push([index as u32, origin.start, origin.end, form]),
                    None => guarded = end,
                }
            }
            (a, b) = (b, c);
        }
    }

    /// The end and the rule of the longest spelling that starts here and fits its contexts.
    fn longest(&self, chars: &[char], start: usize) -> Option<(usize, &Rule)> {
        let before = chars[..start].last().map_or(BREAK, |&c| class(fold(c)));
        let nodes = self.trie.walk(chars[start..].iter().copied().map(fold));
        let fitting = (start + 1..).zip(nodes).filter_map(|(end, node)| {
            let fits = |rule: &&Rule| {
                rule.before & before != 0 && rule.after & class_after(&chars[end..]) != 0
            };
            Some((end, self.rules_at(node).find(fits)?))
        });
        fitting.last()
    }

    fn rules_at(&self, node: u32) -> impl Iterator<Item = &Rule> {
        let rule = |index: Option<u32>| index.map(|index| &self.rules[index as usize]);
        std::iter::successors(rule(self.first_rules[node as usize]), move |last| rule(last.next))
    }
}

/// One spelling for the ways to draw a vowel out: ねー, ね〜 and ねぇ.
#[inline]
fn fold(c: char) -> char {
    if matches!(c, '〜' | '~' | 'ぁ' | 'ぃ' | 'ぅ' | 'ぇ' | 'ぉ') { 'ー' } else { c }
}

fn class(c: char) -> Context {
    match c {
        'ぁ'..='ゖ' => 1 << (c as u32 - 'ぁ' as u32),
        '一'..='\u{9fff}' | '々' => KANJI,
        'ァ'..='ヺ' | 'ー' | 'a'..='z' | '0'..='9' => KATAKANA,
        '、' | ',' | '・' | '「' | '『' | '(' | '【' | '“' => PAUSE,
        _ => BREAK,
    }
}

/// The class of what follows a spelling. A clause also ends in a long vowel, a っ or a laugh.
fn class_after(rest: &[char]) -> Context {
    /// Looking no further keeps a text of nothing but long vowels linear.
    const LONGEST_VOWEL: usize = 16;
    let drawn_out = rest.iter().take(LONGEST_VOWEL).take_while(|&&c| fold(c) == 'ー').count();
    match rest[drawn_out..] {
        [] | ['っ'] | ['笑' | '泣' | '汗' | 'w' | 'ー', ..] => BREAK,
        ['っ', next, ..] if class(next) >= PAUSE => BREAK,
        [next, ..] => class(next),
    }
}

/// The low seven bits tell all hiragana apart.
#[inline]
fn pair(a: char, b: char) -> usize {
    (a as usize & 127) << 7 | b as usize & 127
}

#[inline]
fn bit(c: char) -> u32 {
    1 << (c as u32 & 31)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CONTEXTS: [&str; 3] = ["。漢カいるやけんねかー", "るい", "。"];
    const SPELLINGS: [Spelling; 6] = [
        ("けん", 1, 0, Some(0)),
        ("やん", 0, 2, Some(1)),
        ("やん", 0, 0, Some(2)),
        ("やんか", 0, 0, None),
        ("かね", 0, 0, None),
        ("ねーや", 0, 0, Some(3)),
    ];

    fn forms(text: &str) -> Vec<Found> {
        let mut found = Vec::new();
        let dialect = Dialect::new(&CONTEXTS, &SPELLINGS).unwrap();
        dialect.find(Normalized::default().read(text.chars()), 7, &mut found);
        found
    }

    #[test]
    fn a_spelling_needs_its_contexts() {
        assert_eq!(forms("寒いけん帰る"), [[7, 2, 4, 0]]);
        assert!(forms("じゃんけん").is_empty());
    }

    #[test]
    fn a_clause_ends_before_long_vowels_and_laughs() {
        for text in ["雨やん", "雨やん〜〜！", "雨やんっ", "雨やんww", "雨やん笑"]
        {
            assert_eq!(forms(text), [[7, 1, 3, 1]], "{text}");
        }
        assert_eq!(forms("雨やんね"), [[7, 1, 3, 2]]);
    }

    #[test]
    fn a_guard_hides_what_starts_inside_it() {
        assert!(forms("雨やんか").is_empty());
        assert!(forms("かねーや").is_empty());
    }

    #[test]
    fn refuses_what_it_cannot_match() {
        assert!(Dialect::new(&CONTEXTS, &[("", 0, 0, None)]).is_err());
        assert!(Dialect::new(&CONTEXTS, &[("やん", 0, 3, None)]).is_err());
    }

    proptest! {
        #[test]
        fn each_span_spells_its_form(text in "[いるやけんねかぇ〜。雨]{0,24}") {
            let chars: Vec<char> = text.chars().map(fold).collect();
            for [_, start, end, form] in forms(&text) {
                let spelled: String = chars[start as usize..end as usize].iter().collect();
                prop_assert!(SPELLINGS.iter().any(|s| s.0 == spelled && s.3 == Some(form)));
            }
        }
    }
}
