//! The generator finds faults that only solved inputs or idioms reach, within a fixed number of kernels.

use ulpfuzz_planted::{Fault, Inputs, Lab};

const KERNELS: u64 = 3_000;

#[test]
fn narrow_faults_are_found_soon() {
    let names = [
        "f32 fma in f64",
        "f64 to f16 through f32",
        "f32 div keeps 46 bits",
        "f64 mul keeps about 96 bits",
        "a product that rounds up to the smallest normal is flushed",
        "f32 `x + 0` becomes `x`",
        "f32 mul and add are fused",
    ];
    let faults = names.map(Fault::named);
    let counts = Lab::default().kernels_to_find(&faults, Inputs::Hard, 0, KERNELS);
    for (name, count) in names.iter().zip(counts) {
        assert!(count.is_some(), "not found: {name}");
    }
}
