//! No text makes the PTX parser or the simulator panic.
#![no_main]

use ulpfuzz_fuzz::parsers::Ptx;

libfuzzer_sys::fuzz_target!(|input: Ptx| input.check());
