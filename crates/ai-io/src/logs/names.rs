//! Names that are safe to print. A harness lets a model's name or a label hold a key.

use siphasher::sip::SipHasher13;

use super::secrets::scrubbed;

const LONGEST_NAME: usize = 40;

/// A digest of settings that is the same in every run and on every machine.
pub(super) fn fingerprint(text: &str) -> u32 {
    let mut digest = flate2::Crc::new();
    digest.update(text.as_bytes());
    digest.sum()
}

/// The same for an item, with enough digits that no two of millions share one.
pub(super) fn digest(text: &str) -> String {
    format!("{:016x}", SipHasher13::new().hash(text.as_bytes()))
}

/// The start of a text, on one line.
pub(super) fn start_of(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace().take(LONGEST_NAME)).join(" ");
    format!("{words:.LONGEST_NAME$}")
}

/// The start of a text, with a digest of `whole` to tell it from others that start alike.
fn shortened(text: &str, whole: &str) -> String {
    format!("{} #{:08x}", start_of(text), fingerprint(whole))
}

/// A prompt's label, which is often its whole template.
pub(super) fn short_label(label: &str) -> String {
    let safe = scrubbed(label);
    if safe.len() > LONGEST_NAME || safe != label { shortened(&safe, &safe) } else { safe }
}

/// A model's name. Of an address it keeps the host, and of a command or a list of settings the
/// start. A new key leaves it as it was.
pub(super) fn model_name(name: &str) -> String {
    let name = scrubbed(name);
    if let Some((_, address)) = name.split_once("://").filter(|(scheme, _)| *scheme != "file") {
        let authority = address.split(['/', '?', '#', ' ', ',']).next().unwrap_or_default();
        // What follows a colon and is no port is the start of a password.
        let is_host = authority.split_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok());
        return shortened(if is_host { authority } else { "address" }, &name);
    }
    let has_settings =
        name.starts_with("exec:") || name.contains(['=', '?', '{']) || name.contains(" -");
    if has_settings {
        shortened(name.split([' ', '=', '?', '{']).next().unwrap_or_default(), &name)
    } else {
        name
    }
}
