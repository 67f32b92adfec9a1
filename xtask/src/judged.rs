//! Three people and three judges who score the same cases, the people only in some clusters.

use rand_chacha::ChaCha8Rng;

use crate::simulate::{Sample, Scale, normal};

pub const IS_HUMAN: [bool; 6] = [true, true, true, false, false, false];

#[derive(Clone, Copy)]
pub struct Judged {
    pub clusters: u32,
    pub cluster_size: u32,
    /// The clusters that people score.
    pub labelled: u32,
    /// The deviation of a judge's own error, and of the one that all judges share.
    pub noise: f64,
    pub bias: f64,
    pub scale: Scale,
}

impl Default for Judged {
    fn default() -> Self {
        Self {
            clusters: 100,
            cluster_size: 8,
            labelled: 20,
            noise: 0.5,
            bias: 0.4,
            scale: Scale::OneToFive,
        }
    }
}

impl Judged {
    /// Quality is symmetric about the middle of the scale.
    pub fn sample(&self, rng: &mut ChaCha8Rng) -> Sample {
        let mut sample = Sample {
            names: vec!["case", "rater", "cluster"],
            levels: vec![Vec::new(); 3],
            scores: Vec::new(),
        };
        for cluster in 0..self.clusters {
            let (ease, slant) = (0.7 * normal(rng), 0.7 * self.noise * normal(rng));
            for case in cluster * self.cluster_size..(cluster + 1) * self.cluster_size {
                let (quality, shared) =
                    (ease + 0.7 * normal(rng), slant + 0.7 * self.noise * normal(rng));
                for (human, rater) in IS_HUMAN
                    .into_iter()
                    .zip(0..)
                    .filter(|(human, _)| !human || cluster < self.labelled)
                {
                    let error = if human {
                        0.5 * normal(rng)
                    } else {
                        self.bias + shared + self.noise * normal(rng)
                    };
                    for (levels, level) in sample.levels.iter_mut().zip([case, rater, cluster]) {
                        levels.push(level);
                    }
                    sample.scores.push(self.scale.score(quality + error));
                }
            }
        }
        sample
    }
}
