//! A kernel that is being drawn: its parameters come as they are needed, and its latest steps can be taken back.

use arrayvec::ArrayVec;
use kernels::{Form, Format, Instruction, Kernel, Op, Operand, Scalar, Type, Value};

use super::probe::Probe;

/// How far back an operand may be, so that drawing takes linear time.
const REACH: usize = 48;

/// A parameter or an instruction.
struct Node {
    ty: Type,
    /// `None` for a parameter. Operands are numbered as nodes.
    instruction: Option<Instruction>,
    probe: Probe,
    /// How many instructions show its value. If none does, it is returned.
    readers: usize,
    /// Whether its result says little of its operands, which must then be seen in some other way.
    is_opaque: bool,
    /// Whether nothing may read it.
    is_leaf: bool,
}

/// How much a draft holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    nodes: usize,
    pub params: usize,
    pub results: usize,
}

#[derive(Default)]
pub struct Draft {
    nodes: Vec<Node>,
    params: Vec<Value>,
    results: usize,
}

impl Draft {
    pub fn size(&self) -> Size {
        Size { nodes: self.nodes.len(), params: self.params.len(), results: self.results }
    }

    pub fn instructions(&self) -> usize {
        self.nodes.len() - self.params.len()
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.nodes[value.0].ty,
            Operand::Constant(constant) => constant.ty(),
        }
    }

    pub fn is_leaf(&self, value: Value) -> bool {
        self.nodes[value.0].is_leaf
    }

    pub fn operands_of(&self, value: Value) -> impl Iterator<Item = Operand> {
        self.nodes[value.0].instruction.iter().flat_map(|instruction| instruction.operands.iter().copied())
    }

    pub fn params_of(&self, ty: Type) -> Vec<Value> {
        self.params.iter().rev().take(REACH).copied().filter(|param| self.nodes[param.0].ty == ty).collect()
    }

    pub fn computed_of(&self, ty: Type) -> Vec<Value> {
        self.readable(|node| node.ty == ty)
    }

    /// The ends of chains, of the `wanted` types.
    pub fn unread(&self, wanted: impl Fn(Type) -> bool) -> Vec<Value> {
        self.readable(|node| node.readers == 0 && wanted(node.ty))
    }

    fn readable(&self, wanted: impl Fn(&Node) -> bool) -> Vec<Value> {
        let latest = self.nodes.iter().enumerate().rev().take(REACH);
        let readable = latest.filter(|(_, node)| node.instruction.is_some() && !node.is_leaf);
        readable.filter(|(_, node)| wanted(node)).map(|(at, _)| Value(at)).collect()
    }

    pub fn add_param(&mut self, ty: Type) -> Value {
        let (value, probe) = (Value(self.nodes.len()), Probe::of_param(ty.scalar, self.params.len()));
        self.nodes.push(Node { ty, instruction: None, probe, readers: 1, is_opaque: false, is_leaf: false });
        self.params.push(value);
        value
    }

    /// Adds an instruction. A leaf, or one that is mostly NaN or constant, leaves its operands as ends of chains.
    pub fn push(&mut self, form: Form, operands: ArrayVec<Operand, 4>, is_leaf: bool) -> Value {
        let probe_of = |operand: &Operand| match operand {
            Operand::Value(value) => self.nodes[value.0].probe,
            Operand::Constant(constant) => Probe::of_literal(constant),
        };
        let probes: ArrayVec<_, 4> = operands.iter().map(probe_of).collect();
        let probe = Probe::of_instruction(form, &probes);
        let is_leaf = is_leaf || probe.is_drowned();
        let is_opaque = is_leaf || probe.has_collapsed(&probes);
        let instruction = Instruction::new(form, operands);
        for input in instruction.inputs().filter(|_| !is_opaque) {
            self.results -= usize::from(self.nodes[input.0].readers == 0);
            self.nodes[input.0].readers += 1;
        }
        self.nodes.push(Node { ty: form.ty, instruction: Some(instruction), probe, readers: 0, is_opaque, is_leaf });
        self.results += 1;
        Value(self.nodes.len() - 1)
    }

    /// Takes back what was added since it had this size.
    pub fn shrink_to(&mut self, size: Size) {
        for node in self.nodes.split_off(size.nodes).iter().filter(|node| !node.is_opaque) {
            let inputs = node.instruction.iter().flat_map(Instruction::inputs);
            inputs.filter(|input| input.0 < size.nodes).for_each(|input| self.nodes[input.0].readers -= 1);
        }
        self.params.truncate(size.params);
        self.results = size.results;
    }

    /// The floats that are read, but only by operations that drop most of their bits.
    pub fn hidden(&self) -> Vec<Value> {
        let mut is_shown = vec![false; self.nodes.len()];
        for instruction in self.nodes.iter().filter_map(|node| node.instruction.as_ref()) {
            let Form { op, ty, source, .. } = instruction.form;
            let narrows = op != Op::Select && ty.scalar.bits() < source.scalar.bits();
            if !(narrows || op.is_integral() || op == Op::Cvt && !ty.scalar.is_float()) {
                let shown = if op == Op::Copysign { &instruction.operands[..1] } else { &instruction.operands };
                shown.iter().filter_map(Operand::value).for_each(|input| is_shown[input.0] = true);
            }
        }
        let is_read_float = |node: &Node| node.instruction.is_some() && node.readers > 0 && node.ty.scalar.is_float();
        (0..self.nodes.len()).filter(|&at| !is_shown[at] && is_read_float(&self.nodes[at])).map(Value).collect()
    }

    /// Returns a value although it is read.
    pub fn reveal(&mut self, value: Value) {
        self.nodes[value.0].readers = 0;
        self.results += 1;
    }

    /// Moves the parameters to the front, and declares those of the `flushed` formats that occur.
    pub fn finish(self, flushed: &[Format]) -> Kernel {
        let mut kernel = Kernel::default();
        let mut numbers = vec![Value(0); self.nodes.len()];
        for param in &self.params {
            numbers[param.0] = Value(kernel.params.len());
            kernel.params.push(self.nodes[param.0].ty);
        }
        for (at, node) in self.nodes.iter().enumerate() {
            if let Some(instruction) = &node.instruction {
                numbers[at] = kernel.push(instruction.map_values(|value| numbers[value.0].into()));
                kernel.results.extend((node.readers == 0).then_some(numbers[at]));
            }
        }
        let types = || kernel.body.iter().flat_map(|step| [step.form.ty.scalar, step.form.source.scalar]);
        let ftz = flushed.iter().copied().filter(|&format| types().any(|ty| ty == Scalar::Float(format))).collect();
        // An idiom need not read the parameter that it went on from.
        Kernel { ftz, ..kernel.retain(&kernel.live()) }
    }
}
