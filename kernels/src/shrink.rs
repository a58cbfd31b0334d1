//! The steps that make a kernel smaller or plainer. Whether a step keeps a failure is for the caller to find out.

use enumset::EnumSet;
use itertools::Itertools;

use crate::{Constant, Instruction, Kernel, Modifier, Op, Operand, Value, kernel::kept};

/// A kernel with one input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Example {
    /// The kernel.
    pub kernel: Kernel,
    /// A value for each parameter.
    pub inputs: Vec<Constant>,
}

impl Example {
    /// The example that returns only `result`, and has only what that needs.
    pub fn returning(&self, result: Value) -> Self {
        Self { kernel: Kernel { results: vec![result], ..self.kernel.clone() }, inputs: self.inputs.clone() }.pruned()
    }

    /// The example in which the instructions for `cut` have become parameters. `values` holds what each value was.
    pub fn cutting(&self, cut: &[Value], values: &[Constant]) -> Self {
        let old = &self.kernel;
        let renumber = |value: Value| match cut.iter().position(|&other| other == value) {
            Some(at) => Value(old.params.len() + at),
            None if value.0 < old.params.len() => value,
            None => Value(value.0 + cut.len()),
        };
        let inputs: Vec<_> = self.inputs.iter().copied().chain(cut.iter().map(|value| values[value.0])).collect();
        let kernel = Kernel {
            params: inputs.iter().map(Constant::ty).collect(),
            body: old.body.iter().map(|instruction| instruction.map_values(|value| renumber(value).into())).collect(),
            results: old.results.iter().copied().map(renumber).collect(),
            names: Vec::new(),
            ..old.clone()
        };
        Self { kernel, inputs }.pruned()
    }

    /// Each instruction with those that feed it from up to `depth` steps back, on the operands that they had.
    /// `values` holds what each value was.
    pub fn neighbourhoods(&self, depth: usize, values: &[Constant]) -> Vec<Self> {
        let feeders = |layer: &[Value]| {
            let inputs = layer.iter().filter_map(|&value| self.kernel.definition(value)).flat_map(Instruction::inputs);
            inputs.filter(|&input| self.kernel.definition(input).is_some()).sorted().dedup().collect_vec()
        };
        let around = |(value, _)| {
            let mut kept = vec![value];
            (0..depth).for_each(|_| kept.extend(feeders(&kept)));
            let cut = feeders(&kept).into_iter().filter(|input| !kept.contains(input)).collect_vec();
            Self { kernel: Kernel { results: vec![value], ..self.kernel.clone() }, inputs: self.inputs.clone() }
                .cutting(&cut, values)
        };
        self.kernel.instructions().map(around).collect()
    }

    /// The examples with fewer instructions or results, the smallest first. `values` holds what each value was.
    pub fn smaller(&self, values: &[Constant]) -> Vec<Self> {
        let kernel = &self.kernel;
        let mut steps = Vec::new();
        for (value, instruction) in kernel.instructions() {
            steps.push(self.returning(value));
            if !kernel.results.contains(&value) {
                steps.push(self.cutting(&[value], values));
                steps.extend(self.replacing(value, values[value.0].into()));
            }
            let same_type = instruction.inputs().filter(|&input| kernel.type_of(input) == instruction.form.ty);
            steps.extend(same_type.filter_map(|input| self.replacing(value, input.into())));
        }
        for dropped in 0..kernel.results.len() {
            let mut step = self.clone();
            step.kernel.results.remove(dropped);
            steps.extend((!step.kernel.results.is_empty()).then(|| step.pruned()));
        }
        let size = |example: &Self| (example.kernel.body.len(), example.kernel.results.len());
        steps.retain(|step| size(step) < size(self));
        steps.sort_by_key(size);
        steps
    }

