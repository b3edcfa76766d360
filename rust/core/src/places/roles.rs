//! What a place is to the writer: where they are, live, come from or are going.
//!
//! Japanese says this with a particle and the next verb: 札幌**に** 去年まで **住ん**でいた. So cues
//! are looked for on four sides of a mention, and the first rule that the cues meet names the role.
//! The patterns and the rules are data, in `python/geoloc_rs/data/roles.toml`.

use std::ops::Range;
use std::slice::from_ref;
use std::sync::{Mutex, PoisonError};

use super::automaton::{Automaton, Cache};
use crate::Result;
use crate::error::ensure;

/// The names of the roles, in the order of [`Role`].
pub const ROLES: &[&str] = &["here", "home", "origin", "from", "to", "other"];
/// What the patterns see in place of a chain of mentions.
const PLACE: char = '□';
/// The bytes of text that the patterns see on each side: about 25 and 40 characters.
const REACH_BEFORE: usize = 75;
const REACH_AFTER: usize = 120;

/// What a place is to the writer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Where the writer is.
    Here,
    /// Where the writer lives now.
    Home,
    /// Where the writer grew up or once lived.
    Origin,
    /// Where a journey starts.
    From,
    /// Where a journey ends, even one that is only planned or wished for.
    To,
    /// Anything else: a topic, a product, another person's place.
    #[default]
    Other,
}

impl Role {
    const ALL: [Self; 6] =
        [Self::Here, Self::Home, Self::Origin, Self::From, Self::To, Self::Other];
}

/// How a text uses a mention.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// What the place is to the writer.
    pub role: Role,
    /// One bit for each cue that was found.
    pub cues: u64,
}

/// Regular expressions. Each list has one for each cue, in the order of their bits.
pub struct Patterns {
    /// Ends where the mention starts.
    pub before: Vec<String>,
    /// Starts where the mention ends.
    pub after: Vec<String>,
    /// The stem of a verb. Only the first that follows the mention counts.
    pub verb: Vec<String>,
    /// Starts where that stem ends.
    pub ending: Vec<String>,
    /// Words that only narrow a place, as in 市内 or の近く. The cues come after them.
    pub suffix: String,
    /// What stands between mentions that share a role, as in 神奈川の横浜.
    pub link: String,
    /// Ends the search for a verb, so that the verb of another clause is not taken.
    pub clause_end: String,
}

/// A role's place in [`ROLES`], the cues that it needs, and the cues that forbid it.
pub type Rule = (usize, u64, u64);

/// Something for each kind of pattern. `verb` also has the end of a clause, as its last pattern.
struct ByKind<T> {
    before: T,
    after: T,
    verb: T,
    ending: T,
    suffix: T,
    link: T,
}

/// The compiled patterns and the rules.
pub struct Roles {
    automata: ByKind<Automaton>,
    clause_end: usize,
    rules: Vec<Rule>,
    /// The caches that no reader is using.
    spare: Mutex<Vec<ByKind<Cache>>>,
}

impl Roles {
    /// Compiles the patterns.
    pub fn new(patterns: &Patterns, rules: Vec<Rule>) -> Result<Self> {
        let Patterns { before, after, verb, ending, suffix, link, clause_end } = patterns;
        let sides = [before, after, verb, ending];
        ensure!(sides.iter().all(|side| side.len() <= 64), "cues", "number at most 64");
        ensure!(rules.iter().all(|rule| rule.0 < ROLES.len()), "each rule", "must name a role");
        let automata = ByKind {
            before: Automaton::backwards(before)?,
            after: Automaton::forwards(after)?,
            verb: Automaton::searching(&[verb.as_slice(), from_ref(clause_end)].concat())?,
            ending: Automaton::forwards(ending)?,
            suffix: Automaton::forwards(&[format!("(?:{suffix})*")])?,
            link: Automaton::forwards(from_ref(link))?,
        };
        Ok(Self { automata, clause_end: verb.len(), rules, spare: Mutex::default() })
    }

