//! Resolves operands, and checks them against the types that their instruction wants.

use super::Decoder;
use super::emit::Values;
use crate::error::{Error, Result};
use crate::program::{Action, BitOp, Register, Special};
use crate::syntax::{Kind, Literal, Operand, Term, Type};
use softfloat::{Format, Mode};
use tile::low_bits;

/// How the names of PTX's special registers start. One that is not simulated is a gap here, not an error in the text.
const PREDEFINED: &[&str] = &[
    "%aggr_smem",
    "%clock",
    "%cluster",
    "%ctaid",
    "%current_graph",
    "%dynamic_smem",
    "%envreg",
    "%globaltimer",
    "%gridid",
    "%is_explicit",
    "%lane",
    "%ncluster",
    "%nctaid",
    "%nsmid",
    "%ntid",
    "%nwarpid",
    "%pm",
    "%reserved_smem",
    "%smid",
    "%tid",
    "%total_smem",
    "%warpid",
    "WARP_SZ",
];

/// Whether a register may be wider than the instruction's type, as in `ld`, `st` and `cvt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    OrWider,
}

impl Decoder<'_> {
    /// Decodes the usual shape: a destination of type `result`, then a source for each of `types`.
    pub(super) fn compute(
        &mut self,
        args: &[Operand],
        result: Type,
        types: &[Type],
        body: impl FnOnce(&mut Self, &[Register]) -> Register,
    ) -> Result<()> {
        let sources = self.sources(args, types)?;
        let value = body(self, &sources);
        self.write(self.term(&args[0])?, result, value)
    }

    /// As [`Self::compute`], for `count` sources of the result's type, which may be packed.
    pub(super) fn lanewise(
        &mut self,
        args: &[Operand],
        ty: Type,
        count: usize,
        scalar: impl FnMut(&mut Self, &[Register]) -> Register,
    ) -> Result<()> {
        self.compute(args, ty, &[ty; 3][..count], |this, sources| {
            let lanes = this.each_lane(ty, sources, scalar);
            this.pack(&lanes, ty.bits() / 2)
        })
    }

    /// Reads the operands after the first, of which there must be one for each of `types`.
    pub(super) fn sources(&mut self, args: &[Operand], types: &[Type]) -> Result<Values> {
        self.check_count(args, 1 + types.len())?;
        let mut values = Values::new();
        for (arg, &ty) in args[1..].iter().zip(types) {
            values.push(self.read(self.term(arg)?, ty)?);
        }
        Ok(values)
    }

    pub(super) fn check_count(&self, args: &[Operand], count: usize) -> Result<()> {
        if args.len() == count {
            return Ok(());
        }
        Err(self.invalid(format!("the instruction takes {count} operands, not {}", args.len())))
    }

    pub(super) fn term<'t>(&self, operand: &Operand<'t>) -> Result<Term<'t>> {
        match operand {
            Operand::Term(term) => Ok(*term),
            Operand::Vector(terms) if terms.len() == 1 => Ok(terms[0]),
            _ => Err(self.invalid("an address, vector or pair stands where a single operand belongs")),
        }
    }

    pub(super) fn read(&mut self, term: Term, ty: Type) -> Result<Register> {
        self.read_fitting(term, ty, Fit::Exact)
    }

    pub(super) fn read_fitting(&mut self, term: Term, ty: Type, fit: Fit) -> Result<Register> {
        match term {
            Term::Name(name) => {
                let (register, bits) = self.register(name, ty, fit)?;
                Ok(if bits > ty.bits() { self.resize(register, ty.integer(), ty.bits()) } else { register })
            }
            Term::Not(name) if ty == Type::PRED => {
                let predicate = self.read(Term::Name(name), ty)?;
                Ok(self.with_constant(BitOp::Xor, predicate, 1))
            }
            Term::Literal(literal) => self.literal(literal, ty).map(|bits| self.constant(bits)),
            Term::Not(_) => Err(self.invalid("`!` applies only to predicates")),
            Term::Placeholder => {
                self.placeholders.push(ty);
                Ok(self.scopes.temporary())
            }
            Term::Sink => Err(self.invalid("`_` cannot be read")),
        }
    }

    /// Reads the source of `mov`, `cvt` or `cvta`, which may be a special register, or a variable for its address.
    pub(super) fn read_special_or(&mut self, term: Term, ty: Type, fit: Fit) -> Result<Register> {
        let action = match term {
            Term::Name("%tid.x") => Action::Special(Special::ThreadInGroup),
            Term::Name("%ntid.x") => Action::Special(Special::GroupSize),
            Term::Name("%ctaid.x") => Action::Special(Special::Group),
            Term::Name("%nctaid.x") => Action::Special(Special::Groups),
            Term::Name("%tid.y" | "%tid.z" | "%ctaid.y" | "%ctaid.z") => Action::Constant(0),
            Term::Name("%ntid.y" | "%ntid.z" | "%nctaid.y" | "%nctaid.z") => Action::Constant(1),
            _ => {
                return match term.name().and_then(|name| self.scopes.variable(name)) {
                    Some(variable) if ty.bits() == 64 => self.address_of(variable),
                    Some(_) => Err(self.unknown("an address of other than 64 bits")),
                    None => self.check_not_global(term).and_then(|()| self.read_fitting(term, ty, fit)),
                };
            }
        };
        if ty.format().is_some() || !matches!(ty.bits(), 16 | 32) {
            return Err(self.unknown("a special register read as other than a 16-bit or 32-bit integer"));
        }
        let value = self.emit(action, &[]);
        Ok(self.resize(value, ty.integer(), ty.bits()))
    }

    /// Where a symbol may stand, a name that the function does not declare may be one of the module's.
    pub(super) fn check_not_global(&mut self, term: Term) -> Result<()> {
        match term.name().filter(|name| !name.starts_with('%') && self.scopes.register(name).is_none()) {
            Some(name) => Err(self.unknown(format!("`{name}`, if it is a variable or a function of the module"))),
            None => Ok(()),
        }
    }

    pub(super) fn write(&mut self, term: Term, ty: Type, value: Register) -> Result<()> {
        self.write_fitting(term, ty, Fit::Exact, value)
    }

    pub(super) fn write_fitting(&mut self, term: Term, ty: Type, fit: Fit, value: Register) -> Result<()> {
        match term {
            Term::Name(name) => {
                let (destination, bits) = self.register(name, ty, fit)?;
                let extends_sign = bits > ty.bits() && ty.kind() == Kind::Signed;
                let value = if extends_sign { self.resize(value, ty.integer(), bits) } else { value };
                self.assign(destination, value);
                Ok(())
            }
            Term::Sink => Ok(()),
            Term::Placeholder => {
                self.placeholders.push(ty);
                Ok(())
            }
            Term::Not(_) | Term::Literal(_) => Err(self.invalid("a destination must be a register")),
        }
    }

    /// The register `name` and its width, if it can hold an operand of type `ty`.
    fn register(&mut self, name: &str, ty: Type, fit: Fit) -> Result<(Register, u32)> {
        let (register, declared) = self.scopes.register(name).ok_or_else(|| self.undeclared(name))?;
        let (kinds_agree, may_be_wider) = match (declared.kind(), ty.kind()) {
            (Kind::Predicate, other) | (other, Kind::Predicate) => (other == Kind::Predicate, false),
            (Kind::Bits, _) | (_, Kind::Bits) => (true, true),
            (Kind::Float(_), _) | (_, Kind::Float(_)) => (declared == ty, false),
            _ => (true, true),
        };
        let (held, wanted) = (declared.bits(), ty.bits());
        if held != wanted && !(held > wanted && may_be_wider && fit == Fit::OrWider) {
            return Err(self.invalid(format!("`{name}` has {held} bits, but the operand has {wanted}")));
        }
        if !kinds_agree {
            return Err(self.invalid(format!("the type of `{name}` does not match the instruction's")));
        }
        Ok((register, held))
    }

    fn literal(&self, literal: Literal, ty: Type) -> Result<u64> {
        let untyped = ty.kind() == Kind::Bits;
        match literal {
            Literal::Integer(value) if ty == Type::PRED => Ok(u64::from(value != 0)),
            Literal::Integer(value) if ty.format().is_none() => Ok(value & low_bits(ty.bits())),
            Literal::Single(bits) if ty == Type::F32 || ty == Type::B32 => Ok(bits.into()),
            Literal::Double(bits) if ty == Type::F64 || (untyped && ty.bits() == 64) => Ok(bits),
            Literal::Double(bits) if ty == Type::F32 => {
                Ok(crate::execute::convert_one(Format::F64, Format::F32, Mode::default(), bits))
            }
            // ptxas takes this and pads the bits with zeros, which no author means.
            Literal::Single(_) if ty == Type::F64 => Err(self.invalid("a `0f` literal is not converted to f64")),
            _ if untyped || ty.is_packed() => Err(self.unknown("this kind of literal in an operand of this type")),
            _ => Err(self.invalid("the literal does not match the instruction's type")),
        }
    }

    #[cold]
    fn undeclared(&self, name: &str) -> Error {
        let predefined = PREDEFINED.iter().any(|prefix| name.starts_with(prefix));
        if predefined || name.contains('.') {
            self.unknown(format!("this use of `{name}`"))
        } else if self.scopes.variable(name).is_some() {
            self.invalid(format!("`{name}` is a variable, but the operand must be a register"))
        } else {
            self.invalid(format!("`{name}` is not declared"))
        }
    }

    pub(super) fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(self.line, message)
    }

    pub(super) fn unknown(&self, message: impl Into<String>) -> Error {
        Error::unknown(self.line, message)
    }
}
