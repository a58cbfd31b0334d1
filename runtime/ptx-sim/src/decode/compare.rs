//! Tests, comparisons and selections: `testp`, `setp`, `set`, `selp` and `slct`.

use super::emit::Values;
use super::{Decoder, float_type, is_f32_or_f64};
use crate::error::Result;
use crate::program::{BitOp, Class, FloatOp, IntegerOp, Register};
use crate::syntax::{Kind, Modifier, Opcode, Operand, Type};
use softfloat::{Format, Relations};
use tile::low_bits;

/// A comparison that holds for the orders named in `orders`: `<`, `=`, `>`, and `?` for unordered.
const fn holds(orders: &str) -> Relations {
    let mut relations = Relations { less: false, equal: false, greater: false, unordered: false };
    let mut rest = orders.as_bytes();
    while let [order, tail @ ..] = rest {
        match order {
            b'<' => relations.less = true,
            b'=' => relations.equal = true,
            b'>' => relations.greater = true,
            _ => relations.unordered = true,
        }
        rest = tail;
    }
    relations
}

pub const EQUAL: Relations = holds("=");
pub const GREATER: Relations = holds(">");
const AT_LEAST: Relations = holds(">=");

const EQUALITIES: &[(Modifier, Relations)] = &[(Modifier::Eq, EQUAL), (Modifier::Ne, holds("<>"))];
const ORDERS: &[(Modifier, Relations)] =
    &[(Modifier::Lt, holds("<")), (Modifier::Le, holds("<=")), (Modifier::Gt, GREATER), (Modifier::Ge, AT_LEAST)];
const UNSIGNED_ORDERS: &[(Modifier, Relations)] =
    &[(Modifier::Lo, holds("<")), (Modifier::Ls, holds("<=")), (Modifier::Hi, GREATER), (Modifier::Hs, AT_LEAST)];
const FLOAT_ORDERS: &[(Modifier, Relations)] = &[
    (Modifier::Equ, holds("=?")),
    (Modifier::Neu, holds("<>?")),
    (Modifier::Ltu, holds("<?")),
    (Modifier::Leu, holds("<=?")),
    (Modifier::Gtu, holds(">?")),
    (Modifier::Geu, holds(">=?")),
    (Modifier::Num, holds("<=>")),
    (Modifier::Nan, holds("?")),
];

/// The outcome of a comparison in each lane, and the predicate to combine it with.
struct Comparison {
    lanes: Values,
    combine: Option<(BitOp, Register)>,
}

