//! Finds the f64 reciprocals and roots that are refined from an estimate, whose 2^30 values could not all be tried.
//!
//! An estimate is off by at most 2^-23 of its value. A step of Newton's method squares that and adds a rounding, which
//! leaves under 2^-45. After the next, under 2^-89 is left to be rounded. So whatever the estimate was, the refined
//! value is the nearest f64, or one of two where the true value is that close to a tie.

use rustc_hash::{FxHashMap, FxHashSet};
use softfloat::{Format, Mode};

use crate::program::{Columns, Destination, Instruction, Origin, Parts, Source, Step, Target};
use crate::table::formula::{Arithmetic, FloatOp, Formula, Function, Op, Type};

/// The relative error before the last rounding, with room for that of [`Refinement::bounds`].
const ERROR: f64 = 1.0 / (1u128 << 88) as f64;

/// What the last step of a refinement computes.
#[derive(Clone, Copy)]
pub struct Refinement {
    is_root: bool,
    pub operand: Source,
}

impl Refinement {
    /// The only results for this operand, when rounding to nearest, unless a step on the way might underflow.
    pub fn bounds(self, operand: u64) -> Option<[u64; 2]> {
        let (format, mode, [one, two]) = (Format::F64, Mode::default(), [1.0, 2.0].map(f64::to_bits));
        let div = |a, b| one_lane(|out| softfloat::div(format, mode, &[a], &[b], out));
        let fma = |a, b, c| one_lane(|out| softfloat::fma(format, mode, &[a], &[b], &[c], out));
        let (x, sign) = (f64::from_bits(operand), format.sign_mask());
        let (nearest, shortfall) = if self.is_root {
            (1e-270..=f64::MAX).contains(&x).then_some(())?;
            let root = one_lane(|out| softfloat::sqrt(format, mode, &[operand], out));
            (root, div(div(fma(root, root ^ sign, operand), operand), two))
        } else {
            let reciprocal = (1e-307..=1e307).contains(&x.abs()).then(|| div(one, operand))?;
            (reciprocal, fma(reciprocal, operand ^ sign, one))
        };
        Some([-ERROR, ERROR].map(|error| fma(nearest, fma(shortfall, one, error.to_bits()), nearest)))
    }
}

fn one_lane(operation: impl FnOnce(&mut [u64])) -> u64 {
    let mut out = [0];
    operation(&mut out);
    out[0]
}

/// Marks the steps that end a refinement. One that spans a branch, or a change of `exec` or the mode, is not seen.
pub fn mark(instructions: &mut [Instruction]) {
    let all_steps = || instructions.iter().flat_map(Instruction::steps);
    if !all_steps().any(|step| matches!(step.formula, Formula::Call(Op::Approximate(_), F64, _))) {
        return;
    }
    let joins: FxHashSet<_> =
        all_steps().filter_map(|step| if let Target::Branch(at) = step.target { Some(at) } else { None }).collect();
    let mut block = Block::default();
    for (at, instruction) in instructions.iter_mut().enumerate() {
        if joins.contains(&at) {
            block.words.clear();
        }
        match instruction {
            Instruction::Steps(steps) => {
                let values: Vec<_> = steps.iter_mut().map(|step| block.compute(step)).collect();
                for (step, value) in steps.iter().zip(values) {
                    if let Target::Register(destination) | Target::Mask(destination) = step.target {
                        block.write(destination, value);
                    }
                }
            }
            Instruction::Accesses(accesses) => {
                for access in accesses {
                    if let Parts::Load { into, .. } = &access.parts {
                        into.iter().for_each(|&destination| block.write(destination, None));
                    }
                }
            }
        }
    }
}

const F64: Type = Type::Float(Format::F64);

/// An f64 by how it was computed: the number of its node, and whether it is negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Value(usize, bool);

impl std::ops::Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0, !self.1)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Node {
    /// Equal to no other. It holds its own number.
    Unknown(usize),
    Constant(u64),
    Magnitude(usize),
    Estimate {
        is_root: bool,
        operand: Value,
    },
    /// The factors in order, the sign of their product, and any addend.
    Product([usize; 2], bool, Option<Value>),
}

