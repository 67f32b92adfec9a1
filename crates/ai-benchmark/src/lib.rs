//! Is the benchmark itself any good, and which items should go? And is model A really better than B?
//! [`health`] answers the first, and [`compare`] the second.
//!
//! ```
//! use ai_benchmark::{Benchmark, Inference, health};
//!
//! let benchmark = Benchmark::new(&["a", "b", "c"])
//!     .texts(&["Name the largest ocean.", "name the LARGEST ocean", "Oslo lies where? Answer: Norway"])
//!     .golds(&["Pacific", "Pacific", "Norway"]);
//! let found = health(&benchmark, &Inference::default())?;
//! assert_eq!((found.duplicate_items, found.leaked_items), (Some(1), Some(1)));
//! # Ok::<(), ai_benchmark::Error>(())
//! ```

mod benchmark;
mod clusters;
mod compare;
mod content;
mod cut;
mod difference;
mod dimension;
mod duplicates;
#[cfg(feature = "encoder")]
mod encoder;
mod error;
mod health;
mod item;
mod leakage;
mod scores;
mod semantic;
mod systems;
mod tokens;

pub use ai_core::{
    Caveat, Confidence, Control, Estimate, Factor, Inference, UnequalLengths, UnknownLabel,
};
pub use benchmark::Benchmark;
pub use compare::{
    Comparison, Flip, Pair, PairTest, Regression, Standing, Trials, Verdict, compare,
};
pub use cut::Cut;
pub use dimension::{Dimension, Graded};
pub use duplicates::near_duplicates;
#[cfg(feature = "encoder")]
pub use encoder::Encoder;
pub use error::Error;
pub use health::{Health, health};
pub use item::{Flag, Item};
pub use leakage::leaks;
pub use systems::FEWEST_ITEMS;
