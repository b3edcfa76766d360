//! The order in which examples are shown.

use std::str::FromStr;
use std::sync::Arc;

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
    /// The rows to draw from: one list, or if sampling is balanced, one for each class that has any.
    pools: Arc<[Vec<u32>]>,
    sampling: Sampling,
    position: u64,
    generator: Pcg64Mcg,
}

impl Sampler {
    /// The stream for `seed` over all the rows that have these labels, or over only `rows`.
    pub fn new(
        labels: &[u16],
        rows: Option<&[usize]>,
        sampling: Sampling,
        seed: u64,
    ) -> Result<Self> {
        let count = rows.map_or(labels.len(), <[usize]>::len);
        let limit = u32::MAX as usize;
        ensure!(count > 0 && labels.len() <= limit, "X", "must have from 1 to {limit} rows");
        let rows = (0..count).map(|at| rows.map_or(at, |rows| rows[at]));
        ensure!(rows.clone().all(|row| row < labels.len()), "X", "has no such row");
        let is_balanced = sampling == Sampling::Balanced;
        let pool_of = |row: usize| if is_balanced { usize::from(labels[row]) } else { 0 };
        let mut sizes = vec![0; rows.clone().map(pool_of).max().unwrap_or(0) + 1];
        rows.clone().for_each(|row| sizes[pool_of(row)] += 1);
        let mut pools: Vec<Vec<u32>> = sizes.into_iter().map(Vec::with_capacity).collect();
        rows.for_each(|row| pools[pool_of(row)].push(row as u32));
        let pools = pools.into_iter().filter(|pool| !pool.is_empty()).collect();
        Ok(Self { pools, sampling, position: 0, generator: Pcg64Mcg::seed_from_u64(seed) })
    }

    /// This stream without its next `draws` rows.
    pub fn after(&self, draws: u64) -> Self {
        let mut later = Self { position: self.position + draws, ..self.clone() };
        later.generator.advance(2 * u128::from(draws));
        later
    }

    /// The next row.
    #[inline]
    pub fn draw(&mut self) -> usize {
        // Always two numbers and no rejection, so a position fixes the generator's state.
        let (first, second) = (self.generator.next_u64(), self.generator.next_u64());
        let below =
            |random: u64, count: usize| ((u128::from(random) * count as u128) >> 64) as usize;
        self.position += 1;
        let (pool, at) = match self.sampling {
            Sampling::Balanced => {
                let pool = below(first, self.pools.len());
                (pool, below(second, self.pools[pool].len()))
            }
            Sampling::Uniform => (0, below(first, self.pools[0].len())),
            Sampling::Sequential => {
                (0, ((self.position - 1) % self.pools[0].len() as u64) as usize)
            }
        };
        self.pools[pool][at] as usize
    }
}
