//! What surrounds the kernels: the entry point, its float modes, and its two buffers.

use kernels::{Scalar, Type};
use rspirv::{
    dr::{self, Operand},
    spirv::{AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op, StorageClass, Word},
};
use targets::{ENTRY_POINT, GROUP_SIZE, VulkanFeatures};

use super::module::{Module, ids, statement};

pub const U32: Type = Scalar::Unsigned(32).times(1);

/// The 32-bit words of one slot: the low one, and the high one if it is used.
pub type Slot = arrayvec::ArrayVec<Word, 2>;

pub struct Frame {
    function: Word,
    /// The import of GLSL.std.450.
    pub glsl: Word,
    builtins: [Word; 2],
    word_pointer: Word,
    /// This lane's place in a column, and the distance between columns, in words.
    lane: Word,
    step: Word,
    buffers: [Word; 2],
}

impl Frame {
    pub fn begin(module: &mut Module) -> Self {
        module.capability(Capability::Shader);
        let (function, glsl, block) = (module.id(), module.id(), module.id());
        module.parts.ext_inst_imports.push(dr::Instruction::new(Op::ExtInstImport, None, Some(glsl), vec!["GLSL.std.450".into()]));
        module.label(block);

        let (word, triple) = (module.ty(U32), module.ty(U32.scalar.times(3)));
        let pointer = |module: &mut Module, class: StorageClass, to| module.global(Op::TypePointer, None, vec![class.into(), Operand::IdRef(to)]);
        let triple_pointer = pointer(module, StorageClass::Input, triple);
        let [(lane_variable, lane), (groups_variable, step)] = [(BuiltIn::GlobalInvocationId, 2), (BuiltIn::NumWorkgroups, 2 * GROUP_SIZE as u32)].map(|(builtin, words)| {
            let variable = module.global(Op::Variable, Some(triple_pointer), vec![StorageClass::Input.into()]);
            module.decorate(variable, Decoration::BuiltIn, Some(builtin.into()));
            let loaded = module.value(Op::Load, triple, ids([variable]));
            let (x, words) = (module.value(Op::CompositeExtract, word, vec![Operand::IdRef(loaded), 0u32.into()]), module.u32(words));
            (variable, module.apply(Op::IMul, U32, [x, words]))
        });

        let array = module.global(Op::TypeRuntimeArray, None, ids([word]));
        module.decorate(array, Decoration::ArrayStride, Some(4u32.into()));
        let block_type = module.global(Op::TypeStruct, None, ids([array]));
        module.decorate(block_type, Decoration::Block, None);
        let first_member = vec![Operand::IdRef(block_type), 0u32.into(), Decoration::Offset.into(), 0u32.into()];
        module.parts.annotations.push(statement(Op::MemberDecorate, first_member));
        let buffer_pointer = pointer(module, StorageClass::StorageBuffer, block_type);
        let buffers = [(0u32, Decoration::NonWritable), (1, Decoration::NonReadable)].map(|(binding, access)| {
            let buffer = module.global(Op::Variable, Some(buffer_pointer), vec![StorageClass::StorageBuffer.into()]);
            module.decorate(buffer, Decoration::DescriptorSet, Some(0u32.into()));
            module.decorate(buffer, Decoration::Binding, Some(binding.into()));
            module.decorate(buffer, access, None);
            buffer
        });
        let word_pointer = pointer(module, StorageClass::StorageBuffer, word);
        Self { function, glsl, builtins: [lane_variable, groups_variable], word_pointer, lane, step, buffers }
    }

    /// Pointers to the first `words` words of this lane's slot in a column.
    fn slot(&self, module: &mut Module, buffer: Word, column: Word, words: usize) -> Vec<Word> {
        let (member, one) = (module.u32(0), module.u32(1));
        let start = module.apply(Op::IMul, U32, [column, self.step]);
        let low = module.apply(Op::IAdd, U32, [start, self.lane]);
        let pointer = |word| {
            let index = if word == 0 { low } else { module.apply(Op::IAdd, U32, [low, one]) };
            module.value(Op::AccessChain, self.word_pointer, ids([buffer, member, index]))
        };
        (0..words).map(pointer).collect()
    }

