//! `cvt`.

use super::emit::Values;
use super::operands::Fit;
use super::{Decoder, ROUNDINGS, TININESS};
use crate::error::Result;
use crate::open::Point;
use crate::program::{BitOp, FloatOp, IntegerOp, Register};
use crate::syntax::{Modifier, Opcode, Operand, Type};
use softfloat::{Format, Integer, Integral, Mode, Overflow, Rounding};

const WHOLE_ROUNDINGS: &[(Modifier, (Rounding, Integral))] = &[
    (Modifier::Rni, (Rounding::NearestEven, Integral::NearestEven)),
    (Modifier::Rzi, (Rounding::TowardZero, Integral::TowardZero)),
    (Modifier::Rmi, (Rounding::Down, Integral::Down)),
    (Modifier::Rpi, (Rounding::Up, Integral::Up)),
];

impl Decoder<'_> {
    pub(super) fn cvt(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (to, from) = op.two_types()?;
        let is_plain = |ty: Type| ty.is_integer() || matches!(ty, Type::F16 | Type::BF16 | Type::F32 | Type::F64);
        if !is_plain(to) || !is_plain(from) || op.has(Modifier::Relu) || op.has(Modifier::Satfinite) {
            return self.narrow_float(op, args, to, from);
        }

        let has_bf16 = to == Type::BF16 || from == Type::BF16;
        op.require(!has_bf16 || to.bits().min(from.bits()) > 8)?;
        let saturate = !has_bf16 && op.take(Modifier::Sat);
        // Up to version 1.4, the first chips did not flush on the way to 64 bits or from f64.
        let exempt = self.dialect.version <= (1, 4) && (to.bits() == 64 || from == Type::F64);
        let always_flushes = self.dialect.is_sm_1x() && !exempt;
        let flush = (to == Type::F32 || from == Type::F32) && (op.take(Modifier::Ftz) || always_flushes);

        let fit = |ty| if ty == Type::BF16 { Fit::Exact } else { Fit::OrWider };
        self.check_count(args, 2)?;
        let value = self.read_special_or(self.term(&args[1])?, from, fit(from))?;
        let value = self.float_if(flush && from == Type::F32, FloatOp::Flush, Format::F32, value);
        let value = match (to.format(), from.format()) {
            (None, None) if saturate => {
                op.require(!contains(to.integer(), from.integer()))?;
                self.integer(IntegerOp::Clamp(to.integer()), from.integer(), &[value])
            }
            (None, None) => self.resize(value, from.integer(), to.bits()),
            (None, Some(format)) => {
                let (rounding, _) = op.must_choose(WHOLE_ROUNDINGS)?;
                self.float(FloatOp::ToInteger(to.integer(), rounding), format, &[value])
            }
            (Some(format), None) => {
                let rounding = op.must_choose(ROUNDINGS)?;
                self.float(FloatOp::FromInteger(from.integer(), rounding), format, &[value])
            }
            (Some(to), Some(from)) => self.between_floats(op, to, from, flush, value)?,
        };
        let value = to.format().map_or(value, |format| self.float_if(saturate, FloatOp::ClampToUnit, format, value));
        self.write_fitting(self.term(&args[0])?, to, fit(to), value)
    }

    /// Converts `value`, which is already flushed if it has to be.
    fn between_floats(
        &mut self,
        op: &mut Opcode,
        to: Format,
        from: Format,
        flush: bool,
        value: Register,
    ) -> Result<Register> {
        let changes_nans = self.dialect.choice.is_some_and(|choice| choice.point() == Point::NanBits);
        if to == from {
            return Ok(match op.choose(WHOLE_ROUNDINGS) {
                Some((_, direction)) => self.float(FloatOp::RoundToIntegral(direction), to, &[value]),
                // NVIDIA moves the wide types, but passes the 16-bit ones through arithmetic, which changes a NaN.
                None => self.float_if(to.bits() == 16 || changes_nans, FloatOp::CanonicalNan, to, value),
            });
        }
        let rounding = if to.bits() < from.bits() {
            op.must_choose(ROUNDINGS)?
        } else if to == Format::Bf16 || from == Format::Bf16 {
            op.choose(ROUNDINGS).unwrap_or_default()
        } else {
            Rounding::default()
        };
        if (to, from, flush) == (Format::F32, Format::Bf16, false) && !changes_nans {
            // NVIDIA shifts, so a NaN keeps its bits.
            let zero = self.constant(0);
            return Ok(self.bits(BitOp::Concatenate { shift: 16 }, &[zero, value]));
        }
        let flush_results = (flush && to == Format::F32).then_some(TININESS);
        Ok(self.convert(value, from, to, Mode { rounding, flush_operands: false, flush_results }))
    }

    /// The forms that may have `.relu` or `.satfinite`: those of tf32, of pairs, and from f32 to 16 bits.
    fn narrow_float(&mut self, op: &mut Opcode, args: &[Operand], to: Type, from: Type) -> Result<()> {
        let (to_format, from_format) = to.format().zip(from.format()).ok_or_else(|| op.unknown())?;
        let saturate = match (to, from) {
            (Type::E4M3X2 | Type::E5M2X2, Type::F32 | Type::F16X2 | Type::BF16X2) => {
                op.must_choose(&[(Modifier::Satfinite, true)])?
            }
            (Type::F16X2, Type::E4M3X2 | Type::E5M2X2) => false,
            (_, Type::F32) if to.is_half() || to == Type::TF32 => op.take(Modifier::Satfinite),
            _ => return Err(op.unknown()),
        };
        let overflow = if saturate { Overflow::Saturate } else { Overflow::Ieee };
        let (conversion, relu) = if to == Type::TF32 && op.take(Modifier::Rna) {
            (FloatOp::RoundAwayToTf32(overflow), false)
        } else {
            let has_fp8 = to_format.bits().min(from_format.bits()) == 8;
            let rounding = op.must_choose(&ROUNDINGS[..if has_fp8 { 1 } else { 2 }])?;
            (FloatOp::Convert(to_format, rounding.into(), overflow), op.take(Modifier::Relu))
        };

        let two_sources = to.is_packed() && !from.is_packed();
        let sources = self.sources(args, &[from; 2][..1 + usize::from(two_sources)])?;
        // The first of two sources goes to the high lane.
        let mut lanes = match *sources {
            [high, low] => Values::from_iter([low, high]),
            _ => self.unpack(sources[0], from.bits(), from_format.bits()),
        };
        for lane in &mut lanes {
            let value = self.float(conversion, from_format, &[*lane]);
            *lane = self.float_if(relu, FloatOp::ClampToPositive, to_format, value);
        }
        let value = self.pack(&lanes, to_format.bits());
        let fit = if matches!(to_format, Format::Bf16 | Format::Tf32) { Fit::Exact } else { Fit::OrWider };
        self.write_fitting(self.term(&args[0])?, to, fit, value)
    }
}

/// Whether every value of `inner` is one of `outer`.
fn contains(outer: Integer, inner: Integer) -> bool {
    if outer.signed == inner.signed { outer.bits >= inner.bits } else { outer.signed && outer.bits > inner.bits }
}
