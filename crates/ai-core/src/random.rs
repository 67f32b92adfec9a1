//! Seeded random streams. Each unit of work owns one, so the thread count cannot alter a draw.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

/// The stream numbered `index` under `seed`.
pub fn stream(seed: u64, index: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(index);
    rng
}

/// Standard normal draws.
pub fn normals(draws: usize, rng: ChaCha8Rng) -> Vec<f64> {
    StandardNormal.sample_iter(rng).take(draws).collect()
}
