//! Finding dialect forms in text.
//!
//! Most forms are a few kana that also occur inside standard words, so each spelling says which
//! characters may stand on either side of it. A guard is a standard word: it is never reported,
//! and hides the forms which start inside it.

mod openings;

use std::iter::successors;

use geoloc_core::text::{Batch, Normalized, Trie};
use geoloc_core::{Result, ensure};
use openings::Openings;

/// A form in a text: the text's position, the start and end in code points, and the form.
pub type Found = [u32; 4];

/// The `tells` of a guard, which outranks every form.
const GUARD: u8 = u8::MAX;

/// Ways to write one form, in the same contexts.
pub struct Spellings<'a> {
    /// The spellings, with spaces between them.
    pub list: &'a str,
    /// The contexts before and after a spelling, as positions in the list of contexts.
    pub contexts: [usize; 2],
    /// How telling the form is, or 255 for a guard.
    pub tells: u8,
    /// The number by which it is reported.
    pub form: u32,
}

/// Matches the spellings of dialect forms.
pub struct Dialect {
    trie: Trie,
    /// For each node, the first of the entries with its spelling.
    first_entries: Vec<Option<u32>>,
    entries: Vec<Entry>,
    rules: Vec<Rule>,
    openings: Openings,
}

struct Rule {
    before: Context,
    after: Context,
    tells: u8,
    form: u32,
}

/// A spelling's rule, and the next entry with the same spelling.
struct Entry {
    rule: u32,
    next: Option<u32>,
}

/// A set of characters: one bit for each hiragana, and one for each class below.
type Context = u128;

const KANJI: Context = 1 << 100;
/// Katakana, Latin letters and digits.
const KATAKANA: Context = 1 << 101;
/// A comma, a space or an opening bracket, after which the sentence may go on.
const PAUSE: Context = 1 << 102;
/// Other punctuation, an emoji, or the edge of the text.
const BREAK: Context = 1 << 103;

impl Dialect {
    /// A context lists its hiragana, and any one kanji, katakana, comma or stop for that whole class.
    /// Of equal spellings, the first whose contexts fit is the one found.
    pub fn new(contexts: &[&str], groups: &[Spellings]) -> Result<Self> {
        let contexts: Vec<Context> =
            contexts.iter().map(|set| set.chars().fold(0, |bits, c| bits | class(c))).collect();
        let mut dialect = Self {
            trie: Trie::default(),
            first_entries: Vec::new(),
            entries: Vec::new(),
            rules: Vec::new(),
            openings: Openings::default(),
        };
        let mut chars = Vec::new();
        for &Spellings { list, contexts: sides, tells, form } in groups.iter().rev() {
            let known = sides.iter().all(|&side| side < contexts.len());
            ensure!(known, "dialect", "has no such context for {list}");
            let [before, after] = sides.map(|side| contexts[side]);
            dialect.rules.push(Rule { before, after, tells, form });
            for spelling in list.split_ascii_whitespace() {
                chars.clear();
                chars.extend(spelling.chars().map(fold));
                dialect.add_to_last_rule(&chars);
            }
        }
        Ok(dialect)
    }

