//! What surrounds the kernels: the entry point and its float modes.

use rspirv::{
    dr::{self, Operand},
    spirv::{
        AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel,
        Op, StorageClass, Word,
    },
};
use targets::{ENTRY_POINT, GROUP_SIZE, VulkanFeatures};

use super::{
    buffers::{Buffers, U32},
    module::{Module, ids, statement},
};
use crate::Lowered;

pub struct Frame {
    function: Word,
    /// The import of GLSL.std.450.
    pub glsl: Word,
    builtins: [Word; 2],
    pub buffers: Buffers,
}

impl Frame {
    pub fn begin(module: &mut Module, features: &VulkanFeatures, kernels: &[&Lowered]) -> Self {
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
        let [(lane_variable, lane), (groups_variable, groups)] = [BuiltIn::GlobalInvocationId, BuiltIn::NumWorkgroups]
            .map(|builtin| {
                let variable = module.variable(StorageClass::Input, triple);
                module.decorate(variable, Decoration::BuiltIn, Some(builtin.into()));
                let loaded = module.value(Op::Load, triple, ids([variable]));
                (variable, module.extract(U32, loaded, 0))
            });
        let group_size = module.u32(GROUP_SIZE as u32);
        let lanes = module.apply(Op::IMul, U32, [groups, group_size]);
        let buffers = Buffers::open(module, features, kernels, lane, lanes);
        Self { function, glsl, builtins: [lane_variable, groups_variable], buffers }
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
        let variables = self.buffers.close(&mut module);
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
        let interface = self.builtins.into_iter().chain(variables.into_iter().filter(|_| minor >= 4));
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
