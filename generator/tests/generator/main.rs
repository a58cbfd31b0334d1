//! The generator, on a target that supports every form.

mod inputs;
mod random_kernels;
