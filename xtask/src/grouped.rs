//! Seeded scores of two groups, with any bias known.

use ai_core::Factor;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::simulate::normal;

/// The category of a logistic variable around `location`, counted from 0.
fn graded(location: f64, cuts: &[f64], rng: &mut ChaCha8Rng) -> f64 {
    let uniform: f64 = rng.random();
    let value = location + (uniform / (1.0 - uniform)).ln();
    cuts.iter().filter(|&&cut| value > cut).count() as f64
}

pub const FIVE_POINTS: &[f64] = &[-2.4, -0.8, 0.8, 2.4];

/// Raters who follow a graded response model, and differ in severity and slope.
#[derive(Clone, Copy, Debug)]
pub struct Judges {
    pub cases_a_group: usize,
    pub raters: usize,
    pub raters_a_case: usize,
    /// The focal group's true lead, in standard deviations.
    pub gap: f64,
    /// The logits that the first rater, and that every rater, adds for the focal group.
    pub first_bias: f64,
    pub shared_bias: f64,
    /// The cases in a cluster. Each cluster has a quality of its own, and a quirk for each rater.
    pub cluster_size: usize,
    pub cuts: &'static [f64],
    pub missing: f64,
}

impl Default for Judges {
    fn default() -> Self {
        Self {
            cases_a_group: 400,
            raters: 3,
            raters_a_case: 3,
            gap: 1.0,
            first_bias: 0.0,
            shared_bias: 0.0,
            cluster_size: 1,
            cuts: FIVE_POINTS,
            missing: 0.0,
        }
    }
}

#[derive(Default)]
pub struct Judged {
    pub case: Vec<u32>,
    pub rater: Vec<u32>,
    pub group: Vec<u32>,
    pub cluster: Vec<u32>,
    pub scores: Vec<f64>,
    pub quality: Vec<f64>,
}

impl Judges {
    pub fn sample(&self, rng: &mut ChaCha8Rng) -> Judged {
        let mut judged = Judged::default();
        let spread = if self.cluster_size > 1 { 0.4 } else { 0.0 };
        let (mut level, mut quirks) = (0.0, Vec::new());
        for case in 0..2 * self.cases_a_group {
            if case % self.cluster_size == 0 {
                level = spread * normal(rng);
                quirks = (0..self.raters).map(|_| spread * normal(rng)).collect();
            }
            let focal = f64::from(case >= self.cases_a_group);
            let quality = self.gap * (focal - 0.5) + level + normal(rng);
            for rater in rand::seq::index::sample(rng, self.raters, self.raters_a_case) {
                let (slope, severity) =
                    ([1.5, 1.0, 2.0, 1.3][rater % 4], [0.0, 0.8, -0.8, 0.4, -0.3][rater % 5]);
                let bias =
                    focal * (self.shared_bias + if rater == 0 { self.first_bias } else { 0.0 });
                let score =
                    1.0 + graded(slope * quality - severity + bias + quirks[rater], self.cuts, rng);
                if !rng.random_bool(self.missing) {
                    let labels = [case, rater, focal as usize, case / self.cluster_size];
                    let columns = [
                        &mut judged.case,
                        &mut judged.rater,
                        &mut judged.group,
                        &mut judged.cluster,
                    ];
                    for (column, label) in columns.into_iter().zip(labels) {
                        column.push(label as u32);
                    }
                    judged.scores.push(score);
                    judged.quality.push(quality);
                }
            }
        }
        judged
    }
}

impl Judged {
    /// The case, rater, group and cluster.
    pub fn factors(&self) -> [Factor; 4] {
        [&self.case, &self.rater, &self.group, &self.cluster]
            .map(|codes| Factor::from_codes(codes.clone()))
    }
}

/// A test that people answer, scored by a human and by an AI that sometimes departs from the human.
#[derive(Clone, Copy, Debug)]
pub struct Exam {
    pub people_a_group: usize,
    pub items: usize,
    pub cuts: &'static [f64],
    pub gap: f64,
    /// The logits by which the second item truly favours the focal group, under either scorer.
    pub true_dif: f64,
    /// The chance that the AI judges a response afresh, and that it gives a score at random.
    pub fresh: f64,
    pub random: f64,
    /// The logits that the AI adds for the focal group on the first item, and on every item.
    pub first_bias: f64,
    pub shared_bias: f64,
}

impl Default for Exam {
    fn default() -> Self {
        Self {
            people_a_group: 400,
            items: 8,
            cuts: &[0.0],
            gap: 1.0,
            true_dif: 0.0,
            fresh: 0.3,
            random: 0.0,
            first_bias: 0.0,
            shared_bias: 0.0,
        }
    }
}

#[derive(Default)]
pub struct Answered {
    pub person: Vec<u32>,
    pub item: Vec<u32>,
    pub focal: Vec<bool>,
    pub human: Vec<f64>,
    pub machine: Vec<f64>,
}

impl Exam {
    pub fn sample(&self, rng: &mut ChaCha8Rng) -> Answered {
        let mut answered = Answered::default();
        for person in 0..2 * self.people_a_group {
            let focal = f64::from(person >= self.people_a_group);
            let ability = self.gap * (focal - 0.5) + normal(rng);
            for item in 0..self.items {
                // A gap in the trait moves an intercept by the slope times the gap.
                let location = [1.4, 1.0, 1.8, 1.2][item % 4] * ability
                    + [0.3, -0.5, 0.0, 0.8, -0.9][item % 5]
                    + focal * self.true_dif * f64::from(item == 1);
                let bias = focal * (self.shared_bias + self.first_bias * f64::from(item == 0));
                let mut same_noise = rng.clone();
                let human = graded(location, self.cuts, rng);
                let machine = match (rng.random_bool(self.random), rng.random_bool(self.fresh)) {
                    (true, _) => rng.random_range(0..=self.cuts.len()) as f64,
                    (_, true) => graded(location + bias, self.cuts, rng),
                    _ => graded(location + bias, self.cuts, &mut same_noise),
                };
                answered.person.push(person as u32);
                answered.item.push(item as u32);
                answered.focal.push(focal > 0.0);
                answered.human.push(human);
                answered.machine.push(machine);
            }
        }
        answered
    }
}

/// Two groups that differ in quality, scored by three raters of whom one favours the second.
pub fn csv_of_groups(cases: usize, scale: crate::simulate::Scale, rng: &mut ChaCha8Rng) -> String {
    let case = |case: usize| {
        let (group, mut rows) = ((case % 2) as f64, String::new());
        let quality = normal(rng) - 0.5 * group;
        for (rater, bias) in [0.4, 0.0, 0.0].into_iter().enumerate() {
            rows += &format!(
                "{case},r{rater},g{group},{}\n",
                scale.score(quality + bias * group + 0.6 * normal(rng))
            );
        }
        rows
    };
    "case,rater,group,score\n".to_owned() + &String::from_iter((0..cases).map(case))
}
