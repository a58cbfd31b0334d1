//! What a conforming device may do with a kernel, for checking lowering rules without one.

use itertools::Itertools;
use kernels::{Columns, Instruction, Operand, Scalar};

use crate::{
    Oracle, Verdict,
    exact::Sets,
    habit::Change,
    member::{Member, known},
    outcomes::step,
    poison::needs_range,
    trace::last_uses,
};

/// How many partial executions [`Oracle::can_give`] looks at, before it gives the outputs the benefit of the doubt.
const MAX_TRIALS: usize = 512;

/// Every way in which a kernel may run on one input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executions {
    /// The outputs of each execution, with `None` for poison.
    pub outputs: Vec<Vec<Option<u64>>>,
    /// Whether a conversion can meet a value that does not fit, which on Vulkan voids the whole module.
    pub converts_out_of_range: bool,
}

impl Oracle<'_> {
    /// The outputs of devices that each settle the freedoms in their own way, the same in all lanes.
    pub fn habitual_outputs(&self, inputs: &Columns) -> Vec<Columns> {
        let mut habits = self.preferred.clone();
        let mut outputs = vec![self.run(&habits, inputs).results()];
        for change in Change::all(&self.scalar.kernel, &self.each) {
            change.apply(&self.scalar.kernel, &mut habits);
            outputs.push(self.run(&habits, inputs).results());
        }
        outputs.dedup();
        outputs
    }

    /// Whether `outputs` can come of one execution, in which all uses of a value see the same number. A verdict asks
    /// less: there each use chooses anew.
    pub fn can_give(&self, inputs: &[u64], outputs: &[u64]) -> bool {
        let kernel = &self.scalar.kernel;
        let uses = kernel.body.iter().flat_map(Instruction::inputs).chain(kernel.results.iter().copied());
        let shared = uses.duplicates().sorted().collect_vec();
        let mut pending = vec![Vec::new()];
        for _ in 0..MAX_TRIALS {
            let Some(pins) = pending.pop() else { return false };
            let sets = Sets::pinned(kernel, &self.rules, &self.each, inputs, &pins);
            if kernel.results.iter().zip(outputs).any(|(&result, &bits)| sets.verdict(result, bits) == Verdict::Wrong) {
                continue;
            }
            let mut open = shared.iter().filter_map(|&value| Some((value, sets.members(value)?)));
            let Some((value, members)) = open.find(|(_, members)| members.len() > 1) else { return true };
            pending.extend(members.iter().map(|&member| [&pins[..], &[(value, member)]].concat()));
        }
        true
    }

    /// Takes every freedom at every instruction, in all combinations. All uses of a value see the same bits. A NaN's
    /// free bits are sampled, and an estimate is correctly rounded.
    pub fn executions(&self, inputs: &[u64]) -> Executions {
        let kernel = &self.scalar.kernel;
        let last_uses = last_uses(kernel);
        let mut converts_out_of_range = false;
        let mut states = vec![inputs.iter().copied().map(Some).collect_vec()];
        for ((value, instruction), rules) in kernel.instructions().zip(&self.each) {
            let form = instruction.form;
            let mut next = Vec::new();
            for mut state in states {
                let operands = instruction.operands.iter().map(|operand| match operand {
                    Operand::Value(value) => state[value.0],
                    Operand::Constant(constant) => Some(constant.elements()[0]),
                });
                let set = step(form, rules, &operands.map(|bits| known(bits?)).collect_vec());
                converts_out_of_range |= set.is_none() && needs_range(form, self.rules.language);
                // Forgetting what is no longer read lets states merge.
                instruction
                    .inputs()
                    .filter(|input| last_uses[input.0] == value && !kernel.results.contains(input))
                    .for_each(|input| state[input.0] = None);
                let results = set.map_or(vec![None], |set| {
                    set.iter().flat_map(|member| samples(member, form.ty.scalar)).map(Some).collect()
                });
                next.extend(std::iter::repeat_n(state, results.len()).zip(results).map(|(mut state, result)| {
                    state.push(result);
                    state
                }));
            }
            next.sort_unstable();
            next.dedup();
            states = next;
        }
        let outputs = states.iter().map(|state| kernel.results.iter().map(|result| state[result.0]).collect());
        Executions { outputs: outputs.collect(), converts_out_of_range }
    }
}

/// Both signs, each with the least and the most payload.
fn samples(member: &Member, scalar: Scalar) -> Vec<u64> {
    let (sign, payload) = (member.free & scalar.top_bit(), member.free & !scalar.top_bit());
    let least = if member.signalling { payload & payload.wrapping_neg() } else { 0 };
    [least, least | sign, payload, payload | sign].into_iter().map(|free| member.bits | free).dedup().collect()
}
