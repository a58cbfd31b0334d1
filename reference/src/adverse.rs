//! A device that takes what the flags grant, which shows up an optimiser that adds a flag where it does not hold.
//!
//! Where LLVM's releases differ on what a flag grants, it takes the least.

use kernels::{Builder, Columns, Form, Instruction, Kernel, Modifier, Op, Operand};

use crate::{Freedom, Language, Llvm, Oracle, Rules, compute::Choice, habit::Habit, lanes::update1, trace::Run};

impl Oracle<'_> {
    /// The results if poison comes out with every bit inverted, and `.nsz` inverts the sign of each zero operand.
    pub fn evaluate_adversely(&self, inputs: &Columns) -> Columns {
        let kernel = with_nsz_on_operands(&self.scalar.kernel);
        let habit = |instruction: &Instruction| {
            let taken = self.rules.freedoms(instruction.form) & Freedom::Nsz;
            Habit { choice: Choice { taken, ..Choice::default() }, ..Habit::default() }
        };
        let rules = Rules { language: Language::Llvm(Llvm::new(Llvm::SELECT_FLAGS_NARROWED)), ..self.rules };
        let habits: Vec<_> = kernel.body.iter().map(habit).collect();
        let run = Run { kernel: &kernel, rules: &rules, habits: &habits, inputs };
        let results = run.with_unjudged(|trace, result, poison| {
            let (mut bits, mask) = (trace.bits(result).into_owned(), kernel.type_of(result).scalar.mask());
            if let Some(poison) = poison {
                update1(&mut bits, poison, move |bits, is_poison| bits ^ mask & is_poison.wrapping_neg());
            }
            bits
        });
        Columns::new(inputs.lanes(), results)
    }
}

/// Moves each `.nsz` to copies of the operands. The flags that allow rewrites go, since they make no poison.
fn with_nsz_on_operands(kernel: &Kernel) -> Kernel {
    let out = Builder::new(&kernel.params);
    let mut values = out.params();
    for instruction in &kernel.body {
        let Instruction { form, operands, .. } = instruction.map_values(|value| values[value.0]);
        let copy = |operand: Operand| match out.type_of(operand) {
            ty if form.has(Modifier::Nsz) && ty.scalar.is_arithmetic() => {
                out.push(Form::new(Op::Copysign, ty).with(Modifier::Nsz), [operand; 2])
            }
            _ => operand,
        };
        let operands: Vec<_> = operands.into_iter().map(copy).collect();
        values.push(out.push(form.without(Modifier::REWRITING | Modifier::Nsz), operands));
    }
    out.finish(&kernel.results.iter().map(|result| values[result.0]).collect::<Vec<_>>())
}
