//! Random kernels, valid by construction.

use kernels::{Constant, Form, Instruction, Kernel, Op, Operand, Scalar, Type, Value};

use crate::{Entropy, Mix, values};

/// Draws a kernel of `length` instructions, or of 1 to about 100. Every instruction reaches a result.
pub fn random_kernel(mix: &Mix, length: Option<usize>, entropy: &mut Entropy) -> Kernel {
    let length = length.unwrap_or_else(|| {
        let longest = entropy.pick(&[2, 4, 8, 8, 16, 16, 16, 32, 32, 100]);
        1 + entropy.below(longest)
    });
    let mut draft = Draft { mix, entropy, nodes: Vec::new(), instructions: 0 };
    while draft.instructions < length && draft.extend().is_some() {}
    draft.finish()
}

/// A value of a kernel whose parameters are still being added.
struct Node {
    ty: Type,
    /// `None` for a parameter. Operands are numbered as nodes.
    instruction: Option<Instruction>,
    is_read: bool,
    /// Whether it is returned, and read by nothing.
    is_leaf: bool,
}

struct Draft<'a, 'e> {
    mix: &'a Mix<'a>,
    entropy: &'a mut Entropy<'e>,
    nodes: Vec<Node>,
    instructions: usize,
}

impl Draft<'_, '_> {
    /// Adds one instruction, most often one that reads a value which nothing has read yet.
    fn extend(&mut self) -> Option<()> {
        let unread = self.candidates(|node| !node.is_read);
        // A few chains side by side give later instructions computed operands on both sides.
        let continued =
            (!unread.is_empty() && !self.entropy.one_in(1 + 2 * unread.len())).then(|| self.entropy.pick(&unread));
        let step = continued.and_then(|value| {
            let ty = self.nodes[value.0].ty;
            Some((self.regrouping(ty).or_else(|| self.mix.reader(ty, self.entropy))?, value))
        });
        let (form, first) = match step {
            Some(step) => step,
            None => {
                let ty = self.mix.start(self.entropy)?;
                (self.mix.reader(ty, self.entropy)?, self.value(ty))
            }
        };
        let types = form.operand_types();
        let positions: Vec<_> = (0..types.len()).filter(|&at| types[at] == self.nodes[first.0].ty).collect();
        let position = self.entropy.pick(&positions);
        self.nodes[first.0].is_read = true;
        let operands: Vec<_> = (0..types.len())
            .map(|at| if at == position { first.into() } else { self.operand(form, types[at], first) })
            .collect();
        let instruction = Some(Instruction::new(form, operands));
        self.nodes.push(Node { ty: form.ty, instruction, is_read: false, is_leaf: self.mix.is_leaf(form) });
        self.instructions += 1;
        Some(())
    }

    /// Now and then, a form that turns a value of type `ty` into one with another number of elements.
    fn regrouping(&mut self, ty: Type) -> Option<Form> {
        if self.mix.lens.len() == 1 || !self.entropy.one_in(6) {
            return None;
        }
        let len = self.entropy.pick(&self.mix.lens);
        let form = if self.entropy.one_in(3) {
            let scalars: Vec<_> = Scalar::all().filter(|scalar| scalar.times(len).bits() == ty.bits()).collect();
            let scalar = scalars.get(self.entropy.below(scalars.len()))?;
            Form::new(Op::Bitcast, scalar.times(len)).from(ty)
        } else if ty.is_vector() {
            Form::new(Op::Extract(self.entropy.below(ty.elements()) as u8), ty.scalar).from(ty)
        } else {
            Form::new(Op::Pack, ty.scalar.times(len))
        };
        (form.ty.len != ty.len && self.mix.menu.admits_move(form)).then_some(form)
    }

    /// Another operand of an instruction that reads `first`.
    fn operand(&mut self, form: Form, ty: Type, first: Value) -> Operand {
        if ty.scalar != Scalar::Bool && self.entropy.one_in(self.mix.literal_rarity) {
            let splat = (!self.entropy.one_in(4)).then(|| values::literal(form, ty.scalar, self.entropy));
            return Constant::from_fn(ty, |_| splat.unwrap_or_else(|| values::literal(form, ty.scalar, self.entropy)))
                .into();
        }
        // Compilers match on an operand that comes round again, as in `select(a < b, a, b)`.
        let definition =
            self.nodes[first.0].instruction.iter().flat_map(|instruction| instruction.operands.iter().copied());
        let is_fitting = |operand: &Operand| {
            operand.value().map_or_else(
                || matches!(operand, Operand::Constant(constant) if constant.ty() == ty),
                |value| self.nodes[value.0].ty == ty,
            )
        };
        let nearby: Vec<_> = definition.chain([first.into()]).filter(is_fitting).collect();
        if !nearby.is_empty() && self.entropy.one_in(if form.op == Op::Select { 2 } else { 8 }) {
            return self.entropy.pick(&nearby);
        }
        let unread = self.candidates(|node| !node.is_read && node.ty == ty);
        let value =
            if unread.is_empty() || self.entropy.one_in(3) { self.value(ty) } else { self.entropy.pick(&unread) };
        self.nodes[value.0].is_read = true;
        value.into()
    }

    /// Any value of a type, or a new parameter. Each parameter costs a load, so they get rarer as they come.
    fn value(&mut self, ty: Type) -> Value {
        let known = self.candidates(|node| node.ty == ty);
        let params: Vec<_> = known.iter().copied().filter(|value| self.nodes[value.0].instruction.is_none()).collect();
        if known.is_empty()
            || params.len() < 2 && !self.entropy.one_in(4)
            || self.entropy.one_in(1 + params.len().pow(2))
        {
            self.nodes.push(Node { ty, instruction: None, is_read: true, is_leaf: false });
            return Value(self.nodes.len() - 1);
        }
        let from_params = !params.is_empty() && self.entropy.one_in(2);
        self.entropy.pick(if from_params { &params } else { &known })
    }

    /// The values that may be read and pass `wanted`, among the latest, so that drawing takes linear time.
    fn candidates(&self, wanted: impl Fn(&Node) -> bool) -> Vec<Value> {
        const REACH: usize = 64;
        let latest = self.nodes.iter().enumerate().rev().take(REACH);
        latest.filter(|(_, node)| !node.is_leaf && wanted(node)).map(|(at, _)| Value(at)).collect()
    }

    /// Moves the parameters to the front, and returns what nothing reads.
    fn finish(self) -> Kernel {
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&at| self.nodes[at].instruction.is_some());
        let mut numbers = vec![Value(0); order.len()];
        order.iter().enumerate().for_each(|(number, &at)| numbers[at] = Value(number));
        let mut kernel = Kernel { ftz: self.mix.ftz.clone(), ..Kernel::default() };
        for node in order.into_iter().map(|at| &self.nodes[at]) {
            match &node.instruction {
                None => kernel.params.push(node.ty),
                Some(instruction) => {
                    let value = kernel.push(instruction.map_values(|value| numbers[value.0].into()));
                    kernel.results.extend((!node.is_read).then_some(value));
                }
            }
        }
        let involves = |format: &_| {
            kernel
                .body
                .iter()
                .any(|step| [step.form.ty, step.form.source].iter().any(|ty| ty.scalar == Scalar::Float(*format)))
        };
        let ftz = kernel.ftz.iter().copied().filter(involves).collect();
        Kernel { ftz, ..kernel }
    }
}
