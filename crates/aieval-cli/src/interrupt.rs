//! Holds back an interrupt while a temporary file exists.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Signals {
    /// Whether one may end the process at once.
    are_free: Arc<AtomicBool>,
    /// The one that came, or 0.
    pending: Arc<AtomicUsize>,
}

impl Signals {
    fn watch() -> io::Result<Self> {
        let signals = Self { are_free: Arc::new(true.into()), pending: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, Arc::clone(&signals.pending), signal as usize)?;
            flag::register_conditional_default(signal, Arc::clone(&signals.are_free))?;
        }
        // A write past the limit on a file's size then fails like any other.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::<AtomicBool>::default())?;
        Ok(signals)
    }
}

/// Runs `work` to its end, and only then lets an interrupt take its course.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    static SIGNALS: OnceLock<Option<Signals>> = OnceLock::new();
    let Some(signals) = SIGNALS.get_or_init(|| Signals::watch().ok()) else { return work() };
    signals.are_free.store(false, Ordering::SeqCst);
    let done = work();
    signals.are_free.store(true, Ordering::SeqCst);
    let pending = signals.pending.load(Ordering::SeqCst);
    if pending != 0 {
        // It fails only for a signal that it does not know.
        let _ = low_level::emulate_default_handler(pending as i32);
    }
    done
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::{env, fs};

    use super::*;

    /// Set for the copy of this test that is interrupted, to the file that it writes.
    const FILE: &str = "INTERRUPTED_WRITE";

    #[test]
    fn a_signal_ends_the_process_once_the_work_is_done() {
        if let Some(file) = env::var_os(FILE) {
            deferred(|| low_level::raise(SIGTERM).and_then(|()| fs::write(file, "whole")).unwrap());
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("report");
        let mut copy = Command::new(env::current_exe().unwrap());
        let status = copy.arg("a_signal_ends").env(FILE, &file).output().unwrap().status;
        assert_eq!(status.signal(), Some(SIGTERM));
        assert_eq!(fs::read_to_string(file).unwrap(), "whole");
    }
}
