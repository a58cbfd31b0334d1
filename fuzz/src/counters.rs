//! Semantic coverage as libFuzzer's extra counters, since the host's edges say little of what a kernel did.

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicU8, Ordering},
};

use rustc_hash::FxBuildHasher;
use ulpfuzz::Sighting;

/// libFuzzer clears and scans them all for each input, so more would slow it down.
const COUNT: usize = 1 << 18;

/// libFuzzer reads them a word at a time.
#[repr(align(8))]
struct Counters([AtomicU8; COUNT]);

// SAFETY: the section holds nothing but counters, which libFuzzer touches only between two inputs.
#[expect(unsafe_code, reason = "libFuzzer finds the counters by their section")]
#[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
static COUNTERS: Counters = Counters([const { AtomicU8::new(0) }; COUNT]);

/// Sets a counter for each form, rule, place and class. Unlike `summary.json`, this tells modifiers apart.
pub fn report(sightings: impl IntoIterator<Item = Sighting>) {
    for Sighting { form, rule, reach } in sightings {
        let row = FxBuildHasher.hash_one((form.with_len(1), rule)) as usize;
        for (place, classes) in reach.into_iter().enumerate() {
            for class in classes {
                COUNTERS.0[row.wrapping_add(class as usize * reach.len() + place) % COUNT].store(1, Ordering::Relaxed);
            }
        }
    }
}