    /// The examples with as many instructions, but with a vector, lowering choice, modifier or literal less.
    pub fn plainer(&self) -> Vec<Self> {
        let mut steps: Vec<_> = (0..crate::Type::MAX_LEN).filter_map(|element| self.on_element(element)).collect();
        let mut changed = |change: &dyn Fn(&mut Kernel)| {
            let mut step = self.clone();
            change(&mut step.kernel);
            if step != *self && step.kernel.body.iter().all(|instruction| instruction.form.check().is_ok()) {
                steps.push(step);
            }
        };
        changed(&|kernel| kernel.body.iter_mut().for_each(|instruction| instruction.via.clear()));
        changed(&|kernel| {
            kernel.ftz.clear();
            kernel.body.iter_mut().for_each(|instruction| instruction.form.modifiers -= Modifier::FTZ);
        });
        for (at, instruction) in self.kernel.body.iter().enumerate() {
            for rule in instruction.via {
                changed(&|kernel| kernel.body[at].via -= rule);
            }
            let singly = (instruction.form.modifiers - Modifier::FTZ).iter().map(EnumSet::only);
            for modifiers in singly.chain([Modifier::FTZ]) {
                changed(&|kernel| kernel.body[at].form = instruction.form.without(modifiers).under_ftz(&kernel.ftz));
            }
        }
        for (at, instruction) in self.kernel.body.iter().enumerate() {
            let literals = instruction.operands.iter().enumerate().filter_map(|(position, operand)| match operand {
                Operand::Constant(constant) => Some((position, *constant)),
                Operand::Value(_) => None,
            });
            steps.extend(literals.map(|(position, constant)| self.passing(at, position, constant)));
        }
        steps
    }

    /// The example in which one literal operand has become a parameter.
    fn passing(&self, instruction: usize, position: usize, constant: Constant) -> Self {
        let new = Value(self.inputs.len());
        let renumber = |value: Value| Value(value.0 + usize::from(value >= new));
        let mut step = self.clone();
        step.kernel.body.iter_mut().for_each(|step| *step = step.map_values(|value| renumber(value).into()));
        step.kernel.results.iter_mut().for_each(|result| *result = renumber(*result));
        step.kernel.body[instruction].operands[position] = new.into();
        step.kernel.params.push(constant.ty());
        step.kernel.names.clear();
        step.inputs.push(constant);
        step
    }

    /// The example that reads `replacement` wherever it read `value`, if the language can say that.
    fn replacing(&self, value: Value, replacement: Operand) -> Option<Self> {
        let replace = |other: Value| if other == value { replacement } else { other.into() };
        let body: Vec<_> = self.kernel.body.iter().map(|instruction| instruction.map_values(replace)).collect();
        let results = self.kernel.results.iter().map(|&result| replace(result).value()).collect::<Option<_>>()?;
        // These take their source type from a named operand.
        let is_untyped = |step: &Instruction| {
            let needs_name =
                matches!(step.form.op, Op::Extract(_) | Op::Select) && step.form.source.len != step.form.ty.len;
            needs_name && step.operands[0].value().is_none()
        };
        let kernel = Kernel { body, results, ..self.kernel.clone() };
        (!kernel.body.iter().any(is_untyped)).then(|| Self { kernel, inputs: self.inputs.clone() }.pruned())
    }

    /// The scalar example that follows one element, if the kernel has vectors and treats their elements alike.
    fn on_element(&self, element: u8) -> Option<Self> {
        let body = &self.kernel.body;
        if !body.iter().all(|step| step.form.is_elementwise())
            || !body.iter().any(|step| step.form.ty.len > element.max(1))
        {
            return None;
        }
        let pick = |constant: &Constant| {
            let elements = constant.elements();
            Constant::splat(constant.ty().scalar, *elements.get(usize::from(element)).unwrap_or(&elements[0]))
        };
        let mut step = self.clone();
        step.inputs = self.inputs.iter().map(pick).collect();
        step.kernel.params = step.inputs.iter().map(Constant::ty).collect();
        for instruction in &mut step.kernel.body {
            instruction.form = instruction.form.with_len(1);
            for operand in &mut instruction.operands {
                if let Operand::Constant(constant) = operand {
                    *constant = pick(constant);
                }
            }
        }
        Some(step)
    }

    fn pruned(&self) -> Self {
        let live = self.kernel.live();
        Self { kernel: self.kernel.retain(&live), inputs: kept(&self.inputs, &live) }
    }
}
