//! Is the new model really better than the old one?

use ai_benchmark::{Error, Factor, Inference, Trials, compare};

fn main() -> Result<(), Error> {
    let model = Factor::from_labels((0..400).map(|row| if row < 200 { "old" } else { "new" }));
    let case = Factor::from_labels((0..400).map(|row| row % 200));
    let passed = |row: u32| if row < 200 { row % 10 < 6 } else { row % 10 < 7 };
    let scores: Vec<f64> = (0..400).map(passed).map(f64::from).collect();
    let found = compare(&Trials::new(&model, &case, &scores), &Inference::default())?;
    for (name, standing) in &found.models {
        println!("{name}: {}", standing.mean);
    }
    let pair = &found.pairs[0];
    println!("{} less {}: {}", pair.a, pair.b, pair.difference);
    Ok(())
}
