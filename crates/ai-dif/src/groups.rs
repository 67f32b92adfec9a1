//! Which group the others are compared with.

use std::cmp::Reverse;

use ai_core::Factor;

const REFERENCE_LABELS: [&str; 2] = ["reference", "ref"];

/// The level of the group that others are compared with, when the caller names none.
///
/// It is a group labelled `reference` or `ref` in any letter case, else the one with most rows,
/// and of equals the first. It is never the `focal` level, unless there is no other.
///
/// ```
/// use ai_dif::{Factor, reference_group};
///
/// let group = Factor::from_labels(["en", "en", "fr", "Ref"]);
/// assert_eq!(group.label(reference_group(&group, None)), "Ref");
/// assert_eq!(group.label(reference_group(&group, Some(group.level_of("Ref")?))), "en");
/// # Ok::<(), ai_dif::Error>(())
/// ```
pub fn reference_group(group: &Factor, focal: Option<usize>) -> usize {
    let others = (0..group.levels()).filter(|&level| Some(level) != focal);
    for level in others.clone() {
        let label = group.label(level);
        if REFERENCE_LABELS.iter().any(|known| label.eq_ignore_ascii_case(known)) {
            return level;
        }
    }
    let counts = group.counts();
    others.min_by_key(|&level| Reverse(counts[level])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_telling_label_the_first_of_the_largest_is_the_reference() {
        let group = Factor::from_labels(["c", "c", "a", "b", "b"]);
        assert_eq!(reference_group(&group, None), 1);
        assert_eq!(reference_group(&group, Some(1)), 2);
        assert_eq!(reference_group(&Factor::default(), None), 0);
    }
}
