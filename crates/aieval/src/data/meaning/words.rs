//! The words of a header or a label.

/// What has no scale, so that one model's may be any multiple of another's.
const AMOUNTS: [&str; 27] = [
    "n",
    "num",
    "turns",
    "cost",
    "price",
    "usd",
    "dollars",
    "latency",
    "time",
    "duration",
    "seconds",
    "sec",
    "secs",
    "s",
    "ms",
    "tokens",
    "length",
    "count",
    "steps",
    "calls",
    "loss",
    "perplexity",
    "error",
    "errors",
    "distance",
    "size",
    "memory",
];

/// In lower case. They part at anything but a letter or a digit, and before a capital.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let (mut words, mut after_lowercase) = (vec![String::new()], false);
    for letter in name.chars() {
        if !letter.is_alphanumeric() || (after_lowercase && letter.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
        after_lowercase = letter.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(crate) fn has_any(name: &str, wanted: &[&str]) -> bool {
    words_of(name).iter().any(|word| wanted.contains(&word.as_str()))
}

pub(super) fn is_an_amount(header: &str) -> bool {
    has_any(header, &AMOUNTS)
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_part_at_marks_and_capitals() {
        assert_eq!(
            super::words_of("Answer.workerId_2 $ERROR$"),
            ["answer", "worker", "id", "2", "error"]
        );
    }
}
