//! What a post says, apart from what is added in passing it on.

use super::is_letter;

/// What people put on a post to ask others to pass it on.
const RELAY_LABELS: [&str; 6] = ["拡散お願いします", "拡散希望", "rt希望", "拡散", "再掲", "転載"];

pub(super) struct Post {
    /// All of its letters and digits.
    pub letters: Vec<char>,
    /// The same without hashtags and relay labels.
    words: Vec<char>,
    hashtags: Vec<String>,
    /// Whether it ends in an ellipsis, as a repost that was too long does.
    is_cut: bool,
}

impl Post {
    /// From normalised text, and its letters.
    pub fn read(chars: &[char], letters: &[char]) -> Self {
        let (mut words, mut hashtags) = (Vec::new(), Vec::new());
        let mut rest = chars;
        while let [first, after @ ..] = rest {
            if *first == '#' {
                let (tag, later) = after.split_at(leading_letters(after));
                hashtags.push(String::from_iter(tag));
                rest = later;
                continue;
            }
            let (run, later) = rest.split_at(leading_letters(rest).max(1));
            let is_label = RELAY_LABELS.iter().any(|label| label.chars().eq(run.iter().copied()));
            if is_letter(*first) && !is_label {
                words.extend(run);
            }
            rest = later;
        }
        hashtags.sort_unstable();
        let ending = chars.iter().rev().skip_while(|&&c| c == ' ').take(3);
        Self { letters: letters.to_vec(), words, hashtags, is_cut: ending.eq(&['.'; 3]) }
    }

    /// Whether it has an original's words and hashtags, and no other word.
    ///
    /// One kana may differ. Any more could be a denial (できません) or another event (停電, 断水).
    pub fn says_the_same_as(&self, original: &Self) -> bool {
        let (own, theirs) = (&self.words[..], &original.words[..]);
        if self.letters == original.letters || (original.is_cut && own.starts_with(theirs)) {
            return true;
        }
        let start = shared(own.iter(), theirs.iter());
        let end = shared(own[start..].iter().rev(), theirs[start..].iter().rev());
        let is_slip =
            |words: &[char]| matches!(words[start..words.len() - end], [] | ['ぁ'..='ー']);
        let has_hashtags =
            original.hashtags.iter().all(|tag| self.hashtags.binary_search(tag).is_ok());
        is_slip(own) && is_slip(theirs) && has_hashtags
    }
}

fn leading_letters(chars: &[char]) -> usize {
    chars.iter().take_while(|&&c| is_letter(c)).count()
}

/// How many characters two texts start with alike.
fn shared<'a>(one: impl Iterator<Item = &'a char>, other: impl Iterator<Item = &'a char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).count()
}
