//! `mov`, which also packs and unpacks.

use super::Decoder;
use super::emit::Values;
use super::operands::Fit;
use crate::error::Result;
use crate::program::Register;
use crate::syntax::{Kind, Opcode, Operand, Term, Type};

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

    pub(super) fn read_all(&mut self, terms: &[Term], ty: Type, fit: Fit) -> Result<Values> {
        terms.iter().map(|&term| self.read_fitting(term, ty, fit)).collect()
    }

    pub(super) fn write_all(&mut self, terms: &[Term], ty: Type, fit: Fit, values: &[Register]) -> Result<()> {
        // The last value comes first, because its step can write straight to the destination.
        terms.iter().zip(values).rev().try_for_each(|(&term, &value)| self.write_fitting(term, ty, fit, value))
    }
}