    /// Loads the first `words` words of this lane's slot in an input column.
    pub fn load(&self, module: &mut Module, column: Word, words: usize) -> Slot {
        let pointers = self.slot(module, self.buffers[0], column, words);
        pointers.into_iter().map(|pointer| module.apply(Op::Load, U32, [pointer])).collect()
    }

    /// Stores into this lane's slot in an output column.
    pub fn store(&self, module: &mut Module, column: Word, words: &[Word]) {
        for (pointer, &word) in self.slot(module, self.buffers[1], column, words.len()).into_iter().zip(words) {
            module.code.push(statement(Op::Store, ids([pointer, word])));
        }
    }

    /// Sets the strictest modes that the device has, for each float type in use.
    fn float_modes(&self, module: &mut Module, features: &VulkanFeatures) {
        let function = Operand::IdRef(self.function);
        for (ty, bits) in module.floats.clone() {
            let modes = [
                (true, ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
                (features.controls(bits).preserve_subnormals, ExecutionMode::DenormPreserve, Capability::DenormPreserve),
                // `FPFastMathDefault` covers more, and the two may not be mixed.
                (!features.float_controls2, ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve),
            ];
            module.extension("SPV_KHR_float_controls");
            for (_, mode, capability) in modes.into_iter().filter(|mode| mode.0) {
                module.capability(capability);
                module.parts.execution_modes.push(statement(Op::ExecutionMode, vec![function.clone(), mode.into(), bits.into()]));
            }
            if features.float_controls2 {
                module.extension("SPV_KHR_float_controls2");
                module.capability(Capability::FloatControls2);
                let (ty, no_flags) = (Operand::IdRef(ty), Operand::IdRef(module.u32(0)));
                let operands = vec![function.clone(), ExecutionMode::FPFastMathDefault.into(), ty, no_flags];
                module.parts.execution_modes.push(statement(Op::ExecutionModeId, operands));
            }
        }
    }

    pub fn finish(self, mut module: Module, features: &VulkanFeatures) -> dr::Module {
        let function = Operand::IdRef(self.function);
        let size = [GROUP_SIZE as u32, 1, 1].map(Operand::from);
        let local_size = [function.clone(), ExecutionMode::LocalSize.into()].into_iter().chain(size).collect();
        module.parts.execution_modes.push(statement(Op::ExecutionMode, local_size));
        self.float_modes(&mut module, features);
        let void = module.global(Op::TypeVoid, None, Vec::new());
        let signature = Operand::IdRef(module.global(Op::TypeFunction, None, ids([void])));
        let mut header = dr::ModuleHeader::new(module.id());
        header.set_version(1, 3);

        let mut blocks: Vec<dr::Block> = Vec::new();
        for instruction in module.code.into_iter().chain([statement(Op::Return, Vec::new())]) {
            match blocks.last_mut() {
                Some(block) if instruction.class.opcode != Op::Label => block.instructions.push(instruction),
                _ => blocks.push(dr::Block { label: Some(instruction), instructions: Vec::new() }),
            }
        }
        let definition = dr::Instruction::new(Op::Function, Some(void), Some(self.function), vec![FunctionControl::NONE.into(), signature]);
        let entry = [ExecutionModel::GLCompute.into(), function, ENTRY_POINT.into()].into_iter().chain(ids(self.builtins));
        dr::Module {
            header: Some(header),
            memory_model: Some(statement(Op::MemoryModel, vec![AddressingModel::Logical.into(), MemoryModel::GLSL450.into()])),
            entry_points: vec![statement(Op::EntryPoint, entry.collect())],
            functions: vec![dr::Function { def: Some(definition), end: Some(statement(Op::FunctionEnd, Vec::new())), parameters: Vec::new(), blocks }],
            ..module.parts
        }
    }
}
