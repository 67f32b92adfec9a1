//! Whether a job fits in memory. Running out cannot be caught, so large jobs ask first.

use sysinfo::System;

/// Less than this is not worth asking about.
const SMALL: f64 = 32e6;

/// What to tell the user if about `bytes` more cannot be had, within any limit on this process or
/// its container.
///
/// ```
/// assert!(ai_core::memory::shortage(1e3).is_none());
/// assert!(ai_core::memory::shortage(1e18).is_some());
/// ```
pub fn shortage(bytes: f64) -> Option<String> {
    if bytes < SMALL {
        return None;
    }
    let mut system = System::new();
    system.refresh_memory();
    // A container's own count of free memory leaves out cached files, which give way.
    let in_container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let free = match system.available_memory() + system.free_swap() {
        // The system did not say.
        0 => in_container,
        free => free.min(in_container),
    };
    let fits = bytes <= free as f64 && Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok();
    (!fits)
        .then(|| format!("needs about {:.0} MB of memory, which is more than is free", bytes / 1e6))
}
