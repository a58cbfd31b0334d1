//! What a report says of a failing case beyond its bits: which program is at fault, and the IR that shows it.

use itertools::Itertools;
use kernels::Columns;
use lowering::Machine;
use reference::{Oracle, Place};
use runtime::{Backend, Failure};

use super::{Ready, Tester};
use crate::{Case, Error, Mismatch, Outcome, Setback, Tool, Toolchain};

/// The name of a finding's IR.
const REDUCED: &str = "reduced.ll";

/// What is known of the cause of a failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// On a target with LLVM, the program or driver that is at fault, with its version, if that can be told.
    pub culprit: Option<String>,
    /// Sentences for a report.
    pub notes: Vec<String>,
}

impl Tester<'_> {
    /// Runs a failing case again, to learn whose fault it is and whether it rests on a choice of the simulator's.
    pub fn explain(&mut self, case: &Case) -> Result<Explanation, Error> {
        let Ok(lowered) = self.lower(case) else { return Ok(Explanation::default()) };
        let ready = Ready { place: 0, case, lowered };
        match self.explain_ready(&ready) {
            Ok(explanation) => Ok(explanation),
            Err(Setback::Device(Failure::Lost(cause)) | Setback::Tool(_, Failure::Lost(cause))) => {
                Err(self.target.spec.missing(cause))
            }
            Err(setback) => Ok(Explanation { culprit: self.cause_of(setback), notes: Vec::new() }),
        }
    }

    /// The files that show a failing case to LLVM's maintainers, each with its name. There are none without LLVM.
    pub fn reproducers(&mut self, case: &Case) -> Result<Vec<(String, String)>, Error> {
        let (Some(llvm), Ok(lowered)) = (&self.target.llvm, self.lower(case)) else { return Ok(Vec::new()) };
        let outcome = self.test(std::slice::from_ref(case))?.pop();
        let (validates, remarks) = match &outcome {
            Some(Outcome::Failed(fault)) => {
                let message = fault.log.lines().next().unwrap_or_default();
                (fault.kind == crate::Kind::InvalidOutput, format!("Kind:     {}\nMessage:  {message}", fault.kind))
            }
            Some(Outcome::Ran(outputs, judgement)) if !judgement.wrong.is_empty() => {
                (false, bits(&Mismatch::new(case, outputs, judgement.wrong[0], self.target.rules), &lowered.constants))
            }
            _ => (false, String::new()),
        };
        let ready = [Ready { place: 0, case, lowered }];
        let remarks = format!("Target:   {}\n{remarks}", self.target);
        Ok(vec![(REDUCED.to_owned(), llvm.annotated(REDUCED, validates, &remarks, &Self::ir(llvm, &ready).text))])
    }

    fn explain_ready(&mut self, ready: &Ready) -> Result<Explanation, Setback> {
        let outputs = self.execute(std::slice::from_ref(ready))?.remove(0);
        let oracle = Oracle::new(&ready.case.kernel, self.target.rules);
        let Some(&place) = oracle.judge(&ready.case.inputs, &outputs).wrong.first() else {
            return Ok(Explanation::default());
        };

        let lane = place.lane..place.lane + 1;
        let case = Case { inputs: ready.case.inputs.gather(lane.clone()), ..ready.case.clone() };
        let ready = Ready { place: 0, case: &case, lowered: ready.lowered.clone() };
        let wrong = Wrong { ready: &ready, outputs: outputs.gather(lane), place: Place { lane: 0, ..place } };
        let notes = self.open_behaviour(&wrong)?;
        let culprit = self.target.llvm.as_ref().map(|llvm| self.culprit(llvm, &wrong)).transpose()?.flatten();
        Ok(Explanation { culprit, notes })
    }

    /// What a simulator's result owes to its choices, where the specification has left it any.
    fn open_behaviour(&mut self, wrong: &Wrong) -> Result<Vec<String>, Setback> {
        if !self.target.spec.family.is_simulator() {
            return Ok(Vec::new());
        }
        let alternatives = self.load(std::slice::from_ref(wrong.ready))?.run_otherwise(&mut *self.runtime)?;
        let oracle = Oracle::new(&wrong.ready.case.kernel, self.target.rules);
        let mending = alternatives
            .into_iter()
            .filter(|(_, outputs)| !wrong.is_wrong_by(&oracle, &wrong.ready.case.inputs, &outputs[0]));
        let notes = mending.map(|(alternative, _)| alternative).unique_by(|alternative| alternative.point.clone()).map(|open| {
            format!(
                "This rests on something that the target's specification leaves open: {}. The result is legal if {}.",
                open.point, open.choice
            )
        });
        let notes = notes.collect_vec();
        let holds = "The simulator gives a wrong result under each of its other choices too.";
        Ok(if notes.is_empty() { vec![holds.to_owned()] } else { notes })
    }

    /// Who is to blame for a module that gave no bits.
    fn cause_of(&self, setback: Setback) -> Option<String> {
        let llc = self.target.llvm.as_ref()?.llc.as_ref();
        match setback {
            Setback::Tool(name, _) => Some(name),
            Setback::Unread(_) | Setback::Device(Failure::Unsimulated(_) | Failure::Misuse(_)) => None,
            // NVIDIA's compiler validates what it is given, which a Vulkan driver does not.
            Setback::Device(Failure::Rejected(_)) if self.target.spec.family == crate::Family::Cuda => name(llc),
            Setback::Device(_) if self.target.spec.family.is_simulator() => name(llc),
            Setback::Device(_) => Some(self.target.driver()),
        }
    }

    /// The first stage whose output allows the wrong result.
    fn culprit(&mut self, llvm: &Toolchain, wrong: &Wrong) -> Result<Option<String>, Setback> {
        let module = std::slice::from_ref(wrong.ready);
        let ir = Self::ir(llvm, module);
        let is_llcs = match llvm.profile.machine {
            _ if self.target.spec.family.is_simulator() => Some(true),
            Machine::Spirv(features) => {
                let kernel =
                    lowering::read_spirv(&features, &llvm.output(&mut *self.runtime, &ir.text)?, &ir.functions[0]);
                let rules = reference::Language::Vulkan(features);
                kernel.map(|kernel| wrong.is_allowed_by(&Oracle::new(&kernel, rules)))
            }
            _ => self.is_wrong_when_simulated(llvm, wrong),
        };
        Ok(is_llcs.and_then(|is_llcs| if is_llcs { name(llvm.llc.as_ref()) } else { Some(self.target.driver()) }))
    }

    /// Whether PTX that is wrong on a GPU is so by the PTX manual too, under any choice that the manual leaves.
    fn is_wrong_when_simulated(&mut self, llvm: &Toolchain, wrong: &Wrong) -> Option<bool> {
        let Ready { case, lowered, .. } = wrong.ready;
        let ir = Self::ir(llvm, std::slice::from_ref(wrong.ready));
        let linked = llvm.build(&mut *self.runtime, &mut self.screen, &ir).ok()?;
        let mut simulator = Backend::PtxSim { ptxas: None }.open().ok()?;
        simulator.load(&linked.code).ok()?;
        let loaded = super::Loaded { kernels: vec![(lowered, &case.inputs)], spare_columns: linked.spare_columns };
        let others = loaded.run_otherwise(&mut *simulator).ok()?.into_iter().flat_map(|(_, outputs)| outputs);
        let oracle = Oracle::new(&case.kernel, self.target.rules);
        let mut all = loaded.run(&mut *simulator).ok()?.into_iter().chain(others);
        Some(all.any(|outputs| wrong.is_wrong_by(&oracle, &case.inputs, &outputs)))
    }
}

