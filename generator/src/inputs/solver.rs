//! Gives an instruction hard operands, by solving backwards through the instructions that feed it.

use std::array;

use arrayvec::ArrayVec;
use kernels::{Form, Instruction, Kernel, Modifier, Op, Operand, Scalar, Value};

use super::{
    aim::{Aim, Goal},
    graph::{Graph, Params},
};
use crate::{
    dice::Dice,
    palette::{Palette, Temper},
    strip::{self, STRIP, Strip, apply},
    values,
};

/// Deeper instructions are not aimed at: too little of the aim survives, and the work must stay bounded.
const MAX_DEPTH: usize = 24;

/// Solves for the inputs of a scalar kernel.
pub struct Solver<'a> {
    kernel: &'a Kernel,
    graph: Graph<'a>,
    /// The instructions to aim at, each as many times as it deserves.
    targets: Vec<&'a Instruction>,
}

/// How many strips an instruction gets, beside the others.
fn merit(form: Form) -> usize {
    match form.op {
        Op::Bitcast | Op::Select => 0,
        Op::Cvt if form.source.scalar != Scalar::Bool && form.is_arithmetic() => 3,
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Sqrt if form.is_arithmetic() => 3,
        Op::Fma | Op::Mad => 4,
        _ => 1,
    }
}

impl<'a> Solver<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let graph = Graph::new(kernel);
        let targets = kernel.instructions().flat_map(|(value, instruction)| {
            let ancestry = graph.ancestry(value.into());
            let ease = match instruction.operands.iter().any(|&operand| graph.ancestry(operand).direct != 0) {
                _ if ancestry.all == 0 || ancestry.depth > MAX_DEPTH => 0,
                true => 3,
                false => 1,
            };
            std::iter::repeat_n(instruction, merit(instruction.form) * ease)
        });
        Self { kernel, targets: targets.collect(), graph }
    }

    pub fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    /// Changes `inputs` so that one instruction meets hard cases.
    pub fn solve(&mut self, inputs: &mut [Strip], dice: &mut Dice) {
        self.graph.load(inputs);
        let target = dice.pick(&self.targets);
        // Neighbouring lanes share a goal, which spares the host some mispredicted branches.
        let goals: [Goal; STRIP / 4] = array::from_fn(|_| Goal::draw(dice));
        let plan = self.plan(target, dice);
        for (done, &(position, params)) in plan.iter().enumerate() {
            let is_known = |at: usize| at < target.operands.len() && plan[done..].iter().all(|later| later.0 != at);
            let known: [_; 3] = array::from_fn(|at| is_known(at).then(|| self.graph.get(target.operands[at])));
            let mut aim = Aim::new(target.form, position, dice);
            let row = |lane: usize| known.each_ref().map(|strip| strip.as_ref().map(|strip| strip[lane]));
            let wanted = array::from_fn(|lane| aim.operand(goals[lane / 4], row(lane)));
            self.steer(target.operands[position], wanted, params, dice);
        }
        inputs.iter_mut().enumerate().for_each(|(at, input)| *input = self.graph.get(Value(at).into()));
    }

    /// The operands to steer, in order, each with the parameters that it can use without moving the earlier ones.
    fn plan(&self, target: &Instruction, dice: &mut Dice) -> ArrayVec<(usize, Params), 3> {
        let params = |at: usize| self.graph.ancestry(target.operands[at]).all;
        let mut left: ArrayVec<_, 3> = (0..target.operands.len()).filter(|&at| params(at) != 0).collect();
        let turn = dice.roll(left.len() as u64) as usize;
        left.rotate_left(turn);
        let mut plan = ArrayVec::new();
        loop {
            let own = |at: usize| {
                left.iter().filter(|&&other| other != at).fold(params(at), |own, &other| own & !params(other))
            };
            let Some(last) = left.iter().map(|&at| (at, own(at))).find(|step| step.1 != 0) else { break };
            left.retain(|at| *at != last.0);
            plan.insert(0, last);
        }
        // Operands that share all their parameters move together, but one of them can still be placed.
        if plan.is_empty() {
            plan.extend(left.first().map(|&at| (at, params(at))));
        }
        plan
    }

    /// Brings `operand` as near to `wanted` as changing the parameters in `free` can.
    fn steer(&mut self, mut operand: Operand, mut wanted: Strip, mut free: Params, dice: &mut Dice) {
        let ancestry = self.graph.ancestry(operand);
        let Some(usable) = [ancestry.direct & free, ancestry.all & free].into_iter().find(|&set| set != 0) else {
            return;
        };
        let rest = (0..dice.roll(usable.count_ones().into())).fold(usable, |rest, _| rest & (rest - 1));
        let param = 1 << rest.trailing_zeros();
        free &= !param;
        while let Some(value) = operand.value() {
            let Some(instruction) = self.kernel.definition(value) else { return self.graph.set(value, wanted) };
            let leads_there = |&operand: &Operand| self.graph.ancestry(operand).all & param != 0;
            // The last is an arm, and not the condition, of a `select`.
            let Some(position) = instruction.operands.iter().rposition(leads_there) else { return };
            for (at, &sibling) in instruction.operands.iter().enumerate().filter(|(at, _)| *at != position) {
                let params = self.graph.ancestry(sibling).all;
                if let Some(harmless) = harmless(instruction.form, position, at, &wanted).filter(|_| params & free != 0)
                {
                    self.steer(sibling, harmless, free, dice);
                }
                free &= !params;
            }
            wanted = preimage(instruction.form, position, self.graph.operands(instruction), &wanted, dice);
            operand = instruction.operands[position];
        }
    }
}

