//! What a report says of a failing case beyond its bits: which program is at fault, and what it rests on.

use itertools::Itertools;
use kernels::Columns;
use lowering::{IrModule, Machine};
use reference::{Oracle, Place};
use runtime::{Alternative, Backend, Failure};

use super::{Loaded, Ready, Tester, open};
use crate::{Case, Error, Family, Setback, Tool, Toolchain, llvm::Optimised};

/// The most wrong results of a case that are tried under each of a simulator's choices.
const RERUN_RESULTS: usize = 256;

/// What is known of the cause of a failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// On a target with LLVM, the program or driver that is at fault, with its version, if that can be told.
    pub culprit: Option<String>,
    /// Sentences for a report.
    pub notes: Vec<String>,
    /// The wrong result that this is about. If it can be, that is one which rests on none of a simulator's choices.
    pub place: Option<Place>,
    /// What the target's specification leaves open, if another choice there would make that result legal.
    pub open_point: Option<String>,
}

impl Tester<'_> {
    /// Runs a failing case again, to learn whose fault it is and whether it rests on a choice of the simulator's.
    pub fn explain(&mut self, case: &Case) -> Result<Explanation, Error> {
        let Ok(ready) = self.prepare(case) else { return Ok(Explanation::default()) };
        match self.explain_ready(&ready) {
            Ok(explanation) => Ok(explanation),
            Err(Setback::Device(Failure::Lost(cause)) | Setback::Tool(_, Failure::Lost(cause))) => {
                Err(self.target.spec.missing(cause))
            }
            Err(setback) => Ok(Explanation { culprit: self.cause_of(setback), ..Explanation::default() }),
        }
    }

    fn explain_ready(&mut self, ready: &Ready) -> Result<Explanation, Setback> {
        let Ok(outputs) = self.execute(std::slice::from_ref(ready))?.remove(0) else {
            return Ok(Explanation::default());
        };
        let (oracle, inputs) = (Oracle::new(&ready.case.kernel, self.target.rules), &ready.case.inputs);
        let mut judgement = oracle.judge(inputs, &outputs);
        if self.amdgpu.is_some() {
            open::excuse(&mut *self.runtime, &ready.lowered, &oracle, [inputs, &outputs], &mut judgement)?;
        }
        let explanation = self.firmest(ready, &judgement.wrong)?;
        let Some(place) = explanation.place else { return Ok(explanation) };

        let lane = place.lane..place.lane + 1;
        let case = Case { inputs: ready.case.inputs.gather(lane.clone()), ..ready.case.clone() };
        let ready = Ready { case: &case, lowered: ready.lowered.clone(), ..*ready };
        let wrong = Wrong { ready: &ready, outputs: outputs.gather(lane), place: Place { lane: 0, ..place } };
        let culprit = self.target.llvm.as_ref().map(|llvm| self.culprit(llvm, &wrong)).transpose()?.flatten();
        Ok(Explanation { culprit, ..explanation })
    }

    /// The wrong result that owes least to a simulator's choices, and what it owes to them.
    fn firmest(&mut self, ready: &Ready, wrong: &[Place]) -> Result<Explanation, Setback> {
        match &self.target.llvm {
            _ if wrong.is_empty() || !self.target.spec.family.is_simulator() => {
                return Ok(Explanation { place: wrong.first().copied(), ..Explanation::default() });
            }
            // It has been found wrong under every reading already.
            _ if self.amdgpu.is_some() => {
                return Ok(Explanation { place: Some(wrong[0]), notes: notes(&[]), ..Explanation::default() });
            }
            Some(llvm) if llvm.llc.is_none() => return self.firmest_of_opt(llvm, ready, wrong[0]),
            _ => {}
        }
        let wrong = wrong.iter().copied().step_by(wrong.len().div_ceil(RERUN_RESULTS)).collect_vec();
        let case =
            Case { inputs: ready.case.inputs.gather(wrong.iter().map(|place| place.lane)), ..ready.case.clone() };
        let rerun = [Ready { case: &case, lowered: ready.lowered.clone(), ..*ready }];
        let oracle = Oracle::new(&case.kernel, self.target.rules);
        let alternatives = self.load(&rerun)?.run_otherwise(&mut *self.runtime)?;
        let judged = alternatives
            .iter()
            .map(|(open, outputs)| (open, oracle.judge(&case.inputs, &outputs[0]).wrong))
            .collect_vec();
        let mending = |(lane, &place): (usize, &Place)| {
            let mends = judged.iter().filter(|(_, still)| !still.contains(&Place { lane, ..place }));
            (place, mends.map(|&(open, _)| open).unique_by(|open| &open.point).collect_vec())
        };
        let firmest = wrong.iter().enumerate().map(mending).min_by_key(|(_, mending)| mending.len());
        Ok(firmest.map_or_else(Explanation::default, |(place, mending)| Explanation {
            culprit: None,
            notes: notes(&mending),
            place: Some(place),
            open_point: mending.first().map(|open| open.point.clone()),
        }))
    }

    /// Who is to blame for a module that gave no bits.
    fn cause_of(&self, setback: Setback) -> Option<String> {
        let llc = self.target.llvm.as_ref()?.llc.as_ref();
        match setback {
            Setback::Tool(name, _) => Some(name),
            Setback::Unread(_) | Setback::Device(Failure::Unsimulated(_) | Failure::Misuse(_)) => None,
            // NVIDIA's compiler validates what it is given, which a Vulkan driver does not.
            Setback::Device(Failure::Rejected(_)) if llc.is_some() && self.target.spec.family == Family::Cuda => {
                name(llc)
            }
            Setback::Device(_) if self.target.spec.family.is_simulator() => name(llc),
            Setback::Device(_) => Some(self.target.driver()),
        }
    }

    /// The first stage whose output allows the wrong result.
    fn culprit(&mut self, llvm: &Toolchain, wrong: &Wrong) -> Result<Option<String>, Setback> {
        let module = std::slice::from_ref(wrong.ready);
        let ir = Self::ir(llvm, module);
        if llvm.opt.is_some() {
            match self.is_opts(llvm, &ir, wrong)? {
                Some(true) => return Ok(name(llvm.opt.as_ref())),
                Some(false) => {}
                None => return Ok(None),
            }
        }
        let is_llcs = match llvm.profile.machine {
            Machine::Any => Some(false),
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

    /// Whether `opt`'s output allows the wrong result. If that cannot be read, `opt` is cleared if it is not needed.
    fn is_opts(&mut self, llvm: &Toolchain, ir: &IrModule, wrong: &Wrong) -> Result<Option<bool>, Setback> {
        let Ready { case, lowered, .. } = wrong.ready;
        let optimised = Optimised::all(&llvm.optimise(&mut *self.runtime, &ir.text)?, &ir.functions).remove(0);
        let allows = |optimised: Optimised| {
            optimised.allows(self.target.rules, &lowered.inputs(&case.inputs), &wrong.outputs, wrong.place)
        };
        Ok(match optimised.ok().and_then(allows) {
            _ if llvm.llc.is_none() && self.target.spec.family.is_simulator() => Some(true),
            Some(allows) => Some(allows),
            None => self.is_wrong_without_opt(llvm, ir, wrong).filter(|&is_wrong| is_wrong).map(|_| false),
        })
    }

    fn is_wrong_without_opt(&mut self, llvm: &Toolchain, ir: &IrModule, wrong: &Wrong) -> Option<bool> {
        let Ready { case, lowered, .. } = wrong.ready;
        let linked = llvm.without_opt().build(&mut *self.runtime, &mut self.screen, ir).ok()?;
        self.runtime.load(&linked.code).ok()?;
        let loaded = Loaded { kernels: vec![(lowered, &case.inputs)], spare_columns: linked.spare_columns };
        let outputs = loaded.run(&mut *self.runtime).ok()?;
        Some(wrong.is_wrong_by(&Oracle::new(&case.kernel, self.target.rules), &case.inputs, &outputs[0]))
    }

    /// Whether PTX that is wrong on a GPU is so by the PTX manual too, under any choice that the manual leaves.
    fn is_wrong_when_simulated(&mut self, llvm: &Toolchain, wrong: &Wrong) -> Option<bool> {
        let Ready { case, lowered, .. } = wrong.ready;
        let linked = self.build(llvm, std::slice::from_ref(wrong.ready)).ok()?;
        let mut simulator = Backend::PtxSim { ptxas: None }.open().ok()?;
        simulator.load(&linked.code).ok()?;
        let loaded = Loaded { kernels: vec![(lowered, &case.inputs)], spare_columns: linked.spare_columns };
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

/// What to say of a result that these choices of a simulator's would mend.
fn notes(mending: &[&Alternative]) -> Vec<String> {
    let note = |Alternative { point, choice, .. }: &Alternative| {
        format!(
            "This rests on something that the target's specification leaves open: {point}. The result is legal if {choice}."
        )
    };
    match mending {
        [] => vec!["It is wrong whatever the simulator chooses where the target's specification is silent.".to_owned()],
        _ => mending.iter().copied().map(note).collect(),
    }
}

fn name(tool: Option<&Tool>) -> Option<String> {
    tool.map(|tool| tool.name.clone())
}
