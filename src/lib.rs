//! A differential fuzzer for floating point on GPUs.
