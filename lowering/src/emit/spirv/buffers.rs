//! The input and output buffers, and how kernels reach their slots.

use kernels::{Scalar, Type};
use rspirv::{
    dr::{self, Operand},
    spirv::{Decoration, LoopControl, Op, StorageClass, Word},
};
use targets::VulkanFeatures;

use super::module::{Module, ids, statement};
use crate::Lowered;

pub const U32: Type = Scalar::Unsigned(32).times(1);

/// The two words of a slot.
pub const PAIR: Type = U32.scalar.times(2);

/// The most columns that are staged. Lavapipe ends a shader's loops after 65,535 turns in all, without a word.
const MOST_STAGED: usize = 16_384;

/// A software driver compiles each access to a buffer into a gather or a scatter, which without AVX-512 has a branch for
/// each lane and costs more than a whole kernel. So there the kernels of a module use private arrays, which one loop
/// fills and another empties. A GPU would set memory aside for those in every thread, and a reproducer is plainer without.
pub struct Buffers {
    /// The type of a slot in memory. One 64-bit access compiles faster than a vector's two.
    slot: Type,
    lane: Word,
    lanes: Word,
    input: Side,
    output: Side,
}

#[derive(Clone, Copy)]
struct Side {
    buffer: Word,
    /// The index of this lane's next slot in the buffer.
    index: Word,
    stage: Option<Stage>,
}

/// A private array with this lane's slots of a buffer.
#[derive(Clone, Copy)]
struct Stage {
    array: Word,
    columns: u32,
    next: u32,
}

impl Buffers {
    /// Those of a module of `kernels`, as one `lane` of so many `lanes` sees them.
    pub fn open(module: &mut Module, features: &VulkanFeatures, kernels: &[&Lowered], lane: Word, lanes: Word) -> Self {
        let slot = if features.int64 { Scalar::Unsigned(64).into() } else { PAIR };
        let slot_type = module.ty(slot);
        let array = module.global(Op::TypeRuntimeArray, None, ids([slot_type]));
        module.decorate(array, Decoration::ArrayStride, Some(8u32.into()));
        let block_type = module.global(Op::TypeStruct, None, ids([array]));
        module.decorate(block_type, Decoration::Block, None);
        let first_member = vec![Operand::IdRef(block_type), 0u32.into(), Decoration::Offset.into(), 0u32.into()];
        module.parts.annotations.push(statement(Op::MemberDecorate, first_member));

        let columns = [Lowered::input_columns, Lowered::output_columns]
            .map(|count| kernels.iter().map(|kernel| count(kernel)).sum::<usize>());
        let is_staged = features.software && kernels.len() > 1 && columns.iter().sum::<usize>() <= MOST_STAGED;
        let [input, output] =
            [(0u32, Decoration::NonWritable), (1, Decoration::NonReadable)].map(|(binding, access)| {
                let buffer = module.variable(StorageClass::StorageBuffer, block_type);
                module.decorate(buffer, Decoration::DescriptorSet, Some(0u32.into()));
                module.decorate(buffer, Decoration::Binding, Some(binding.into()));
                module.decorate(buffer, access, None);
                let columns = columns[binding as usize] as u32;
                let stage = (is_staged && columns > 0).then(|| {
                    let length = module.u32(columns);
                    let array = module.global(Op::TypeArray, None, ids([slot_type, length]));
                    Stage { array: module.variable(StorageClass::Private, array), columns, next: 0 }
                });
                Side { buffer, index: lane, stage }
            });
        let buffers = Self { slot, lane, lanes, input, output };
        buffers.copy(module, input, |in_buffer, in_stage| [in_buffer, in_stage]);
        buffers
    }

    /// Loads the next input slot, as a pair of words.
    pub fn load(&mut self, module: &mut Module) -> Word {
        let pointer = self.input.next_slot(module, self.slot, self.lanes);
        let slot = module.apply(Op::Load, self.slot, [pointer]);
        if self.slot == PAIR { slot } else { module.apply(Op::Bitcast, PAIR, [slot]) }
    }

    /// Stores a pair of words in the next output slot.
    pub fn store(&mut self, module: &mut Module, pair: Word) {
        let slot = if self.slot == PAIR { pair } else { module.apply(Op::Bitcast, self.slot, [pair]) };
        let pointer = self.output.next_slot(module, self.slot, self.lanes);
        module.code.push(statement(Op::Store, ids([pointer, slot])));
    }

    /// Writes out what was staged, and returns every variable.
    pub fn close(self, module: &mut Module) -> Vec<Word> {
        self.copy(module, self.output, |in_buffer, in_stage| [in_stage, in_buffer]);
        let variables = |side: Side| [side.buffer].into_iter().chain(side.stage.map(|stage| stage.array));
        [self.input, self.output].into_iter().flat_map(variables).collect()
    }

    /// A loop over the columns of a staged `side`. `route` puts the pointer to copy from before the one to copy to.
    fn copy(&self, module: &mut Module, side: Side, route: fn(Word, Word) -> [Word; 2]) {
        let Some(stage) = side.stage else { return };
        let (before, body, after, next) = (module.block, module.id(), module.id(), module.id());
        let [zero, one, end] = [0, 1, stage.columns].map(|value| module.u32(value));
        module.code.push(statement(Op::Branch, ids([body])));
        module.label(body);
        let column = module.apply(Op::Phi, U32, [zero, before, next, body]);
        let start = module.apply(Op::IMul, U32, [column, self.lanes]);
        let index = module.apply(Op::IAdd, U32, [start, self.lane]);
        let [from, to] = route(side.slot(module, self.slot, index), stage.slot(module, self.slot, column));
        let slot = module.apply(Op::Load, self.slot, [from]);
        module.code.push(statement(Op::Store, ids([to, slot])));
        let counter = module.ty(U32);
        module.code.push(dr::Instruction::new(Op::IAdd, Some(counter), Some(next), ids([column, one])));
        let has_more = module.apply(Op::ULessThan, Scalar::Bool.into(), [next, end]);
        let merge = vec![Operand::IdRef(after), Operand::IdRef(body), LoopControl::DONT_UNROLL.into()];
        module.code.push(statement(Op::LoopMerge, merge));
        module.code.push(statement(Op::BranchConditional, ids([has_more, body, after])));
        module.label(after);
    }
}

impl Side {
    /// A pointer to this lane's slot in the next column.
    fn next_slot(&mut self, module: &mut Module, slot: Type, lanes: Word) -> Word {
        if let Some(stage) = &mut self.stage {
            let column = module.u32(stage.next);
            stage.next += 1;
            return stage.slot(module, slot, column);
        }
        let index = self.index;
        self.index = module.apply(Op::IAdd, U32, [index, lanes]);
        self.slot(module, slot, index)
    }

    fn slot(&self, module: &mut Module, slot: Type, index: Word) -> Word {
        let (slot, member) = (module.ty(slot), module.u32(0));
        let pointer = module.pointer(StorageClass::StorageBuffer, slot);
        module.value(Op::AccessChain, pointer, ids([self.buffer, member, index]))
    }
}

impl Stage {
    fn slot(&self, module: &mut Module, slot: Type, column: Word) -> Word {
        let slot = module.ty(slot);
        let pointer = module.pointer(StorageClass::Private, slot);
        module.value(Op::AccessChain, pointer, ids([self.array, column]))
    }
}
