//! What to try: random kernels and their hard inputs.
//!
//! The generator is told what a target supports as a [`Menu`], and knows nothing else about it.

mod dice;
mod entropy;
mod filter;
mod flags;
mod inputs;
mod kernel;
mod menu;
mod mix;
mod palette;
mod strip;
mod values;

pub use entropy::{Entropy, Stream};
pub use filter::{Filter, OpPattern};
pub use inputs::hard_inputs;
pub use kernel::random_kernel;
pub use menu::{Menu, Offer};
pub use mix::Mix;
