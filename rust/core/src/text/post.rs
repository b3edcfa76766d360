//! What a post says, apart from what is added in passing it on.

use super::is_letter;

/// What people put on a post to ask others to pass it on.
const RELAY_LABELS: [&str; 6] = ["拡散お願いします", "拡散希望", "rt希望", "拡散", "再掲", "転載"];
/// Symbols that say as much as a word: a question, yes or no, and a direction.
const SYMBOLS: &str = "?○◯●◎△▲×✕✖✗⭕❌✓✔✅→←↑↓";
/// What changes a number by standing before it.
const SIGNS: &str = "-−+±<>";
/// Kana that end a sentence and change only its tone.
const TONES: &str = "ねよーっぁぃぅぇぉ";

pub(super) struct Post {
    /// Its letters and digits, and the marks that mean something.
    pub wording: Vec<char>,
    /// The same without hashtags, relay labels and a closing tone.
    words: Vec<char>,
    hashtags: Vec<String>,
    /// Whether it ends in an ellipsis, as a repost that was too long does.
    is_cut: bool,
}

impl Post {
    /// From normalised text.
    pub fn read(chars: &[char]) -> Self {
        let (mut wording, mut words, mut hashtags) = (Vec::new(), Vec::new(), Vec::new());
        let mut at = 0;
        while at < chars.len() {
            let is_hashtag = chars[at] == '#';
            let start = at + usize::from(is_hashtag);
            let run = &chars[start..][..leading_letters(&chars[start..])];
            wording.extend(run);
            if is_hashtag {
                hashtags.push(String::from_iter(run));
            } else if run.is_empty() && is_meaningful_mark(chars, at) {
                wording.push(chars[at]);
                words.push(chars[at]);
            } else if !RELAY_LABELS.iter().any(|label| label.chars().eq(run.iter().copied())) {
                words.extend(run);
            }
            at = (start + run.len()).max(at + 1);
        }
        if wording.is_empty() {
            wording = chars.to_vec();
        }
        words.truncate(words.iter().rposition(|&c| !TONES.contains(c)).map_or(0, |last| last + 1));
        hashtags.sort_unstable();
        let ending = chars.iter().rev().skip_while(|&&c| c == ' ').take(3);
        Self { wording, words, hashtags, is_cut: ending.eq(&['.'; 3]) }
    }

    /// Whether it has an original's words and hashtags, and no other word.
    ///
    /// Even one kana may be news: 人がいる is not 人がある, and できますか asks.
    pub fn says_the_same_as(&self, original: &Self) -> bool {
        let has_hashtags =
            original.hashtags.iter().all(|tag| self.hashtags.binary_search(tag).is_ok());
        self.wording == original.wording
            || (original.is_cut && self.words.starts_with(&original.words))
            || (self.words == original.words && has_hashtags)
    }
}

fn leading_letters(chars: &[char]) -> usize {
    chars.iter().take_while(|&&c| is_letter(c)).count()
}

/// Whether a character that is no letter changes what is said: ×, or part of a number like 1.5.
fn is_meaningful_mark(chars: &[char], at: usize) -> bool {
    let precedes_digit = chars.get(at + 1).is_some_and(char::is_ascii_digit);
    let follows_digit = chars[..at].last().is_some_and(char::is_ascii_digit);
    SYMBOLS.contains(chars[at]) || (precedes_digit && (follows_digit || SIGNS.contains(chars[at])))
}
