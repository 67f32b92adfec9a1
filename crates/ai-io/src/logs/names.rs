//! Names that are safe to print. A harness lets a model or a variable hold a key.

const LONGEST_NAME: usize = 40;
const SECRET_WORDS: [&str; 7] =
    ["key", "token", "secret", "password", "passwd", "auth", "credential"];

/// A digest that is the same in every run and on every machine.
pub(super) fn fingerprint(text: &str) -> u32 {
    let mut digest = flate2::Crc::new();
    digest.update(text.as_bytes());
    digest.sum()
}

/// The start of a text, with a digest of `whole` to tell it from others that start alike.
pub(super) fn shortened(text: &str, whole: &str) -> String {
    // Many providers' keys start so.
    let safe = text.split_whitespace().filter(|word| !word.contains("sk-"));
    let words = Vec::from_iter(safe.take(LONGEST_NAME)).join(" ");
    format!("{words:.LONGEST_NAME$} #{:08x}", fingerprint(whole))
}

pub(super) fn short_label(label: String) -> String {
    if label.len() > LONGEST_NAME { shortened(&label, &label) } else { label }
}

/// Whether a variable or a piece of metadata is named like a credential.
pub(super) fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.ends_with(word))
        || ["authorization", "credentials"].contains(&&*name)
}

/// A model's name. Of an address it keeps the host, and of a command or a list of settings the start.
pub(super) fn model_name(name: &str) -> String {
    if let Some((_, address)) = name.split_once("://").filter(|(scheme, _)| *scheme != "file") {
        let host = address
            .split(['/', '?', '#', ' ', ','])
            .next()
            .and_then(|authority| authority.rsplit('@').next());
        return shortened(host.unwrap_or_default(), name);
    }
    let has_settings =
        name.starts_with("exec:") || name.contains(['=', '?']) || name.contains(" -");
    if has_settings {
        shortened(name.split([' ', '=', '?']).next().unwrap_or_default(), name)
    } else {
        name.to_owned()
    }
}
