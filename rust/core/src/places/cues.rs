//! Reads the text around each mention, and sets the mention's features.

use std::ops::Range;
use std::sync::Arc;

use super::context::{Context, Feature, ROLE_CUES};
use super::finder::Mention;
use super::fold::fold;
use super::names::Names;
use super::roles::{Reader, Role, Roles};
use super::script::{digits, is_kanji, is_katakana, is_noun_letter, is_numeral};
use super::tags::{Tag, Token, word_across};
use crate::text::is_letter;

/// Formal prose has at least this many characters, and this share of kanji.
const FORMAL: (usize, f32) = (45, 0.36);
/// The most characters in the nouns that a mention describes.
const PHRASE_REACH: usize = 14;
/// How far from a mention the marks around a title are looked for.
const TITLE_REACH: usize = 12;

/// Strings that stand on one side of a mention, each with a value. The longest that fits counts.
pub struct Phrases {
    phrases: Names,
    values: Vec<i8>,
}

impl Phrases {
    /// Takes the phrases, one a line and spelled outwards from the mention, and their values.
    pub fn new(lines: &str, given: &[i8]) -> Self {
        let phrases = Names::new(lines);
        let mut values = vec![0; phrases.count];
        phrases.of_line.iter().zip(given).for_each(|(&at, &value)| values[at as usize] = value);
        Self { phrases, values }
    }

    /// The length and value of the phrase that folded text, read outwards, starts with.
    fn find(&self, outwards: impl Iterator<Item = char>) -> Option<(usize, i8)> {
        let (length, phrase) = self.phrases.prefixes(outwards).last()?;
        Some((length, self.values[phrase as usize]))
    }
}

/// Everything that gives mentions their features.
pub struct Cues {
    /// Words before and after a mention, with the position of the feature that each sets.
    pub words: [Phrases; 2],
    /// Characters before and after a mention, with how typical of places they are.
    pub neighbours: [Phrases; 2],
    /// The patterns behind roles.
    pub roles: Arc<Roles>,
    /// Whether each name is also a surname.
    pub surnames: Vec<bool>,
    /// Whether each name is also a word or a brand.
    pub homographs: Vec<bool>,
}

impl Cues {
    /// Completes the contexts of the mentions in `chars[text]`.
    pub(super) fn describe(
        &self,
        roles: &mut Reader,
        chars: &[char],
        text: Range<usize>,
        tokens: &[Token],
        mentions: &mut [Mention],
    ) {
        for at in 1..mentions.len() {
            let chained = match link(chars, &mentions[at - 1], &mentions[at]) {
                Link::Within => true,
                // 田中・鈴木 is as likely a list of people.
                Link::Beside => !mentions[at - 1..=at].iter().all(|m| self.is_surname(m)),
                Link::Apart => false,
            };
            mentions[at - 1].context.set(Feature::Chained, chained);
            mentions[at].context.set(Feature::Chained, chained);
        }
        let spans = mentions.iter().map(|m| m.span.start - text.start..m.span.end - text.start);
        let formal = is_formal(&chars[text.clone()]);
        let usages = roles.read(&chars[text.clone()], spans);
        for (mention, usage) in mentions.iter_mut().zip(usages) {
            let surname = self.is_surname(mention);
            let homograph = self.homographs.get(mention.name as usize) == Some(&true);
            let Mention { span, context, .. } = mention;
            let (before, after) = (&chars[text.start..span.start], &chars[span.end..text.end]);

            context.bits |= u128::from(usage.cues) << ROLE_CUES;
            for (role, feature) in ROLE_FEATURES {
                context.set(feature, usage.role == role);
            }
            mark_spelling(before, &chars[span.clone()], after, context);
            self.mark_words(before, after, context, |length| {
                is_title(word_across(span.end + length, tokens), surname)
            });
            self.mark_described(after, context);
            correct_tags(after, context);
            let [left, right] = &self.neighbours;
            let scores = [left.find(fold(before).rev()), right.find(fold(after))];
            context.neighbours = scores.iter().flatten().fold(0, |sum, s| sum.saturating_add(s.1));

            let placed = context.has_any(&PLACING);
            let personal = context.has_any(&[Feature::Personal, Feature::Honorific]);
            let alone = !after.iter().chain(before.iter().rev()).any(|&c| is_letter(c));
            let unplaced = !placed && !alone && !context.has(Feature::Oblique);
            context.set(Feature::Alone, alone);
            context.set(Feature::UnplacedSurname, surname && unplaced);
            let as_person = context.has(Feature::TaggedPerson);
            context.set(Feature::UnplacedPerson, as_person && unplaced);
            context.set(Feature::ForeignPerson, as_person && context.has(Feature::Katakana));
            context.set(Feature::BeforeYear, is_year(after));
            context.set(Feature::PersonalSurname, surname && personal);
            context.set(Feature::FullName, surname && unplaced && is_kanji(after.first()));
            context.set(Feature::UnplacedWord, homograph && unplaced);
            let is_here = usage.role == Role::Here;
            context.set(Feature::UnplacedWordHere, homograph && unplaced && is_here);
            context.set(Feature::PlacedWord, homograph && placed);
            context.set(Feature::Formal, formal);
        }
    }

