//! The fast path's evaluator: one legal execution of a scalar kernel, over columns.

use std::borrow::Cow;

use arrayvec::ArrayVec;
use itertools::Itertools;
use kernels::{Columns, Form, Format, Instruction, Kernel, Operand, Value};

use crate::{
    Freedom, Rules,
    compute::compute,
    habit::{Habit, NanHabit, rewrite_nans},
    lanes::column,
};

/// An execution that is yet to be made.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub kernel: &'a Kernel,
    pub rules: &'a Rules,
    /// One for each instruction.
    pub habits: &'a [Habit],
    pub inputs: &'a Columns,
}

/// The values of one execution.
pub struct Trace<'a> {
    pub run: Run<'a>,
    values: Vec<Cow<'a, [u64]>>,
}

impl<'a> Run<'a> {
    fn start(self) -> Trace<'a> {
        let mut values = Vec::with_capacity(self.kernel.value_count());
        values.extend(self.inputs.columns().iter().map(|column| Cow::from(&column[..])));
        Trace { run: self, values }
    }

    /// Keeps every value.
    pub fn trace(self) -> Trace<'a> {
        let mut trace = self.start();
        (0..self.kernel.body.len()).for_each(|at| trace.step(at));
        trace
    }

    /// Keeps a value only until its last use, so that a long kernel stays in the cache.
    ///
    /// While a value's operands are at hand, `note` says something of it, from the notes on them and from whether any
    /// instruction reads it. If it is a result, `output` then makes what is returned for its column.
    pub fn stream<N: Default, T>(
        self,
        mut note: impl FnMut(&Trace, Value, &[N], bool) -> N,
        mut output: impl FnMut(&Trace, Value, &[N], usize) -> T,
    ) -> Vec<T> {
        let (kernel, last_uses) = (self.kernel, last_uses(self.kernel));
        let (mut trace, mut notes, mut outputs) = (self.start(), Vec::with_capacity(last_uses.len()), Vec::new());
        let mut results = kernel.results.iter().copied().zip(0..).sorted().peekable();
        for value in (0..kernel.value_count()).map(Value) {
            if let Some(at) = value.0.checked_sub(kernel.params.len()) {
                trace.step(at);
            }
            notes.push(note(&trace, value, &notes, last_uses[value.0] != value));
            while let Some((_, column)) = results.next_if(|result| result.0 == value) {
                outputs.push((column, output(&trace, value, &notes, column)));
            }
            let used = kernel.definition(value).into_iter().flat_map(Instruction::inputs).chain([value]);
            for spent in used.filter(|used| last_uses[used.0] == value) {
                (trace.values[spent.0], notes[spent.0]) = Default::default();
            }
        }
        outputs.into_iter().sorted_by_key(|output| output.0).map(|output| output.1).collect()
    }

    pub fn results(self) -> Columns {
        let columns = self.stream(|_, _, _, _| (), |trace, result, _, _| trace.bits(result).into_owned());
        Columns::new(self.inputs.lanes(), columns)
    }
}

impl Trace<'_> {
    fn step(&mut self, at: usize) {
        self.values.push(self.compute(at, self.run.habits[at]).into());
    }

    fn compute(&self, at: usize, habit: Habit) -> Vec<u64> {
        let (instruction, rules) = (&self.run.kernel.body[at], self.run.rules);
        let form = instruction.form;
        let as_run = if habit.flushes { form.with(rules.optional_flushing(form)) } else { form };
        self.with_operands(instruction, |operands| {
            column(self.lanes(), |out| {
                compute(as_run, rules.language, habit.choice, operands, out);
                if habit.nan != NanHabit::Preferred && form.is_arithmetic() {
                    rewrite_nans(form, habit.nan, operands, out);
                }
            })
        })
    }

    /// Whether the instruction `at` gives something else if it settles `freedom` the other way.
    pub fn depends_on(&self, at: usize, freedom: Freedom) -> bool {
        let mut habit = self.run.habits[at];
        habit.choice.taken ^= freedom;
        self.compute(at, habit) != *self.values[self.run.kernel.params.len() + at]
    }

    pub fn lanes(&self) -> usize {
        self.run.inputs.lanes()
    }

    pub fn bits(&self, operand: impl Into<Operand>) -> Cow<'_, [u64]> {
        match operand.into() {
            Operand::Value(value) => Cow::from(&self.values[value.0][..]),
            Operand::Constant(constant) => vec![constant.elements()[0]; self.lanes()].into(),
        }
    }

    pub fn with_operands<T>(&self, instruction: &Instruction, f: impl FnOnce(&[&[u64]]) -> T) -> T {
        let columns: ArrayVec<_, 4> = instruction.operands.iter().map(|&operand| self.bits(operand)).collect();
        f(&slices(&columns))
    }
}

/// For each value, the last instruction that reads it, or else itself.
pub fn last_uses(kernel: &Kernel) -> Vec<Value> {
    let mut last = (0..kernel.value_count()).map(Value).collect_vec();
    for (value, instruction) in kernel.instructions() {
        instruction.inputs().for_each(|input| last[input.0] = value);
    }
    last
}

pub fn slices<T: AsRef<[u64]>>(columns: &[T]) -> ArrayVec<&[u64], 4> {
    columns.iter().map(AsRef::as_ref).collect()
}

/// The format and position of each float operand.
pub fn float_operands(form: Form) -> impl DoubleEndedIterator<Item = (Format, usize)> {
    form.operand_types().into_iter().enumerate().filter_map(|(at, ty)| Some((ty.scalar.format()?, at)))
}
