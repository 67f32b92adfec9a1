//! An exact similarity join by prefix filtering (Xiao et al. 2008).

use ai_core::control;
use foldhash::HashMapExt;

use crate::clusters::Clusters;
use crate::tokens::token_sets;

/// The texts between two reports of progress.
const TEXTS_PER_STEP: usize = 1024;

/// For each text, the first text of its cluster. Two texts are linked if their sets of tokens
/// have a Jaccard similarity of at least 0.8, once any template is removed.
///
/// ```
/// let texts = ["Name the largest ocean.", "What is 6 * 7?", "name the LARGEST ocean"];
/// assert_eq!(ai_benchmark::near_duplicates(&texts), [0, 1, 0]);
/// ```
pub fn near_duplicates(texts: &[&str]) -> Vec<u32> {
    join(&token_sets(texts))
}

/// A set that has some token among its rarest.
#[derive(Clone, Copy)]
struct Posting {
    signature: u64,
    set: u32,
    /// How many postings just before this one are of its cluster.
    run: u32,
}

/// A similarity of 4/5 leaves a ninth of two sets' tokens unshared.
fn most_unshared(a: &[u32], b: &[u32]) -> usize {
    (a.len() + b.len()) / 9
}

fn are_alike(a: &[u32], b: &[u32]) -> bool {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        (i, j, shared) =
            (i + usize::from(x <= y), j + usize::from(y <= x), shared + usize::from(x == y));
    }
    a.len() + b.len() - 2 * shared <= most_unshared(a, b)
}

pub(crate) fn join(sets: &[Vec<u32>]) -> Vec<u32> {
    let tokens =
        sets.iter().filter_map(|set| set.last()).max().map_or(0, |&last| last as usize + 1);
    let (mut index, mut clusters) =
        (vec![Vec::<Posting>::new(); tokens], Clusters::new(sets.len()));
    let mut by_size: Vec<u32> =
        (0..sets.len() as u32).filter(|&set| !sets[set as usize].is_empty()).collect();
    by_size.sort_by_key(|&set| sets[set as usize].len());
    let mut seen = foldhash::HashMap::with_capacity(by_size.len());
    for (done, set) in by_size.into_iter().enumerate() {
        if done % TEXTS_PER_STEP == 0 {
            control::report("finding duplicates", done);
        }
        let own = &sets[set as usize][..];
        let first = *seen.entry(own).or_insert(set);
        if first != set {
            clusters.join(first, set);
            continue;
        }
        // Each bit in which two signatures differ is an unshared token.
        let signature = own.iter().fold(0u64, |bits, token| bits ^ (1 << (token % 64)));
        let most = most_unshared(own, own) as u32;
        // A set that is alike lacks at most a fifth of these tokens, so it has one of this prefix.
        for &token in &own[..=own.len() / 5] {
            let mut left = &index[token as usize][..];
            while let Some((other, earlier)) = left.split_last() {
                let near = (signature ^ other.signature).count_ones() <= most;
                let mut joined =
                    (near || other.run > 0) && clusters.root(other.set) == clusters.root(set);
                if near && !joined && are_alike(own, &sets[other.set as usize]) {
                    clusters.join(set, other.set);
                    joined = true;
                }
                left = &earlier[..earlier.len() - if joined { other.run as usize } else { 0 }];
            }
        }
        // Later sets are no smaller, so a shorter prefix will do.
        for &token in &own[..=own.len() / 9] {
            let postings = &mut index[token as usize];
            let last = postings.last().filter(|last| clusters.root(last.set) == clusters.root(set));
            postings.push(Posting { signature, set, run: last.map_or(0, |last| last.run + 1) });
        }
    }
    clusters.into_roots()
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_filter_finds_what_brute_force_does(
            sets in vec(btree_set((0..14u32).prop_map(|token| token * 16), 0..13), 1..80),
        ) {
            let mut wanted = Clusters::new(sets.len());
            for (a, i) in sets.iter().zip(0..) {
                for (b, j) in sets.iter().zip(0..) {
                    if !a.is_empty() && 5 * a.intersection(b).count() >= 4 * a.union(b).count() {
                        wanted.join(i, j);
                    }
                }
            }
            let sets: Vec<Vec<u32>> = sets.into_iter().map(Vec::from_iter).collect();
            prop_assert_eq!(join(&sets), wanted.into_roots());
        }
    }
}
