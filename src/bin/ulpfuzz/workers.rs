//! Opening devices in worker processes.

use std::time::Duration;

use runtime::{Isolated, Worker};
use ulpfuzz::{Error, TargetSpec};

/// This program, as a worker.
pub fn worker() -> Result<Worker, Error> {
    let program =
        std::env::current_exe().map_err(|cause| Error::Internal(format!("cannot find this program: {cause}")))?;
    Ok(Worker { program, args: vec!["worker".into()] })
}

pub fn isolated(spec: &TargetSpec, timeout: Duration) -> Result<Isolated, Error> {
    Isolated::open(&worker()?, &spec.backend(), timeout).map_err(|cause| spec.missing(cause))
}
