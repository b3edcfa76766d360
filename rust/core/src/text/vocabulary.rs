//! Counting terms, and turning texts into sparse rows.

use std::hint::select_unpredictable;
use std::sync::Mutex;

use super::rows::{Matrix, Weighting, Writer};
use super::terms::Terms;
use super::{Analyzer, Batch, ROOT, Trie};
use crate::error::ensure;
use crate::{Result, parallel};

/// The column of a term that is left out.
const NO_COLUMN: u32 = u32::MAX;

/// Counting starts with room for a term for every two characters, and at most this many.
const FIRST_ROOM: usize = 1 << 17;

/// A list of terms has about this many bytes for each node of its trie, or more.
const BYTES_FOR_A_NODE: usize = 6;

/// The owner of a term that several groups have.
pub const SHARED: u32 = u32::MAX;

/// The terms of one thread's texts, in that thread's own numbering.
#[derive(Default)]
struct Shard {
    terms: Vec<u32>,
    ends: Vec<usize>,
    /// The counts's node for each of this shard's.
    nodes: Vec<u32>,
}

/// Who has a term.
#[derive(Clone, Copy, Default)]
struct Holders {
    texts: u32,
    /// The one group that those texts belong to, or [`SHARED`].
    owner: u32,
}

impl Holders {
    fn add(&mut self, more: Self) {
        let alone = (self.texts == 0) | (self.owner == more.owner);
        let owner = select_unpredictable(alone, more.owner, SHARED);
        self.owner = select_unpredictable(more.texts > 0, owner, self.owner);
        self.texts += more.texts;
    }
}

/// Every term of some texts, numbered by their hashes.
///
/// Numbered by first occurrence, the rare terms of a saved model would spell out its texts.
pub struct TermCounts {
    trie: Trie,
    shards: Vec<Shard>,
    /// The node of each term.
    nodes: Vec<u32>,
    /// The texts that hold each term.
    pub frequencies: Vec<u32>,
    /// For each term, the one group whose texts have it, or [`SHARED`].
    pub owners: Vec<u32>,
}

impl TermCounts {
    /// Counts the terms of `texts`, each of which belongs to one of `groups`.
    pub fn new(texts: &Batch, groups: &[u32], analyzer: Analyzer, threads: usize) -> Result<Self> {
        ensure!(groups.len() == texts.len(), "each text", "needs a group");
        let counted = texts.map(threads, |run| {
            let room = FIRST_ROOM.min(texts.characters(&run) / 2);
            let (mut trie, mut shard) = (Trie::with_capacity(room), Shard::default());
            let mut terms = Terms::new(analyzer, texts);
            // For each term, its holders and the last text that had it.
            let mut seen: Vec<(Holders, u32)> = Vec::new();
            for (stamp, index) in (1..).zip(run) {
                let start = shard.terms.len();
                terms.read(index, &mut shard.terms, &mut trie, |trie, node, c| trie.grow(node, c));
                shard.ends.push(shard.terms.len());
                seen.resize(trie.len(), Default::default());
                for &term in &shard.terms[start..] {
                    let (holders, last) = &mut seen[term as usize];
                    let texts = u32::from(std::mem::replace(last, stamp) != stamp);
                    holders.add(Holders { texts, owner: groups[index] });
                }
            }
            (trie, shard, seen)
        });
        let (mut all, mut shards, mut holders) = (Trie::default(), Vec::new(), Vec::new());
        for (trie, mut shard, seen) in counted {
            if shards.is_empty() {
                shard.nodes = (0..trie.len() as u32).collect();
                all = trie;
            } else {
                shard.nodes = all.absorb(&trie);
            }
            holders.resize(all.len(), Holders::default());
            for (&node, (more, _)) in shard.nodes.iter().zip(seen) {
                holders[node as usize].add(more);
            }
            shards.push(shard);
        }
        let terms = (0..).zip(all.hashes()).filter(|&(node, _)| holders[node as usize].texts > 0);
        let mut keys: Vec<u64> = terms.map(|(node, hash)| u64::from(hash) << 32 | node).collect();
        keys.sort_unstable();
        let nodes: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let holders = nodes.iter().map(|&node| holders[node as usize]);
        let (frequencies, owners) = holders.map(|holders| (holders.texts, holders.owner)).unzip();
        Ok(Self { trie: all, shards, nodes, frequencies, owners })
    }

