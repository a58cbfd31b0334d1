//! How a function of LLVM IR is called or launched.

use enumset::{EnumSet, EnumSetType};
use strum::EnumString;

use super::Ty;
use crate::Modifier;

/// Where the columns of a kernel go in the function that it stands for.
///
/// The input columns are the scalars of each parameter that is no pointer, and then those of each load. The output
/// columns are the scalars of the returned value, and then those of each store. Pointers must not alias.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The calling convention, if one is written: `fastcc`, `ptx_kernel`, `amdgpu_kernel`.
    pub convention: Option<String>,
    /// Whether it is launched and not called, by its convention or by `nvvm.annotations`.
    pub is_kernel: bool,
    /// The parameters.
    pub params: Vec<Param>,
    /// The returned value.
    pub returns: Param,
    /// What it reads from memory. No two overlap.
    pub loads: Vec<Access>,
    /// What it leaves in memory. No two overlap, but one may overlap a load.
    pub stores: Vec<Access>,
    /// What the accesses are indexed by, if any is.
    pub thread: Option<Thread>,
    /// The halves of `.ftz` that it has for f32, and for the other formats, unless a mode such as `dynamic` hides that.
    pub flushing: Option<[EnumSet<Modifier>; 2]>,
    /// Its attributes that are strings, each with its value: `amdgpu-ieee` and `false`.
    pub attributes: Vec<(String, String)>,
}

/// A parameter or a returned value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    /// Its type.
    pub ty: Ty,
    /// How it is passed.
    pub passing: EnumSet<Passing>,
}

/// An attribute that changes how a value is passed.
#[derive(Debug, Hash, EnumSetType, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Passing {
    /// A narrow integer fills its register with its sign.
    SignExt,
    /// It fills it with zeros.
    ZeroExt,
    /// On AMDGPU, it is in a scalar register.
    InReg,
}

impl From<Ty> for Param {
    fn from(ty: Ty) -> Self {
        Self { ty, passing: EnumSet::new() }
    }
}

impl Default for Param {
    fn default() -> Self {
        Ty::Void.into()
    }
}

/// A load or store at `argument + stride * thread + offset`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Which parameter is the pointer.
    pub param: usize,
    /// What is moved.
    pub ty: Ty,
    /// The bytes from one thread's place to the next one's, or 0. It is the same for all accesses through one pointer.
    /// If `offset` and the size of `ty` add up to more, neighbouring threads share memory.
    pub stride: u64,
    /// The bytes after the thread's place.
    pub offset: u64,
}

/// The number of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Thread {
    /// Within its group: `tid.x` or `workitem.id.x`.
    InGroup,
    /// Within the grid: `ctaid.x * ntid.x + tid.x`.
    Global,
}
