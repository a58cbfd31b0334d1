//! The steps that make a kernel smaller or plainer. Whether a step keeps a failure is for the caller to find out.

use enumset::EnumSet;
use itertools::Itertools;

use crate::{Constant, Instruction, Kernel, Modifier, Op, Operand, Type, Value};

/// A kernel with one input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Example {
    /// The kernel.
    pub kernel: Kernel,
    /// A value for each parameter.
    pub inputs: Vec<Constant>,
}

/// What a step does to the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// They are the same, if the values that the step was given are those that were computed.
    Same,
    /// They are the same, unless a modifier that mattered went.
    Plainer,
    /// One of the values that they came from is returned in their place.
    Earlier,
    /// They are of another calculation.
    Other,
}

/// Some of a kernel's instructions, as a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The kernel. Equal calculations give equal kernels, wherever they stood.
    pub kernel: Kernel,
    /// The value of the whole that each parameter stands for.
    pub sources: Vec<Value>,
}

impl Kernel {
    /// The instructions that `results` depend on, in order, without looking behind a value that is not a `member`.
    pub fn slice(&self, results: &[Value], is_member: impl Fn(Value) -> bool) -> Vec<Value> {
        let (mut open, mut found) = (results.to_vec(), std::collections::BTreeSet::new());
        while let Some(value) = open.pop() {
            if let Some(instruction) = self.definition(value).filter(|_| is_member(value) && found.insert(value)) {
                open.extend(instruction.inputs());
            }
        }
        found.into_iter().collect()
    }

    /// The kernel as a compiler sees it: each value that depends on no parameter is read as the literal `value_of` it.
    pub fn with_constants_folded(&self, value_of: impl Fn(Value) -> Constant) -> Self {
        let (mut folded, mut is_constant) = (self.clone(), vec![false; self.params.len()]);
        for instruction in &mut folded.body {
            is_constant.push(instruction.inputs().all(|input| is_constant[input.0]));
            let step = instruction
                .map_values(|value| if is_constant[value.0] { value_of(value).into() } else { value.into() });
            if !is_untyped(&step) {
                *instruction = step;
            }
        }
        folded
    }

    /// The piece that computes `results` by the instructions that are members. Every other value is a parameter.
    pub fn piece(&self, results: &[Value], is_member: impl Fn(Value) -> bool) -> Piece {
        let members = self.slice(results, is_member);
        let body = members.iter().filter_map(|&value| self.definition(value)).collect_vec();
        let read = body.iter().flat_map(|instruction| instruction.inputs()).chain(results.iter().copied());
        let sources = read.filter(|value| members.binary_search(value).is_err()).unique().collect_vec();
        let renumber = |value: Value| match members.binary_search(&value) {
            Ok(at) => Value(sources.len() + at),
            Err(_) => Value(sources.iter().take_while(|&&source| source != value).count()),
        };
        let kernel = Self {
            name: "reduced".to_owned(),
            params: sources.iter().map(|&source| self.type_of(source)).collect(),
            ftz: self.ftz.clone(),
            body: body.iter().map(|instruction| instruction.map_values(|value| renumber(value).into())).collect(),
            results: results.iter().copied().map(renumber).collect(),
            names: Vec::new(),
        };
        Piece { kernel, sources }
    }

    /// The piece that is one instruction.
    pub fn single(&self, value: Value) -> Piece {
        self.piece(&[value], |member| member == value)
    }
}

impl Example {
    /// The same calculation, with only what its results need, and with its values numbered afresh.
    pub fn tidied(&self) -> Self {
        self.piece(&self.kernel.results, |_| true, &self.inputs)
    }

    /// The same example under another name.
    pub fn named(mut self, name: &str) -> Self {
        name.clone_into(&mut self.kernel.name);
        self
    }

    fn piece(&self, results: &[Value], is_member: impl Fn(Value) -> bool, values: &[Constant]) -> Self {
        let Piece { kernel, sources } = self.kernel.piece(results, is_member);
        Self { kernel, inputs: sources.iter().map(|source| values[source.0]).collect() }
    }

