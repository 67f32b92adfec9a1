//! Ends a job that runs out of memory with an exit status, where Rust would abort.
//!
//! Safe code cannot act on a failed allocation. So under a cap, where one is to be expected, the
//! job runs in a second process, and the first says what became of it.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::BAD_INPUT;

/// The job's exit status, if another process has done it. Otherwise it is for this one to do.
pub fn delegate() -> Option<ExitCode> {
    if capped::is_worker() {
        return None;
    }
    // If this process itself is refused memory, the runtime has by then said so.
    let always = Arc::new(AtomicBool::new(true));
    let abort = signal_hook::consts::SIGABRT;
    let _ = signal_hook::flag::register_conditional_shutdown(abort, BAD_INPUT.into(), always);
    capped::supervise()
}

#[cfg(not(target_os = "linux"))]
mod capped {
    pub fn is_worker() -> bool {
        false
    }

    pub fn supervise() -> Option<std::process::ExitCode> {
        None
    }
}

#[cfg(target_os = "linux")]
mod capped {
    use std::env;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, ExitCode};

    use rustix::process::{Resource, Signal, getrlimit, set_parent_process_death_signal};

    use crate::{BAD_INPUT, complain};

    /// Set for the second process.
    const WORKER: &str = "AIEVAL_WORKER";
    /// How a process ends when the heap, the stack or the machine has no more to give.
    const OUT_OF_MEMORY: [Signal; 3] = [Signal::ABORT, Signal::SEGV, Signal::KILL];
    /// Shells report a signal as this plus its number.
    const SIGNALLED: i32 = 128;

    pub fn is_worker() -> bool {
        let is_worker = env::var_os(WORKER).is_some();
        if is_worker {
            // Whatever ends the first process then ends this one.
            let _ = set_parent_process_death_signal(Some(Signal::TERM));
        }
        is_worker
    }

    pub fn supervise() -> Option<ExitCode> {
        let caps = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        let megabytes = caps.into_iter().flatten().min()? / 1_000_000;
        let mut worker = Command::new(env::current_exe().ok()?);
        let status = worker.args(env::args_os().skip(1)).env(WORKER, "1").status().ok()?;
        let Some(signal) = status.signal() else { return Some((status.code()? as u8).into()) };
        if !OUT_OF_MEMORY.iter().any(|known| known.as_raw() == signal) {
            return Some(((SIGNALLED + signal) as u8).into());
        }
        let problem = format!(
            "the job needs more memory than its cap of {megabytes} MB; raise the cap (ulimit), \
             use fewer --threads, or keep a sample of the cases"
        );
        complain("error", &problem);
        Some(BAD_INPUT.into())
    }
}
