//! A sweep: one operation on every input.

mod space;
mod table;

use std::{
    ops::Range,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use enumset::EnumSet;
use itertools::Itertools;
use kernels::{Columns, Form, Kernel, Via};
use lowering::{Engine, Lowered};
use reference::{Freedom, Judgement, Oracle};
use runtime::{Failure, Runtime};
use space::Block;
pub use table::{SweepRow, SweepTable, Worst};
use targets::GROUP_SIZE;

use crate::{Case, Error, Family, Mismatch, Opener, Target};

const MAX_BITS: u32 = 32;
/// The most inputs that a job takes at a time.
const PIECE: u64 = 1 << 20;
/// The module holds the kernel this many times, which share the cost of finding a thread's slots.
const COPIES: usize = 8;
/// How often progress is shown.
const TICK: Duration = Duration::from_millis(250);

/// A sweep that is ready to run.
#[derive(Clone, Debug)]
pub struct Sweep {
    kernel: Kernel,
    blocks: Vec<Block>,
}

/// Where and how a sweep runs.
#[derive(Clone, Copy)]
pub struct SweepPlan<'a> {
    /// Where to run.
    pub target: &'a Target,
    /// How many threads share the work.
    pub jobs: usize,
    /// Opens the target's device for one job.
    pub open: &'a Opener<'a>,
    /// Ends the sweep early once it is set.
    pub interrupted: &'a AtomicBool,
}

