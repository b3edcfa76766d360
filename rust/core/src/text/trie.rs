//! Strings as paths of characters, so that all strings from one position are found in one walk.

use foldhash::HashMap;

/// The node of the empty string.
pub(crate) const ROOT: u32 = 0;

/// A set of strings and their prefixes, numbered in the order they were added.
pub(crate) struct Trie {
    /// The root's children in the Basic Multilingual Plane, or [`ROOT`]: most lookups end here.
    firsts: Vec<u32>,
    children: HashMap<u64, u32>,
    /// Each node's parent and last character.
    edges: Vec<(u32, char)>,
}

impl Default for Trie {
    fn default() -> Self {
        Self {
            firsts: vec![ROOT; 1 << 16],
            children: HashMap::default(),
            edges: vec![(ROOT, '\0')],
        }
    }
}

impl Trie {
    /// An empty trie with room for so many nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut trie = Self::default();
        trie.children.reserve(nodes);
        trie.edges.reserve(nodes);
        trie
    }

    /// The number of nodes, the root included.
    pub fn len(&self) -> usize {
        self.edges.len()
    }

    /// The node that extends `node` by `c`.
    #[inline]
    pub fn child(&self, node: u32, c: char) -> Option<u32> {
        match self.firsts.get(c as usize) {
            Some(&first) if node == ROOT => (first != ROOT).then_some(first),
            _ => self.children.get(&key(node, c)).copied(),
        }
    }

    /// Like [`Self::child`], adding the node if it is new.
    #[inline]
    pub fn grow(&mut self, node: u32, c: char) -> u32 {
        let child = match self.firsts.get_mut(c as usize) {
            Some(first) if node == ROOT => first,
            _ => self.children.entry(key(node, c)).or_insert(ROOT),
        };
        if *child == ROOT {
            *child = self.edges.len() as u32;
            self.edges.push((node, c));
        }
        *child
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
        for &(parent, c) in &other.edges[1..] {
            nodes.push(self.grow(nodes[parent as usize], c));
        }
        nodes
    }

    /// A hash of each node's string.
    pub fn hashes(&self) -> Vec<u32> {
        let mut hashes = vec![0];
        for &(parent, c) in &self.edges[1..] {
            let mixed = key(hashes[parent as usize], c).wrapping_mul(0x9e37_79b9_7f4a_7c15);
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

fn key(node: u32, c: char) -> u64 {
    u64::from(node) << 32 | u64::from(c)
}
