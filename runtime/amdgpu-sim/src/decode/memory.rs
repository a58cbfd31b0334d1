//! Loads and stores.

use arrayvec::ArrayVec;
use targets::Generation;

use super::Decoder;
use crate::program::{Access, Destination, Field, Origin, Parts, Register, Source, Space};
use crate::syntax::{self, Atom, Line, Registers};
use crate::table::formula::Type;

/// What the end of a mnemonic says.
struct Shape {
    /// The bytes in each register, and the number of registers.
    bytes: u32,
    registers: u16,
    signed: bool,
    /// The part of the register that is used.
    field: Field,
}

impl Shape {
    fn named(name: &str) -> Option<Self> {
        let is_half = |word: &str| word == "d16" || word == "hi";
        let (marks, sizes): (Vec<_>, Vec<_>) = name.split('_').partition(|word| is_half(word));
        let (bits, signed) = match sizes[..] {
            ["byte" | "ubyte" | "b8" | "u8"] => (8, false),
            ["sbyte" | "i8"] => (8, true),
            ["short" | "ushort" | "b16" | "u16"] => (16, false),
            ["sshort" | "i16"] => (16, true),
            ["dword"] => (32, false),
            [size] => match size.strip_prefix("dwordx") {
                Some(words) => (32 * u32::from(words.parse::<u8>().ok()?), false),
                None => (size.strip_prefix('b')?.parse().ok().filter(|bits| bits % 32 == 0 && *bits <= 512)?, false),
            },
            _ => return None,
        };
        let field = if marks.is_empty() { Field::low(32) } else { Field::half(16, marks.contains(&"hi")) };
        Some(Self { bytes: bits.min(32) / 8, registers: bits.div_ceil(32) as u16, signed, field })
    }
}

impl Decoder<'_> {
    pub(super) fn accesses(&mut self, mut line: Line) -> Option<Vec<Access>> {
        let offset = line.take("offset").map_or(Some(0), syntax::integer)?;
        let has_vector_offset = line.take("offen").is_some();
        // These only concern caches.
        ["glc", "slc", "dlc"].into_iter().for_each(|hint| _ = line.take(hint));
        line.finished()?;

        let (unit, rest) = line.name.split_once('_')?;
        let (direction, shape) = rest.split_once('_')?;
        let (is_store, shape) = (direction == "store", Shape::named(shape)?);
        let mut atoms: Vec<_> = line.operands.iter().map(|operand| operand.atom).collect();
        let data_place = usize::from(is_store && unit != "buffer");
        let Atom::Registers(data) = *atoms.get(data_place)? else { return None };
        atoms.remove(data_place);
        (data.count == shape.registers).then_some(())?;

        let mut terms = ArrayVec::new();
        terms.push(Source::plain(Origin::Constant(offset as u64), Type::unsigned(64)));
        let space = match (unit, &atoms[..]) {
            ("s", &[base, offset]) if !is_store => {
                let mut offset = self.term(offset)?;
                // On gfx7 a constant offset counts words.
                if let (Origin::Constant(words), Generation::Gfx7) = (&mut offset.origin, self.generation) {
                    *words = words.wrapping_mul(4);
                }
                terms.extend([self.term(base)?, offset]);
                Space::Global
            }
            ("flat", [_]) | ("global" | "scratch", [_, _]) => {
                for &atom in &atoms {
                    terms.push(self.term(atom)?);
                }
                if unit == "scratch" { Space::Scratch } else { Space::Global }
            }
            ("buffer", &[vector, Atom::Registers(resource), scalar])
                if has_vector_offset == (vector != Atom::Nothing) =>
            {
                // The scalar offset counts the bytes of all 64 lanes.
                let scalar = Source { field: Field { shift: 6, bits: 26 }, ..self.term(scalar)? };
                let base = self.term(Atom::Registers(Registers { count: 2, ..resource }))?;
                terms.extend([self.term(vector)?, scalar, base]);
                Space::ScratchBuffer
            }
            _ => return None,
        };

        let lanes = if space == Space::Global { vec![0] } else { self.lanes.clone() };
        let access = |lane| {
            let register = |index| Register { file: data.file, number: data.first + index, lane };
            let columns = (0..data.count).map(|index| self.columns.of(register(index)));
            let (lane, ty) = (data.file.has_lanes().then_some(lane), Type::unsigned(32));
            let parts = if is_store {
                let source = |column| Source { field: shape.field, ..Source::plain(Origin::Column(column), ty) };
                Parts::Store(columns.map(source).collect())
            } else {
                let into = columns.map(|column| Destination::within(column, shape.field, lane)).collect();
                Parts::Load { signed: shape.signed, into }
            };
            Access { space, terms: terms.clone(), bytes: shape.bytes, parts, lane }
        };
        Some(lanes.into_iter().map(access).collect())
    }

    fn term(&mut self, atom: Atom) -> Option<Source> {
        let origin = match atom {
            Atom::Registers(registers) => self.origin(registers, 0)?,
            Atom::Nothing => Origin::Constant(0),
            Atom::Integer(value) => Origin::Constant(value as u64),
            Atom::Literal(value) => Origin::Constant(value.into()),
            _ => return None,
        };
        Some(Source::plain(origin, Type::unsigned(64)))
    }
}
