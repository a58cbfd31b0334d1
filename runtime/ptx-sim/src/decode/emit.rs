//! Building blocks for the decoders. Each adds steps and returns the temporary that holds the result.

use super::Decoder;
use crate::program::{Action, BitOp, FloatOp, IntegerOp, MAX_SOURCES, Register, Step};
use crate::syntax::Type;
use arrayvec::ArrayVec;
use softfloat::{Format, Integer, Mode, Overflow};

/// The sources of an instruction, or the lanes of a value from the lowest up.
pub type Values = ArrayVec<Register, MAX_SOURCES>;

impl Decoder<'_> {
    pub(super) fn push(&mut self, action: Action, result: Option<Register>, sources: &[Register]) {
        self.steps.push(Step { action, result, sources: sources.iter().copied().collect(), line: self.line });
        self.latest = None;
    }

    pub(super) fn emit(&mut self, action: Action, sources: &[Register]) -> Register {
        let result = self.scopes.temporary();
        self.push(action, Some(result), sources);
        self.latest = Some(result);
        result
    }

    /// Gives `destination` a value that nothing else will read.
    pub(super) fn assign(&mut self, destination: Register, value: Register) {
        self.follow_product(destination, value);
        match self.steps.last_mut() {
            Some(step) if self.latest.take() == Some(value) => step.result = Some(destination),
            _ => self.push(Action::Bits(BitOp::Move), Some(destination), &[value]),
        }
    }

    pub(super) fn constant(&mut self, bits: u64) -> Register {
        self.emit(Action::Constant(bits), &[])
    }

    pub(super) fn bits(&mut self, op: BitOp, sources: &[Register]) -> Register {
        self.emit(Action::Bits(op), sources)
    }

    pub(super) fn with_constant(&mut self, op: BitOp, value: Register, constant: u64) -> Register {
        let constant = self.constant(constant);
        self.bits(op, &[value, constant])
    }

    pub(super) fn select(&mut self, condition: Register, yes: Register, no: Register) -> Register {
        self.bits(BitOp::Select, &[yes, no, condition])
    }

    pub(super) fn integer(&mut self, op: IntegerOp, ty: Integer, sources: &[Register]) -> Register {
        self.emit(Action::Integer(op, ty), sources)
    }

    pub(super) fn resize(&mut self, value: Register, from: Integer, bits: u32) -> Register {
        self.integer(IntegerOp::Resize(bits), from, &[value])
    }

    pub(super) fn float(&mut self, op: FloatOp, format: Format, sources: &[Register]) -> Register {
        self.emit(Action::Float(op, format), sources)
    }

    /// Applies a one-operand `op` only if `wanted`.
    pub(super) fn float_if(&mut self, wanted: bool, op: FloatOp, format: Format, value: Register) -> Register {
        if wanted { self.float(op, format, &[value]) } else { value }
    }

    pub(super) fn convert(&mut self, value: Register, from: Format, to: Format, mode: Mode) -> Register {
        self.float(FloatOp::Convert(to, mode, Overflow::Ieee), from, &[value])
    }

    /// Cuts a value of `total` bits into lanes of `bits` each.
    pub(super) fn unpack(&mut self, value: Register, total: u32, bits: u32) -> Values {
        if total == bits {
            return Values::from_iter([value]);
        }
        (0..total / bits).map(|lane| self.bits(BitOp::Extract { shift: lane * bits, bits }, &[value])).collect()
    }

    /// Joins one or more lanes of `bits` each.
    pub(super) fn pack(&mut self, lanes: &[Register], bits: u32) -> Register {
        let higher = lanes[1..].iter().zip(1..);
        higher.fold(lanes[0], |low, (&high, lane)| self.bits(BitOp::Concatenate { shift: lane * bits }, &[low, high]))
    }

    /// The results of `scalar` on each lane of `sources`, which are all of type `ty`.
    pub(super) fn each_lane(
        &mut self,
        ty: Type,
        sources: &[Register],
        mut scalar: impl FnMut(&mut Self, &[Register]) -> Register,
    ) -> Values {
        if !ty.is_packed() {
            return Values::from_iter([scalar(self, sources)]);
        }
        let bits = ty.bits() / 2;
        let results = [0, bits].map(|shift| {
            let lane: Values = sources.iter().map(|&pair| self.bits(BitOp::Extract { shift, bits }, &[pair])).collect();
            scalar(self, &lane)
        });
        Values::from_iter(results)
    }
}
