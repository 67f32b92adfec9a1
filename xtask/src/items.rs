//! A simulated benchmark, in eval-auditor's JSON Lines.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value, json};

use crate::simulate::normal;

/// Items of 60 words with Zipf's frequencies. One in twenty is a near copy of an earlier one.
pub fn json_lines(items: usize, systems: usize, rng: &mut ChaCha8Rng) -> String {
    let abilities: Vec<f64> = (0..systems).map(|_| normal(rng)).collect();
    let mut texts: Vec<Vec<String>> = Vec::new();
    let line = |item: usize| {
        let mut words: Vec<String> =
            (0..60).map(|_| format!("w{}", 30_000f64.powf(rng.random()) as u32)).collect();
        if item % 20 == 19 {
            words[2..].clone_from_slice(&texts[rng.random_range(0..item)][2..]);
        }
        let hardness = 1.3 * normal(rng);
        let score = |(ability, system): (&f64, u32)| {
            (
                format!("s{system}"),
                u8::from(rng.random_bool(1.0 / (1.0 + (hardness - ability).exp()))).into(),
            )
        };
        let scores: Map<String, Value> = abilities.iter().zip(0..).map(score).collect();
        let record = json!({
            "id": format!("q{item}"),
            "text": words.join(" "),
            "gold": format!("answer {item}"),
            "labels": { "topic": item % 12 },
            "system_scores": scores,
        });
        texts.push(words);
        format!("{record}\n")
    };
    (0..items).map(line).collect()
}
