//! Random kernels on the target that `ULPFUZZ_TARGET` names, against the reference.
#![no_main]

use ulpfuzz::fuzz::{FuzzCase, differential, init};

libfuzzer_sys::fuzz_target!(init: init(), |case: FuzzCase| differential(case));
