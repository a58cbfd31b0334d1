//! The softfloat against its peers.
#![no_main]

use ulpfuzz_fuzz::softfloat::Input;

libfuzzer_sys::fuzz_target!(|input: Input| input.check());
