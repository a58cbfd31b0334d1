//! Which classes of value passed through each instruction on their way to a judged result.

use enumset::EnumSet;
use kernels::{Columns, Op, Operand, Value};

use crate::{
    Oracle, Place, ValueClass,
    lanes::{fold2, update1, update2},
    trace::Trace,
};

/// How many of a kernel's first lanes a [`Reach`] is of. A campaign has many kernels, and little time for each.
pub const REACH_LANES: usize = 256;

/// The classes that were seen at one instruction: of its result, and then of each operand.
pub type Reach = [EnumSet<ValueClass>; 4];

impl Oracle<'_> {
    /// Which classes of value each instruction passed on to a result that is not `unjudged`, in the preferred execution
    /// of the first [`REACH_LANES`] lanes. Those that only regroup elements have none.
    pub fn reach(&self, inputs: &Columns, unjudged: &[Place]) -> Vec<Reach> {
        let (kernel, inputs) = (&self.scalar.kernel, inputs.slice(0..inputs.lanes().min(REACH_LANES)));
        let trace = self.run(&self.preferred, &inputs).trace();
        let observed = self.observed(&trace, unjudged);
        let classify = |value| ValueClass::bits_of(kernel.type_of(value).scalar, &trace.bits(value));
        let classes: Vec<_> = (0..kernel.value_count()).map(Value).map(classify).collect();
        let seen = |operand: Operand, observed: &[u64]| {
            let among = |classes: &[u64]| fold2(classes, observed, move |all, class, lane| all | class & lane);
            EnumSet::from_u64_truncated(match operand {
                Operand::Value(value) => among(&classes[value.0]),
                Operand::Constant(literal) => {
                    among(observed) & ValueClass::bits_of(literal.ty().scalar, literal.elements())[0]
                }
            })
        };
        let reach = |(value, instruction): (Value, &kernels::Instruction)| {
            let mut reach = Reach::default();
            let elements = self.scalar.elements[value.0].iter().filter(|_| instruction.form.is_elementwise());
            for element in elements.filter_map(Operand::value) {
                let operands = kernel.definition(element).into_iter().flat_map(|step| step.operands.iter().copied());
                for (classes, operand) in reach.iter_mut().zip([element.into()].into_iter().chain(operands)) {
                    *classes |= seen(operand, &observed[element.0]);
                }
            }
            reach
        };
        self.original.instructions().map(reach).collect()
    }

    /// For each scalar value, all ones in the lanes where a judged result depends on it.
    fn observed(&self, trace: &Trace, unjudged: &[Place]) -> Vec<Vec<u64>> {
        let (kernel, lanes) = (&self.scalar.kernel, trace.lanes());
        let mut observed = vec![vec![0; lanes]; kernel.value_count()];
        kernel.results.iter().for_each(|result| observed[result.0].fill(u64::MAX));
        for place in unjudged.iter().filter(|place| place.lane < lanes) {
            observed[kernel.results[place.column].0][place.lane] = 0;
        }
        for (value, instruction) in kernel.instructions().rev() {
            let (earlier, own) = observed.split_at_mut(value.0);
            for (at, operand) in instruction.operands.iter().enumerate() {
                let Some(input) = operand.value() else { continue };
                let (out, own) = (&mut earlier[input.0], &own[0]);
                if instruction.form.op == Op::Select && at > 0 {
                    let (condition, chosen) = (trace.bits(instruction.operands[0]), u64::from(at == 1));
                    update2(out, own, &condition, move |out, own, condition| {
                        out | if condition == chosen { own } else { 0 }
                    });
                } else {
                    update1(out, own, move |out, own| out | own);
                }
            }
        }
        observed
    }
}
