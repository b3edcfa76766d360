//! Counting terms, and turning texts into sparse rows.

use super::terms::Terms;
use super::{Analyzer, Batch, ROOT, Trie};
use crate::error::ensure;
use crate::{Result, parallel};

/// The column of a term that is left out.
const NO_COLUMN: u32 = u32::MAX;

/// The owner of a term that several groups have.
pub const SHARED: u32 = u32::MAX;

/// How often a term occurs in a text becomes its value.
#[derive(Clone, Copy)]
pub enum Weighting<'a> {
    /// The count itself.
    Count,
    /// One.
    Binary,
    /// `1 + ln count` times each column's factor, with the row scaled to unit length.
    TfIdf {
        /// Each column's factor.
        idf: &'a [f32],
        /// A row shorter than this is scaled as if it had this length, and so stays short.
        least_length: f32,
    },
}

/// Canonical compressed sparse rows, for a run of texts.
#[derive(Default)]
pub struct Matrix {
    /// The number of entries in each row.
    pub lengths: Vec<u32>,
    /// Each entry's column.
    pub columns: Vec<u32>,
    /// Each entry's value.
    pub values: Vec<f32>,
}

impl Matrix {
    /// Adds the row of a text whose terms, repeats included, have these columns.
    fn push(&mut self, terms: &mut Vec<u32>, weighting: Weighting) {
        terms.retain(|&column| column != NO_COLUMN);
        terms.sort_unstable();
        let start = self.values.len();
        for same in terms.chunk_by(|a, b| a == b) {
            let count = same.len() as f32;
            self.columns.push(same[0]);
            self.values.push(match weighting {
                Weighting::Count => count,
                Weighting::Binary => 1.0,
                Weighting::TfIdf { idf, .. } if same.len() == 1 => idf[same[0] as usize],
                Weighting::TfIdf { idf, .. } => (1.0 + count.ln()) * idf[same[0] as usize],
            });
        }
        let row = &mut self.values[start..];
        if let Weighting::TfIdf { least_length, .. } = weighting {
            let norm = row.iter().map(|&value| f64::from(value * value)).sum::<f64>().sqrt() as f32;
            row.iter_mut().for_each(|value| *value /= norm.max(least_length));
        }
        self.lengths.push(row.len() as u32);
        terms.clear();
    }
}

impl Weighting<'_> {
    fn check(self, width: usize) -> Result<()> {
        let fits = !matches!(self, Self::TfIdf { idf, .. } if idf.len() < width);
        ensure!(fits, "idf", "is shorter than the vocabulary");
        Ok(())
    }
}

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
        if more.texts > 0 {
            let alone = self.texts == 0 || self.owner == more.owner;
            self.owner = if alone { more.owner } else { SHARED };
            self.texts += more.texts;
        }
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
            let (mut trie, mut shard) = (Trie::default(), Shard::default());
            let mut terms = Terms::new(analyzer, texts);
            // For each term, its holders and the last text that had it.
            let mut seen: Vec<(Holders, u32)> = Vec::new();
            for (stamp, index) in (1..).zip(run) {
                let start = shard.terms.len();
                terms.read(index, &mut shard.terms, &mut trie, |trie, node, c| {
                    Some(trie.grow(node, c))
                });
                shard.ends.push(shard.terms.len());
                seen.resize(trie.len(), Default::default());
                for &term in &shard.terms[start..] {
                    let (holders, last) = &mut seen[term as usize];
                    if std::mem::replace(last, stamp) != stamp {
                        holders.add(Holders { texts: 1, owner: groups[index] });
                    }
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

    /// The counted texts as rows, with the terms of these numbers as the columns.
    pub fn matrix(&self, numbers: &[u32], weighting: Weighting) -> Result<Vec<Matrix>> {
        weighting.check(numbers.len())?;
        let mut columns = vec![NO_COLUMN; self.trie.len()];
        for (column, &number) in (0..).zip(numbers) {
            columns[self.node(number)? as usize] = column;
        }
        Ok(parallel::map(&self.shards, |shard| {
            let columns: Vec<u32> = shard.nodes.iter().map(|&n| columns[n as usize]).collect();
            let (mut matrix, mut row, mut start) = (Matrix::default(), Vec::new(), 0);
            for &end in &shard.ends {
                row.extend(shard.terms[start..end].iter().map(|&term| columns[term as usize]));
                matrix.push(&mut row, weighting);
                start = end;
            }
            matrix
        }))
    }
}

/// A fixed list of terms.
pub struct Vocabulary {
    trie: Trie,
    columns: Vec<u32>,
    width: usize,
}

impl Vocabulary {
    /// Takes the terms in column order, each followed by a line break.
    pub fn new(lines: &str) -> Self {
        let mut trie = Trie::default();
        let nodes: Vec<u32> =
            lines.split_terminator('\n').map(|term| trie.insert(term.chars())).collect();
        let mut columns = vec![NO_COLUMN; trie.len()];
        for (column, &node) in (0..).zip(&nodes) {
            columns[node as usize] = column;
        }
        Self { trie, columns, width: nodes.len() }
    }

    /// Whether a term is listed.
    pub fn contains(&self, term: &str) -> bool {
        let node = term.chars().try_fold(ROOT, |node, c| self.trie.child(node, c));
        node.is_some_and(|node| self.columns[node as usize] != NO_COLUMN)
    }

    /// The rows of `texts`, without the terms that are not listed.
    pub fn matrix(
        &self,
        texts: &Batch,
        analyzer: Analyzer,
        weighting: Weighting,
        threads: usize,
    ) -> Result<Vec<Matrix>> {
        weighting.check(self.width)?;
        Ok(texts.map(threads, |run| {
            let mut terms = Terms::new(analyzer, texts);
            let (mut matrix, mut row) = (Matrix::default(), Vec::new());
            for index in run {
                terms.read(index, &mut row, &self.trie, |trie, node, c| trie.child(node, c));
                row.iter_mut().for_each(|term| *term = self.columns[*term as usize]);
                matrix.push(&mut row, weighting);
            }
            matrix
        }))
    }
}
