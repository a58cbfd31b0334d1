//! A scalar kernel's values on one strip of lanes, and which parameters each depends on.

use arrayvec::ArrayVec;
use kernels::{Form, Instruction, Kernel, Op, Operand, Value};

use crate::strip::{self, STRIP, Strip};

/// A set of parameters. Those whose numbers are equal modulo 64 share a bit, which can only make solving miss.
pub type Params = u64;

/// How a value depends on the parameters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ancestry {
    /// The parameters that it depends on.
    pub all: Params,
    /// Those that reach it by one path only, on which every step can be undone.
    pub direct: Params,
    /// The instructions on its longest path.
    pub depth: usize,
}

/// Whether an operand can give the result nearly any value.
fn is_invertible(form: Form, position: usize) -> bool {
    match form.op {
        Op::Select => position > 0,
        Op::Rem | Op::Ldexp | Op::Copysign | Op::Shl | Op::Shr => position == 0,
        Op::Cvt => form.source.bits() > 1,
        op => !op.is_integral() && !op.is_transcendental() && op != Op::Clz,
    }
}

/// Evaluates values when they are asked for, and keeps them until a parameter that they depend on changes.
pub struct Graph<'a> {
    kernel: &'a Kernel,
    ancestries: Vec<Ancestry>,
    strips: Vec<Option<Strip>>,
    /// The instructions that have a strip.
    evaluated: Vec<Value>,
}

impl<'a> Graph<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let of_param = |at: usize| Ancestry { all: 1 << (at % 64), direct: 1 << (at % 64), depth: 0 };
        let ancestries = (0..kernel.params.len()).map(of_param).collect();
        let mut graph = Self { kernel, ancestries, strips: vec![None; kernel.value_count()], evaluated: Vec::new() };
        for instruction in &kernel.body {
            let mut ancestry = Ancestry::default();
            for (position, &operand) in instruction.operands.iter().enumerate() {
                let Ancestry { all, direct, depth } = graph.ancestry(operand);
                let direct = if is_invertible(instruction.form, position) { direct } else { 0 };
                ancestry = Ancestry {
                    all: ancestry.all | all,
                    direct: ancestry.direct & !all | direct & !ancestry.all,
                    depth: ancestry.depth.max(depth + 1),
                };
            }
            graph.ancestries.push(ancestry);
        }
        graph
    }

    pub fn ancestry(&self, operand: Operand) -> Ancestry {
        operand.value().map_or_else(Ancestry::default, |value| self.ancestries[value.0])
    }

    /// Starts afresh on these inputs.
    pub fn load(&mut self, inputs: &[Strip]) {
        self.evaluated.drain(..).for_each(|value| self.strips[value.0] = None);
        self.strips.iter_mut().zip(inputs).for_each(|(strip, input)| *strip = Some(*input));
    }

    /// Changes one parameter.
    pub fn set(&mut self, param: Value, strip: Strip) {
        self.strips[param.0] = Some(strip);
        let changed = self.ancestries[param.0].all;
        self.evaluated.retain(|value| {
            let is_stale = self.ancestries[value.0].all & changed != 0;
            self.strips[value.0].take_if(|_| is_stale);
            !is_stale
        });
    }

    /// The bits of an operand. This recurses as deep as the operand is.
    pub fn get(&mut self, operand: Operand) -> Strip {
        let value = match operand {
            Operand::Constant(constant) => return [constant.elements()[0]; STRIP],
            Operand::Value(value) => value,
        };
        if let Some(strip) = self.strips[value.0] {
            return strip;
        }
        let instruction = &self.kernel.body[value.0 - self.kernel.params.len()];
        let strip = strip::apply(instruction.form, &self.operands(instruction));
        self.evaluated.push(value);
        *self.strips[value.0].insert(strip)
    }

    pub fn operands(&mut self, instruction: &Instruction) -> ArrayVec<Strip, 3> {
        instruction.operands.iter().map(|&operand| self.get(operand)).collect()
    }
}
