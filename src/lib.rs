//! A differential fuzzer for floating point on GPUs.
//!
//! Data flows one way: a [`Case`] is generated or read, a [`Tester`] lowers, runs and judges it, and a [`Triage`]
//! reduces a failure to a [`Finding`]. A [`Campaign`] does that for as many cases as it is given time for.
//!
//! To check a kernel from a test of your own, call [`verify`].

mod artifact;
mod baseline;
mod campaign;
mod case;
mod cases;
mod coverage;
mod error;
mod finding;
mod ledger;
mod llvm;
mod out;
pub mod report;
mod source;
mod spec;
mod standalone;
mod sweep;
mod target;
mod tester;
mod triage;
mod ulps;
mod verify;

pub use artifact::{fuzzed_case, fuzzed_denial, fuzzed_spec};
pub use baseline::{Baseline, Known, Scope};
pub use campaign::{
    Campaign, Counts, EntrySummary, Event, FindingStatus, FindingSummary, Limits, Opener, Progress, Results,
    SettingsSummary, Shard, Summary, TargetSummary, merge,
};
pub use case::Case;
pub use cases::{Cases, Settings};
pub use coverage::{Coverage, Sighting};
pub use error::{Error, Status};
pub use finding::{Finding, Kind, Mismatch, Record, Reruns, Variant, WrongElement};
pub use ledger::Ledger;
pub use llvm::{Setback, Tool, Toolchain, Written, installed};
pub use out::OutDir;
pub use source::{read_ll, read_tests, read_text};
pub use spec::{Family, TargetSpec};
pub use standalone::{Standalone, WrongAt};
pub use sweep::{Sweep, SweepError, SweepPlan, SweepRow, SweepTable, Worst};
pub use target::{Target, freedoms};
pub use tester::{Explanation, Fault, Outcome, Tester};
use triage::Evidence;
pub use triage::{Hit, Signature, Stage, Steering, Triage, reduce_while};
pub use verify::{Unverified, verify};

/// The release, and the commit that it was built from.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("ULPFUZZ_COMMIT"), ")");
