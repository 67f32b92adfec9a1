use std::fmt;
use std::sync::Arc;

/// How far a long computation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// What is being done, such as "fitting the model".
    pub task: &'a str,
    /// The units of work finished.
    pub done: usize,
}

/// A callback that hears of progress, from any thread. The default does nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

type Listener = dyn Fn(Step<'_>) + Send + Sync;

impl Progress {
    /// Sends each step to `listener`.
    pub fn new(listener: impl Fn(Step<'_>) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Reports that `done` units of `task` are finished.
    pub fn report(&self, task: &str, done: usize) {
        if let Some(listener) = &self.0 {
            listener(Step { task, done });
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