/// A value for the operand at `sibling` that lets the one at `position` decide a result of `wanted`.
fn harmless(form: Form, position: usize, sibling: usize, wanted: &Strip) -> Option<Strip> {
    match (form.op, sibling) {
        (Op::Select, 0) => Some([u64::from(position == 1); STRIP]),
        (Op::Copysign, 1) if form.ty == form.source => Some(*wanted),
        (op, _) if op.is_min_max() => Some(*wanted),
        // A much larger term would round the wanted bits away. From half to all of the sum leaves an exact rest.
        (Op::Add | Op::Sub, _) | (Op::Fma | Op::Mad, 2) => {
            let format = form.ty.scalar.format()?;
            let flip = if form.op == Op::Sub && sibling == 1 { format.sign_mask() } else { 0 };
            let less = |bits: u64| {
                if format.is_finite(bits) {
                    values::step(format, bits, -(5 << (format.fraction_bits() - 3)))
                } else {
                    bits
                }
            };
            Some(wanted.map(|bits| less(bits) ^ flip))
        }
        (Op::Fma | Op::Mad, 0) if position == 2 => Some([0; STRIP]),
        _ => None,
    }
}

/// The operand at `position` that makes the result `wanted`, or nearly, given the other `operands`.
fn preimage(form: Form, position: usize, mut operands: ArrayVec<Strip, 3>, wanted: &Strip, dice: &mut Dice) -> Strip {
    let guess = undo(form, position, &operands, wanted, dice);
    if !form.has(Modifier::DIRECTED) && !matches!(form.op, Op::Cmp(_)) {
        return guess;
    }
    // Undoing rounds to nearest and takes a comparison for an equation, so a neighbour may be the answer.
    let (scalar, mut best) = (form.operand_types()[position].scalar, guess);
    for steps in [1, -1, 0] {
        operands[position] = guess.map(|bits| values::neighbour(scalar, bits, steps));
        let results = apply(form, &operands);
        (0..STRIP).filter(|&lane| results[lane] == wanted[lane]).for_each(|lane| best[lane] = operands[position][lane]);
    }
    best
}

fn undo(form: Form, position: usize, operands: &[Strip], wanted: &Strip, dice: &mut Dice) -> Strip {
    let plain = |op: Op, operands: &[&Strip]| apply(Form::new(op, form.ty), operands.iter().copied());
    let other = &operands[usize::from(position == 0).min(operands.len() - 1)];
    match (form.op, position) {
        (Op::Add, _) => plain(Op::Sub, &[wanted, other]),
        (Op::Sub, 0) => plain(Op::Add, &[wanted, other]),
        (Op::Mul, _) if form.is_arithmetic() => plain(Op::Div, &[wanted, other]),
        (Op::Div, 0) => plain(Op::Mul, &[wanted, other]),
        (Op::Sub | Op::Div | Op::Xor, _) => plain(form.op, &[other, wanted]),
        (Op::Fma | Op::Mad, 2) => plain(Op::Fma, &[&plain(Op::Neg, &[other]), &operands[1], wanted]),
        (Op::Fma | Op::Mad, _) => plain(Op::Div, &[&plain(Op::Sub, &[wanted, &operands[2]]), other]),
        (Op::Neg | Op::Rcp, _) => plain(form.op, &[wanted]),
        (Op::Sqrt, _) => plain(Op::Mul, &[wanted, wanted]),
        (Op::Ldexp, 0) => plain(Op::Ldexp, &[wanted, &other.map(|by| (by as u32).wrapping_neg().into())]),
        (Op::Shl, 0) => plain(Op::Shr, &[wanted, other]),
        (Op::Shr, 0) => plain(Op::Shl, &[wanted, other]),
        (Op::Cvt, _) | (Op::Copysign, 1) => apply(Form::new(Op::Cvt, form.source).from(form.ty), [wanted]),
        (Op::Cmp(_), _) => *other,
        (Op::Select, 0) => array::from_fn(|_| dice.roll(2)),
        (Op::Is(_), _) | (Op::Ldexp, _) => {
            strip::draw(Palette::of(form.operand_types()[position].scalar), Temper::new(8, 4), dice)
        }
        _ => *wanted,
    }
}