    fn is_surname(&self, mention: &Mention) -> bool {
        self.surnames.get(mention.name as usize) == Some(&true)
            || mention.context.has(Feature::TaggedPerson)
    }

    /// Looks for a cue after the nouns that follow a mention.
    fn mark_described(&self, after: &[char], context: &mut Context) {
        let in_noun = |&&c: &&char| c == 'の' || is_noun_letter(c);
        let length = after.iter().take(PHRASE_REACH).take_while(in_noun).count();
        let cue_at = |at: usize| self.words[1].find(fold(&after[at..])).map(|(_, feature)| feature);
        let is = |cue: Option<i8>, feature: Feature| cue == Some(feature as i8);
        if length > 1 {
            let last = cue_at(length);
            let placed = is(last, Feature::Locative) || is(last, Feature::Oblique);
            let sold = (2..=length).any(|at| is(cue_at(at), Feature::Commercial));
            context.set(Feature::DescribesPlace, placed);
            context.set(Feature::DescribesGoods, sold && !placed);
            // のパン is no cue in パリのパン屋で.
            if placed {
                context.clear(Feature::Commercial);
            }
        }
    }

    /// Sets the features of the cue on each side. `is_title` judges an honorific by its length.
    fn mark_words(
        &self,
        before: &[char],
        after: &[char],
        context: &mut Context,
        is_title: impl Fn(usize) -> bool,
    ) {
        let [left, right] = &self.words;
        if let Some((_, feature)) = left.find(fold(before).rev().skip_while(|&c| c == ' ')) {
            context.bits |= 1 << (feature & 63);
        }
        let apart = after.first() == Some(&' ');
        let cue = right.find(fold(after).skip(apart.into()));
        let goes_on = matches!(after.first(), Some('ァ'..='ヺ' | '一'..='\u{9fff}'));
        let is_explained = cue.is_some() || context.has_any(&[Feature::Chained, Feature::Clipped]);
        context.set(Feature::InCompound, goes_on && !is_explained && !is_predicate(after));
        if let Some((length, feature)) = cue {
            // After a space, 先生 or 時代 is a word of its own and no suffix.
            let counts = match feature {
                _ if apart => feature <= Feature::Local as i8,
                _ if feature == Feature::Honorific as i8 => is_title(length),
                _ => true,
            };
            context.bits |= u128::from(counts) << (feature & 63);
        }
    }
}

/// The features that mark a name as a place.
const PLACING: [Feature; 4] =
    [Feature::Locative, Feature::Local, Feature::Clipped, Feature::Chained];

const ROLE_FEATURES: [(Role, Feature); 5] = [
    (Role::Here, Feature::Here),
    (Role::Home, Feature::Home),
    (Role::Origin, Feature::Origin),
    (Role::From, Feature::From),
    (Role::To, Feature::To),
];

/// The role that [`Cues::describe`] gave a mention.
pub(super) fn role(context: Context) -> Role {
    let found = ROLE_FEATURES.iter().find(|(_, feature)| context.has(*feature));
    found.map_or(Role::Other, |&(role, _)| role)
}

fn is_formal(text: &[char]) -> bool {
    let (length, share) = FORMAL;
    let kanji = || text.iter().filter(|c| is_kanji(Some(c))).count();
    text.len() >= length && kanji() as f32 >= share * text.len() as f32
}

