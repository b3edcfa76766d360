//! Counts of strings, shared between threads and packed tightly, since they are most of our memory.

use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Enough that threads seldom meet, and that a growing table copies little at a time.
const SHARDS: usize = 128;

/// A string in some buffer.
#[derive(Clone, Copy)]
struct Key {
    hash: u32,
    start: u32,
    end: u32,
}

impl Key {
    fn text(self, buffer: &str) -> &str {
        &buffer[self.start as usize..self.end as usize]
    }

    /// The table takes its bucket from the low bits and its tag from the high ones.
    fn wide_hash(self) -> u64 {
        u64::from(self.hash) * 0x1_0000_0001
    }
}

/// Some of the strings, with their counts.
#[derive(Default)]
pub(crate) struct Shard {
    buffer: String,
    counts: HashTable<(Key, u32)>,
}

impl Shard {
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.counts.iter().map(|&(key, count)| (key.text(&self.buffer), count))
    }

    fn count(&mut self, key: Key, text: &str) {
        let Self { buffer, counts } = self;
        let same = |(old, _): &(Key, u32)| old.hash == key.hash && old.text(buffer) == text;
        if let Some((_, count)) = counts.find_mut(key.wide_hash(), same) {
            *count = count.saturating_add(1);
        } else {
            let start = buffer.len() as u32;
            buffer.push_str(text);
            let key = Key { start, end: buffer.len() as u32, ..key };
            counts.insert_unique(key.wide_hash(), (key, 1), |(key, _)| key.wide_hash());
        }
    }
}

pub(crate) struct Tally {
    hasher: RandomState,
    shards: Vec<Mutex<Shard>>,
}

impl Tally {
    pub fn new() -> Self {
        Self {
            hasher: RandomState::default(),
            shards: Vec::from_iter((0..SHARDS).map(|_| Mutex::default())),
        }
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { tally: self, buffer: String::new(), keys: vec![Vec::new(); SHARDS] }
    }

    pub fn into_shards(self) -> Vec<Shard> {
        self.shards.into_iter().map(|shard| shard.into_inner().expect("no worker panics")).collect()
    }
}

/// One thread's strings, waiting to be counted with one lock for each shard.
pub(crate) struct Batch<'a> {
    tally: &'a Tally,
    buffer: String,
    keys: Vec<Vec<Key>>,
}

impl Batch<'_> {
    /// Adds the string that `write` appends to its argument.
    pub fn push(&mut self, write: impl FnOnce(&mut String)) {
        let start = self.buffer.len();
        write(&mut self.buffer);
        let hash = self.tally.hasher.hash_one(&self.buffer[start..]);
        let key = Key { hash: hash as u32, start: start as u32, end: self.buffer.len() as u32 };
        self.keys[(hash >> 32) as usize % SHARDS].push(key);
    }

    pub fn flush(&mut self) {
        for (shard, keys) in self.tally.shards.iter().zip(&mut self.keys) {
            let mut shard = shard.lock().expect("no worker panics");
            keys.drain(..).for_each(|key| shard.count(key, key.text(&self.buffer)));
        }
        self.buffer.clear();
    }
}
