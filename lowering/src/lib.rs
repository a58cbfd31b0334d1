//! Kernels to code: target profiles, legalisation rules and emitters.
//!
//! A [`Profile`] says which forms a target has an instruction for. The [`Engine`] rewrites every other form, by rules
//! that turn kernels into kernels, until only those are left. The emitters print them.

mod emit;
mod engine;
mod layout;
mod peephole;
mod profile;
mod rules;

pub use emit::{Function, IrModule, LinkError, Linked, code_text, emit, emit_text, link, read_spirv};
pub use engine::{Engine, Lowered, Unsupported};
pub use profile::{LlvmProfile, Machine, Profile, PtxProfile, PtxProfileError};