    fn node(&self, number: u32) -> Result<u32> {
        ensure!((number as usize) < self.nodes.len(), "a term", "was not counted");
        Ok(self.nodes[number as usize])
    }

    /// The terms with these numbers, each followed by a line break.
    pub fn spell(&self, numbers: &[u32]) -> Result<String> {
        let mut lines = Vec::new();
        for &number in numbers {
            self.trie.spell(self.node(number)?, &mut lines);
            lines.push('\n');
        }
        Ok(lines.into_iter().collect())
    }

    /// The counted texts as sorted rows, with the terms of these numbers as the columns.
    pub fn matrix(&self, numbers: &[u32], weighting: Weighting) -> Result<Vec<Matrix>> {
        weighting.check(numbers.len())?;
        let mut columns = vec![NO_COLUMN; self.trie.len()];
        for (column, &number) in (0..).zip(numbers) {
            columns[self.node(number)? as usize] = column;
        }
        Ok(parallel::map(&self.shards, |shard| {
            let columns: Vec<u32> = shard.nodes.iter().map(|&n| columns[n as usize]).collect();
            let (mut writer, mut start) = (Writer::new(numbers.len(), weighting, true, vec![]), 0);
            for &end in &shard.ends {
                writer.push(&shard.terms[start..end], &columns);
                start = end;
            }
            writer.matrix
        }))
    }
}

/// A fixed list of terms.
pub struct Vocabulary {
    trie: Trie,
    columns: Vec<u32>,
    width: usize,
    /// The counts of writers that have finished. Making them takes longer than reading a text.
    counts: Mutex<Vec<Vec<u32>>>,
}

impl Vocabulary {
    /// Takes the terms in column order, each followed by a line break.
    pub fn new(lines: &str) -> Self {
        // If the table need not grow, the common terms, which come first, keep the best slots.
        let mut trie = Trie::with_capacity(lines.len() / BYTES_FOR_A_NODE);
        let nodes: Vec<u32> =
            lines.split_terminator('\n').map(|term| trie.insert(term.chars())).collect();
        let mut columns = vec![NO_COLUMN; trie.len()];
        for (column, &node) in (0..).zip(&nodes) {
            columns[node as usize] = column;
        }
        Self { trie, columns, width: nodes.len(), counts: Mutex::default() }
    }

    /// Whether a term is listed.
    pub fn contains(&self, term: &str) -> bool {
        let node = term.chars().try_fold(ROOT, |node, c| self.trie.child(node, c));
        node.is_some_and(|node| self.columns[node as usize] != NO_COLUMN)
    }

    /// The rows of `texts`, without the terms that are not listed; in any order unless `sort`.
    pub fn matrix(
        &self,
        texts: &Batch,
        analyzer: Analyzer,
        weighting: Weighting,
        sort: bool,
        threads: usize,
    ) -> Result<Vec<Matrix>> {
        weighting.check(self.width)?;
        Ok(texts.map(threads, |run| {
            let mut terms = Terms::new(analyzer, texts);
            // Never waiting for the lock, since a forked process may find it held for ever.
            let counts = self.counts.try_lock().ok().and_then(|mut spare| spare.pop());
            let mut writer = Writer::new(self.width, weighting, sort, counts.unwrap_or_default());
            let mut row = Vec::new();
            for index in run {
                terms.read(index, &mut row, &self.trie, |trie, node, c| trie.follow(node, c));
                writer.push(&row, &self.columns);
                row.clear();
            }
            if let Ok(mut spare) = self.counts.try_lock() {
                spare.push(writer.counts);
            }
            writer.matrix
        }))
    }
}
