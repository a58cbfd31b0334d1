//! Random kernels and their hard inputs.
