//! Lists of names, in which a comma may part two names or belong to one.

fn pieces(text: &str) -> Vec<&str> {
    text.split(',').map(str::trim).collect()
}

/// The names that an entry may stand for, before the data's own are known.
pub(super) fn candidates(entry: &str) -> impl Iterator<Item = &str> {
    entry.split(',').map(str::trim).chain([entry])
}

/// One name for each in `entries`. Commas part names, except within one of `known`.
pub(crate) fn split_names(
    entries: &[String],
    known: impl Iterator<Item = impl AsRef<str>> + Clone,
) -> Vec<String> {
    let is_known = |piece: &&str| known.clone().any(|name| same(name.as_ref(), piece));
    let mut names = Vec::new();
    for entry in entries {
        if !entry.contains(',') {
            names.push(entry.clone());
            continue;
        }
        let with_commas: Vec<_> =
            known.clone().filter(|name| name.as_ref().contains(',')).collect();
        let own = split_entry(entry, &with_commas);
        // Where the data's names hold commas, so may one that it happens to lack.
        let is_whole = entries.len() > 1
            && !with_commas.is_empty()
            && !own.iter().any(|name| is_known(&name.as_str()));
        if is_whole {
            names.push(entry.clone());
        } else {
            names.extend(own);
        }
    }
    names
}

fn same(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}

fn split_entry(entry: &str, with_commas: &[impl AsRef<str>]) -> Vec<String> {
    let all = pieces(entry);
    let (mut names, mut rest) = (Vec::new(), &all[..]);
    while let Some(&first) = rest.first() {
        let starts_rest = |(_, own): &(&str, Vec<&str>)| {
            own.len() <= rest.len() && own.iter().zip(rest).all(|(a, b)| same(a, b))
        };
        let longest = with_commas
            .iter()
            .map(|name| (name.as_ref(), pieces(name.as_ref())))
            .filter(starts_rest)
            .max_by_key(|(name, own)| (own.len(), entry.contains(name)));
        let (name, taken) = longest.map_or((first, 1), |(name, own)| (name, own.len()));
        names.push(name.to_owned());
        rest = &rest[taken..];
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(entries: &[&str], known: &[&str]) -> Vec<String> {
        split_names(&Vec::from_iter(entries.iter().map(|&entry| entry.into())), known.iter())
    }

    #[test]
    fn a_comma_parts_names_unless_the_data_has_it_in_one() {
        let known = ["acc,none", "f1,none", "Smith, J.", "a", "b"];
        assert_eq!(split(&["a, b"], &known), ["a", "b"]);
        assert_eq!(split(&["acc,none,a,F1,None"], &known), ["acc,none", "a", "f1,none"]);
        assert_eq!(split(&["b,Smith, J."], &known), ["b", "Smith, J."]);
    }

    #[test]
    fn either_reading_can_be_had_where_the_data_has_both() {
        let known = ["a", "b", "a,b"];
        assert_eq!(split(&["a,b"], &known), ["a,b"]);
        assert_eq!(split(&["a", "b"], &known), ["a", "b"]);
    }

    #[test]
    fn a_listed_label_that_the_data_lacks_stays_whole_only_beside_others_with_commas() {
        let listed = ["No,never", "Yes, always"];
        assert_eq!(split(&listed, &["Yes, always"]), listed);
        assert_eq!(split(&["never,rarely", "often"], &["often"]), ["never", "rarely", "often"]);
    }
}