    /// The examples with fewer instructions or results, the boldest first. `values` holds what each value was.
    pub fn smaller<'a>(&'a self, values: &'a [Constant]) -> impl Iterator<Item = (Effect, Self)> + 'a {
        let (kernel, results) = (&self.kernel, &self.kernel.results);
        let returning = move |results: &[Value]| (Effect::Earlier, self.piece(results, |_| true, values));
        let fewer_results = spans(0..results.len())
            .map(move |span| [&results[..span.start], &results[span.end..]].concat())
            .map(move |kept| returning(&kept));
        // A result may be needed only as a second use of something that it comes from.
        let stepping_back = results.iter().enumerate().filter(|_| results.len() > 1).flat_map(move |(at, &result)| {
            let feeders = kernel.definition(result).into_iter().flat_map(Instruction::inputs);
            let computed = feeders.filter(|&feeder| kernel.definition(feeder).is_some() && !results.contains(&feeder));
            computed.map(move |feeder| returning(&[&results[..at], &[feeder], &results[at + 1..]].concat()))
        });
        let cut = spans(kernel.params.len()..kernel.value_count()).flat_map(move |span| {
            let without = self.piece(results, |value| !span.contains(&value.0), values);
            [returning(&[Value(span.end - 1)]), (Effect::Same, without)]
        });
        let replaced = kernel.instructions().flat_map(move |(value, instruction)| {
            let same_type = instruction.inputs().filter(move |&input| kernel.type_of(input) == instruction.form.ty);
            let bypasses = same_type.map(|input| (Effect::Other, input.into()));
            let replacements = [(Effect::Same, values[value.0].into())].into_iter().chain(bypasses);
            replacements.filter_map(move |(effect, operand)| Some((effect, self.replacing(value, operand)?)))
        });
        let size = |example: &Self| (example.kernel.body.len(), example.kernel.results.len());
        let steps = fewer_results.chain(cut).chain(stepping_back).chain(replaced);
        steps.filter(move |(_, step)| size(step) < size(self) && !step.kernel.results.is_empty())
    }

    /// The examples with as many instructions, but fewer vectors, lowering choices, modifiers, literals or shared
    /// parameters, the boldest first. Of a vector, it is `element` that matters.
    pub fn plainer(&self, element: usize) -> Vec<Self> {
        type Change<'a> = &'a dyn Fn(&Example) -> Option<Example>;
        let changes: [Change; 5] = [
            &|example| example.on_element(element),
            &|example| example.changed(|kernel| kernel.body.iter_mut().for_each(|step| step.via.clear())),
            &|example| example.changed(|kernel| kernel.body.iter_mut().for_each(drop_optional_modifiers)),
            &|example| example.changed(drop_flushing),
            &|example| Some(example.passing(|_, _| true)),
        ];
        let mut steps = vec![self.clone()];
        for change in changes.into_iter().rev() {
            let changed = steps.iter().filter_map(|step| change(step).filter(|changed| changed != step)).collect_vec();
            steps.splice(0..0, changed);
        }
        for (at, instruction) in self.kernel.body.iter().enumerate() {
            steps.extend(instruction.via.iter().filter_map(|rule| self.changed(|kernel| kernel.body[at].via -= rule)));
            let singly = (instruction.form.modifiers - Modifier::FTZ).iter().map(EnumSet::only);
            steps.extend(singly.chain([Modifier::FTZ]).filter_map(|modifiers| {
                self.changed(|kernel| kernel.body[at].form = instruction.form.without(modifiers).under_ftz(&kernel.ftz))
            }));
            let positions = 0..instruction.operands.len();
            steps.extend(positions.map(|position| self.passing(|step, operand| (step, operand) == (at, position))));
        }
        steps.extend((0..self.kernel.ftz.len()).filter_map(|at| self.changed(|kernel| drop_flushing_of(kernel, at))));
        steps.into_iter().filter(|step| step != self).unique().collect()
    }

    /// The example after `change`, if the language has its forms.
    fn changed(&self, change: impl FnOnce(&mut Kernel)) -> Option<Self> {
        let mut step = self.clone();
        change(&mut step.kernel);
        step.kernel.body.iter().all(|instruction| instruction.form.check().is_ok()).then_some(step)
    }

