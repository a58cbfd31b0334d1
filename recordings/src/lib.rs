//! Records what a GPU computes for each PTX instruction, and replays that against the simulator.
//!
//! [`plan`] lists what to run, [`Recording::make`] runs it on a device, and [`replay`] compares.

mod inputs;
mod plan;
mod probe;
mod recording;
mod replay;
mod report;

pub use plan::plan;
pub use probe::{Group, Header, Probe};
pub use recording::{Error, Outcome, Recording};
pub use replay::replay;
pub use report::Report;
