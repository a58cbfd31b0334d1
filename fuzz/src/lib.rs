//! The inputs of the `cargo fuzz` targets. Each is made from bytes, prints readably, and panics if its check fails.

mod counters;
pub mod differential;
mod draw;
pub mod parsers;
pub mod rules;
pub mod softfloat;
