//! Float `add`, `sub`, `mul`, `fma`, `mad`, `div`, `rcp` and `sqrt`.

use super::compare::EQUAL;
use super::emit::Values;
use super::{Decoder, ROUNDINGS, float_type, is_f32_or_f64, mode, nearest};
use crate::error::Result;
use crate::program::{BitOp, FloatOp, Register};
use crate::syntax::{Mnemonic, Modifier, Opcode, Operand, Type};
use softfloat::{Format, Mode, Rounding};
use tile::low_bits;

/// How exact a quotient or root must be.
#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Rounded(Rounding),
    Full,
    Approximate,
}

impl Decoder<'_> {
    pub(super) fn float_arithmetic(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        if op.types().len() == 2 {
            return self.mixed_arithmetic(op, args);
        }
        let is_mad = op.mnemonic == Mnemonic::Mad;
        let (ty, format) = float_type(op, |ty| !is_mad || is_f32_or_f64(ty))?;
        let half = ty.is_half();
        let rounding = op.choose(if half { &ROUNDINGS[..1] } else { ROUNDINGS });
        let flush = self.flushes(op, ty);
        let saturate = (ty == Type::F32 || format == Format::F16) && op.take(Modifier::Sat);
        let relu = half && op.mnemonic == Mnemonic::Fma && !saturate && op.take(Modifier::Relu);

        let truncates = is_mad && rounding.is_none() && ty == Type::F32 && self.dialect.is_sm_1x();
        let default_until = if ty == Type::F64 { (1, 4) } else { (3, 2) };
        let has_default = truncates || (is_mad && self.dialect.version < default_until);
        let (mut operation, count) = operation(op, rounding.or(has_default.then_some(Rounding::NearestEven)), flush)?;

        let mut sources = self.sources(args, &[ty; 3][..count])?;
        let mut product = None;
        match op.mnemonic {
            _ if rounding.is_some() || !self.may_fuse() => {}
            Mnemonic::Mul if !saturate => product = Some(self.product_of(&sources, ty, flush)),
            sum @ (Mnemonic::Add | Mnemonic::Sub) => {
                (operation, sources) = self.fused(sum, &sources, ty, flush).unwrap_or((operation, sources));
            }
            _ => {}
        }
        let lanes = self.each_lane(ty, &sources, |this, sources| {
            let value = if truncates { this.truncating_mad(sources) } else { this.float(operation, format, sources) };
            let value = this.float_if(saturate, FloatOp::ClampToUnit, format, value);
            this.float_if(relu, FloatOp::ClampToPositive, format, value)
        });
        let value = self.pack(&lanes, ty.bits() / 2);
        self.products.extend(product.map(|product| (value, product)));
        self.write(self.term(&args[0])?, ty, value)
    }

    /// The `.f32.f16` and `.f32.bf16` forms, in which all sources but the last are 16 bits wide.
    fn mixed_arithmetic(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (narrow, format) = match op.two_types()? {
            (Type::F32, Type::F16) => (Type::F16, Format::F16),
            (Type::F32, Type::BF16) => (Type::BF16, Format::Bf16),
            _ => return Err(op.unknown()),
        };
        op.require(matches!(op.mnemonic, Mnemonic::Add | Mnemonic::Sub | Mnemonic::Fma))?;
        let (rounding, saturate) = (op.choose(ROUNDINGS), op.take(Modifier::Sat));
        let (operation, count) = operation(op, rounding, false)?;
        self.compute(args, Type::F32, &[narrow, narrow, Type::F32][3 - count..], |this, sources| {
            let mut wide: Values = sources.iter().copied().collect();
            for source in &mut wide[..count - 1] {
                *source = this.convert(*source, format, Format::F32, Mode::default());
            }
            let value = this.float(operation, Format::F32, &wide);
            this.float_if(saturate, FloatOp::ClampToUnit, Format::F32, value)
        })
    }

    /// `mad.f32` on sm_1x: the product is cut to 24 bits and keeps its exponent, unless the addend is zero.
    fn truncating_mad(&mut self, sources: &[Register]) -> Register {
        let (single, double, flushing) = (Format::F32, Format::F64, nearest(true));
        let [a, b, c] = [0, 1, 2].map(|index| self.convert(sources[index], single, double, flushing));
        let exact = self.float(FloatOp::Mul(flushing), double, &[a, b]);
        let cut = self.with_constant(BitOp::And, exact, !low_bits(double.fraction_bits() - single.fraction_bits()));
        // Rounding twice does no harm: an f64 has more than twice the digits of either term.
        let sum = self.float(FloatOp::Add(flushing), double, &[cut, c]);
        let sum = self.convert(sum, double, single, flushing);

        let product = self.float(FloatOp::Mul(flushing), single, &sources[..2]);
        let separate = self.float(FloatOp::Add(flushing), single, &[product, sources[2]]);
        let adds_zero = self.compare_with(EQUAL, double, c, 0);
        self.select(adds_zero, separate, sum)
    }

    /// `div`, `rcp` and `sqrt`.
    pub(super) fn quotient_or_root(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, format) = float_type(op, is_f32_or_f64)?;
        let mnemonic = op.mnemonic;
        if mnemonic == Mnemonic::Rcp && ty == Type::F64 && op.take(Modifier::Approx) {
            let flush = op.take(Modifier::Ftz);
            op.require(flush)?;
            return self.on_high_word(args, |this, a| this.reciprocal(format, nearest(true), a));
        }
        let mut flush = self.flushes(op, ty);
        let precision = if let Some(rounding) = op.choose(ROUNDINGS) {
            Precision::Rounded(rounding)
        } else if ty == Type::F64 {
            op.require(self.dialect.has_default_precision())?;
            Precision::Rounded(Rounding::NearestEven)
        } else if mnemonic == Mnemonic::Div && op.take(Modifier::Full) {
            Precision::Full
        } else {
            flush |= self.take_approx(op)?;
            Precision::Approximate
        };

        self.lanewise(args, ty, 1 + usize::from(mnemonic == Mnemonic::Div), |this, sources| {
            let exact = |this: &mut Self, mode| match mnemonic {
                Mnemonic::Div => {
                    let approximate = precision == Precision::Approximate;
                    let divisor = if approximate { this.approximate_divisor(sources[1]) } else { sources[1] };
                    this.float(FloatOp::Div(mode), format, &[sources[0], divisor])
                }
                Mnemonic::Rcp => this.reciprocal(format, mode, sources[0]),
                _ => this.float(FloatOp::Sqrt(mode), format, sources),
            };
            match precision {
                Precision::Rounded(rounding) => exact(this, mode(rounding, flush)),
                // Rounded to nearest, these could stand in for the exact instructions and never be caught.
                _ => this.estimate(format, Rounding::TowardZero, flush, exact),
            }
        })
    }

    pub(super) fn reciprocal(&mut self, format: Format, mode: Mode, value: Register) -> Register {
        let one = self.constant(format.one());
        self.float(FloatOp::Div(mode), format, &[one, value])
    }
}

/// The operation and its number of sources. A multiply-add has no default rounding.
fn operation(op: &Opcode, rounding: Option<Rounding>, flush: bool) -> Result<(FloatOp, usize)> {
    let mode = mode(rounding.unwrap_or_default(), flush);
    match op.mnemonic {
        Mnemonic::Add => Ok((FloatOp::Add(mode), 2)),
        Mnemonic::Sub => Ok((FloatOp::Sub(mode), 2)),
        Mnemonic::Mul => Ok((FloatOp::Mul(mode), 2)),
        _ => op.require(rounding.is_some()).map(|()| (FloatOp::Fma(mode), 3)),
    }
}
