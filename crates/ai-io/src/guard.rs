//! Some decoders panic on damaged bytes, and that too is only a fault of the file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use ai_core::control;

use crate::Error;

/// A decoder's message can quote the damaged bytes at length.
const LONGEST_CAUSE: usize = 200;

thread_local! {
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a library's decoder, and turns its error or its panic into an [`Error`].
pub(crate) fn guarded<T, E: std::error::Error + Send + Sync + 'static>(
    file: &str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T, Error> {
    caught(decode, |cause| undecodable(file, cause))
}

/// The same for one column, whose type may be at fault as well as its bytes.
#[cfg(feature = "columnar")]
pub(crate) fn guarded_column<T, E: std::error::Error + Send + Sync + 'static>(
    file: &str,
    column: &str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T, Error> {
    caught(decode, |cause| {
        let problem = format!(
            "the column `{column}` cannot be decoded ({cause:.LONGEST_CAUSE$}); if the file is \
             damaged, save it again, and otherwise save that column as text or numbers"
        );
        Error::file(file, problem)
    })
}

fn caught<T, E: std::error::Error + Send + Sync + 'static>(
    decode: impl FnOnce() -> Result<T, E>,
    fault: impl Fn(&str) -> Error,
) -> Result<T, Error> {
    install_quiet_hook();
    let was_decoding = DECODING.replace(true);
    let decoded = panic::catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(was_decoding);
    // A cancellation unwinds too, and must go on doing so.
    control::checkpoint();
    match decoded {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(fault(&error.to_string()).caused_by(error)),
        Err(_) => Err(fault("its parts contradict each other")),
    }
}

fn undecodable(file: &str, cause: &str) -> Error {
    let problem = format!(
        "the file cannot be decoded ({cause:.LONGEST_CAUSE$}); if it is cut short or damaged, \
         save it again"
    );
    Error::file(file, problem)
}

/// Keeps quiet about the panics that [`guarded`] catches, and leaves all others to the hook before.
fn install_quiet_hook() {
    static INSTALLED: Once = Once::new();
    // A panic that aborts is not caught, so it must be heard. No hook can be set during a panic.
    if !cfg!(panic = "unwind") || std::thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !DECODING.get() {
                previous(panic);
            }
        }));
    });
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::sync::atomic::{AtomicBool, Ordering};

    use ai_core::Control;

    use super::*;

    #[test]
    fn a_panic_is_a_fault_of_the_file() {
        let error = guarded("f", || -> io::Result<()> { panic!("out of bounds") }).unwrap_err();
        assert!(error.to_string().starts_with("f: the file cannot be decoded (its parts"));
        assert!(!DECODING.get());
    }

    #[test]
    fn a_cancellation_is_not_a_fault_of_the_file() {
        let (control, went_on) = (Control::new(), AtomicBool::new(false));
        let stopped = control.run(|| {
            let _ = guarded("f", || -> io::Result<()> {
                control.cancel();
                control::checkpoint();
                Ok(())
            });
            went_on.store(true, Ordering::Relaxed);
        });
        assert!(stopped.is_err() && !went_on.into_inner());
    }
}
