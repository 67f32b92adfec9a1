//! How often typos turn a pass into a fail, or the reverse.

use ai_robust::{Error, Factor, Inference, Outputs, stress_test};

fn main() -> Result<(), Error> {
    let case = Factor::from_labels((0..120).map(|row| row % 60));
    let condition =
        Factor::from_labels((0..120).map(|row| if row < 60 { "clean" } else { "typos" }));
    let passed: Vec<f64> = (0..120).map(|row| f64::from(row % 4 != 0 && row < 105)).collect();
    let outputs = Outputs::new(&case, &condition, &passed, None)?;
    let found =
        stress_test(&outputs, "clean", |before, after| before != after, &Inference::default())?;
    let typos = &found.perturbations["typos"];
    println!("change: {}\nflipped: {}", typos.mean_change, typos.flip_rate);
    Ok(())
}
