//! Progress, cancellation and threads, for any work in the aieval crates.
//!
//! The threads of a [`Control`] know it, so no function needs it as an argument. Long loops call
//! [`checkpoint`] or [`report`], which do nothing on other threads.

use std::cell::OnceCell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// As much as a main thread has, since the work would otherwise run on one.
const STACK_BYTES: usize = 8 << 20;

/// How far a long computation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// What is being done, such as "fitting the model".
    pub task: &'a str,
    /// The units of work finished.
    pub done: usize,
}

/// Why [`Control::run`] gave no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Stopped {
    /// [`Control::cancel`] was called.
    #[error("the work was cancelled")]
    Cancelled,
    /// The system refused the threads.
    #[error("cannot start the threads ({0}); ask for fewer")]
    Threads(#[source] Arc<ThreadPoolBuildError>),
}

type Listener = dyn Fn(Step<'_>) + Send + Sync;

/// What the handle shares with its threads.
#[derive(Default)]
struct Signals {
    cancelled: AtomicBool,
    listener: RwLock<Option<Arc<Listener>>>,
}

thread_local! {
    static SIGNALS: OnceCell<Arc<Signals>> = const { OnceCell::new() };
}

/// What a cancelled computation unwinds with.
struct Unwinding;

/// One handle on some work: it hears of progress, can cancel, and owns the threads. Its clones
/// share all three.
///
/// ```
/// use ai_core::control::{Control, Stopped};
/// use ai_core::{Bootstrap, Factor, Inference};
///
/// let bootstrap = Bootstrap::new(&Factor::from_labels([true, false, true]), None);
/// let resample = || bootstrap.run(&Inference::default(), |counts| [counts[1] / 3.0]);
///
/// let control = Control::new().threads(2).on_progress(|step| eprintln!("{}", step.task));
/// assert!(control.run(resample).is_ok());
/// control.cancel(); // from any thread
/// assert!(matches!(control.run(resample), Err(Stopped::Cancelled)));
/// ```
#[derive(Clone, Default)]
pub struct Control {
    signals: Arc<Signals>,
    /// Zero stands for one on each core.
    threads: usize,
    pool: Arc<OnceLock<Result<ThreadPool, Stopped>>>,
}

impl Control {
    /// A handle with a thread for each core. They start on first use.
    pub fn new() -> Self {
        Self::default()
    }

    /// Works on this many threads. No result depends on it.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        if threads == self.threads { self } else { Self { threads, pool: Arc::default(), ..self } }
    }

    /// Sends each step to `listener`, from whichever thread takes it.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(Step<'_>) + Send + Sync + 'static) -> Self {
        let slot = self.signals.listener.write();
        *slot.unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(listener));
        self
    }

    /// Stops the work under way, and any later work on this handle.
    ///
    /// The work stops by unwinding. A program built with `panic = "abort"` cannot do that, so there
    /// it runs to its end first.
    pub fn cancel(&self) {
        self.signals.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether [`Control::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.signals.cancelled.load(Ordering::Relaxed)
    }

    /// Does `work` on this handle's threads, and waits for it.
    ///
    /// # Errors
    ///
    /// Fails if the handle is cancelled before the work ends, or its threads cannot start.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Stopped> {
        if self.is_cancelled() {
            return Err(Stopped::Cancelled);
        }
        let pool = self.pool.get_or_init(|| self.start_threads()).as_ref().map_err(Clone::clone)?;
        match panic::catch_unwind(AssertUnwindSafe(|| pool.install(work))) {
            Err(payload) if !payload.is::<Unwinding>() => panic::resume_unwind(payload),
            // Something on the way may have caught the unwinding, and gone on with half a result.
            Ok(result) if !self.is_cancelled() => Ok(result),
            _ => Err(Stopped::Cancelled),
        }
    }

    fn start_threads(&self) -> Result<ThreadPool, Stopped> {
        let signals = Arc::clone(&self.signals);
        let adopt = move |_| {
            SIGNALS.with(|own| {
                own.get_or_init(|| Arc::clone(&signals));
            });
        };
        let builder = ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES);
        builder.start_handler(adopt).build().map_err(|error| Stopped::Threads(Arc::new(error)))
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("threads", &self.threads)
            .field("cancelled", &self.is_cancelled())
            .finish_non_exhaustive()
    }
}

/// Leaves the work for [`Control::run`], if that was cancelled. It costs about a nanosecond.
pub fn checkpoint() {
    let is_cancelled = |signals: &Arc<Signals>| signals.cancelled.load(Ordering::Relaxed);
    if cfg!(panic = "unwind") && SIGNALS.with(|own| own.get().is_some_and(is_cancelled)) {
        // Unlike a panic, this calls no hook and prints nothing.
        panic::resume_unwind(Box::new(Unwinding));
    }
}

/// Tells the listener that `done` units of `task` are finished. It is also a [`checkpoint`].
pub fn report(task: &str, done: usize) {
    let listener = SIGNALS
        .with(|own| own.get()?.listener.read().unwrap_or_else(PoisonError::into_inner).clone());
    if let Some(listener) = listener {
        listener(Step { task, done });
    }
    checkpoint();
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn cancelling_stops_parallel_work_midway() {
        let (control, steps) = (Control::new().threads(3), AtomicUsize::new(0));
        let stopped = control.run(|| {
            (0..100_000).into_par_iter().for_each(|_| {
                checkpoint();
                if steps.fetch_add(1, Ordering::Relaxed) >= 10 {
                    control.cancel();
                }
            });
        });
        assert!(matches!(stopped, Err(Stopped::Cancelled)));
        assert!(steps.into_inner() < 1000);
    }

    #[test]
    fn a_handle_hears_only_of_its_own_work() {
        let heard = Arc::new(AtomicUsize::new(0));
        let total = Arc::clone(&heard);
        let control = Control::new().threads(3).on_progress(move |step| {
            total.fetch_add(step.done, Ordering::Relaxed);
        });
        let work = || rayon::join(|| report("left", 1), || report("right", 2));
        work();
        Control::new().run(work).unwrap();
        control.run(work).unwrap();
        assert_eq!(heard.load(Ordering::Relaxed), 3);
        assert_eq!(control.run(rayon::current_num_threads).unwrap(), 3);
    }

    #[test]
    #[should_panic(expected = "a real fault")]
    fn a_panic_is_not_taken_for_a_cancellation() {
        let _ = Control::new().run(|| panic!("a real fault"));
    }
}
