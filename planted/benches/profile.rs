//! What the generator makes for a target's typical device, and what that costs. Needs no device.
//!
//! `cargo bench -p ulpfuzz-planted --bench profile -- [TARGET]`.

use std::{cmp::Reverse, collections::BTreeMap, hint::black_box, time::Instant};

use enumset::EnumSet;
use generator::{Entropy, Filter, Stream, hard_inputs};
use kernels::Format;
use reference::Oracle;
use runtime::{Capabilities, Device};
use targets::{PtxVersion, Sm, VulkanFeatures};
use ulpfuzz::{Case, Cases, Family, Settings, Target, TargetSpec};

const KERNELS: u64 = 4_096;

/// How many of a case's results are NaN, and how many it has.
fn nans_and_results(case: &Case, target: &Target) -> [usize; 2] {
    let results = Oracle::new(&case.kernel, target.rules).evaluate(&case.inputs);
    let columns = results.columns().iter().zip(case.kernel.output_scalars());
    let floats = columns.filter_map(|(column, scalar)| Some((column, scalar.format()?)));
    let nans = floats.map(|(column, format)| column.iter().filter(|&&bits| format.is_nan(bits)).count());
    [nans.sum(), results.lanes() * results.columns().len()]
}

fn report(name: &str, settings: Settings, target: &Target) {
    let cases = Cases::new(settings.clone(), std::slice::from_ref(target)).unwrap();
    let (mut whole, mut inputs, mut sums) = (0.0, 0.0, [0; 5]);
    let mut ops = BTreeMap::<_, usize>::new();
    for start in (0..KERNELS).step_by(64) {
        let started = Instant::now();
        let batch = cases.range(start..start + 64);
        whole += started.elapsed().as_secs_f64();
        for (number, case) in (start..).zip(&batch) {
            let (kernel, started) = (&case.kernel, Instant::now());
            black_box(hard_inputs(kernel, settings.inputs, &mut Entropy::seeded(0, Stream::Inputs, number)));
            inputs += started.elapsed().as_secs_f64();
            let [nans, results] = nans_and_results(case, target);
            let counts = [kernel.body.len(), kernel.params.len(), kernel.results.len(), nans, results];
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
            kernel.body.iter().for_each(|instruction| *ops.entry(instruction.form.op.name()).or_default() += 1);
        }
    }
    let [length, params, results, nans, values] = sums.map(|sum| sum as f64 / KERNELS as f64);
    let [whole, inputs] = [whole, inputs].map(|seconds| 1e6 * seconds / KERNELS as f64);
    println!("{name}: {length:.1} instructions, {params:.1} parameters, {results:.1} results");
    println!("  {whole:.0} µs a case, {inputs:.0} µs of it for inputs; {:.1}% of results NaN", 100.0 * nans / values);
    let mut ops: Vec<_> = ops.into_iter().collect();
    ops.sort_by_key(|op| Reverse(op.1));
    let share = |(name, count): &(&str, usize)| format!("{name} {:.1}%", 100.0 * *count as f64 / sums[0] as f64);
    println!("  {}", ops.iter().take(16).map(share).collect::<Vec<_>>().join(", "));
}

fn main() {
    let spec: TargetSpec =
        std::env::args().skip(1).find(|word| word != "--bench").as_deref().unwrap_or("ptx-sim").parse().unwrap();
    let capabilities = match spec.family {
        Family::Vulkan => Capabilities::Vulkan(VulkanFeatures::COMMON),
        _ => Capabilities::Ptx(Sm(100), PtxVersion(9, 0)),
    };
    let device = Device { name: String::new(), driver: String::new(), hardware: false, capabilities };
    let target = Target::new(spec, device, EnumSet::new()).unwrap();
    let only_f32 = Filter { types: vec![Format::F32.into()], ..Filter::default() };
    report("default", Settings::default(), &target);
    report("standard", Settings { filter: only_f32, length: Some(16), inputs: 1_024, ..Settings::default() }, &target);
}
