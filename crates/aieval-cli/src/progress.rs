use std::io::IsTerminal;
use std::time::Duration;

use aieval::Control;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);

/// Shows on a terminal what long work is doing, and clears itself when dropped.
pub struct Spinner(Option<ProgressBar>);

impl Spinner {
    pub fn start() -> Self {
        let style = || {
            ProgressStyle::with_template("{spinner} {msg}, {elapsed}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner())
        };
        let bar = std::io::stderr()
            .is_terminal()
            .then(|| ProgressBar::hidden().with_style(style()).with_message("working"));
        if let Some(bar) = bar.clone() {
            std::thread::spawn(move || {
                std::thread::sleep(PATIENCE);
                if !bar.is_finished() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self(bar)
    }

    /// The handle, with its steps shown here.
    pub fn following(&self, control: Control) -> Control {
        let Some(bar) = self.0.clone() else { return control };
        control.on_progress(move |step| {
            bar.set_message(format!("{}: step {}", step.task, step.done + 1))
        })
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
        }
    }
}