/// What is known in a stretch of instructions with one way in.
#[derive(Default)]
struct Block {
    nodes: FxHashMap<Node, usize>,
    /// The value that each column holds a word of, and whether that is the high one.
    words: FxHashMap<usize, (Value, bool)>,
    /// For each estimate, the value that would end its refinement, and its operand.
    awaited: FxHashMap<Value, (Refinement, Value)>,
}

impl Block {
    /// The value of a step, if it is of a kind that refinements use.
    fn compute(&mut self, step: &mut Step) -> Option<Value> {
        (step.ty.bits() == 64 && step.scale == 0 && !step.clamp).then_some(())?;
        let source =
            |formula: &Formula| if let Formula::Operand(at) = formula { Some(step.sources[*at]) } else { None };
        let Formula::Call(op, F64, arguments) = step.formula else { return self.read(source(step.formula)?) };
        let values: Vec<_> = arguments.iter().map(|argument| self.read(source(argument)?)).collect::<Option<_>>()?;
        let value = match (op, &values[..]) {
            (Op::Arithmetic(Arithmetic::Mul), &[a, b]) => self.product(a, b, None),
            (Op::Float(FloatOp::Fma), &[a, b, c]) => self.product(a, b, Some(c)),
            (Op::Approximate(function @ (Function::Rcp | Function::Rsq)), &[operand]) => {
                let is_root = *function == Function::Rsq;
                let estimate = self.value(Node::Estimate { is_root, operand });
                let end = if is_root { self.root(operand, estimate) } else { self.reciprocal(operand, estimate) };
                self.awaited.insert(end, (Refinement { is_root, operand: source(&arguments[0])? }, operand));
                estimate
            }
            _ => return None,
        };
        if let Some(&(refinement, operand)) = self.awaited.get(&value) {
            step.refines = (self.read(refinement.operand) == Some(operand)).then_some(refinement);
        }
        Some(value)
    }

    fn reciprocal(&mut self, x: Value, estimate: Value) -> Value {
        let one = self.value(Node::Constant(1f64.to_bits()));
        (0..2).fold(estimate, |reciprocal, _| {
            let error = self.product(-x, reciprocal, Some(one));
            self.product(reciprocal, error, Some(reciprocal))
        })
    }

    /// One step on the root and on half its reciprocal together, and then two on the root alone.
    fn root(&mut self, x: Value, estimate: Value) -> Value {
        let half = self.value(Node::Constant(0.5f64.to_bits()));
        let [root, slope] = [x, half].map(|factor| self.product(estimate, factor, None));
        let error = self.product(-slope, root, Some(half));
        let [root, slope] = [root, slope].map(|value| self.product(value, error, Some(value)));
        (0..2).fold(root, |root, _| {
            let remainder = self.product(-root, root, Some(x));
            self.product(remainder, slope, Some(root))
        })
    }

    fn product(&mut self, a: Value, b: Value, addend: Option<Value>) -> Value {
        self.value(Node::Product([a.0.min(b.0), a.0.max(b.0)], a.1 != b.1, addend))
    }

    fn value(&mut self, node: Node) -> Value {
        let next = self.nodes.len();
        Value(*self.nodes.entry(node).or_insert(next), false)
    }

    fn read(&mut self, source: Source) -> Option<Value> {
        (source.ty.bits() == 64 && source.field.mask() == u64::MAX).then_some(())?;
        let value = match source.origin {
            Origin::Constant(bits) => self.value(Node::Constant(bits)),
            Origin::Column(_) => return None,
            Origin::Pair(low, high) => match (self.words.get(&low), self.words.get(&high)) {
                (Some(&(value, false)), Some(&(same, true))) if value == same => value,
                _ => {
                    let value = self.value(Node::Unknown(self.nodes.len()));
                    self.words.extend([(low, (value, false)), (high, (value, true))]);
                    value
                }
            },
        };
        let value = if source.abs { self.value(Node::Magnitude(value.0)) } else { value };
        Some(if source.neg { -value } else { value })
    }

    fn write(&mut self, Destination { low, high, .. }: Destination, value: Option<Value>) {
        match (value, high) {
            _ if Columns::is_control(low) => self.words.clear(),
            (Some(value), Some(high)) => self.words.extend([(low, (value, false)), (high, (value, true))]),
            _ => [low].into_iter().chain(high).for_each(|column| _ = self.words.remove(&column)),
        }
    }
}
