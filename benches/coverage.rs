//! What semantic coverage adds to each kernel of the standard load.
//!
//! `cargo bench --bench coverage`

use std::{hint::black_box, slice, time::Instant};

use enumset::EnumSet;
use generator::Filter;
use kernels::Format;
use ulpfuzz::{Cases, Coverage, Family, Settings, Target, TargetSpec, Tester};

const KERNELS: u64 = 480;
/// Each kernel's best time of this many counts.
const ROUNDS: usize = 15;

fn microseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e6
}

fn main() {
    let spec = TargetSpec::from(Family::PtxSim);
    let runtime = spec.backend().open().unwrap();
    let target = Target::new(spec, runtime.device().clone(), EnumSet::new()).unwrap();
    let filter = Filter { types: vec![Format::F32.into()], ..Filter::default() };
    let (mut coverage, mut tester) = (Coverage::new(&target, &filter), Tester::new(&target, runtime));
    let settings = Settings { seed: 1, filter, length: Some(16), inputs: 1_024 };
    let (mut without, mut with) = (0.0, 0.0);
    for case in Cases::new(settings, slice::from_ref(&target)).unwrap().range(0..KERNELS).chunks(1) {
        let (mut plain, mut covering) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            plain = plain.min(microseconds(|| drop(black_box(tester.test(case).unwrap()))));
            covering = covering.min(microseconds(|| coverage.extend(tester.test_with_coverage(case).unwrap().1)));
        }
        (without, with) = (without + plain / KERNELS as f64, with + covering / KERNELS as f64);
    }
    println!("to lower, simulate and judge a kernel: {without:.0} µs, and {:.1} µs more with coverage", with - without);
}
