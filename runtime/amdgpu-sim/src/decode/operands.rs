//! Which bits an operand stands for, and where a result goes.

use softfloat::Format;
use targets::Generation;

use super::{Decoder, modifiers::Modifiers};
use crate::program::{Destination, END, Field, Origin, Register, Source, Target};
use crate::syntax::{Atom, File, Operand, Registers};
use crate::table::formula::Type;
use crate::table::{Implied, Role, Row, Trait};

/// One of the times that an instruction does its operation.
pub struct Place<'a> {
    pub row: &'a Row,
    pub operands: &'a [Operand<'a>],
    pub modifiers: &'a Modifiers,
    /// For a packed instruction, whether this is the high half.
    pub half: Option<bool>,
    pub lane: u8,
}

impl Decoder<'_> {
    pub(super) fn origin(&mut self, registers: Registers, lane: u8) -> Option<Origin> {
        let lane = if registers.file.has_lanes() { lane } else { 0 };
        let mut column =
            |index| self.columns.of(Register { file: registers.file, number: registers.first + index, lane });
        match registers.count {
            1 => Some(Origin::Column(column(0))),
            2 => Some(Origin::Pair(column(0), column(1))),
            _ => None,
        }
    }

    /// The operand in position `at` of the row, whether or not it is printed.
    fn operand<'a>(&self, place: &Place<'a>, at: usize) -> Operand<'a> {
        let Role::Implied(implied) = place.row.operands[at].role else { return place.operands[at] };
        let mask_words = if self.generation == Generation::Gfx11 { 1 } else { 2 };
        let atom = match implied {
            Implied::Vcc => Atom::Registers(File::Vcc.registers(0, mask_words)),
            Implied::Exec => Atom::Registers(File::Exec.registers(0, mask_words)),
            Implied::Scc => Atom::Registers(File::Scc.registers(0, 1)),
            Implied::Mode => Atom::Registers(File::Mode.registers(0, 1)),
            Implied::End => Atom::Nothing,
        };
        atom.into()
    }

    pub(super) fn source(&mut self, place: &Place, at: usize) -> Option<Source> {
        let (Place { row, modifiers, half, .. }, operand) = (place, self.operand(place, at));
        let (mut ty, role) = (row.operands[at].ty, row.operands[at].role);
        let (mut is_high, mut neg, mut is_widened, mut sdwa) = (false, operand.neg, false, None);
        let is_source = at < row.printed && !row.writes(at) && role != Role::Mask;
        if is_source {
            let (position, half) = ((0..at).filter(|&at| !row.writes(at)).count(), usize::from(*half == Some(true)));
            is_high = modifiers.select[half][position];
            neg ^= modifiers.negate[half][position];
            is_widened = role == Role::Mix && modifiers.select[1][position];
            sdwa = modifiers.source_fields[position];
        } else if at == 0 {
            // An accumulator is read where the result goes, which is only certain with no choice of half.
            let is_read_in_part =
                modifiers.result_field.is_some_and(|(field, _)| field.bits < 32) || modifiers.writes_high;
            if is_read_in_part && row.effects.iter().any(|(_, formula)| formula.reads(0)) {
                return None;
            }
        }
        if is_widened {
            ty = Type::Float(Format::F16);
        }
        let takes_sign = matches!(role, Role::Signed | Role::Mix);
        if (neg || operand.abs) && !takes_sign || operand.sext && (sdwa.is_none() || matches!(ty, Type::Float(_))) {
            return None;
        }

        let (bits, is_packed) = (ty.bits(), half.is_some());
        let mut field = sdwa.unwrap_or(Field::half(bits, is_high));
        let origin = match operand.atom {
            Atom::Registers(registers) => {
                let width = 32 * u32::from(registers.count);
                let is_mask = matches!(role, Role::Mask | Role::Implied(_));
                (is_mask || field.shift + field.bits <= width).then_some(())?;
                self.origin(registers, place.lane)?
            }
            Atom::Half(register, is_named_high) if bits == 16 && !is_packed && (is_named_high || !is_high) => {
                field = Field::half(16, is_named_high);
                self.origin(register, place.lane)?
            }
            Atom::ModeField(shift, bits) => {
                field = Field { shift, bits };
                self.origin(File::Mode.registers(0, 1), 0)?
            }
            Atom::Half(..) => return None,
            Atom::Nothing | Atom::Label(_) | Atom::Integer(0) => Origin::Constant(0),
            // Which width a mixed instruction gives an inline float is not certain.
            Atom::Float(_) if role == Role::Mix => return None,
            // Only a pair of 16-bit values is known to have a high half in a constant.
            _ if is_high && !(is_packed && bits == 16) => return None,
            atom => Origin::Constant(constant(atom, ty, is_packed)?),
        };
        Some(Source { origin, field, extends_field: operand.sext, ty, abs: operand.abs, neg, is_widened })
    }

    pub(super) fn target(&mut self, place: &Place, at: usize) -> Option<Target> {
        let (Place { row, modifiers, .. }, operand) = (place, self.operand(place, at));
        let (bits, role) = (row.operands[at].ty.bits(), row.operands[at].role);
        let (mut registers, is_named_high) = match operand.atom {
            Atom::Label(label) if role == Role::Label => return self.labels.get(label).copied().map(Target::Branch),
            Atom::Nothing if role == Role::Implied(Implied::End) => return Some(Target::Branch(END)),
            Atom::Nothing => return Some(Target::Nowhere),
            Atom::ModeField(shift, bits) => {
                let column = self.columns.of(Register::live(File::Mode, 0));
                return Some(Target::Register(Destination::within(column, Field { shift, bits }, None)));
            }
            Atom::Registers(registers) => (registers, false),
            Atom::Half(register, is_high) if bits == 16 => (register, is_high),
            _ => return None,
        };

        let is_sized = !matches!(role, Role::Mask | Role::Implied(_));
        let wanted = if place.half.is_some() { 2 * bits } else { bits }.div_ceil(32);
        if is_sized && u32::from(registers.count) != wanted {
            return None;
        }
        let (mut field, mut kept) = (Field::low(bits.min(32)), 0);
        match (place.half, modifiers.result_field) {
            _ if !is_sized => {}
            (Some(is_high), _) if bits == 32 => registers = registers.nth(is_high.into()),
            (None, Some((chosen, keeps_rest))) => {
                field = Field { bits: chosen.bits.min(bits), ..chosen };
                kept = if keeps_rest { !chosen.mask() } else { 0 };
            }
            (half, _) if bits == 16 => {
                let is_high = half.unwrap_or(is_named_high || modifiers.writes_high || row.has(Trait::High));
                let keeps = match self.generation {
                    Generation::Gfx7 | Generation::Gfx8 => false,
                    Generation::Gfx9 => is_high || half.is_some() || row.has(Trait::Keeps),
                    Generation::Gfx11 => true,
                };
                field = Field::half(16, is_high);
                kept = if keeps { !field.mask() } else { 0 };
            }
            _ if modifiers.writes_high => return None,
            _ => {}
        }
        let (low, high) = match self.origin(registers, place.lane)? {
            Origin::Column(low) => (low, None),
            Origin::Pair(low, high) => (low, Some(high)),
            Origin::Constant(_) => return None,
        };
        let destination =
            Destination { low, high, field, kept, lane: registers.file.has_lanes().then_some(place.lane) };
        Some(if role == Role::Mask { Target::Mask(destination) } else { Target::Register(destination) })
    }
}

/// The bits of a constant, before a half or a byte of them is picked.
fn constant(atom: Atom, ty: Type, is_packed: bool) -> Option<u64> {
    Some(match (atom, ty) {
        (Atom::Integer(value), _) => value as u64,
        (Atom::Float([half, ..]), Type::Float(Format::F16)) => half,
        (Atom::Float([.., double]), _) if ty.bits() == 64 => double,
        (Atom::Float([_, single, _]), _) if ty.bits() == 32 || is_packed => single,
        (Atom::Literal(word), Type::Float(Format::F64)) => u64::from(word) << 32,
        // Which instructions extend a literal's sign to 64 bits is not certain.
        (Atom::Literal(word), _) if ty.bits() < 64 || !ty.is_signed() || word >> 31 == 0 => word.into(),
        _ => return None,
    })
}
