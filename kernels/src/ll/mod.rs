//! LLVM IR: its types, and how its functions are called.

mod signature;
mod ty;

pub use signature::{Access, Param, Signature, Thread};
pub use ty::Ty;
