//! The engine's rules, on every profile, against the reference.
#![no_main]

use ulpfuzz_fuzz::rules::{Input, init};

libfuzzer_sys::fuzz_target!(init: init(), |input: Input| input.check());
