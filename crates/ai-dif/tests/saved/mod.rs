//! Results that are written as JSON and read back.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Report<T> {
    #[serde(flatten)]
    result: T,
}

/// Alone, and flattened into another struct.
#[track_caller]
pub fn assert_round_trip<T: Debug + PartialEq + Serialize + DeserializeOwned>(result: &T) {
    let json = serde_json::to_string(&Report { result }).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&json).unwrap(), result);
    assert_eq!(&serde_json::from_str::<Report<T>>(&json).unwrap().result, result);
}