    fn add_to_last_rule(&mut self, spelling: &[char]) {
        self.openings.add(spelling);
        let node = self.trie.insert(spelling.iter().copied());
        self.first_entries.resize(self.trie.len(), None);
        let next = self.first_entries[node as usize].replace(self.entries.len() as u32);
        self.entries.push(Entry { rule: self.rules.len() as u32 - 1, next });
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

    /// Appends the forms of one text. Of forms that overlap, only the more telling one is kept.
    pub(crate) fn find(&self, text: &Normalized, index: usize, found: &mut Vec<Found>) {
        let (mut last_end, mut last_tells) = (0, 0);
        self.openings.starts(text.chars.iter().copied().map(fold), |start| {
            let Some((end, rule)) = self.best(&text.chars, start) else { return };
            // Two forms may share one character, as an ending does with its verb.
            let shared = usize::from(last_tells != GUARD && end > last_end);
            if start + shared < last_end {
                if rule.tells <= last_tells || rule.tells == GUARD {
                    return;
                }
                found.pop();
            }
            (last_end, last_tells) = (end, rule.tells);
            if rule.tells != GUARD {
                let origin = text.origin(start..end);
                found.push([index as u32, origin.start, origin.end, rule.form]);
            }
        });
    }

    /// The end and the rule of the most telling spelling that fits here, and then the longest.
    fn best(&self, chars: &[char], start: usize) -> Option<(usize, &Rule)> {
        let before = chars[..start].last().map_or(BREAK, |&c| class(fold(c)));
        let nodes = self.trie.walk(chars[start..].iter().copied().map(fold));
        let fitting = nodes.enumerate().filter_map(|(last, node)| {
            let end = start + last + 1;
            let fits = |rule: &&Rule| {
                rule.before & before != 0 && rule.after & class_after(&chars[end..]) != 0
            };
            Some((end, self.rules_at(node).find(fits)?))
        });
        fitting.max_by_key(|&(end, rule)| (rule.tells, end))
    }

    fn rules_at(&self, node: u32) -> impl Iterator<Item = &Rule> {
        let entry = |index: Option<u32>| index.map(|index| &self.entries[index as usize]);
        successors(entry(self.first_entries[node as usize]), move |last| entry(last.next))
            .map(|entry| &self.rules[entry.rule as usize])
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
        ' ' | '、' | ',' | '・' | '「' | '『' | '(' | '【' | '“' => PAUSE,
        _ => BREAK,
    }
}

/// The class of what follows a spelling. A clause also ends in a long vowel, a っ or a laugh.
fn class_after(rest: &[char]) -> Context {
    /// Looking no further keeps a text of nothing but long vowels linear.
    const LONGEST_VOWEL: usize = 16;
    let drawn_out = rest.iter().take(LONGEST_VOWEL).take_while(|&&c| fold(c) == 'ー').count();
    match rest[drawn_out..] {
        [] | ['っ' | ' '] | ['笑' | 'ー', ..] => BREAK,
        ['w', next, ..] if next != 'w' && class(next) == KATAKANA => KATAKANA,
        ['w', ..] => BREAK,
        ['っ', next, ..] if class(next) >= PAUSE => BREAK,
        [next, ..] => class(next),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CONTEXTS: [&str; 3] = ["。、漢カいるやけんねかて", "るい", "。"];
    /// Each form's spelling, contexts and `tells`.
    const FORMS: [(&str, [usize; 2], u8); 6] = [
        ("けん", [1, 0], 3),
        ("やん", [0, 2], 2),
        ("やん", [0, 0], 1),
        ("かね", [0, 0], GUARD),
        ("ねーや", [0, 0], 2),
        ("てるけんね", [0, 0], 1),
    ];

    fn forms(text: &str) -> Vec<Found> {
        let groups = (0..).zip(FORMS);
        let groups =
            groups.map(|(form, (list, contexts, tells))| Spellings { list, contexts, tells, form });
        let dialect = Dialect::new(&CONTEXTS, &groups.collect::<Vec<_>>()).unwrap();
        let mut found = Vec::new();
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
        for text in ["雨やんね", "雨やん、", "雨やんweb"] {
            assert_eq!(forms(text), [[7, 1, 3, 2]], "{text}");
        }
    }

    #[test]
    fn a_guard_hides_what_starts_inside_it() {
        assert_eq!(forms("ねぇや"), [[7, 0, 3, 4]]);
        assert!(forms("かねぇや").is_empty());
    }

    #[test]
    fn the_more_telling_of_two_overlapping_forms_is_kept() {
        assert_eq!(forms("見てるけんね"), [[7, 3, 5, 0]]);
    }

    #[test]
    fn refuses_a_context_that_does_not_exist() {
        let spellings = Spellings { list: "やん", contexts: [0, 3], tells: 1, form: 0 };
        assert!(Dialect::new(&CONTEXTS, &[spellings]).is_err());
    }

    proptest! {
        #[test]
        fn spans_spell_their_forms_and_share_a_character_at_most(text in "[いるやけんねかてぇ〜。雨]{0,24}") {
            let chars: Vec<char> = text.chars().map(fold).collect();
            let found = forms(&text);
            for &[_, start, end, form] in &found {
                let spelled: String = chars[start as usize..end as usize].iter().collect();
                prop_assert_eq!(spelled, FORMS[form as usize].0);
            }
            prop_assert!(found.windows(2).all(|two| two[0][2] <= two[1][1] + 1));
        }
    }
}
