//! The compiler and the device alone, which a campaign is measured against.

use std::{
    collections::HashSet,
    env,
    hash::BuildHasher,
    slice,
    sync::{Arc, Mutex, PoisonError, atomic::AtomicBool},
    time::Duration,
};

use enumset::EnumSet;
use itertools::Itertools;
use lowering::{Engine, IrModule};
use runtime::{Alternative, Command, Device, Exit, Failure, Isolated, Output, Possible, Runtime, Worker};
use rustc_hash::FxBuildHasher;
use targets::Code;
use ulpfuzz::{Baseline, Campaign, Cases, Error, Limits, OutDir, Settings, Target, TargetSpec};

use crate::{Result, cost::Cost};

/// The first argument that makes this program a worker.
pub const WORKER: &str = "--worker";
const TIMEOUT: Duration = Duration::from_secs(60);
/// No more kernels' inputs are kept, for memory's sake.
pub const MOST_KEPT: u64 = 32_768;
/// The lanes by which cases are told apart: more than those that pair classes, and no more than a launch has.
const COMPARED: usize = 192;
/// How many of a campaign's kernels llc is started for.
const STARTS: u64 = 100;

/// Something that a runtime was asked to do.
enum Request {
    Execute(Command, Vec<u8>),
    Load(Code),
    Run { lanes: usize, inputs: Vec<u64>, output_columns: usize },
}

/// All that a runtime was asked for one module.
#[derive(Default)]
struct Module(Vec<Request>);

/// The hash of the low bits of the first lanes, which are the same in a case's first column and in its first slots.
fn fingerprint(column: &[u64]) -> u64 {
    FxBuildHasher.hash_one(column.iter().take(COMPARED).map(|&bits| bits as u8).collect_vec())
}

impl Module {
    /// That of the first kernel that it ran.
    fn fingerprint(&self) -> Option<u64> {
        self.0.iter().find_map(|request| match request {
            Request::Run { inputs, .. } => Some(fingerprint(inputs)),
            _ => None,
        })
    }

    /// Whether `request` begins another module.
    fn is_ended_by(&self, request: &Request) -> bool {
        self.0.iter().any(|earlier| match (earlier, request) {
            (_, Request::Run { .. }) => false,
            (Request::Execute(before, _), Request::Execute(again, _)) => before == again,
            (earlier, _) => matches!(earlier, Request::Load(_)),
        })
    }
}

/// Keeps every module of a campaign.
struct Recorder {
    runtime: Isolated,
    modules: Arc<Mutex<Vec<Module>>>,
}

impl Recorder {
    fn keep(&mut self, request: Request) {
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let mut module = modules.pop_if(|module| !module.is_ended_by(&request)).unwrap_or_default();
        module.0.push(request);
        modules.push(module);
    }
}

impl Runtime for Recorder {
    fn device(&self) -> &Device {
        self.runtime.device()
    }

    fn execute(&mut self, command: &Command, input: &[u8]) -> std::result::Result<Exit, Failure> {
        self.keep(Request::Execute(command.clone(), input.to_vec()));
        self.runtime.execute(command, input)
    }

