//! What a target offers and how it is called, as plain data.
//!
//! The engine, the oracle and the runtimes all read these types, and so need not know each other.
//!
//! # The calling convention
//!
//! A module has one entry point, [`ENTRY_POINT`], which runs once per *lane* in a one-dimensional grid of groups of
//! [`GROUP_SIZE`]. It reads one buffer and writes another. Each is a sequence of *columns*, and a column is one
//! little-endian 64-bit slot per lane, so slot `column * lanes + lane` belongs to `lane`. The code learns `lanes` from
//! the size of its grid. It may write only the low bytes of a slot; the other bytes are then zero.
//!
//! In PTX the buffers are two `.u64` parameters that hold global addresses, inputs first. In SPIR-V they are storage
//! buffers at bindings 0 (inputs, read-only) and 1 (outputs) of descriptor set 0.

mod amdgpu;
mod ptx;
mod vulkan;

pub use amdgpu::{AmdgpuModule, Call, Datum, Denormals, FloatMode, Generation, Gfx, Home, Link, Widening};
pub use ptx::{BadName, PtxVersion, Sm};
pub use vulkan::{FloatControls, VulkanFeatures};

use serde::{Deserialize, Serialize};

/// The name of every module's entry point.
pub const ENTRY_POINT: &str = "main";

/// The number of lanes in a thread block or workgroup. A launch has a multiple of it.
pub const GROUP_SIZE: usize = 64;

/// The most lanes in one launch: every Vulkan device can dispatch 65,535 groups.
pub const MAX_LANES: usize = 65_535 * GROUP_SIZE;

/// A module, as handed to the compiler under test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    /// PTX text.
    Ptx(String),
    /// SPIR-V words.
    Spirv(Vec<u32>),
    /// AMDGPU assembly, and how to call its functions.
    Amdgpu(AmdgpuModule),
    /// LLVM IR text, which no device takes until `llc` has compiled it.
    Llvm(String),
}
