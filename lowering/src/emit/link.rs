//! Giving what `llc` has compiled an entry point, which calls each function on its columns.

use kernels::ll::{Signature, Ty};
use targets::Code;

use super::{Function, amdgpu, ptx, spirv};
use crate::{LlvmProfile, Machine, Unsupported};

/// A module that a device can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linked {
    /// The module.
    pub code: Code,
    /// The columns after the outputs, in which it keeps what its functions' pointers lead to.
    pub spare_columns: usize,
}

/// Why `llc`'s output could not be given an entry point.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The output is not what its input asked for.
    #[error("{0}")]
    Invalid(String),
    /// It may be right, but ulpfuzz cannot call it.
    #[error("{0}")]
    Beyond(String),
}

impl LinkError {
    pub(super) fn absent(function: &Function) -> Self {
        Self::Beyond(format!("the output has no definition of function `{}`", function.name))
    }

    pub(super) fn unlike(function: &Function) -> Self {
        Self::Beyond(format!("ulpfuzz does not know how to pass the values of function `{}`", function.name))
    }
}

/// The module that runs `functions`, of which `llc` made `output` for `profile`.
pub fn link(profile: LlvmProfile, output: &[u8], functions: &[Function]) -> Result<Linked, LinkError> {
    match profile.machine {
        Machine::Any => Err(LinkError::Beyond("no device runs code for no machine".to_owned())),
        Machine::Nvptx(chip, version) => ptx::link(chip, version, &String::from_utf8_lossy(output), functions),
        Machine::Amdgpu(chip) => amdgpu::link(profile.version, chip, &String::from_utf8_lossy(output), functions),
        Machine::Spirv(features) => spirv::link(&features, output, functions),
    }
}

impl Machine {
    /// Checks that a function which someone else wrote, in a module with this `text`, can be called here.
    pub fn check_call(self, signature: &Signature, text: &str) -> Result<(), Unsupported> {
        let refuse = |reason: &str| Err(Unsupported::Function(reason.to_owned()));
        let has_pointers = signature.params.iter().any(|param| matches!(param.ty, Ty::Pointer(_)));
        let is_portable = |convention: &str| match convention {
            "ptx_device" => matches!(self, Self::Nvptx(..)),
            "spir_func" => matches!(self, Self::Spirv(_)),
            _ => matches!(convention, "ccc" | "fastcc" | "coldcc"),
        };
        let convention = signature.convention.as_deref().filter(|&convention| !is_portable(convention));
        let is_own = |dialect: crate::profile::Dialect| {
            convention.is_none_or(|convention| convention == dialect.convention)
                && (signature.thread.is_none() || text.contains(dialect.prefix))
        };
        let is_global = |param: usize| matches!(signature.params[param].ty.address_space(), Some(0 | 1));
        match self.dialect().map(is_own) {
            _ if self == Self::Any => Ok(()),
            Some(false) => refuse("it is written for another kind of GPU"),
            None if has_pointers || convention.is_some() || signature.thread.is_some() => {
                refuse("only functions of values run on this target, and no kernels or pointers")
            }
            _ if !signature.loads.iter().chain(&signature.stores).all(|access| is_global(access.param)) => {
                refuse("it has a pointer to memory that is neither global nor generic")
            }
            _ => Ok(()),
        }
    }
}
