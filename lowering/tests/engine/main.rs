//! The engine against the reference and against the targets' own validators, with no device.

mod docs;
mod llvm;
mod rules;
mod validators;
