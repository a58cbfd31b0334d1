//! Lowering, running and judging cases on one target, many to a module.

mod explain;
mod launch;
pub(crate) mod open;
mod optimiser;
mod standalone;

use std::time::{Duration, Instant};

pub use explain::Explanation;
use itertools::Itertools;
use kernels::Columns;
use launch::Loaded;
use lowering::{Engine, IrModule, Lowered, Unsupported};
use optimiser::Gap;
use reference::{Judgement, Oracle};
use runtime::{Failure, Runtime};
use targets::{AmdgpuModule, Code};

use crate::{
    Case, Error, Kind, Setback, Sighting, Target, Toolchain, Written,
    llvm::{Screen, named_functions},
};

/// A target that is open.
pub struct Tester<'a> {
    /// The target.
    pub target: &'a Target,
    /// Its engine.
    pub engine: Engine,
    runtime: Box<dyn Runtime>,
    screen: Screen,
    /// The module that was last compiled, if it is for AMDGPU, whose calls can be made again one by one.
    amdgpu: Option<AmdgpuModule>,
    /// Whether time is up, so that once a module's failure is explained, the rest of it is not tried.
    is_stopped: &'a dyn Fn() -> bool,
}

/// What became of one case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "nearly every case runs")]
pub enum Outcome {
    /// It ran, and gave these outputs.
    Ran(Columns, Judgement),
    /// The compiler or device gave no bits.
    Failed(Fault),
    /// The target cannot compute it exactly.
    Unsupported(Unsupported),
    /// The simulator, or the reader of `opt`'s output, does not know something in its code.
    Unsimulated(String),
    /// Time was up before it could be tried apart from its module, which failed.
    Skipped,
}

/// A crash, a hang or a rejection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Which.
    pub kind: Kind,
    /// What the compiler or driver said.
    pub log: String,
    /// The cases of the smallest module that failed, by their places in the batch.
    pub module: Vec<usize>,
}

/// A case that is ready to be emitted.
struct Ready<'c> {
    place: usize,
    case: &'c Case,
    lowered: Lowered,
    /// The user's own function, where the compiler gets that.
    written: Option<&'c Written>,
}