/// Why a sweep could not go on.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    /// The target cannot compute the operation exactly.
    #[error(transparent)]
    Unsupported(#[from] lowering::Unsupported),
    /// The compiler or device gave no bits.
    #[error(transparent)]
    Failed(#[from] Failure),
    /// Anything else.
    #[error(transparent)]
    Other(#[from] Error),
}

impl Sweep {
    /// The sweep of `form`, lowered by the rules in `via` where they apply.
    pub fn new(form: Form, via: EnumSet<Via>) -> Result<Self, Error> {
        if form.ty.is_vector() || form.source.is_vector() {
            return Err(Error::Usage(format!("`{form}` is on vectors, and a sweep takes an operation on scalars")));
        }
        let bits: u32 = form.operand_types().iter().map(|ty| ty.bits()).sum();
        if bits > MAX_BITS {
            return Err(Error::Usage(format!(
                "`{form}` has 2^{bits} inputs, and a sweep takes up to 2^{MAX_BITS}; `ulpfuzz run --ops {}` tries hard ones",
                form.op.name()
            )));
        }
        let mut kernel = form.kernel();
        kernel.body[0].via = via;
        Ok(Self { blocks: Block::all(&kernel.input_scalars()), kernel })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> u64 {
        self.blocks.iter().map(Block::len).sum()
    }

    /// The kernel as `target` gets it.
    pub fn lower(&self, target: &Target) -> Result<Lowered, lowering::Unsupported> {
        Engine::new(target.profile).lower(&self.kernel)
    }

    /// Adds the results to `table` as they come, and shows it to `progress` now and then.
    pub fn run(
        &self,
        plan: SweepPlan,
        table: &mut SweepTable,
        mut progress: impl FnMut(&SweepTable),
    ) -> Result<(), SweepError> {
        let lowered = self.lower(plan.target)?;
        let pieces = self.blocks.iter().flat_map(|block| {
            (0..block.len()).step_by(PIECE as usize).map(move |start| (block, start..block.len().min(start + PIECE)))
        });
        let (pieces, next, has_failed) = (pieces.collect_vec(), AtomicUsize::new(0), AtomicBool::new(false));
        let is_stopped = || plan.interrupted.load(Relaxed) || has_failed.load(Relaxed);
        let (sender, rows) = mpsc::channel();
        let work = |sender: mpsc::Sender<_>| {
            let mut job = Job::new(&self.kernel, &lowered, plan)?;
            while let Some((block, numbers)) = pieces.get(next.fetch_add(1, Relaxed)).filter(|_| !is_stopped()) {
                let mut row = SweepRow::default();
                for start in numbers.clone().step_by(COPIES * job.lanes).take_while(|_| !is_stopped()) {
                    job.launch(block, start..numbers.end, &mut row)?;
                }
                _ = sender.send((&block.classes, row));
            }
            Ok(())
        };
        thread::scope(|scope| {
            let spawn = |sender| scope.spawn(|| work(sender).inspect_err(|_| has_failed.store(true, Relaxed)));
            // Each job compiles the module, which a small sweep has no use for.
            let jobs = plan.jobs.min(self.inputs().div_ceil(PIECE) as usize).max(1);
            let jobs = std::iter::repeat_n(sender, jobs).map(spawn).collect_vec();
            let mut last_tick = Instant::now();
            loop {
                match rows.recv_timeout(TICK) {
                    Ok((classes, row)) => table.rows.entry(classes.clone()).or_default().absorb(row),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if last_tick.elapsed() >= TICK {
                    last_tick = Instant::now();
                    progress(table);
                }
            }
            jobs.into_iter().try_for_each(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}

/// One thread's device, with the module loaded, and its buffers.
struct Job<'a> {
    kernel: &'a Kernel,
    lowered: &'a Lowered,
    target: &'a Target,
    oracle: Oracle<'a>,
    runtime: Box<dyn Runtime>,
    /// The most lanes in a launch.
    lanes: usize,
    /// The inputs of each copy of the kernel.
    inputs: Vec<Columns>,
    slots: Vec<u64>,
}

impl<'a> Job<'a> {
    fn new(kernel: &'a Kernel, lowered: &'a Lowered, plan: SweepPlan<'a>) -> Result<Self, SweepError> {
        let target = plan.target;
        let mut runtime = (plan.open)(target)?;
        runtime.load(&lowering::emit(&target.profile, &[lowered; COPIES]))?;
        // The simulator is fastest on what stays in the cache, and a device on large launches.
        let lanes = if target.spec.family == Family::PtxSim { 1 << 10 } else { 1 << 15 };
        let (oracle, inputs) = (Oracle::new(kernel, target.rules), vec![Columns::default(); COPIES]);
        Ok(Self { kernel, lowered, target, oracle, runtime, lanes, inputs, slots: Vec::new() })
    }

    /// Runs and judges as many of the inputs with these `numbers` as one launch holds.
    fn launch(&mut self, block: &Block, numbers: Range<u64>, row: &mut SweepRow) -> Result<(), Failure> {
        let count = (numbers.end - numbers.start) as usize;
        let lanes = count.div_ceil(COPIES).next_multiple_of(GROUP_SIZE).min(self.lanes);
        self.slots.clear();
        for (skipped, inputs) in (0..).step_by(lanes).zip(&mut self.inputs) {
            let own = count.saturating_sub(skipped).min(lanes);
            if inputs.lanes() != own || inputs.columns().is_empty() {
                *inputs = Columns::new(own, vec![vec![0; own]; self.kernel.params.len()]);
            }
            block.write(numbers.start + skipped as u64, inputs);
            self.lowered.write_inputs(inputs, 0..own, lanes, &mut self.slots);
        }
        let slots = self.runtime.run(lanes, &self.slots, COPIES * self.lowered.output_columns())?;
        let mut columns = slots.chunks(lanes);
        for inputs in &self.inputs {
            let outputs = self.lowered.read_outputs(&mut columns, inputs.lanes());
            let judgement = self.oracle.judge(inputs, &outputs);
            let wrong = judgement.wrong.first().map(|&place| {
                let case = Case { kernel: self.kernel.clone(), inputs: inputs.clone() };
                Box::new(Mismatch::new(&case, &outputs, place, self.target.rules))
            });
            row.absorb(SweepRow { tally: judgement.tally, worst: self.worst(inputs, &outputs, &judgement), wrong });
        }
        Ok(())
    }

    fn worst(&self, inputs: &Columns, outputs: &Columns, judgement: &Judgement) -> Option<Worst> {
        let tally = judgement.tally;
        let is_on_nans = |(freedom, _)| matches!(freedom, Freedom::NanBits | Freedom::SnanPasses);
        if tally.wrong == 0 && (tally.allowed() == 0 || tally.allowed_by().all(is_on_nans)) {
            return None;
        }
        let (scalar, preferred) = (self.kernel.body[0].form.ty.scalar, self.oracle.evaluate(inputs));
        let mut errors = preferred[0].iter().zip(&outputs[0]).map(|(&a, &b)| table::ulps(scalar, a, b)).collect_vec();
        judgement.unjudged.iter().for_each(|place| errors[place.lane] = 0);
        let ulps = errors.iter().copied().max().filter(|&ulps| ulps > 0)?;
        Some(Worst { ulps, input: inputs.row(errors.iter().position(|&error| error == ulps)?) })
    }
}
