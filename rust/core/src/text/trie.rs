//! Strings as paths of characters, so that all strings from one position are found in one walk.
//!
//! A walk spends its time waiting for memory. The edges are in a hash table of our own because
//! an edge then takes one cache line to find, which can be asked for early. With `HashMap`, counting
//! the 1–5-grams of eight million characters takes 1.6 times as long.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::linear::prefetch;

/// The node of the empty string.
pub const ROOT: u32 = 0;
const FEWEST_SLOTS: usize = 64;
const EDGES_AT_ONCE: usize = 16;

/// A set of strings and their prefixes, numbered in the order they were added.
pub struct Trie {
    /// The root's children in the Basic Multilingual Plane, or [`ROOT`]: most lookups end here.
    firsts: Vec<u32>,
    /// The other edges, by linear probing. At most half of the slots are in use.
    slots: Vec<Slot>,
    hasher: RandomState,
    /// Each node's parent and last character.
    edges: Vec<(u32, char)>,
}

/// An edge and the node that it leads to, which is [`ROOT`] in an empty slot.
#[derive(Clone, Copy, Default)]
struct Slot {
    edge: (u32, char),
    child: u32,
}

impl Default for Trie {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Trie {
    /// An empty trie with room for so many nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        let slots = vec![Slot::default(); (2 * nodes).next_power_of_two().max(FEWEST_SLOTS)];
        let mut edges = Vec::with_capacity(nodes);
        edges.push((ROOT, '\0'));
        Self { firsts: vec![ROOT; 1 << 16], slots, hasher: RandomState::default(), edges }
    }

    /// The number of nodes, the root included.
    #[expect(clippy::len_without_is_empty, reason = "there is always a root")]
    pub fn len(&self) -> usize {
        self.edges.len()
    }

    /// The node that extends `node` by `c`.
    #[inline]
    pub fn child(&self, node: u32, c: char) -> Option<u32> {
        Some(self.follow(node, c)).filter(|&child| child != ROOT)
    }

    /// Like [`Self::child`], with [`ROOT`] for none.
    #[inline(always)]
    pub(super) fn follow(&self, node: u32, c: char) -> u32 {
        match self.firsts.get(c as usize) {
            Some(&first) if node == ROOT => first,
            _ => self.slots[self.slot((node, c))].child,
        }
    }

    /// Like [`Self::child`], adding the node if it is new.
    #[inline]
    pub fn grow(&mut self, node: u32, c: char) -> u32 {
        self.child(node, c).unwrap_or_else(|| self.add((node, c)))
    }

    /// Warms the cache for [`Self::child`] or [`Self::grow`].
    #[inline]
    pub fn prefetch(&self, node: u32, c: char) {
        prefetch(&self.slots, self.first_slot((node, c)));
    }

    fn add(&mut self, edge: (u32, char)) -> u32 {
        let child = self.edges.len() as u32;
        self.edges.push(edge);
        if 2 * self.edges.len() > self.slots.len() {
            let doubled = vec![Slot::default(); 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, doubled);
            old.into_iter().filter(|slot| slot.child != ROOT).for_each(|slot| self.put(slot));
        }
        match self.firsts.get_mut(edge.1 as usize) {
            Some(first) if edge.0 == ROOT => *first = child,
            _ => self.put(Slot { edge, child }),
        }
        child
    }

    fn put(&mut self, slot: Slot) {
        let at = self.slot(slot.edge);
        self.slots[at] = slot;
    }

    /// The slot that has an edge, or else the empty one where it belongs.
    #[inline]
    fn slot(&self, edge: (u32, char)) -> usize {
        let mut at = self.first_slot(edge);
        while (self.slots[at].child != ROOT) & (key(self.slots[at].edge) != key(edge)) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[inline]
    fn first_slot(&self, edge: (u32, char)) -> usize {
        self.hasher.hash_one(key(edge)) as usize & (self.slots.len() - 1)
    }

    /// Adds a string and returns its node.
    pub fn insert(&mut self, string: impl IntoIterator<Item = char>) -> u32 {
        string.into_iter().fold(ROOT, |node, c| self.grow(node, c))
    }

    /// The nodes of the ever longer prefixes of `string`, for as long as there are any.
    #[inline]
    pub fn walk(&self, string: impl IntoIterator<Item = char>) -> impl Iterator<Item = u32> {
        string
            .into_iter()
            .scan(ROOT, |node, c| self.child(*node, c).inspect(|&child| *node = child))
    }

    /// Adds all of `other`, and returns the new number of each of its nodes.
    pub fn absorb(&mut self, other: &Self) -> Vec<u32> {
        let mut nodes = vec![ROOT];
        for edges in other.edges[1..].chunks(EDGES_AT_ONCE) {
            for &(parent, c) in edges {
                nodes.get(parent as usize).inspect(|&&node| self.prefetch(node, c));
            }
            for &(parent, c) in edges {
                nodes.push(self.grow(nodes[parent as usize], c));
            }
        }
        nodes
    }

    /// A hash of each node's string.
    pub fn hashes(&self) -> Vec<u32> {
        let mut hashes = vec![0];
        for &(parent, c) in &self.edges[1..] {
            let mixed = key((hashes[parent as usize], c)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            hashes.push((mixed >> 32) as u32);
        }
        hashes
    }

    /// Appends the string of `node` to `output`.
    pub fn spell(&self, mut node: u32, output: &mut Vec<char>) {
        let start = output.len();
        while node != ROOT {
            let (parent, c) = self.edges[node as usize];
            output.push(c);
            node = parent;
        }
        output[start..].reverse();
    }
}

#[inline]
fn key((node, c): (u32, char)) -> u64 {
    u64::from(node) << 32 | u64::from(c)
}
