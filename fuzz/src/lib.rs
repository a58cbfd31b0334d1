//! The inputs of the `cargo fuzz` targets. Each is made from bytes, prints readably, and panics if its check fails.

mod counters;
pub mod differential;
pub mod parsers;
pub mod rules;
pub mod softfloat;

// This is libFuzzer's own mutator. Naming one turns off `-len_control`, which keeps inputs to a few bytes for minutes.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, _seed: u32| {
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
});
