//! What the simulators share: running many threads at once, as columns under masks.
//!
//! A *tile* is [`TILE`] threads. A register is a [`Column`] with one value for each, an instruction is a loop over
//! columns ([`map`], [`update`]), and threads that branch apart are told apart by a [`Mask`] while they are
//! [`Waiting`].

#![forbid(unsafe_code)]

mod column;
mod columnwise;
mod mask;
mod waiting;

pub use column::Column;
pub use columnwise::{fill, map, map_in, update, update_in};
pub use mask::Mask;
pub use waiting::Waiting;

/// The threads in a tile: enough to hide the cost of starting a step, and few enough that the columns stay in cache.
pub const TILE: usize = 512;

/// A mask of the low `bits` bits, for any count.
#[inline(always)]
pub fn low_bits(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}
