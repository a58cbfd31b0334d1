//! `sweep add.f16 --target ptx-sim` beside Berkeley SoftFloat computing the same sums once, both on every core.
//!
//! `cargo bench --bench sweep --features berkeley`

use std::{hint::black_box, sync::atomic::AtomicBool, thread};

use enumset::EnumSet;
use kernels::Format;
use peers::{Arithmetic, Call, Peer};
use ulpfuzz::{Family, Sweep, SweepPlan, SweepTable, Target, TargetSpec};

/// Berkeley gets every pair whose first operand is a multiple of this.
const STRIDE: usize = 7;

/// The nanoseconds for each of the inputs that `work` says it did.
fn time(work: impl FnOnce() -> u64) -> f64 {
    // Other work on the machine disturbs this less than the clock.
    let started = cpu_time::ProcessTime::now();
    let inputs = work();
    started.elapsed().as_secs_f64() * 1e9 / inputs as f64
}

fn sweep(jobs: usize) -> u64 {
    let spec = TargetSpec::from(Family::PtxSim);
    let open = || spec.backend().open().map_err(|cause| spec.missing(cause));
    let target = Target::new(spec.clone(), open().unwrap().device().clone(), EnumSet::new()).unwrap();
    let plan = SweepPlan { target: &target, jobs, open: &|_, _| open(), interrupted: &AtomicBool::new(false) };
    let mut table = SweepTable::default();
    Sweep::new("add.f16".parse().unwrap(), EnumSet::new()).unwrap().run(plan, &mut table, |_| {}).unwrap();
    table.total().tally.judged()
}

/// In order, where its branches are easiest to predict.
fn berkeley(jobs: usize) -> u64 {
    let call = Call::Arithmetic { op: Arithmetic::Add, format: Format::F16, mode: Default::default() };
    let job = |job: usize| {
        let (mut inputs, mut out) = ([vec![0; 1 << 16], (0..1 << 16).collect(), vec![0; 1 << 16]], vec![0; 1 << 16]);
        let sum = |a| {
            inputs[0].fill(a);
            assert!(Peer::Berkeley.run_native(call, &inputs, black_box(&mut out)));
            out.len() as u64
        };
        (0..1 << 16).step_by(STRIDE).skip(job).step_by(jobs).map(sum).sum::<u64>()
    };
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..jobs).map(|number| scope.spawn(move || job(number))).collect();
        jobs.into_iter().map(|job| job.join().unwrap()).sum()
    })
}

fn main() {
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    println!("ns of processor time for each input, on {jobs} cores\n{:>10}{:>10}{:>8}", "Berkeley", "sweep", "ratio");
    for _ in 0..3 {
        let (theirs, ours) = (time(|| berkeley(jobs)), time(|| sweep(jobs)));
        println!("{theirs:>10.2}{ours:>10.2}{:>7.1}x", theirs / ours);
    }
}