impl Decoder<'_> {
    pub(super) fn testp(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, format) = float_type(op, is_f32_or_f64)?;
        let class = op.must_choose(&[
            (Modifier::Finite, Class::Finite),
            (Modifier::Infinite, Class::Infinite),
            (Modifier::Number, Class::Number),
            (Modifier::Notanumber, Class::NotANumber),
            (Modifier::Normal, Class::NormalOrZero),
            (Modifier::Subnormal, Class::Subnormal),
        ])?;
        self.compute(args, Type::PRED, &[ty], |this, sources| this.float(FloatOp::Test(class), format, sources))
    }

    pub(super) fn setp(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty.is_basic() || ty.is_half())?;
        let flush = self.flushes(op, ty);
        let Comparison { lanes, combine } = self.comparison(op, args, ty, flush)?;
        let first = self.combined(lanes[0], combine);
        match args[0] {
            Operand::Pair(p, q) if ty.is_basic() || ty.is_packed() => {
                let second = lanes.get(1).copied().unwrap_or_else(|| self.with_constant(BitOp::Xor, lanes[0], 1));
                let second = self.combined(second, combine);
                self.write(q, Type::PRED, second)?;
                self.write(p, Type::PRED, first)
            }
            _ if ty.is_packed() => Err(self.unknown("a packed comparison with one destination")),
            _ => self.write(self.term(&args[0])?, Type::PRED, first),
        }
    }

    pub(super) fn set(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (result, ty) = op.two_types()?;
        op.require(match result {
            Type::F16 | Type::BF16 => ty.is_basic() || ty == Type::F16,
            Type::F16X2 | Type::BF16X2 => ty == result,
            Type::F32 => ty.is_basic(),
            Type::U32 | Type::S32 => ty.is_basic() || ty.is_half(),
            _ => result.is_integer() && result.bits() == 16 && matches!(ty, Type::F16 | Type::BF16),
        })?;
        let flush = result != Type::BF16 && self.flushes(op, ty);
        let Comparison { mut lanes, combine } = self.comparison(op, args, ty, flush)?;
        let bits = result.bits() / lanes.len() as u32;
        let (yes, no) = (self.constant(result.format().map_or(low_bits(bits), Format::one)), self.constant(0));
        for lane in &mut lanes {
            let condition = self.combined(*lane, combine);
            *lane = self.select(condition, yes, no);
        }
        let value = self.pack(&lanes, bits);
        self.write(self.term(&args[0])?, result, value)
    }

    pub(super) fn selp(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(Type::is_basic)?;
        self.compute(args, ty, &[ty, ty, Type::PRED], |this, sources| this.bits(BitOp::Select, sources))
    }

    pub(super) fn slct(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let (ty, selector) = op.two_types()?;
        op.require(ty.is_basic() && matches!(selector, Type::S32 | Type::F32))?;
        let flush = self.flushes(op, selector);
        self.compute(args, ty, &[ty, ty, selector], |this, sources| {
            let zero = this.constant(0);
            let condition = this.compare(AT_LEAST, selector, flush, &[sources[2], zero]);
            this.select(condition, sources[0], sources[1])
        })
    }

    /// Compares a float with the constant `bits`.
    pub(super) fn compare_with(
        &mut self,
        relations: Relations,
        format: Format,
        value: Register,
        bits: u64,
    ) -> Register {
        let constant = self.constant(bits);
        self.float(FloatOp::Compare(relations), format, &[value, constant])
    }

    /// The part that `set` and `setp` share.
    fn comparison(&mut self, op: &mut Opcode, args: &[Operand], ty: Type, flush: bool) -> Result<Comparison> {
        let tables: &[_] = match ty.kind() {
            Kind::Float(_) => &[EQUALITIES, ORDERS, FLOAT_ORDERS],
            Kind::Unsigned => &[EQUALITIES, ORDERS, UNSIGNED_ORDERS],
            Kind::Signed => &[EQUALITIES, ORDERS],
            _ => &[EQUALITIES],
        };
        let relations = tables.iter().find_map(|table| op.choose(table)).ok_or_else(|| op.unknown())?;
        let logic = op.choose(&[(Modifier::And, BitOp::And), (Modifier::Or, BitOp::Or), (Modifier::Xor, BitOp::Xor)]);
        let sources = self.sources(args, &[ty, ty, Type::PRED][..2 + usize::from(logic.is_some())])?;
        let lanes = self.each_lane(ty, &sources[..2], |this, pair| this.compare(relations, ty, flush, pair));
        Ok(Comparison { lanes, combine: logic.map(|logic| (logic, sources[2])) })
    }

    fn compare(&mut self, relations: Relations, ty: Type, flush: bool, pair: &[Register]) -> Register {
        match ty.format() {
            Some(format) => {
                let pair = [pair[0], pair[1]].map(|value| self.float_if(flush, FloatOp::Flush, format, value));
                self.float(FloatOp::Compare(relations), format, &pair)
            }
            None => self.integer(IntegerOp::Compare(relations), ty.integer(), pair),
        }
    }

    fn combined(&mut self, outcome: Register, combine: Option<(BitOp, Register)>) -> Register {
        combine.map_or(outcome, |(logic, other)| self.bits(logic, &[outcome, other]))
    }
}
