//! The `.ulp` parser never panics, and reads back what it prints.
#![no_main]

use ulpfuzz_fuzz::parsers::Ulp;

libfuzzer_sys::fuzz_target!(|input: Ulp| input.check());
