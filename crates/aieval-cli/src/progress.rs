use std::io::IsTerminal;
use std::time::Duration;

use aieval::Progress;
use indicatif::ProgressBar;

/// Work that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);

/// Shows on a terminal what long work is doing, and clears itself when dropped.
pub struct Spinner(Option<ProgressBar>);

impl Spinner {
    pub fn start() -> Self {
        Self(std::io::stderr().is_terminal().then(ProgressBar::new_spinner))
    }

    pub fn progress(&self) -> Progress {
        let Some(bar) = self.0.clone() else { return Progress::default() };
        Progress::new(move |step| {
            if bar.elapsed() > PATIENCE {
                bar.set_message(format!(
                    "{}: step {}, {} s",
                    step.task,
                    step.done + 1,
                    bar.elapsed().as_secs()
                ));
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        })
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
