//! What surrounds the kernels: the entry point, its float modes, and its two buffers.

use kernels::{Scalar, Type};
use rspirv::{
    dr::{self, Operand},
    spirv::{
        AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel,
        Op, StorageClass, Word,
    },
};
use targets::{ENTRY_POINT, GROUP_SIZE, VulkanFeatures};

use super::module::{Module, ids, statement};

pub const U32: Type = Scalar::Unsigned(32).times(1);

/// The two words of a slot.
pub const PAIR: Type = U32.scalar.times(2);

pub struct Frame {
    function: Word,
    /// The import of GLSL.std.450.
    pub glsl: Word,
    builtins: [Word; 2],
    /// The type of a slot in memory. One 64-bit access compiles faster than a vector's two.
    slot: Type,
    slot_pointer: Word,
    /// The inputs and the outputs, and the index of this lane's next slot in each.
    buffers: [Word; 2],
    indices: [Word; 2],
    lanes: Word,
}

impl Frame {
    pub fn begin(module: &mut Module, features: &VulkanFeatures) -> Self {
        module.capability(Capability::Shader);
        let (function, glsl, block) = (module.id(), module.id(), module.id());
        module.parts.ext_inst_imports.push(dr::Instruction::new(
            Op::ExtInstImport,
            None,
            Some(glsl),
            vec!["GLSL.std.450".into()],
        ));
        module.label(block);

        let triple = module.ty(U32.scalar.times(3));
        let pointer = |module: &mut Module, class: StorageClass, to| {
            module.global(Op::TypePointer, None, vec![class.into(), Operand::IdRef(to)])
        };
        let triple_pointer = pointer(module, StorageClass::Input, triple);
        let [(lane_variable, lane), (groups_variable, groups)] = [BuiltIn::GlobalInvocationId, BuiltIn::NumWorkgroups]
            .map(|builtin| {
                let variable = module.global(Op::Variable, Some(triple_pointer), vec![StorageClass::Input.into()]);
                module.decorate(variable, Decoration::BuiltIn, Some(builtin.into()));
                let loaded = module.value(Op::Load, triple, ids([variable]));
                (variable, module.extract(U32, loaded, 0))
            });
        let group_size = module.u32(GROUP_SIZE as u32);
        let lanes = module.apply(Op::IMul, U32, [groups, group_size]);

        let slot = if features.int64 { Scalar::Unsigned(64).into() } else { PAIR };
        let slot_type = module.ty(slot);
        let array = module.global(Op::TypeRuntimeArray, None, ids([slot_type]));
        module.decorate(array, Decoration::ArrayStride, Some(8u32.into()));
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
        let slot_pointer = pointer(module, StorageClass::StorageBuffer, slot_type);
        Self {
            function,
            glsl,
            builtins: [lane_variable, groups_variable],
            slot,
            slot_pointer,
            buffers,
            indices: [lane; 2],
            lanes,
        }
    }

    /// A pointer to this lane's slot in the next column of a buffer.
    fn next_slot(&mut self, module: &mut Module, buffer: usize) -> Word {
        let (member, index) = (module.u32(0), self.indices[buffer]);
        self.indices[buffer] = module.apply(Op::IAdd, U32, [index, self.lanes]);
        module.value(Op::AccessChain, self.slot_pointer, ids([self.buffers[buffer], member, index]))
    }

    /// Loads the next input slot, as a pair of words.
    pub fn load(&mut self, module: &mut Module) -> Word {
        let pointer = self.next_slot(module, 0);
        let slot = module.apply(Op::Load, self.slot, [pointer]);
        if self.slot == PAIR { slot } else { module.apply(Op::Bitcast, PAIR, [slot]) }
    }

    /// Stores a pair of words in the next output slot.
    pub fn store(&mut self, module: &mut Module, pair: Word) {
        let slot = if self.slot == PAIR { pair } else { module.apply(Op::Bitcast, self.slot, [pair]) };
        let pointer = self.next_slot(module, 1);
        module.code.push(statement(Op::Store, ids([pointer, slot])));
    }

    /// Sets the strictest modes that the device has, for each float type in use.
    fn float_modes(&self, module: &mut Module, features: &VulkanFeatures) {
        let function = Operand::IdRef(self.function);
        for (ty, bits) in module.floats.clone() {
            let modes = [
                (true, ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
                (
                    features.controls(bits).preserve_subnormals,
                    ExecutionMode::DenormPreserve,
                    Capability::DenormPreserve,
                ),
                // `FPFastMathDefault` covers more, and the two may not be mixed.
                (
                    !features.float_controls2,
                    ExecutionMode::SignedZeroInfNanPreserve,
                    Capability::SignedZeroInfNanPreserve,
                ),
            ];
            module.extension("SPV_KHR_float_controls");
            for (_, mode, capability) in modes.into_iter().filter(|mode| mode.0) {
                module.capability(capability);
                module
                    .parts
                    .execution_modes
                    .push(statement(Op::ExecutionMode, vec![function.clone(), mode.into(), bits.into()]));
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
        let void = module.unique_type(Op::TypeVoid, Vec::new());
        let signature = Operand::IdRef(module.unique_type(Op::TypeFunction, ids([void])));
        let (major, minor) = module.parts.header.as_ref().map_or((1, 3), dr::ModuleHeader::version);
        let mut header = dr::ModuleHeader::new(module.id());
        header.set_version(major, minor);

        let mut blocks: Vec<dr::Block> = Vec::new();
        for instruction in module.code.into_iter().chain([statement(Op::Return, Vec::new())]) {
            match blocks.last_mut() {
                Some(block) if instruction.class.opcode != Op::Label => block.instructions.push(instruction),
                _ => blocks.push(dr::Block { label: Some(instruction), instructions: Vec::new() }),
            }
        }
        let definition = dr::Instruction::new(
            Op::Function,
            Some(void),
            Some(self.function),
            vec![FunctionControl::NONE.into(), signature],
        );
        // From SPIR-V 1.4, an entry point lists every variable that it uses.
        let interface = self.builtins.into_iter().chain(self.buffers.into_iter().filter(|_| minor >= 4));
        let entry = [ExecutionModel::GLCompute.into(), function, ENTRY_POINT.into()].into_iter().chain(ids(interface));
        module.parts.functions.push(dr::Function {
            def: Some(definition),
            end: Some(statement(Op::FunctionEnd, Vec::new())),
            parameters: Vec::new(),
            blocks,
        });
        dr::Module {
            header: Some(header),
            memory_model: Some(statement(
                Op::MemoryModel,
                vec![AddressingModel::Logical.into(), MemoryModel::GLSL450.into()],
            )),
            entry_points: vec![statement(Op::EntryPoint, entry.collect())],
            ..module.parts
        }
    }
}