/// A case of one lane, and a result of it that is wrong.
struct Wrong<'a> {
    ready: &'a Ready<'a>,
    outputs: Columns,
    place: Place,
}

impl Wrong<'_> {
    fn is_wrong_by(&self, oracle: &Oracle, inputs: &Columns, outputs: &Columns) -> bool {
        oracle.judge(inputs, outputs).wrong.contains(&self.place)
    }

    /// Whether the result is legal for something that a compiler made of the kernel.
    fn is_allowed_by(&self, oracle: &Oracle) -> bool {
        !self.is_wrong_by(oracle, &self.ready.lowered.inputs(&self.ready.case.inputs), &self.outputs)
    }
}

fn name(tool: Option<&Tool>) -> Option<String> {
    tool.map(|tool| tool.name.clone())
}

/// The lines that give a wrong result's bits. Loaded constants are the last arguments.
fn bits(mismatch: &Mismatch, loaded: &[kernels::Constant]) -> String {
    let list = |values: &[kernels::Constant]| values.iter().map(|&value| kernels::text::Bits(value)).join(", ");
    let inputs = list(&[&mismatch.inputs, loaded].concat());
    format!(
        "Kind:     wrong-result\nInput:    {inputs}\nRequired: {}\nObtained: {}",
        list(&mismatch.required),
        list(&mismatch.obtained)
    )
}
