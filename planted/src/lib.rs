//! Faults planted in the PTX simulator, to measure how soon ulpfuzz finds them.
//!
//! A fault rewrites the PTX on its way to the simulator, as a compiler with that bug would. Nothing else knows of it.

mod fault;
mod search;

pub use fault::Fault;
pub use search::{Inputs, Lab, Plan, TEN};
