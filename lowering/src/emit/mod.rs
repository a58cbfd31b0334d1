//! Printing legal kernels. In PTX and SPIR-V, all kernels of a module run one after another in its one entry point.

mod amdgpu;
mod link;
mod llvm;
mod ptx;
mod spirv;

use itertools::Itertools;
use kernels::{Kernel, Via};
pub use link::{LinkError, Linked, link};
pub use llvm::{Function, IrModule};
use rspirv::binary::Assemble;
pub use spirv::read_spirv;
use targets::Code;

use crate::{Lowered, Profile};

/// The module of `kernels`, which were lowered for `profile`.
pub fn emit(profile: &Profile, kernels: &[&Lowered]) -> Code {
    match profile {
        Profile::Ptx(profile) => Code::Ptx(ptx::module(profile, kernels)),
        Profile::Vulkan(features) => Code::Spirv(spirv::module(features, kernels).assemble()),
        Profile::Llvm(profile) => Code::Llvm(IrModule::new(profile, kernels).text),
    }
}

/// A module's text, if it is whole and is for a driver.
pub fn code_text(code: &Code) -> Option<String> {
    match code {
        Code::Ptx(text) => Some(text.clone()),
        Code::Spirv(words) => spirv::load(words).as_ref().map(spirv::text),
        _ => None,
    }
}

/// The module of [`emit`] as text that `ptxas`, `spirv-as` or `llc` reads. Each kernel comes with the original that it was lowered
/// from, for a comment that lists the rules which fired.
pub fn emit_text(profile: &Profile, kernels: &[(&Kernel, &Lowered)]) -> String {
    let lowered = kernels.iter().map(|kernel| kernel.1).collect_vec();
    let (comment, code) = match profile {
        Profile::Ptx(profile) => ("//", ptx::module(profile, &lowered)),
        Profile::Vulkan(features) => (";", spirv::text(&spirv::module(features, &lowered))),
        Profile::Llvm(profile) => (";", IrModule::new(profile, &lowered).text),
    };
    let mut text = String::new();
    for (original, lowered) in kernels {
        text += &format!("{comment} Rules for kernel {}\n", original.name);
        for ((value, _), fired) in original.instructions().zip(&lowered.fired) {
            let rules = if fired.is_empty() { Via::Instruction.to_string() } else { fired.iter().join(", ") };
            text += &format!("{comment}   {}: {rules}\n", original.name_of(value));
        }
    }
    text + &code
}
