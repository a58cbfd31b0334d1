//! IEEE 754 arithmetic on bits, over columns of inputs.

mod format;
mod mode;

pub use format::Format;
pub use mode::{Mode, Rounding, Tininess};
