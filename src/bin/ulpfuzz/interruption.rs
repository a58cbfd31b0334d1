//! Ending early and cleanly.

use std::sync::atomic::{AtomicBool, Ordering};

use ulpfuzz::Error;

/// A flag that Ctrl-C and SIGTERM set from now on, in place of ending the process.
pub fn interruption() -> Result<&'static AtomicBool, Error> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let handled = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    handled.map(|()| &INTERRUPTED).map_err(|cause| Error::Internal(cause.to_string()))
}
