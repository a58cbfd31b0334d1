//! Campaign speed on one target, beside `--batch 1` and beside the compiler and device alone, all in one run.
//!
//! `cargo bench --bench campaign -- TARGET`. `scripts/bench` runs it on each lavapipe.

use std::{
    sync::{Mutex, atomic::AtomicBool},
    thread,
    time::{Duration, Instant},
};

use clap::Parser;
use enumset::EnumSet;
use generator::Filter;
use kernels::Format;
use runtime::{Device, Failure, Isolated, Runtime, Worker};
use targets::Code;
use ulpfuzz::{Baseline, Campaign, Cases, Limits, OutDir, Settings, Target, TargetSpec};

#[derive(Parser)]
struct Options {
    #[arg(default_value = "vulkan")]
    target: TargetSpec,
    /// Workers, for the campaign and for the compiler alone
    #[arg(long, default_value_t = 1)]
    jobs: usize,
    /// Seeds to average over
    #[arg(long, default_value_t = 3)]
    rounds: u64,
    /// The length of each timed campaign
    #[arg(long, default_value = "3s", value_parser = humantime::parse_duration)]
    time: Duration,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
    /// This program is its own worker, so that it runs on a machine with no checkout
    #[arg(long, hide = true)]
    worker: bool,
}

/// What a campaign asked of its runtime, to be asked again with nothing else going on.
static CALLS: Mutex<Vec<Call>> = Mutex::new(Vec::new());

/// A module, and the arguments of its run.
type Call = (Code, usize, Vec<u64>, usize);

struct Recorder(Isolated, Option<Code>);

impl Runtime for Recorder {
    fn device(&self) -> &Device {
        self.0.device()
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        self.0.load(self.1.insert(code.clone()))
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        // The modules of a reduction have few lanes, and count as ulpfuzz's own time.
        let code = self.1.take().filter(|_| lanes > targets::GROUP_SIZE);
        CALLS.lock().unwrap().extend(code.map(|code| (code, lanes, inputs.to_vec(), output_columns)));
        self.0.run(lanes, inputs, output_columns)
    }
}

fn open(spec: &TargetSpec) -> Isolated {
    let worker = Worker { program: std::env::current_exe().unwrap(), args: vec!["--worker".into()] };
    Isolated::open(&worker, &spec.backend(), Duration::from_secs(60)).unwrap_or_else(|cause| panic!("{cause}"))
}

/// The kernels, seconds, lanes and exact-judge lanes of one campaign.
fn campaign(
    target: &Target,
    settings: Settings,
    jobs: usize,
    batch: Option<usize>,
    time: Option<Duration>,
    kernels: Option<u64>,
) -> [f64; 4] {
    let targets = std::slice::from_ref(target);
    let (cases, folder) = (Cases::new(settings, targets).unwrap(), tempfile::tempdir().unwrap());
    let is_recorded = kernels.is_some();
    let campaign = Campaign {
        targets,
        cases: &cases,
        against: None,
        baseline: &Baseline::default(),
        limits: Limits { time, kernels, shard: None, jobs, batch },
        open: &|target, _| {
            Ok(if is_recorded { Box::new(Recorder(open(&target.spec), None)) } else { Box::new(open(&target.spec)) })
        },
        interrupted: &AtomicBool::new(false),
    };
    let summary = campaign.run(&mut OutDir::open(folder.path()).unwrap(), &mut |_| {}).unwrap();
    let counts = &summary.targets[0];
    [counts.kernels as f64, summary.seconds, counts.counts.lanes as f64, counts.counts.exact_judge_lanes as f64]
}

/// The seconds that it takes to start `jobs` workers, and to compile and run the recorded modules `times` times.
fn replay(spec: &TargetSpec, jobs: usize, times: f64) -> f64 {
    let started = Instant::now();
    let runtimes: Vec<_> = thread::scope(|scope| {
        let opening: Vec<_> = (0..jobs).map(|_| scope.spawn(|| open(spec))).collect();
        opening.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let (opened, next) = (Instant::now(), || CALLS.lock().unwrap().pop());
    thread::scope(|scope| {
        for mut runtime in runtimes {
            scope.spawn(move || {
                while let Some((code, lanes, inputs, output_columns)) = next() {
                    runtime.load(&code).unwrap();
                    runtime.run(lanes, &inputs, output_columns).unwrap();
                }
            });
        }
    });
    (opened - started).as_secs_f64() + times * opened.elapsed().as_secs_f64()
}

fn main() {
    let Options { target: spec, jobs, rounds, time, worker, .. } = Options::parse();
    if worker {
        return runtime::serve().unwrap();
    }
    let target = Target::new(spec.clone(), open(&spec).device().clone(), EnumSet::new()).unwrap();
    println!(
        "{target}\n{:<16}{:>12}{:>12}{:>8}{:>18}{:>14}",
        "load", "kernels/s", "--batch 1", "ratio", "of compile-only", "exact judge"
    );
    let only_f32 = Filter { types: vec![Format::F32.into()], ..Filter::default() };
    for (name, filter) in [("standard", only_f32), ("whole language", Filter::default())] {
        let (mut batched, mut single, mut bare) = ([0.0; 4], [0.0; 4], 0.0);
        let add =
            |total: &mut [f64; 4], more: [f64; 4]| total.iter_mut().zip(more).for_each(|(total, more)| *total += more);
        for seed in 0..rounds {
            let settings = Settings { seed, filter: filter.clone(), length: Some(16), inputs: 1_024 };
            let timed = campaign(&target, settings.clone(), jobs, None, Some(time), None);
            add(&mut batched, timed);
            // Of a fast target only some modules are kept, for memory's sake.
            let kept = timed[0].min(4_096.0 * jobs.min(4) as f64);
            campaign(&target, settings.clone(), jobs, None, None, Some(kept as u64));
            bare += replay(&spec, jobs, timed[0] / kept);
            add(&mut single, campaign(&target, settings, jobs, Some(1), Some(time), None));
        }
        let (rate, single_rate) = (batched[0] / batched[1], single[0] / single[1]);
        let (share, slow) = (100.0 * bare / batched[1], 100.0 * batched[3] / batched[2]);
        println!("{name:<16}{rate:>12.0}{single_rate:>12.0}{:>7.1}x{share:>17.0}%{slow:>13.2}%", rate / single_rate);
    }
}