    fn load(&mut self, code: &Code) -> std::result::Result<(), Failure> {
        self.keep(Request::Load(code.clone()));
        self.runtime.load(code)
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> std::result::Result<Vec<u64>, Failure> {
        self.keep(Request::Run { lanes, inputs: inputs.to_vec(), output_columns });
        self.runtime.run(lanes, inputs, output_columns)
    }

    fn run_otherwise(
        &mut self,
        lanes: usize,
        inputs: &[u64],
        output_columns: usize,
    ) -> std::result::Result<Vec<Alternative>, Failure> {
        self.runtime.run_otherwise(lanes, inputs, output_columns)
    }

    fn possible(
        &mut self,
        lanes: usize,
        inputs: &[u64],
        output_columns: usize,
        wanted: &[Output],
    ) -> std::result::Result<Vec<Possible>, Failure> {
        self.runtime.possible(lanes, inputs, output_columns, wanted)
    }

    fn set_timeout(&mut self, timeout: Duration) -> Option<Duration> {
        self.runtime.set_timeout(timeout)
    }
}

fn open(spec: &TargetSpec) -> std::result::Result<Isolated, Error> {
    let program = env::current_exe().map_err(|cause| Error::Internal(cause.to_string()))?;
    let worker = Worker { program, args: vec![WORKER.into()] };
    Isolated::open(&worker, &spec.backend(), TIMEOUT).map_err(|cause| spec.missing(cause))
}

pub fn target(spec: &TargetSpec) -> Result<Target> {
    Ok(Target::on(spec.clone(), &mut open(spec)?, EnumSet::new())?)
}

/// The modules of a campaign on so many `cases`, and how many kernels it judged.
fn record(target: &Target, all: &Cases, cases: u64) -> Result<(Vec<Module>, u64)> {
    let (targets, modules) = (slice::from_ref(target), Arc::new(Mutex::new(Vec::new())));
    let recorder = |runtime| Recorder { runtime, modules: Arc::clone(&modules) };
    let campaign = Campaign {
        targets,
        cases: all,
        against: None,
        baseline: &Baseline::default(),
        limits: Limits { time: None, kernels: Some(cases), shard: None, jobs: 1, batch: None },
        open: &|asked, _| {
            let runtime = open(&asked.spec)?;
            Ok(if asked == target { Box::new(recorder(runtime)) } else { Box::new(runtime) })
        },
        interrupted: &AtomicBool::new(false),
    };
    let folder = tempfile::tempdir()?;
    let summary = campaign.run(&mut OutDir::open(folder.path())?, &mut |_| {})?;
    let modules = std::mem::take(&mut *modules.lock().unwrap_or_else(PoisonError::into_inner));
    Ok((modules, summary.targets[0].kernels))
}

/// What each kernel costs a worker that only compiles and runs the modules of a campaign.
pub struct Bare {
    /// All of them, with those of triage, but for the few that a write-up compiles at `O=0`.
    pub all: Cost,
    /// Those in which kernels first ran.
    pub first_tries: Cost,
}

/// Times the modules of a campaign on so many `cases`, which are at most [`MOST_KEPT`].
pub fn compile_and_run(target: &Target, settings: Settings, cases: u64) -> Result<Bare> {
    let all = Cases::new(settings, slice::from_ref(target))?;
    let (modules, kernels) = record(target, &all, cases)?;
    let first_column = |number| Some(fingerprint(all.range(number..number + 1).pop()?.inputs.columns().first()?));
    let mut untried: HashSet<_> = (0..cases).filter_map(first_column).collect();
    let first_tries = modules.iter().filter(|module| module.fingerprint().is_some_and(|own| untried.remove(&own)));
    let replay = |modules: Vec<&Module>| -> Result<Cost> {
        let (cost, ()) = Cost::of(|| {
            let mut runtime = open(&target.spec)?;
            for module in modules {
                let ended = module.0.iter().try_for_each(|request| match request {
                    Request::Execute(command, input) => runtime.execute(command, input).map(drop),
                    Request::Load(code) => runtime.load(code),
                    Request::Run { lanes, inputs, output_columns } => {
                        runtime.run(*lanes, inputs, *output_columns).map(drop)
                    }
                });
                // The compiler's own bugs fail here as they did in the campaign.
                if let Err(failure @ (Failure::Lost(_) | Failure::Misuse(_))) = ended {
                    return Err(failure.into());
                }
            }
            Ok(())
        })?;
        Ok(cost.each(kernels))
    };
    Ok(Bare { all: replay(modules.iter().collect())?, first_tries: replay(first_tries.collect())? })
}

/// What each kernel costs when llc is started for it alone, by a sample from a campaign on so many `cases`. Nothing is
/// run or judged.
pub fn start_llc(target: &Target, settings: Settings, cases: u64) -> Result<Cost> {
    let llvm = target.llvm.as_ref().ok_or("the target has no LLVM")?;
    let llc = &llvm.llc.as_ref().ok_or("the target has no llc")?.command;
    let (all, mut engine) = (Cases::new(settings, slice::from_ref(target))?, Engine::new(target.profile));
    let function = |number: u64| {
        let mut kernel = all.range(number..number + 1).pop()?.kernel;
        all.draw_lowerings(number, &mut kernel, &mut engine);
        Some(IrModule::new(&llvm.profile, &[&engine.lower(&kernel).ok()?]).text.to_string())
    };
    let functions = (0..STARTS).map(|start| start * cases / STARTS).filter_map(function).collect_vec();
    let (cost, ()) = Cost::of(|| Ok(functions.iter().try_for_each(|ir| llc.run(ir.as_bytes()).map(drop))?))?;
    Ok(cost.each(functions.len() as u64))
}
