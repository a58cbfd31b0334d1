//! The declarations of a SPIR-V module, each made once, and the blocks of its one function.

use kernels::{Constant, Format, Scalar, Type};
use rspirv::{
    dr::{self, Operand},
    spirv::{Capability, Decoration, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

/// A module that is being written.
#[derive(Default)]
pub struct Module {
    pub parts: dr::Module,
    /// The instructions of the function, labels included.
    pub code: Vec<dr::Instruction>,
    /// The block that is being written.
    pub block: Word,
    /// The id and width of each float type that is declared.
    pub floats: Vec<(Word, u32)>,
    last_id: Word,
    types: FxHashMap<Type, Word>,
    constants: FxHashMap<Constant, Word>,
}

pub fn ids(words: impl IntoIterator<Item = Word>) -> Vec<Operand> {
    words.into_iter().map(Operand::IdRef).collect()
}

/// An instruction that has no result.
pub fn statement(op: Op, operands: Vec<Operand>) -> dr::Instruction {
    dr::Instruction::new(op, None, None, operands)
}

/// A module that goes on from one which another compiler wrote.
impl From<dr::Module> for Module {
    fn from(parts: dr::Module) -> Self {
        let mut module = Self { last_id: parts.header.as_ref().map_or(0, |header| header.bound), ..Self::default() };
        for declared in &parts.types_global_values {
            let ty = match (declared.class.opcode, &declared.operands[..]) {
                (Op::TypeBool, _) => Some(Scalar::Bool.into()),
                (Op::TypeInt, &[Operand::LiteralBit32(bits @ (8 | 16 | 32 | 64)), Operand::LiteralBit32(0)]) => {
                    Some(Scalar::Unsigned(bits as u8).into())
                }
                (Op::TypeFloat, &[Operand::LiteralBit32(bits)]) => [Format::F16, Format::F32, Format::F64]
                    .into_iter()
                    .find(|format| format.bits() == bits)
                    .map(Type::from),
                (Op::TypeVector, &[Operand::IdRef(element), Operand::LiteralBit32(len @ ..=4)]) => {
                    module.scalar_of(element).map(|scalar| scalar.times(len as u8))
                }
                _ => None,
            };
            if let Some((ty, id)) = ty.zip(declared.result_id) {
                module.floats.extend((declared.class.opcode == Op::TypeFloat).then_some((id, ty.bits())));
                module.types.insert(ty, id);
            }
        }
        Self { parts, ..module }
    }
}

impl Module {
    /// The type that `id` declares, if the kernel language has it.
    pub fn type_of(&self, id: Word) -> Option<Type> {
        self.types.iter().find(|known| *known.1 == id).map(|known| *known.0)
    }

    pub fn scalar_of(&self, id: Word) -> Option<Scalar> {
        self.type_of(id).filter(|ty| !ty.is_vector()).map(|ty| ty.scalar)
    }

    pub fn declaration(&self, id: Word) -> Option<&dr::Instruction> {
        self.parts.types_global_values.iter().find(|declared| declared.result_id == Some(id))
    }

    /// The types of the parts of a vector, an array or a struct.
    pub fn parts_of(&self, id: Word) -> Option<Vec<Word>> {
        let declared = self.declaration(id)?;
        let times = |element: Word, len: &Operand| match *len {
            Operand::LiteralBit32(len @ ..=1024) => Some(vec![element; len as usize]),
            _ => None,
        };
        match (declared.class.opcode, &declared.operands[..]) {
            (Op::TypeVector, [Operand::IdRef(element), len]) => times(*element, len),
            (Op::TypeArray, &[Operand::IdRef(element), Operand::IdRef(len)]) => {
                times(element, self.declaration(len)?.operands.first()?)
            }
            (Op::TypeStruct, fields) => fields.iter().map(Operand::id_ref_any).collect(),
            _ => None,
        }
    }

    /// Declares a type, unless it is declared already.
    pub fn unique_type(&mut self, op: Op, operands: Vec<Operand>) -> Word {
        let mut declared = self.parts.types_global_values.iter();
        let same = declared.find(|declared| declared.class.opcode == op && declared.operands == operands);
        same.and_then(|same| same.result_id).unwrap_or_else(|| self.global(op, None, operands))
    }

    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub fn capability(&mut self, capability: Capability) {
        let declaration = statement(Op::Capability, vec![capability.into()]);
        if !self.parts.capabilities.contains(&declaration) {
            self.parts.capabilities.push(declaration);
        }
    }

    pub fn extension(&mut self, name: &str) {
        let declaration = statement(Op::Extension, vec![name.into()]);
        if !self.parts.extensions.contains(&declaration) {
            self.parts.extensions.push(declaration);
        }
    }

    pub fn decorate(&mut self, target: Word, decoration: Decoration, argument: Option<Operand>) {
        let operands = [Operand::IdRef(target), decoration.into()].into_iter().chain(argument).collect();
        self.parts.annotations.push(statement(Op::Decorate, operands));
    }

    /// Declares a type, a constant or a variable.
    pub fn global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.parts.types_global_values.push(dr::Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// The id of a pointer type.
    pub fn pointer(&mut self, class: StorageClass, to: Word) -> Word {
        self.unique_type(Op::TypePointer, vec![class.into(), Operand::IdRef(to)])
    }

    /// Declares a variable of the type `ty`.
    pub fn variable(&mut self, class: StorageClass, ty: Word) -> Word {
        let pointer = self.pointer(class, ty);
        self.global(Op::Variable, Some(pointer), vec![class.into()])
    }

    /// Appends an instruction that has a result.
    pub fn value(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.code.push(dr::Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// The same, for a type of the kernel language and operands that are all ids.
    pub fn apply(&mut self, op: Op, ty: Type, operands: impl IntoIterator<Item = Word>) -> Word {
        let ty = self.ty(ty);
        self.value(op, ty, ids(operands))
    }

    pub fn extract(&mut self, ty: Type, vector: Word, element: usize) -> Word {
        let ty = self.ty(ty);
        self.value(Op::CompositeExtract, ty, vec![Operand::IdRef(vector), (element as u32).into()])
    }

    /// Starts a block.
    pub fn label(&mut self, id: Word) {
        self.block = id;
        self.code.push(dr::Instruction::new(Op::Label, None, Some(id), Vec::new()));
    }

    /// The id of a `bool`, unsigned or IEEE float type.
    pub fn ty(&mut self, ty: Type) -> Word {
        if let Some(&id) = self.types.get(&ty) {
            return id;
        }
        let bits = ty.scalar.bits();
        let (op, operands, capability) = match ty.scalar {
            scalar if ty.is_vector() => (
                Op::TypeVector,
                vec![Operand::IdRef(self.ty(scalar.into())), Operand::LiteralBit32(ty.len.into())],
                None,
            ),
            Scalar::Bool => (Op::TypeBool, Vec::new(), None),
            Scalar::Float(_) => {
                let needs = [(16, Capability::Float16), (64, Capability::Float64)];
                (Op::TypeFloat, vec![bits.into()], needs.into_iter().find(|need| need.0 == bits))
            }
            Scalar::Unsigned(_) | Scalar::Signed(_) => {
                let needs = [(8, Capability::Int8), (16, Capability::Int16), (64, Capability::Int64)];
                (Op::TypeInt, vec![bits.into(), 0u32.into()], needs.into_iter().find(|need| need.0 == bits))
            }
        };
        capability.into_iter().for_each(|(_, capability)| self.capability(capability));
        let id = self.global(op, None, operands);
        self.floats.extend((op == Op::TypeFloat).then_some((id, bits)));
        self.types.insert(ty, id);
        id
    }

    pub fn constant(&mut self, constant: Constant) -> Word {
        if let Some(&id) = self.constants.get(&constant) {
            return id;
        }
        let scalar = constant.ty().scalar;
        let (op, operands) = match (scalar, constant.elements()) {
            (Scalar::Bool, &[bit]) => (if bit == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Vec::new()),
            (_, &[bits]) if scalar.bits() == 64 => (Op::Constant, vec![bits.into()]),
            (_, &[bits]) => (Op::Constant, vec![(bits as u32).into()]),
            (_, elements) => {
                (Op::ConstantComposite, ids(elements.iter().map(|&bits| self.constant(Constant::splat(scalar, bits)))))
            }
        };
        let ty = self.ty(constant.ty());
        let id = self.global(op, Some(ty), operands);
        self.constants.insert(constant, id);
        id
    }

    pub fn u32(&mut self, value: u32) -> Word {
        self.constant(Constant::splat(Scalar::Unsigned(32), value.into()))
    }
}
