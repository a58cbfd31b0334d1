//! Integers of any width up to 64, with the poison that their flags make.

use super::{Result, data::Code, marks::Marks};
use crate::{Constant, Op, Operand, Predicate, Scalar, Type};

/// The operations on integers of one width. An *open* integer is unsigned, with zeros above that width.
#[derive(Clone, Copy)]
pub struct Integers<'c> {
    pub code: &'c Code,
    pub bits: u32,
}

impl Integers<'_> {
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn top_bit(self) -> u64 {
        1 << (self.bits - 1)
    }

    /// The type of an open integer with as many elements as `like`.
    pub fn holder(self, like: Type) -> Type {
        like.of(Scalar::Unsigned(self.bits.next_power_of_two().max(8) as u8))
    }

    /// The bits that an open integer has to spare.
    fn spare(self) -> u64 {
        (self.bits.next_power_of_two().max(8) - self.bits).into()
    }

    pub fn literal(self, like: Operand, bits: u64) -> Operand {
        Constant::splat(self.code.out.type_of(like), bits).into()
    }

    pub fn open(self, a: Operand) -> Operand {
        self.code.out.cvt(self.holder(self.code.out.type_of(a)), a)
    }

    fn wrap(self, a: Operand) -> Operand {
        if self.spare() == 0 { a } else { self.code.out.and(a, self.mask()) }
    }

    /// The low bits of any integer, as a value of this width.
    pub fn close(self, a: Operand) -> Operand {
        let (out, ty) = (&self.code.out, self.code.out.type_of(a));
        match self.holder(ty) {
            _ if self.bits == 1 => out.cvt(ty.of(Scalar::Bool), a),
            holder if holder.bits() == ty.bits() => self.wrap(self.code.bitcast(holder, a)),
            holder => self.wrap(out.cvt(holder, a)),
        }
    }

    /// The signed value of an open integer.
    pub fn signed(self, a: Operand) -> Operand {
        let (out, ty) = (&self.code.out, self.code.out.type_of(a).signed());
        match self.spare() {
            0 => self.code.bitcast(ty, a),
            spare => out.shr(out.bitcast(ty, out.shl(a, spare)), spare),
        }
    }

    fn unsigned(self, a: Operand) -> Operand {
        self.wrap(self.code.bitcast(self.code.out.type_of(a).unsigned(), a))
    }

    /// Whether the sign of an open integer is set.
    pub fn is_negative(self, a: Operand) -> Operand {
        self.code.out.cmp(Predicate::Ne, self.code.out.and(a, self.top_bit()), 0)
    }

    fn shift_signed(self, a: Operand, count: Operand) -> Operand {
        let a = self.signed(a);
        self.unsigned(self.code.out.shr(a, self.code.bitcast(self.code.out.type_of(a), count)))
    }

    /// The number of bits up to the highest that is set.
    fn length(self, a: Operand) -> Operand {
        self.code.out.sub(self.literal(a, self.spare() + u64::from(self.bits)), self.code.out.unary(Op::Clz, a))
    }

    /// Whether a count is plainly below the width.
    fn is_small(self, count: Operand) -> bool {
        let is_small = |operand: &Operand| matches!(operand, Operand::Constant(all) if all.elements().iter().all(|&count| count < self.bits.into()));
        let masked = self.code.out.definition(count).filter(|step| step.form.op == Op::And);
        is_small(&count) || masked.is_some_and(|step| step.operands.iter().any(is_small))
    }

    /// One of the instructions on two integers.
    pub fn binary(self, opcode: &str, marks: &Marks, a: Operand, b: Operand) -> Result<Operand> {
        let (code, out) = (self.code, &self.code.out);
        let differ = |a, b: Operand| out.cmp(Predicate::Ne, a, b);
        match opcode {
            "and" => return Ok(out.and(a, b)),
            "xor" => return Ok(out.xor(a, b)),
            "or" if marks.has("disjoint") => {
                return Ok(code.poison_if(differ(out.and(a, b), self.literal(a, 0)), out.or(a, b)));
            }
            "or" => return Ok(out.or(a, b)),
            _ => {}
        }
        let (a, b) = (self.open(a), self.open(b));
        let r = match opcode {
            "add" => self.wrap(out.add(a, b)),
            "sub" => self.wrap(out.sub(a, b)),
            "mul" => self.wrap(out.mul(a, b)),
            "shl" => self.wrap(out.shl(a, b)),
            "lshr" => out.shr(a, b),
            "ashr" => self.shift_signed(a, b),
            _ => return Err(format!("the instruction `{opcode}` is not read")),
        };
        // There is no wide product, so it is taken to overflow if it might.
        let might_overflow = |a, b, bits: u32| {
            code.overstates_poison.set(true);
            out.cmp(Predicate::Gt, out.add(self.length(a), self.length(b)), u64::from(bits))
        };
        let overflow = |flag| match (opcode, flag) {
            ("add", "nuw") => Some(out.cmp(Predicate::Lt, r, a)),
            ("add", "nsw") => Some(self.is_negative(out.and(out.xor(a, r), out.xor(b, r)))),
            ("sub", "nuw") => Some(out.cmp(Predicate::Lt, a, b)),
            ("sub", "nsw") => Some(self.is_negative(out.and(out.xor(a, r), out.xor(a, b)))),
            ("mul", "nuw") => Some(might_overflow(a, b, self.bits)),
            ("mul", "nsw") => Some(might_overflow(self.magnitude(a), self.magnitude(b), self.bits - 1)),
            ("shl", "nuw") => Some(differ(out.shr(r, b), a)),
            ("shl", "nsw") => Some(differ(self.shift_signed(r, b), a)),
            ("lshr" | "ashr", "exact") => Some(differ(self.wrap(out.shl(r, b)), a)),
            _ => None,
        };
        let too_far =
            (opcode.contains("sh") && !self.is_small(b)).then(|| out.cmp(Predicate::Ge, b, u64::from(self.bits)));
        let flags = ["nuw", "nsw", "exact"].into_iter().filter(|flag| marks.has(flag));
        let r = flags.filter_map(overflow).chain(too_far).fold(r, |r, condition| code.poison_if(condition, r));
        Ok(if self.bits == 1 { self.close(r) } else { r })
    }

    fn magnitude(self, a: Operand) -> Operand {
        self.code.out.select(self.is_negative(a), self.wrap(self.code.out.sub(self.literal(a, 0), a)), a)
    }

    /// The sum of the fields of `width` bits, each moved from where it is to its `place`.
    fn regrouped(self, a: Operand, width: usize, place: impl Fn(u64) -> u64) -> Operand {
        let out = &self.code.out;
        let moved = |at| out.shl(out.and(out.shr(a, at), (1 << width) - 1), place(at));
        (0..self.bits.into()).step_by(width).fold(self.literal(a, 0), |sum, at| out.add(sum, moved(at)))
    }

    /// `icmp`, with a predicate as IR spells it.
    pub fn compare(self, name: &str, marks: &Marks, a: Operand, b: Operand) -> Result<Operand> {
        let predicate = name.strip_prefix(['s', 'u']).unwrap_or(name).parse::<Predicate>().ok();
        let predicate = predicate.filter(|predicate| predicate.is_integer());
        let predicate = predicate.ok_or_else(|| format!("`{}` is no predicate of `icmp`", name.escape_debug()))?;
        let (a, b, out) = (self.open(a), self.open(b), &self.code.out);
        let read = |a| if name.starts_with('s') { self.signed(a) } else { a };
        let r = out.cmp(predicate, read(a), read(b));
        Ok(if marks.has("samesign") { self.code.poison_if(self.is_negative(out.xor(a, b)), r) } else { r })
    }

    /// An intrinsic on operands of this width, unless there is none of that name. `is_partial` is its `i1` argument.
    pub fn intrinsic(self, name: &str, operands: &[Operand], is_partial: bool) -> Option<Operand> {
        let (code, out) = (self.code, &self.code.out);
        let operands: Vec<_> = operands.iter().map(|&operand| self.open(operand)).collect();
        let undefined_at =
            |a, bits: u64, r| if is_partial { code.poison_if(out.cmp(Predicate::Eq, a, bits), r) } else { r };
        let order = |a, b| {
            let read = |a| if name.starts_with('s') { self.signed(a) } else { a };
            out.cmp(Predicate::Lt, read(a), read(b))
        };
        let last = u64::from(self.bits - 1);
        Some(self.close(match (name, &operands[..]) {
            ("umin" | "smin", &[a, b]) => out.select(order(a, b), a, b),
            ("umax" | "smax", &[a, b]) => out.select(order(a, b), b, a),
            ("usub.sat", &[a, b]) => out.select(order(a, b), 0, out.sub(a, b)),
            ("uadd.sat", &[a, b]) => out.select(order(out.xor(a, self.mask()), b), self.mask(), out.add(a, b)),
            ("bswap", &[a]) if self.bits.is_multiple_of(16) => self.regrouped(a, 8, |at| last - 7 - at),
            ("bitreverse", &[a]) => self.regrouped(a, 1, |at| last - at),
            ("ctpop", &[a]) => self.regrouped(a, 1, |_| 0),
            ("abs", &[a]) => undefined_at(a, self.top_bit(), self.magnitude(a)),
            ("ctlz", &[a]) if self.spare() == 0 => undefined_at(a, 0, out.unary(Op::Clz, a)),
            ("ctlz", &[a]) => undefined_at(a, 0, out.sub(out.unary(Op::Clz, a), self.spare())),
            ("cttz", &[a]) => undefined_at(a, 0, self.length(out.and(out.sub(a, 1), out.xor(a, self.mask())))),
            ("fshl", &[a, b, by]) if self.spare() == 0 => {
                out.or(out.shl(a, by), out.shr(out.shr(b, 1), out.xor(by, last)))
            }
            ("fshr", &[a, b, by]) if self.spare() == 0 => {
                out.or(out.shl(out.shl(a, 1), out.xor(by, last)), out.shr(b, by))
            }
            _ => return None,
        }))
    }
}
