use ai_core::control;
use faer::{Accum, Mat, Par};

use crate::Error;
use crate::clusters::Clusters;

/// Every pair is compared, which is quadratic.
const MOST_ITEMS: usize = 200_000;
/// The items whose cosines with all earlier ones are held at once.
const BLOCK: usize = 256;
/// The error of a cosine in single precision.
const ROUNDING: f32 = 1e-6;

/// Merges the clusters of items whose vectors reach `cosine`. An empty vector is missing.
pub(crate) fn merge_by_meaning(
    roots: Vec<u32>,
    vectors: &[Vec<f32>],
    cosine: f64,
) -> Result<Vec<u32>, Error> {
    let (items, width) = (vectors.len(), vectors.iter().map(Vec::len).max().unwrap_or(0));
    if items > MOST_ITEMS {
        return Err(Error::Invalid(format!(
            "meaning is compared for at most {MOST_ITEMS} items; split the benchmark"
        )));
    }
    if !(cosine > 0.0 && cosine <= 1.0) {
        return Err(Error::Invalid(
            "the similarity must be above 0 and at most 1, such as 0.9".into(),
        ));
    }
    if vectors.iter().any(|vector| ![0, width].contains(&vector.len())) {
        return Err(Error::Invalid(
            "the embeddings differ in length; make them all with one model".into(),
        ));
    }
    let lengths: Vec<f32> =
        vectors.iter().map(|vector| vector.iter().map(|x| x * x).sum::<f32>().sqrt()).collect();
    let unit = Mat::from_fn(width, items, |row, item| {
        vectors[item].get(row).map_or(f32::NAN, |x| x / lengths[item])
    });
    let (mut clusters, mut cosines) =
        (Clusters::of_roots(roots), Mat::<f32>::zeros(items, BLOCK.min(items)));
    for start in (0..items).step_by(BLOCK) {
        control::report("comparing the meaning of items", start);
        let end = (start + BLOCK).min(items);
        let mut block = cosines.submatrix_mut(0, 0, end, end - start);
        faer::linalg::matmul::matmul(
            block.as_mut(),
            Accum::Replace,
            unit.subcols(0, end).transpose(),
            unit.subcols(start, end - start),
            1.0,
            Par::rayon(0),
        );
        for item in start..end {
            for other in 0..item {
                if block[(other, item - start)] >= cosine as f32 - ROUNDING {
                    clusters.join(item as u32, other as u32);
                }
            }
        }
    }
    Ok(clusters.into_roots())
}