    /// The example in which each chosen literal, and each chosen later use of a parameter, has a parameter of its own.
    fn passing(&self, is_chosen: impl Fn(usize, usize) -> bool) -> Self {
        let (old, mut is_used) = (self.inputs.len(), vec![false; self.inputs.len()]);
        let mut passed = Vec::new();
        for (at, instruction) in self.kernel.body.iter().enumerate() {
            for (position, operand) in instruction.operands.iter().enumerate() {
                let constant = match *operand {
                    Operand::Constant(constant) => constant,
                    Operand::Value(Value(at)) if at < old && std::mem::replace(&mut is_used[at], true) => {
                        self.inputs[at]
                    }
                    Operand::Value(_) => continue,
                };
                passed.extend(is_chosen(at, position).then_some((at, position, constant)));
            }
        }
        if passed.is_empty() {
            return self.clone();
        }
        let renumber = |value: Value| Value(value.0 + if value.0 < old { 0 } else { passed.len() });
        let mut step = self.clone();
        step.kernel.body.iter_mut().for_each(|step| *step = step.map_values(|value| renumber(value).into()));
        step.kernel.results.iter_mut().for_each(|result| *result = renumber(*result));
        for &(at, position, constant) in &passed {
            step.kernel.body[at].operands[position] = Value(step.inputs.len()).into();
            step.kernel.params.push(constant.ty());
            step.inputs.push(constant);
        }
        step.tidied()
    }

    /// The example that reads `replacement` wherever it read `value`, if the language can say that.
    fn replacing(&self, value: Value, replacement: Operand) -> Option<Self> {
        let replace = |other: Value| if other == value { replacement } else { other.into() };
        let body: Vec<_> = self.kernel.body.iter().map(|instruction| instruction.map_values(replace)).collect();
        let results = self.kernel.results.iter().map(|&result| replace(result).value()).collect::<Option<_>>()?;
        let kernel = Kernel { body, results, ..self.kernel.clone() };
        (!kernel.body.iter().any(is_untyped)).then(|| Self { kernel, inputs: self.inputs.clone() }.tidied())
    }

    /// The scalar example that follows one element, if the kernel treats the elements of its vectors alike.
    fn on_element(&self, element: usize) -> Option<Self> {
        self.kernel.body.iter().all(|step| step.form.is_elementwise()).then_some(())?;
        let pick = |constant: &Constant| {
            let elements = constant.elements();
            Constant::splat(constant.ty().scalar, *elements.get(element).unwrap_or(&elements[0]))
        };
        let mut step = self.clone();
        step.inputs = self.inputs.iter().map(pick).collect();
        step.kernel.params = step.inputs.iter().map(Constant::ty).collect::<Vec<Type>>();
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
}

/// The halves of a range, then its quarters, and so on down to single numbers.
pub fn spans(range: std::ops::Range<usize>) -> impl Iterator<Item = std::ops::Range<usize>> {
    let lengths =
        std::iter::successors(Some(range.len().div_ceil(2).max(1)), |&length| (length > 1).then(|| length.div_ceil(2)));
    lengths.flat_map(move |length| {
        let end = range.end;
        range.clone().step_by(length).map(move |start| start..end.min(start + length))
    })
}

/// Whether the instruction lacks the named operand that its source type is taken from.
fn is_untyped(step: &Instruction) -> bool {
    let needs_name = matches!(step.form.op, Op::Extract(_) | Op::Select) && step.form.source.len != step.form.ty.len;
    needs_name && step.operands[0].value().is_none()
}

fn drop_optional_modifiers(instruction: &mut Instruction) {
    let kept = if instruction.form.op.is_transcendental() { Modifier::LOOSE } else { EnumSet::new() };
    instruction.form.modifiers &= kept | Modifier::FTZ;
}

fn drop_flushing(kernel: &mut Kernel) {
    kernel.ftz.clear();
    kernel.body.iter_mut().for_each(|instruction| instruction.form.modifiers -= Modifier::FTZ);
}

fn drop_flushing_of(kernel: &mut Kernel, format: usize) {
    let before = kernel.ftz.clone();
    kernel.ftz.remove(format);
    for instruction in &mut kernel.body {
        let unflushed = instruction.form.without(Modifier::FTZ);
        if unflushed.under_ftz(&before) == instruction.form {
            instruction.form = unflushed.under_ftz(&kernel.ftz);
        }
    }
}
