//! The order in which examples are shown.

use std::str::FromStr;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::error::ensure;
use crate::{Error, Result};

/// How each step picks its example.
#[derive(Clone, Copy, PartialEq)]
pub enum Sampling {
    /// A class that has examples, then one of them, both uniformly.
    Balanced,
    /// Any example, uniformly.
    Uniform,
    /// The examples in order, cycling.
    Sequential,
}

impl FromStr for Sampling {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "balanced" => Ok(Self::Balanced),
            "uniform" => Ok(Self::Uniform),
            "sequential" => Ok(Self::Sequential),
            _ => Err(Error::Invalid {
                argument: "sampling",
                problem: format!("must be 'balanced', 'uniform' or 'sequential', not '{name}'"),
            }),
        }
    }
}

/// An endless stream of row numbers that can resume at any position.
#[derive(Clone)]
pub struct Sampler {
    /// The rows of each class that has any; empty unless sampling is balanced.
    classes: Vec<Vec<u32>>,
    sampling: Sampling,
    rows: usize,
    position: u64,
    generator: Pcg64Mcg,
}

impl Sampler {
    /// The stream for `seed` over rows with these labels, with `position` draws already taken.
    pub fn new(labels: &[u16], sampling: Sampling, seed: u64, position: u64) -> Result<Self> {
        let rows = labels.len();
        ensure!(
            (1..=u32::MAX as usize).contains(&rows),
            "X",
            "must have from 1 to {} rows",
            u32::MAX
        );
        let mut classes = Vec::new();
        if sampling == Sampling::Balanced {
            let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| usize::from(last) + 1)];
            labels.iter().for_each(|&label| sizes[usize::from(label)] += 1);
            classes.extend(sizes.into_iter().map(Vec::with_capacity));
            for (row, &label) in (0..).zip(labels) {
                classes[usize::from(label)].push(row);
            }
            classes.retain(|rows| !rows.is_empty());
        }
        let mut generator = Pcg64Mcg::seed_from_u64(seed);
        generator.advance(2 * u128::from(position));
        Ok(Self { classes, sampling, rows, position, generator })
    }

    /// The next row.
    pub fn draw(&mut self) -> usize {
        // Always two numbers and no rejection, so a position fixes the generator's state.
        let (first, second) = (self.generator.next_u64(), self.generator.next_u64());
        let below =
            |random: u64, count: usize| ((u128::from(random) * count as u128) >> 64) as usize;
        self.position += 1;
        match self.sampling {
            Sampling::Balanced => {
                let rows = &self.classes[below(first, self.classes.len())];
                rows[below(second, rows.len())] as usize
            }
            Sampling::Uniform => below(first, self.rows),
            Sampling::Sequential => ((self.position - 1) % self.rows as u64) as usize,
        }
    }
}