    /// Lends `job` a reader, whose caches were filled by earlier jobs and are kept for later ones.
    pub(super) fn with_reader<R>(&self, job: impl FnOnce(&mut Reader) -> R) -> R {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let caches = spare().pop().unwrap_or_else(|| self.new_caches());
        let mut reader = Reader { roles: self, caches, text: String::new(), places: Vec::new() };
        let result = job(&mut reader);
        spare().push(reader.caches);
        result
    }

    fn new_caches(&self) -> ByKind<Cache> {
        let ByKind { before, after, verb, ending, suffix, link } = &self.automata;
        let [before, after, verb, ending, suffix, link] =
            [before, after, verb, ending, suffix, link].map(Automaton::new_cache);
        ByKind { before, after, verb, ending, suffix, link }
    }

    fn role(&self, cues: u64) -> Role {
        let met = |&&(_, needed, forbidden): &&Rule| cues & (needed | forbidden) == needed;
        self.rules.iter().find(met).map_or(Role::Other, |rule| Role::ALL[rule.0])
    }
}

/// Reads the roles of mentions, on one thread.
pub(super) struct Reader<'a> {
    roles: &'a Roles,
    caches: ByKind<Cache>,
    /// The current text between full stops, with [`PLACE`] for each chain of mentions.
    text: String,
    /// The offset of each mention's chain in it.
    places: Vec<usize>,
}

impl Reader<'_> {
    /// The usage of each mention in a normalised text. The spans are in order and do not overlap.
    pub fn read(
        &mut self,
        chars: &[char],
        spans: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Usage> {
        self.mask(chars, spans);
        let mut usages: Vec<Usage> = Vec::with_capacity(self.places.len());
        for at in 0..self.places.len() {
            if at > 0 && self.places[at] == self.places[at - 1] {
                usages.push(usages[at - 1]);
            } else {
                let cues = self.cues(self.places[at]);
                usages.push(Usage { role: self.roles.role(cues), cues });
            }
        }
        usages
    }

    /// Sets `text` and `places`.
    fn mask(&mut self, chars: &[char], spans: impl Iterator<Item = Range<usize>>) {
        self.text.clear();
        self.text.push('。');
        self.places.clear();
        let mut read = 0;
        for span in spans {
            let gap = self.append(&chars[read..span.start]);
            match self.places.last().copied() {
                Some(chain) if self.is_link(gap) => {
                    self.text.truncate(gap);
                    self.places.push(chain);
                }
                _ => {
                    self.places.push(self.text.len());
                    self.text.push(PLACE);
                }
            }
            read = span.end;
        }
        self.append(&chars[read..]);
        self.text.push('。');
    }

    /// Adds characters, less the suffixes of a place that they follow, and returns their offset.
    fn append(&mut self, chars: &[char]) -> usize {
        let (start, suffix) = (self.text.len(), &self.roles.automata.suffix);
        self.text.extend(chars);
        if !self.places.is_empty()
            && let Some(length @ 1..) = suffix.longest(&mut self.caches.suffix, &self.text[start..])
        {
            self.text.drain(start..start + length);
        }
        start
    }

    /// Whether the text from `offset` on only joins two mentions.
    fn is_link(&mut self, offset: usize) -> bool {
        let gap = &self.text[offset..];
        self.roles.automata.link.longest(&mut self.caches.link, gap) == Some(gap.len())
    }

    /// The cues around the [`PLACE`] at `offset`.
    fn cues(&mut self, offset: usize) -> u64 {
        let (text, automata, caches) = (&self.text, &self.roles.automata, &mut self.caches);
        let boundary = |mut at: usize| {
            while !text.is_char_boundary(at) {
                at -= 1;
            }
            at
        };
        let before = &text[boundary(offset.saturating_sub(REACH_BEFORE))..offset];
        let after =
            &text[offset + PLACE.len_utf8()..boundary(text.len().min(offset + REACH_AFTER))];
        let mut cues = automata.before.matching(&mut caches.before, before.bytes().rev());
        cues |= automata.after.matching(&mut caches.after, after.bytes());
        if let Some((verb, end)) = automata.verb.first(&mut caches.verb, after)
            && verb != self.roles.clause_end
        {
            cues |= 1 << verb | automata.ending.matching(&mut caches.ending, after[end..].bytes());
        }
        cues
    }
}
