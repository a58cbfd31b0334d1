//! The exact judge: carries the set of legal values through a scalar kernel, for one lane.

use arrayvec::ArrayVec;
use itertools::Itertools;
use kernels::{Format, Instruction, Kernel, Op, Operand, Value, Via};
use smallvec::smallvec;

use crate::{
    Rules, Verdict, bounds,
    definite::Definite,
    member::{Member, Set, known},
    outcomes::{combinations, step, transposed},
    trace::slices,
};

/// The legal values of everything in a kernel.
pub struct Sets<'a> {
    kernel: &'a Kernel,
    rules: &'a Rules,
    sets: Vec<Set>,
}

impl<'a> Sets<'a> {
    /// The sets for one input, given the rules of the kernel and of `each` instruction.
    pub fn new(kernel: &'a Kernel, rules: &'a Rules, each: &[Rules], inputs: &[u64]) -> Self {
        Self::pinned(kernel, rules, each, inputs, &[])
    }

    /// The same, where some instructions are known to have given one member of their sets.
    pub fn pinned(
        kernel: &'a Kernel,
        rules: &'a Rules,
        each: &[Rules],
        inputs: &[u64],
        pins: &[(Value, Member)],
    ) -> Self {
        let mut sets = Self { kernel, rules, sets: inputs.iter().map(|&bits| known(bits)).collect() };
        for ((value, instruction), rules) in kernel.instructions().zip(each) {
            let set = match pins.iter().find(|pin| pin.0 == value) {
                Some(pin) => Some(smallvec![pin.1]),
                None => step(instruction.form, rules, &sets.operands(instruction)),
            };
            sets.sets.push(set);
        }
        sets
    }

    /// The same for the `wanted` instructions alone, which are in order and hold all that they read. Each comes with
    /// when its `preferred` value is the only legal one.
    pub fn only(
        kernel: &'a Kernel,
        rules: &'a Rules,
        each: &[Rules],
        wanted: &[(Value, Definite)],
        preferred: impl Fn(Value) -> u64,
    ) -> Self {
        let known = |value: Value| known(preferred(value));
        let params = (0..kernel.params.len()).map(Value).map(known);
        let mut sets = Self { kernel, rules, sets: params.pad_using(kernel.value_count(), |_| None).collect() };
        for &(value, definite) in wanted {
            let at = value.0 - kernel.params.len();
            let instruction = &kernel.body[at];
            let is_fixed = |input: Value| {
                sets.members(input) == Some(&[Member::known(preferred(input))]) && sets.estimate(input).is_none()
            };
            let operands = instruction.operands.iter().map(|&operand| match operand {
                Operand::Value(value) => (kernel.type_of(value).scalar, preferred(value)),
                Operand::Constant(constant) => (constant.ty().scalar, constant.elements()[0]),
            });
            let is_definite = instruction.inputs().all(is_fixed)
                && definite.holds((instruction.form.ty.scalar, preferred(value)), operands);
            sets.sets[value.0] =
                if is_definite { known(value) } else { step(instruction.form, &each[at], &sets.operands(instruction)) };
        }
        sets
    }

    fn operands(&self, instruction: &Instruction) -> ArrayVec<Set, 4> {
        let set = |operand: &Operand| match *operand {
            Operand::Constant(constant) => known(constant.elements()[0]),
            // A compiler may derive an estimate afresh for each use, in ways that no bound covers.
            Operand::Value(value) if self.estimate(value).is_some() || self.misleads_readers(value) => None,
            Operand::Value(value) => self.sets[value.0].clone(),
        };
        instruction.operands.iter().map(set).collect()
    }

    /// Whether `value` is a `contract` pair whose legal values differ in class or sign. That flag allows a rewrite, so
    /// LLVM may first fold a reader by what it knows of the unfused sum, and then give it the fused one.
    fn misleads_readers(&self, value: Value) -> bool {
        let is_pair = |step: &&Instruction| step.form.op == Op::Mad && step.via.contains(Via::ContractPair);
        let pair = self.kernel.definition(value).filter(is_pair).filter(|_| self.rules.language.llvm().is_some());
        let Some(format) = pair.and_then(|pair| pair.form.ty.scalar.format()) else { return false };
        let class = |&Member { bits, signalling, .. }: &Member| {
            let tests = [Format::is_negative, Format::is_zero, Format::is_subnormal, Format::is_infinite];
            (!signalling && !format.is_nan(bits)).then(|| tests.map(|test| test(format, bits)))
        };
        self.members(value).is_some_and(|members| !members.iter().map(class).all_equal())
    }

    pub fn members(&self, value: Value) -> Option<&[Member]> {
        self.sets[value.0].as_deref()
    }

    pub fn estimate(&self, value: Value) -> Option<&Instruction> {
        self.kernel.definition(value).filter(|instruction| self.rules.language.is_estimate(instruction.form))
    }

    /// The verdict on `bits` as the result `value`.
    pub fn verdict(&self, value: Value, bits: u64) -> Verdict {
        let Some(members) = &self.sets[value.0] else { return Verdict::Unjudged };
        let scalar = self.kernel.type_of(value).scalar;
        let matches = members.iter().filter(|member| member.contains(scalar, bits));
        let listed = matches.map(|member| Verdict::needing(member.needs)).min().unwrap_or(Verdict::Wrong);
        let Some(instruction) = self.estimate(value) else { return listed };
        let freedoms = self.rules.freedoms(instruction.form);
        let Some(operands) = combinations(instruction.form, self.rules, freedoms, &self.operands(instruction)) else {
            return Verdict::Unjudged;
        };
        let columns = transposed(&operands, |member| member.bits);
        let bounded = bounds::judge(instruction.form, self.rules, &slices(&columns), &vec![bits; operands.len()]);
        bounded.into_iter().map(|bounded| bounded.of_estimate(listed, self.rules)).min().unwrap_or(listed)
    }
}
