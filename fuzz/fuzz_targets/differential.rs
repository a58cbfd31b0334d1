//! Random kernels on the target that `ULPFUZZ_TARGET` names, against the reference.
#![no_main]

use ulpfuzz_fuzz::differential::{Input, init};

libfuzzer_sys::fuzz_target!(init: init(), |input: Input| input.check());
