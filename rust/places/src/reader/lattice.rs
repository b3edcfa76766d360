//! The probability of each of some spans, when spans that overlap exclude each other.
//!
//! A set of spans that lie apart has the probability `exp(Σ scores) / Z`. This is a semi-Markov
//! conditional random field, and the sums over all such sets are its forward and backward passes.

use std::ops::Range;

/// Scored spans, in the order of their starts. One value is reused for many texts.
#[derive(Default)]
pub(crate) struct Lattice {
    pub spans: Vec<(Range<usize>, f32)>,
    /// The probability of each span, once they are solved.
    pub chances: Vec<f32>,
    by_end: Vec<usize>,
    forward: Vec<f64>,
    backward: Vec<f64>,
}

impl Lattice {
    /// Sets `chances`.
    pub fn solve(&mut self) {
        self.chances.clear();
        let mut first = 0;
        while first < self.spans.len() {
            let (mut last, mut end) = (first + 1, self.spans[first].0.end);
            while let Some((span, _)) = self.spans.get(last).filter(|(span, _)| span.start < end) {
                (last, end) = (last + 1, end.max(span.end));
            }
            self.solve_cluster(first..last);
            first = last;
        }
    }

    /// Solves a run of spans that no other overlaps.
    fn solve_cluster(&mut self, cluster: Range<usize>) {
        let Self { spans, chances, by_end, forward, backward } = self;
        let spans = &spans[cluster];
        if let [(_, score)] = spans {
            return chances.push(super::sigmoid(*score));
        }
        by_end.clear();
        by_end.extend(0..spans.len());
        by_end.sort_by_key(|&at| spans[at].0.end);
        let ending_by = |start: usize| by_end.partition_point(|&at| spans[at].0.end <= start);
        let starting_from = |end: usize| spans.partition_point(|(span, _)| span.start < end);

        // The log sums over the sets of the first `k` spans by end, and of those from `k` on by start.
        forward.clear();
        forward.push(0.0);
        for (k, (span, score)) in by_end.iter().map(|&at| &spans[at]).enumerate() {
            forward.push(log_sum(forward[k], f64::from(*score) + forward[ending_by(span.start)]));
        }
        backward.clear();
        backward.resize(spans.len() + 1, 0.0);
        for (k, (span, score)) in spans.iter().enumerate().rev() {
            backward[k] =
                log_sum(backward[k + 1], f64::from(*score) + backward[starting_from(span.end)]);
        }
        chances.extend(spans.iter().map(|(span, score)| {
            let around = forward[ending_by(span.start)] + backward[starting_from(span.end)];
            ((around + f64::from(*score) - backward[0]) as f32).exp()
        }));
    }
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + f64::from((-(a - b).abs() as f32).exp().ln_1p())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn agrees_with_listing_every_set(
            mut spans in prop::collection::vec((0..8_usize, 1..4_usize, -3.0..3.0_f32), 0..7)
        ) {
            spans.sort_by_key(|span| span.0);
            let spans: Vec<_> = spans.iter().map(|&(at, length, score)| (at..at + length, score)).collect();
            let mut sums = vec![0.0; spans.len()];
            let mut total = 0.0;
            for set in 0..1 << spans.len() {
                let chosen: Vec<usize> = (0..spans.len()).filter(|at| set >> at & 1 == 1).collect();
                if chosen.windows(2).all(|two| spans[two[0]].0.end <= spans[two[1]].0.start) {
                    let weight = chosen.iter().map(|&at| spans[at].1).sum::<f32>().exp();
                    chosen.iter().for_each(|&at| sums[at] += weight);
                    total += weight;
                }
            }
            let mut lattice = Lattice { spans, ..Lattice::default() };
            lattice.solve();
            for (chance, sum) in lattice.chances.iter().zip(sums) {
                prop_assert!((chance - sum / total).abs() < 1e-4);
            }
        }
    }
}
