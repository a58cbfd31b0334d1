//! What a kernel must compute: the rules of each language, and the oracle.
//!
//! The oracle judges a kernel as it is written. It knows nothing of how the kernel was lowered or run.

mod adverse;
mod bounds;
mod classes;
mod comparison;
mod compute;
mod definite;
mod estimate;
mod exact;
mod executions;
mod expectations;
mod free_bits;
mod freedom;
mod habit;
mod identities;
mod lanes;
mod leeway;
mod legal;
mod member;
mod oracle;
mod outcomes;
mod poison;
mod reach;
mod rules;
mod scalarise;
mod steps;
mod tally;
mod trace;

pub use classes::ValueClass;
pub use executions::Executions;
pub use expectations::check_expectations;
pub use freedom::Freedom;
pub use legal::Span;
pub use oracle::{Judgement, Oracle, Place};
pub use reach::{REACH_LANES, Reach};
pub use rules::{Language, Llvm, Rules};
pub use steps::{preferred_column, scalar_kernel};
pub use tally::{Tally, Verdict};
