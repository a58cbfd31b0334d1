//! `ld`, `st` and `cvta`. A parameter lives in registers, eight bytes to each; the other spaces are memory.

use super::Decoder;
use super::emit::Values;
use super::operands::Fit;
use crate::body::Parameter;
use crate::error::Result;
use crate::program::{Access, Action, BitOp, IntegerOp, LOCAL_WINDOW, Register, Space};
use crate::scopes::Variable;
use crate::syntax::{Modifier, Opcode, Operand, Term, Type};
use arrayvec::ArrayVec;
use std::ops::Range;

const SPACES: &[(Modifier, Space)] = &[(Modifier::Global, Space::Global), (Modifier::Local, Space::Local)];

/// What a load or store moves.
#[derive(Clone, Copy)]
struct Shape {
    element: Type,
    count: u8,
    /// `None` for a parameter.
    space: Option<Space>,
}

/// Where at most eight of those bytes are.
enum Place {
    Memory(Register, Access),
    /// Part of a register of `width` bits, from `shift` up.
    Field {
        slot: Register,
        width: u32,
        shift: u32,
    },
}

impl Shape {
    fn of(op: &mut Opcode) -> Result<Self> {
        let element = op.only_type(Type::is_storable)?;
        let count = op.choose(&[(Modifier::V2, 2), (Modifier::V4, 4)]).unwrap_or(1);
        let is_parameter =
            [Modifier::Param, Modifier::EntryParam, Modifier::FuncParam].into_iter().any(|it| op.take(it));
        let space = (!is_parameter).then(|| op.choose(SPACES).unwrap_or(Space::Generic));
        if space.is_some() {
            op.take(Modifier::Volatile);
        }
        op.finish()?;
        Ok(Self { element, count, space })
    }

    fn bytes(self) -> u8 {
        self.count * (self.element.bits() / 8) as u8
    }

    /// The bits in each place.
    fn piece(self) -> u32 {
        8 * u32::from(self.bytes().min(8))
    }
}

