//! Lowering, running and judging cases on one target, many to a module.

mod explain;
mod launch;
pub(crate) mod open;
mod optimiser;
mod settle;
mod standalone;

use std::time::Duration;

pub use explain::Explanation;
use itertools::Itertools;
use kernels::Columns;
use launch::Loaded;
use lowering::{Engine, IrModule, Linked, Lowered, Unsupported};
use optimiser::Gap;
use reference::{Judgement, Oracle};
use runtime::Runtime;
use targets::{AmdgpuModule, Code};

use crate::{Case, Error, Kind, Setback, Sighting, Target, Toolchain, Written, llvm::Screen};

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
    /// The IR that was last built, and what came of it. Each test builds afresh, but explaining one need not.
    built: Option<(String, Linked)>,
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
            built: None,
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
        self.built = None;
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
        let mut judgement = oracle.judge(inputs, &outputs);
        if let Some(sightings) = sightings {
            sightings.extend(Sighting::all(kernel, &ready.lowered, &oracle.reach(inputs, &judgement.unjudged)));
        }
        oracle.excuse(&mut judgement, inputs, &outputs, || (&ready.lowered.kernel, ready.lowered.inputs(inputs)));
        Outcome::Ran(outputs, judgement)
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
                let linked = self.build(llvm, module)?;
                (linked.code, linked.spare_columns)
            }
            None => (lowering::emit(&self.target.profile, &kernels.iter().map(|kernel| kernel.0).collect_vec()), 0),
        };
        self.runtime.load(&code)?;
        self.amdgpu = if let Code::Amdgpu(module) = code { Some(module) } else { None };
        Ok(Loaded { kernels, spare_columns })
    }

    fn build(&mut self, llvm: &Toolchain, module: &[Ready]) -> Result<Linked, Setback> {
        let ir = Self::ir(llvm, module);
        let linked = match self.built.take().filter(|(text, _)| *text == ir.text) {
            Some((_, linked)) => linked,
            None => llvm.build(&mut *self.runtime, &mut self.screen, &ir)?,
        };
        self.built = (module.len() == 1).then(|| (ir.text, linked.clone()));
        Ok(linked)
    }

    fn ir<'m>(llvm: &Toolchain, module: &'m [Ready]) -> IrModule<'m> {
        match module.iter().map(|ready| Some((ready.written?, &ready.lowered))).collect::<Option<Vec<_>>>() {
            Some(written) => Written::module(&written),
            None => IrModule::new(&llvm.profile, &module.iter().map(|ready| &ready.lowered).collect_vec()),
        }
    }
}
