//! Stochastic gradient descent on sparse features, with AdaGrad's steps.

use crate::reader::{Feature, Features, Model, Table};

/// How a model is fitted.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    /// The passes over the examples.
    pub epochs: usize,
    /// The size of the first step.
    pub rate: f32,
    /// The share of an example's features that each step leaves out, so that none is relied on.
    pub dropout: f32,
    /// What a weight is pulled towards zero by at each of its steps, as a share of itself.
    pub decay: f32,
}

/// Weights while they are fitted.
pub(super) struct Learner<const N: usize> {
    weights: Vec<[f32; N]>,
    /// The sum of each weight's squared gradients.
    squares: Vec<[f32; N]>,
    schedule: Schedule,
    /// The size of the next step.
    rate: f32,
    state: u64,
}

impl<const N: usize> Learner<N> {
    /// Zero weights, in `2^bits` rows.
    pub fn new(bits: u32, schedule: Schedule) -> Self {
        // Starting above zero keeps the first step of a rare feature small.
        let squares = vec![[0.3; N]; 1 << bits];
        Self { weights: vec![[0.0; N]; 1 << bits], squares, schedule, rate: 0.0, state: 1 }
    }

    /// Calls `learn` with the position of each of so many examples, in a new order for each epoch.
    ///
    /// The steps shrink to nothing meanwhile, so that the last examples count for no more than any.
    pub fn go_through(&mut self, examples: usize, mut learn: impl FnMut(&mut Self, usize)) {
        let mut order: Vec<usize> = (0..self.schedule.epochs).flat_map(|_| 0..examples).collect();
        for epoch in order.chunks_mut(examples.max(1)) {
            for at in 1..epoch.len() {
                epoch.swap(at, (self.random() * (at + 1) as f32) as usize % (at + 1));
            }
        }
        for (done, &at) in order.iter().enumerate() {
            self.rate = self.schedule.rate * (1.0 - done as f32 / order.len() as f32);
            learn(self, at);
        }
    }

    /// Some of the features, scaled up to make good the rest.
    pub fn thinned(&mut self, features: &Features) -> Features {
        let kept = 1.0 - self.schedule.dropout;
        let scaled = |&feature: &Feature| feature.times(1.0 / kept);
        Features(features.0.iter().filter(|_| self.random() < kept).map(scaled).collect())
    }

    /// Takes a step against the gradient of the loss by each column's score.
    pub fn step(&mut self, features: &Features, gradient: [f32; N]) {
        if gradient.iter().all(|slope| slope.abs() < 1e-3) {
            return;
        }
        let (rate, decay) = (self.rate, self.schedule.decay);
        for feature in &features.0 {
            let row = feature.row(self.weights.len());
            let (weights, squares) = (&mut self.weights[row], &mut self.squares[row]);
            for at in 0..N {
                let slope = gradient[at] * feature.value
                    + decay * weights[at] * f32::from(gradient[at] != 0.0);
                squares[at] += slope * slope;
                weights[at] = (weights[at] - rate * slope / squares[at].sqrt()).clamp(-7.9, 7.9);
            }
        }
    }

    /// The same weights, to be fitted further in another way.
    pub fn rescheduled(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    pub fn table(&self) -> Table<N> {
        Table::new(&self.weights)
    }

    /// A number from 0 to 1, the same in every run.
    fn random(&mut self) -> f32 {
        self.state =
            self.state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        (self.state >> 40) as f32 / (1 << 24) as f32
    }
}

impl<const N: usize> Model<N> for Learner<N> {
    fn score(&self, features: &Features) -> [f32; N] {
        features.0.iter().fold([0.0; N], |sums, feature| {
            let row = &self.weights[feature.row(self.weights.len())];
            std::array::from_fn(|at| sums[at] + feature.value * row[at])
        })
    }
}