impl Decoder<'_> {
    /// Gives an entry's parameter the address of its buffer.
    pub fn buffer_address(&mut self, buffer: usize, parameter: Parameter) {
        self.in_prologue(|this| this.push(Action::Buffer(buffer), Some(parameter.first), &[]));
    }

    /// The local address of a variable. An input parameter is copied there when the function starts.
    pub(super) fn address_of(&mut self, variable: Variable) -> Result<Register> {
        let offset = match variable {
            Variable::Local(offset) => offset,
            Variable::Parameter(input) if !input.writable => match self.copied_inputs.get(&input.first) {
                Some(&offset) => offset,
                None => self.copy_to_frame(input),
            },
            Variable::Parameter(_) => return Err(self.unknown("the address of a parameter that is not an input")),
        };
        Ok(self.emit(Action::LocalAddress(offset), &[]))
    }

    fn copy_to_frame(&mut self, input: Parameter) -> u64 {
        let bytes = u64::from(input.bytes).next_multiple_of(8);
        let start = self.frame.reserve(bytes, bytes.next_power_of_two());
        self.copied_inputs.insert(input.first, start);
        self.in_prologue(|this| {
            let address = this.emit(Action::LocalAddress(start), &[]);
            for (slot, offset) in input.slots().zip((0..).step_by(8)) {
                let access = Access { space: Space::Local, offset, bytes: 8, alignment: 8 };
                this.push(Action::Store(access), None, &[address, slot]);
            }
        });
        start
    }

    fn in_prologue(&mut self, add: impl FnOnce(&mut Self)) {
        std::mem::swap(&mut self.steps, &mut self.prologue);
        add(self);
        std::mem::swap(&mut self.steps, &mut self.prologue);
    }

    pub(super) fn cvta(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let ty = op.only_type(|ty| ty == Type::U64)?;
        let space = op.must_choose(SPACES)?;
        let direction = if op.take(Modifier::To) { IntegerOp::Sub } else { IntegerOp::Add };
        self.check_count(args, 2)?;
        let mut address = self.read_special_or(self.term(&args[1])?, ty, Fit::Exact)?;
        if space == Space::Local {
            let window = self.constant(LOCAL_WINDOW);
            address = self.integer(direction, ty.integer(), &[address, window]);
        }
        self.write(self.term(&args[0])?, ty, address)
    }

    pub(super) fn load(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        if op.has(Modifier::Global) && !op.has(Modifier::Volatile) {
            op.take(Modifier::Nc);
        }
        let shape = Shape::of(op)?;
        self.check_count(args, 2)?;
        let (terms, bits) = (self.elements(&args[0], shape)?, shape.piece());
        let mut lanes = Values::new();
        for place in self.places(&args[1], shape, false)? {
            let value = match place {
                Place::Memory(address, access) => self.emit(Action::Load(access), &[address]),
                Place::Field { slot, width, .. } if width == bits => slot,
                Place::Field { slot, shift, .. } => self.bits(BitOp::Extract { shift, bits }, &[slot]),
            };
            lanes.extend(self.unpack(value, bits, shape.element.bits()));
        }
        self.write_all(terms, shape.element, Fit::OrWider, &lanes)
    }

    pub(super) fn store(&mut self, op: &mut Opcode, args: &[Operand]) -> Result<()> {
        let shape = Shape::of(op)?;
        self.check_count(args, 2)?;
        let (places, terms) = (self.places(&args[0], shape, true)?, self.elements(&args[1], shape)?);
        let lanes = self.read_all(terms, shape.element, Fit::OrWider)?;
        let (bits, lane_bits) = (shape.piece(), shape.element.bits());
        for (place, lanes) in places.into_iter().zip(lanes.chunks((64 / lane_bits) as usize)) {
            let value = self.pack(lanes, lane_bits);
            match place {
                Place::Memory(address, access) => self.push(Action::Store(access), None, &[address, value]),
                Place::Field { slot, width, .. } if width == bits => self.assign(slot, value),
                Place::Field { slot, shift, .. } => {
                    let merged = self.bits(BitOp::Insert { shift, bits }, &[slot, value]);
                    self.assign(slot, merged);
                }
            }
        }
        Ok(())
    }

    /// Splits the whole into places of at most eight bytes. In memory, the first checks the alignment of all.
    fn places(&mut self, operand: &Operand, shape: Shape, stores: bool) -> Result<ArrayVec<Place, 4>> {
        let Operand::Address { base, offset } = *operand else {
            return Err(self.invalid("an address must be in square brackets"));
        };
        let total = shape.bytes();
        let offsets = (0..total).step_by(8).map(|start| (start, offset.wrapping_add(start.into())));
        let (address, space) = match (self.scopes.variable(base), shape.space) {
            (Some(Variable::Parameter(parameter)), None) => {
                self.check_access(base, parameter, offset..offset.saturating_add(total.into()), stores)?;
                let field = |(_, offset)| {
                    let (slot, width) = parameter.slot(offset as u32 / 8);
                    Place::Field { slot, width, shift: 8 * (offset % 8) as u32 }
                };
                return Ok(offsets.map(field).collect());
            }
            (Some(local @ Variable::Local(_)), Some(Space::Local | Space::Generic)) => {
                (self.address_of(local)?, Space::Local)
            }
            (Some(_), _) => return Err(self.unknown(format!("an access to `{base}` through another state space"))),
            (None, None) if stores => return Err(self.unknown("a store to a parameter, other than by its name")),
            _ if self.scopes.register(base).is_some_and(|(_, ty)| ty.bits() == 32) => {
                return Err(self.unknown("a 32-bit address"));
            }
            // A parameter whose address is taken lies in local memory.
            (None, None) => (self.read(Term::Name(base), Type::U64)?, Space::Local),
            (None, Some(space)) => {
                self.check_not_global(Term::Name(base))?;
                (self.read(Term::Name(base), Type::U64)?, space)
            }
        };
        let access = |(start, offset)| Access {
            space,
            offset,
            bytes: total.min(8),
            alignment: if start == 0 { total } else { 8 },
        };
        Ok(offsets.map(|piece| Place::Memory(address, access(piece))).collect())
    }

    fn check_access(&self, name: &str, parameter: Parameter, bytes: Range<u64>, stores: bool) -> Result<()> {
        if stores && !parameter.writable {
            Err(self.invalid(format!("`{name}` is an input, and cannot be stored to")))
        } else if bytes.end > parameter.bytes.into() {
            Err(self.invalid(format!("the access goes past the end of `{name}`")))
        } else if !bytes.start.is_multiple_of(bytes.end - bytes.start) {
            Err(self.invalid(format!("the access to `{name}` is misaligned")))
        } else {
            Ok(())
        }
    }

    /// The data operands of a load or store.
    fn elements<'o, 't>(&self, operand: &'o Operand<'t>, shape: Shape) -> Result<&'o [Term<'t>]> {
        match operand {
            Operand::Term(term) if shape.count == 1 => Ok(std::slice::from_ref(term)),
            Operand::Vector(terms) if terms.len() == usize::from(shape.count) => Ok(terms),
            _ => Err(self.invalid(format!("the instruction moves {} elements", shape.count))),
        }
    }
}