impl Ready<'_> {
    /// Whether the two can share a module.
    fn is_beside(&self, other: &Self) -> bool {
        match (self.written, other.written) {
            (Some(own), Some(other)) => own.is_beside(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl<'a> Tester<'a> {
    /// The tester of `target`, which `runtime` runs.
    pub fn new(target: &'a Target, runtime: Box<dyn Runtime>) -> Self {
        Self {
            target,
            engine: Engine::new(target.profile),
            runtime,
            screen: Screen::default(),
            amdgpu: None,
            is_stopped: &|| false,
        }
    }

    /// The same, but it stops looking into a failure once `is_stopped` says so.
    pub fn until(self, is_stopped: &'a dyn Fn() -> bool) -> Self {
        Self { is_stopped, ..self }
    }

    /// As [`Runtime::set_timeout`].
    pub fn set_timeout(&mut self, timeout: Duration) -> Option<Duration> {
        self.runtime.set_timeout(timeout)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        (self.is_stopped)()
    }

    /// Tries all `cases` in one module. If that fails, it is split, so that the other cases still run.
    pub fn test(&mut self, cases: &[Case]) -> Result<Vec<Outcome>, Error> {
        self.test_into(cases, &mut None)
    }

    /// As [`Tester::test`], and also returns what the cases covered.
    pub fn test_with_coverage(&mut self, cases: &[Case]) -> Result<(Vec<Outcome>, Vec<Sighting>), Error> {
        let mut sightings = Some(Vec::new());
        Ok((self.test_into(cases, &mut sightings)?, sightings.unwrap_or_default()))
    }

    fn test_into(&mut self, cases: &[Case], sightings: &mut Option<Vec<Sighting>>) -> Result<Vec<Outcome>, Error> {
        let mut outcomes = vec![Outcome::Skipped; cases.len()];
        let mut ready = Vec::new();
        for (place, case) in cases.iter().enumerate() {
            match self.prepare(case) {
                Ok(prepared) => ready.push(Ready { place, ..prepared }),
                Err(cause) => outcomes[place] = Outcome::Unsupported(cause),
            }
        }
        for module in ready.chunk_by(Ready::is_beside) {
            self.settle(module, &mut outcomes, sightings)?;
        }
        Ok(outcomes)
    }

    fn prepare<'c>(&mut self, case: &'c Case) -> Result<Ready<'c>, Unsupported> {
        // A case that has been given another kernel is no longer that function.
        let written = case.written.as_ref().filter(|written| *written.kernel() == case.kernel);
        Ok(match written.zip(self.target.llvm.as_ref()) {
            Some((own, llvm)) => {
                Ready { place: 0, case, lowered: own.admit(&mut self.engine, llvm.profile.machine)?, written }
            }
            None => Ready { place: 0, case, lowered: self.engine.lower(&case.kernel)?, written: None },
        })
    }

    fn judge(&self, ready: &Ready, outputs: Columns, sightings: &mut Option<Vec<Sighting>>) -> Outcome {
        let Case { kernel, inputs, .. } = ready.case;
        let oracle = Oracle::new(kernel, self.target.rules);
        let mut judgement = if let Some(sightings) = sightings {
            let (judgement, reach) = oracle.judge_with_reach(inputs, &outputs);
            sightings.extend(Sighting::all(kernel, &ready.lowered, &reach));
            judgement
        } else {
            oracle.judge(inputs, &outputs)
        };
        oracle.excuse(&mut judgement, inputs, &outputs, || (&ready.lowered.kernel, ready.lowered.inputs(inputs)));
        Outcome::Ran(outputs, judgement)
    }

    fn settle(
        &mut self,
        module: &[Ready],
        outcomes: &mut [Outcome],
        sightings: &mut Option<Vec<Sighting>>,
    ) -> Result<(), Error> {
        let started = Instant::now();
        let fault =
            |kind, log| Outcome::Failed(Fault { kind, log, module: module.iter().map(|ready| ready.place).collect() });
        let failure = match self.execute(module) {
            Ok(outputs) => {
                for (at, (ready, outputs)) in module.iter().zip(outputs).enumerate() {
                    let outcome = outputs.map_or_else(Gap::into, |outputs| self.judge(ready, outputs, sightings));
                    outcomes[ready.place] = self.under_every_reading(at, ready, outcome)?;
                }
                return Ok(());
            }
            Err(Setback::Unread(cause)) if module[0].written.is_some() => {
                Outcome::Unsupported(Unsupported::Function(cause))
            }
            Err(setback) => match setback.into() {
                Failure::Lost(cause) => return Err(self.target.spec.missing(cause)),
                Failure::Misuse(cause) => return Err(Error::Internal(cause)),
                Failure::Unsimulated(what) => Outcome::Unsimulated(what),
                Failure::Rejected(log) => fault(Kind::InvalidOutput, log),
                Failure::Crashed(log) => fault(Kind::Crash, log),
                Failure::Hung => fault(Kind::Hang, format!("no answer in {:.0?}", started.elapsed())),
            },
        };
        if let [only] = module {
            outcomes[only.place] = failure;
            return Ok(());
        }

        let has_hung = matches!(&failure, Outcome::Failed(fault) if fault.kind == Kind::Hang);
        let (waited, split) = (started.elapsed(), Instant::now());
        let mut is_explained = false;
        for part in self.parts(module, &failure) {
            if is_explained && self.is_stopped() {
                break;
            }
            self.settle(part, outcomes, sightings)?;
            is_explained |=
                part.iter().any(|ready| !matches!(outcomes[ready.place], Outcome::Ran(..) | Outcome::Skipped));
        }
        // Compile time grows faster than size, so a module whose parts are slow was only slower.
        let was_only_slow = has_hung && split.elapsed() > waited / 10;
        if !is_explained && !was_only_slow {
            outcomes[module[0].place] = failure;
        }
        Ok(())
    }

    /// The parts in which a module that has failed is tried again.
    fn parts<'m, 'c>(&self, module: &'m [Ready<'c>], failure: &Outcome) -> Vec<&'m [Ready<'c>]> {
        let log = match failure {
            // Each part that hangs costs a whole time-out, so those are not halved but tried one by one.
            Outcome::Failed(Fault { kind: Kind::Hang, .. }) => return module.chunks(1).collect(),
            Outcome::Failed(Fault { log, .. }) | Outcome::Unsimulated(log) => log.as_str(),
            _ => "",
        };
        let name = |(at, ready): (usize, &Ready)| {
            ready.written.map_or_else(|| IrModule::name(at), |own| own.name().to_owned())
        };
        let names = module.iter().enumerate().map(name).collect_vec();
        let named = named_functions(log).find_map(|named| names.iter().position(|name| name == named));
        match named.filter(|_| self.target.llvm.is_some()) {
            Some(at) => [&module[at..=at], &module[..at], &module[at + 1..]]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect(),
            None => module.chunks(module.len().div_ceil(2)).collect(),
        }
    }

    /// The outputs of each kernel of one module.
    fn execute(&mut self, module: &[Ready]) -> Result<Vec<Result<Columns, Gap>>, Setback> {
        match &self.target.llvm {
            Some(llvm) if llvm.llc.is_none() => self.execute_optimised(llvm, module),
            _ => Ok(self.load(module)?.run(&mut *self.runtime)?.into_iter().map(Ok).collect()),
        }
    }

    fn load<'m>(&mut self, module: &'m [Ready]) -> Result<Loaded<'m>, Setback> {
        let kernels = module.iter().map(|ready| (&ready.lowered, &ready.case.inputs)).collect_vec();
        let (code, spare_columns) = match &self.target.llvm {
            Some(llvm) => {
                let linked = llvm.build(&mut *self.runtime, &mut self.screen, &Self::ir(llvm, module))?;
                (linked.code, linked.spare_columns)
            }
            None => (lowering::emit(&self.target.profile, &kernels.iter().map(|kernel| kernel.0).collect_vec()), 0),
        };
        self.runtime.load(&code)?;
        self.amdgpu = if let Code::Amdgpu(module) = code { Some(module) } else { None };
        Ok(Loaded { kernels, spare_columns })
    }

    fn ir<'m>(llvm: &Toolchain, module: &'m [Ready]) -> IrModule<'m> {
        match module.iter().map(|ready| Some((ready.written?, &ready.lowered))).collect::<Option<Vec<_>>>() {
            Some(written) => Written::module(&written),
            None => IrModule::new(&llvm.profile, &module.iter().map(|ready| &ready.lowered).collect_vec()),
        }
    }
}