/// Undoes the readings of MeCab's that grammar rules out.
fn correct_tags(after: &[char], context: &mut Context) {
    // It takes 大分 for an adverb even before a particle.
    let before_particle = after.first().is_some_and(|&c| "はがをにでのへ".contains(c));
    if context.has(Feature::TaggedOther) && before_particle {
        context.clear(Feature::TaggedOther);
        context.set(Feature::TaggedProperNoun, true);
    }
    // It takes an unknown hamlet after 姶良市 for a person.
    if context.has(Feature::Suffixed) {
        context.clear(Feature::BeforePerson);
    }
}

/// Whether a text starts with a year of an era, and not with a span of years such as 3年目.
fn is_year(text: &[char]) -> bool {
    let in_kanji = text.iter().take_while(|&&c| is_numeral(c) || c == '元').count();
    let number = digits(text).max(in_kanji);
    let is_span = text.get(number + 1).is_some_and(|&c| "目間生半ぶ振前以".contains(c));
    (1..=3).contains(&number) && text.get(number) == Some(&'年') && !is_span
}

/// Whether kanji that follow a name are a verb or an adjective, as in 札幌寒い.
fn is_predicate(after: &[char]) -> bool {
    let stem = after.iter().take(3).take_while(|c| is_kanji(Some(c))).count();
    let is_ending = |c: &char| ('ぁ'..='ん').contains(c) && !"のはがをにでともへや".contains(*c);
    (1..=2).contains(&stem) && after.get(stem).is_some_and(is_ending)
}

/// Whether さん or ちゃん is a title, given the longer word that MeCab took it to begin.
///
/// A noun such as さんま is believed. An adverb such as ちゃんと is not, after a surname.
fn is_title(longer_word: Option<&Token>, surname: bool) -> bool {
    longer_word.is_none_or(|word| surname && word.tag == Tag::Other)
}

/// How a mention is joined to the one before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Link {
    Apart,
    /// 広島の府中: it lies in that place.
    Within,
    /// 広島・府中: it lies there, or the two are a list.
    Beside,
}

pub(super) fn link(chars: &[char], earlier: &Mention, later: &Mention) -> Link {
    match chars[earlier.span.end..later.span.start] {
        [] | ['の'] | ['に', 'あ', 'る'] => Link::Within,
        ['・' | ' '] => Link::Beside,
        _ => Link::Apart,
    }
}

fn mark_spelling(before: &[char], name: &[char], after: &[char], context: &mut Context) {
    let latin = name.iter().all(|&c| c < '\u{250}');
    // A letter tells half as much as a kanji or a kana.
    let length = if latin { name.len().div_ceil(2) } else { name.len() };
    context.set(Feature::OneCharacter, length == 1);
    context.set(Feature::TwoCharacters, length == 2);
    context.set(Feature::ThreeCharacters, length == 3);
    context.set(Feature::Latin, latin);
    let suffixed = matches!(name, [_, .., _, '県' | '郡' | '市' | '区' | '町' | '村' | '駅']);
    context.set(Feature::Suffixed, suffixed);
    context.set(Feature::Hiragana, name.iter().all(|c| matches!(c, 'ぁ'..='ゖ')));
    context.set(Feature::Katakana, name.iter().all(is_katakana));

    let touched = (name.first().is_some_and(is_katakana) && before.last().is_some_and(is_katakana))
        || (name.last().is_some_and(is_katakana) && after.first().is_some_and(is_katakana));
    context.set(Feature::InKatakana, touched && !context.has(Feature::Chained));
    let dotted = matches!(before, [.., 'ァ'..='ー' | 'a'..='z', '・' | '='])
        || matches!(after, ['・' | '=', 'ァ'..='ー' | 'a'..='z', ..]);
    context.set(Feature::InForeignName, dotted && context.has(Feature::Katakana));
    let among_words =
        matches!(before, [.., 'a'..='z', ' ']) || matches!(after, [' ', 'a'..='z', ..]);
    context.set(Feature::InLatin, latin && among_words && !context.has(Feature::Chained));

    let is_mark = |c: &&char| matches!(c, '「' | '」' | '『' | '』');
    let opened = matches!(before.iter().rev().take(TITLE_REACH).find(is_mark), Some('「' | '『'));
    let closed = matches!(after.iter().take(TITLE_REACH).find(is_mark), Some('」' | '』'));
    let alone =
        before.last().as_ref().is_some_and(is_mark) && after.first().as_ref().is_some_and(is_mark);
    context.set(Feature::InTitle, opened && closed && !alone);
}
