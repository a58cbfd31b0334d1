//! Legal kernels to LLVM IR, a function for each. There is no entry point: that is linked to what `llc` makes.

mod body;
mod frame;
mod literal;

use std::collections::BTreeSet;

use body::Body;
use enumset::EnumSet;
use itertools::Itertools;
use kernels::{
    Format, Kernel, Modifier, Via,
    ll::{Param, Signature},
};

use crate::{LlvmProfile, Lowered, Machine};

/// A module of LLVM IR.
#[derive(Clone, Debug)]
pub struct IrModule<'a> {
    /// Its text.
    pub text: String,
    /// The functions that it defines.
    pub functions: Vec<Function<'a>>,
}

/// A function of LLVM IR.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    /// Its name, without the `@`.
    pub name: String,
    /// Where its inputs and results are.
    pub signature: Signature,
    /// What it computes, which says where those lie in the buffers.
    pub lowered: &'a Lowered,
}

impl<'a> IrModule<'a> {
    /// The module of `kernels`, which were lowered for `profile`.
    pub fn new(profile: &LlvmProfile, kernels: &[&'a Lowered]) -> Self {
        let (mut text, mut declarations, mut functions) = (String::new(), BTreeSet::new(), Vec::new());
        for (at, &lowered) in kernels.iter().enumerate() {
            let mut body = Body::new(profile.version, &mut declarations);
            let is_uniform = lowered.takes(Via::Uniform);
            let is_launched = is_uniform || lowered.takes(Via::Memory) || !can_call(profile, &lowered.kernel);
            let signature = match profile.machine.dialect().filter(|_| is_launched) {
                Some(dialect) => frame::memory(&mut body, &lowered.kernel, &dialect, profile.version >= 15, is_uniform),
                None => frame::values(&mut body, &lowered.kernel),
            };
            let flushed = &lowered.kernel.ftz;
            let flushes = [flushed.contains(&Format::F32), flushed.iter().any(|&format| format != Format::F32)];
            let flushing = Some(flushes.map(|flushes| if flushes { Modifier::FTZ } else { EnumSet::new() }));
            let function = Function { name: Self::name(at), signature: Signature { flushing, ..signature }, lowered };
            let attributes = denormal_attributes(profile.version, flushes);
            text += &format!("define {}{attributes} {{\n{}}}\n\n", function.head(), body.text);
            functions.push(function);
        }
        declarations.iter().for_each(|declaration| text += &format!("{declaration}\n"));
        Self { text, functions }
    }

    /// The name of the function for the kernel at a place.
    pub fn name(at: usize) -> String {
        format!("k{at}")
    }
}

impl Function<'_> {
    fn head(&self) -> String {
        let Signature { convention, params, returns, .. } = &self.signature;
        let param = |(at, param): (usize, &Param)| format!("{} %x{at}", param.ty);
        let convention = convention.iter().map(|convention| format!("{convention} ")).format("");
        format!("{convention}{} @{}({})", returns.ty, self.name, params.iter().enumerate().map(param).format(", "))
    }
}

/// Whether it is known where a function of values has those of `kernel`.
fn can_call(profile: &LlvmProfile, kernel: &Kernel) -> bool {
    let Machine::Amdgpu(chip) = profile.machine else { return true };
    super::amdgpu::can_pass(profile.version, chip, &kernel.params, &kernel.result_types())
}

/// What follows a function's parameters to say whether it flushes f32, and the other formats.
fn denormal_attributes(version: u32, [f32, others]: [bool; 2]) -> String {
    let attributes = match (version >= 23, others, f32) {
        (_, false, false) => return String::new(),
        (true, false, true) => "denormal_fpenv(ieee, float: preservesign)",
        (true, true, false) => "denormal_fpenv(preservesign, float: ieee)",
        (true, true, true) => "denormal_fpenv(preservesign)",
        (false, false, true) => r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
        (false, true, false) => {
            r#""denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee""#
        }
        (false, true, true) => r#""denormal-fp-math"="preserve-sign,preserve-sign""#,
    };
    format!(" {attributes}")
}
