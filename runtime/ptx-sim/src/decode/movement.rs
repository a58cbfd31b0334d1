//! `mov`, `cvta`, `ld` and `st`. Global memory is the only kind, and its generic addresses are its own.

use super::Decoder;
use super::emit::Values;
use super::operands::Fit;
use crate::error::Result;
use crate::program::{Access, Action, Register};
use crate::syntax::{Kind, Modifier, Opcode, Operand, Term, Type};

impl Decoder<'_> {
    pub(super) fn mov(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty.is_basic() || ty == Type::PRED)?;
        op.finish()?;
        self.check_count(args, 2)?;
        let value = match &args[1] {
            Operand::Vector(terms) => {
                let element = self.element(ty, terms)?;
                let lanes = self.read_all(terms, element, Fit::Exact)?;
                self.pack(&lanes, element.bits())
            }
            source => self.read_special_or(self.term(source)?, ty, Fit::Exact)?,
        };
        match &args[0] {
            Operand::Vector(terms) => {
                let element = self.element(ty, terms)?;
                let lanes = self.unpack(value, ty.bits(), element.bits());
                self.write_all(terms, element, Fit::Exact, &lanes)
            }
            destination => self.write(self.term(destination)?, ty, value),
        }
    }

    /// The type of each of `terms`, when together they make one `ty`.
    fn element(&self, ty: Type, terms: &[Term]) -> Result<Type> {
        let count = terms.len() as u32;
        if ty.kind() != Kind::Bits || !count.is_power_of_two() || ty.bits() < 8 * count {
            return Err(self.invalid(format!("this type cannot be split into {count} elements")));
        }
        Ok(Type::new(Kind::Bits, ty.bits() / count))
    }

    pub(super) fn cvta(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty == Type::U64)?;
        op.must_choose(&[(Modifier::Global, ())])?;
        op.take(Modifier::To);
        self.lanewise(args, ty, 1, |_, sources| sources[0])
    }

    pub(super) fn load(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        if op.take(Modifier::Param) {
            return self.load_parameter(op, args);
        }
        if op.has(Modifier::Global) && !op.has(Modifier::Volatile) {
            op.take(Modifier::Nc);
        }
        let shape = Shape::of(op)?;
        self.check_count(args, 2)?;
        let (terms, (address, offset)) = (self.elements(&args[0], shape)?, self.address(&args[1])?);
        let mut lanes = Values::new();
        for access in shape.accesses(offset) {
            let value = self.emit(Action::Load(access), &[address]);
            lanes.extend(self.unpack(value, 8 * u32::from(access.bytes), shape.element.bits()));
        }
        self.write_all(terms, shape.element, Fit::OrWider, &lanes)
    }

    fn load_parameter(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty.is_storable() && ty.bits() == 64)?;
        op.finish()?;
        self.check_count(args, 2)?;
        let index = match args[1] {
            Operand::Address { base, offset: 0 } if self.scopes.register(base).is_none() => {
                self.scopes.parameter(base).ok_or_else(|| self.invalid(format!("`{base}` is not declared")))?
            }
            _ => return Err(self.unknown("a load of other than one whole parameter, by its name")),
        };
        let value = self.emit(Action::Parameter(index), &[]);
        self.write(self.term(&args[0])?, ty, value)
    }

    pub(super) fn store(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let shape = Shape::of(op)?;
        self.check_count(args, 2)?;
        let ((address, offset), terms) = (self.address(&args[0])?, self.elements(&args[1], shape)?);
        let lanes = self.read_all(terms, shape.element, Fit::OrWider)?;
        let bits = shape.element.bits();
        for (access, lanes) in shape.accesses(offset).zip(lanes.chunks((64 / bits) as usize)) {
            let value = self.pack(lanes, bits);
            self.push(Action::Store(access), None, &[address, value]);
        }
        Ok(())
    }

    fn address(&mut self, operand: &Operand) -> Result<(Register, u64)> {
        let Operand::Address { base, offset } = *operand else {
            return Err(self.invalid("an address must be in square brackets"));
        };
        if self.scopes.register(base).is_some_and(|(_, ty)| ty.bits() == 32) {
            return Err(self.unknown("a 32-bit address"));
        }
        Ok((self.read(Term::Name(base), Type::U64)?, offset))
    }

    /// The data operands of a load or store.
    fn elements<'o, 't>(&self, operand: &'o Operand<'t>, shape: Shape) -> Result<&'o [Term<'t>]> {
        match operand {
            Operand::Term(term) if shape.count == 1 => Ok(std::slice::from_ref(term)),
            Operand::Vector(terms) if terms.len() == usize::from(shape.count) => Ok(terms),
            _ => Err(self.invalid(format!("the instruction moves {} elements", shape.count))),
        }
    }

    fn read_all(&mut self, terms: &[Term], ty: Type, fit: Fit) -> Result<Values> {
        terms.iter().map(|&term| self.read_fitting(term, ty, fit)).collect()
    }

    fn write_all(&mut self, terms: &[Term], ty: Type, fit: Fit, values: &[Register]) -> Result<()> {
        // The last value comes first, because its step can write straight to the destination.
        terms.iter().zip(values).rev().try_for_each(|(&term, &value)| self.write_fitting(term, ty, fit, value))
    }
}

/// What a global load or store moves.
#[derive(Clone, Copy)]
struct Shape {
    element: Type,
    count: u8,
}

impl Shape {
    fn of(op: &mut Opcode) -> Result<Self> {
        let element = op.only_type(Type::is_storable)?;
        let count = op.choose(&[(Modifier::V2, 2), (Modifier::V4, 4)]).unwrap_or(1);
        op.take(Modifier::Global);
        op.take(Modifier::Volatile);
        op.finish()?;
        Ok(Self { element, count })
    }

    /// Splits the whole into accesses of at most a slot. The first checks the alignment of all.
    fn accesses(self, offset: u64) -> impl Iterator<Item = Access> {
        let total = self.count * (self.element.bits() / 8) as u8;
        (0..total).step_by(8).map(move |start| Access {
            offset: offset.wrapping_add(start.into()),
            bytes: total.min(8),
            alignment: if start == 0 { total } else { 8 },
        })
    }
}
