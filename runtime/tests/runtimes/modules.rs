//! Small modules in both languages, with their expected results.

use rspirv::{
    binary::Assemble,
    dr::{self, Builder, Operand},
    spirv::{self, BuiltIn, Capability, Decoration, ExecutionMode, StorageClass},
};
use targets::{Code, ENTRY_POINT, GROUP_SIZE, VulkanFeatures};
use ulpfuzz_runtime::{Capabilities, Runtime};

/// What a module does with its two input columns and two output columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Copies each column to the other one.
    Swap,
    /// Adds the low halves as f32, and writes only the low half of the first column.
    Add,
    /// Touches no memory.
    Idle,
}

impl Kernel {
    pub fn code(self, runtime: &dyn Runtime, entry: &str) -> Code {
        match runtime.device().capabilities {
            Capabilities::Amdgpu => unreachable!("AMDGPU code has no entry point, and is tested by the command"),
            Capabilities::Ptx(..) => Code::Ptx(self.ptx(entry)),
            Capabilities::Vulkan(features) => Code::Spirv(self.spirv(entry, features).unwrap().assemble()),
        }
    }

    pub fn load(self, runtime: &mut dyn Runtime) {
        runtime.load(&self.code(runtime, ENTRY_POINT)).unwrap();
    }

    /// Runs this kernel, which is loaded, and compares every bit.
    pub fn check(self, runtime: &mut dyn Runtime, lanes: usize) {
        // The low halves are whole numbers, whose sums are exact on any device.
        let slot = |index: u64| index.wrapping_mul(0x9e37_79b9) << 32 | u64::from(((index % 9973) as f32).to_bits());
        let inputs: Vec<u64> = (1..=2 * lanes as u64).map(slot).collect();
        let (a, b) = inputs.split_at(lanes);
        let low = |slot: &u64| f32::from_bits(*slot as u32);
        let mut expected = match self {
            Self::Swap => [b, a].concat(),
            Self::Add => a.iter().zip(b).map(|(a, b)| (low(a) + low(b)).to_bits().into()).collect(),
            Self::Idle => Vec::new(),
        };
        expected.resize(2 * lanes, 0);
        assert!(runtime.run(lanes, &inputs, 2).unwrap() == expected, "{self:?} is wrong on {lanes} lanes");
    }

    pub fn load_and_check(self, runtime: &mut dyn Runtime) {
        self.load(runtime);
        self.check(runtime, 2 * GROUP_SIZE);
    }

    pub fn ptx(self, entry: &str) -> String {
        let body = match self {
            Self::Swap => {
                "ld.global.u64 %a, [%in0];
                 ld.global.u64 %b, [%in1];
                 st.global.u64 [%out0], %b;
                 st.global.u64 [%out1], %a;"
            }
            Self::Add => {
                "ld.global.f32 %x, [%in0];
                 ld.global.f32 %y, [%in1];
                 add.rn.f32 %x, %x, %y;
                 st.global.f32 [%out0], %x;"
            }
            Self::Idle => "",
        };
        format!(
            ".version 7.0
             .target sm_52
             .address_size 64
             .visible .entry {entry}(.param .u64 inputs, .param .u64 outputs) {{
                 .reg .u32 %group, %groups, %lane;
                 .reg .u64 %offset, %column, %in0, %in1, %out0, %out1, %a, %b;
                 .reg .f32 %x, %y;
                 mov.u32 %group, %ctaid.x;
                 mov.u32 %groups, %nctaid.x;
                 mov.u32 %lane, %tid.x;
                 mad.lo.u32 %lane, %group, {GROUP_SIZE}, %lane;
                 mul.wide.u32 %offset, %lane, 8;
                 mul.wide.u32 %column, %groups, {group_bytes};
                 ld.param.u64 %in0, [inputs];
                 ld.param.u64 %out0, [outputs];
                 add.u64 %in0, %in0, %offset;
                 add.u64 %in1, %in0, %column;
                 add.u64 %out0, %out0, %offset;
                 add.u64 %out1, %out0, %column;
                 {body}
                 ret;
             }}\n",
            group_bytes = GROUP_SIZE * 8
        )
    }

    pub fn spirv(self, entry: &str, features: VulkanFeatures) -> Result<dr::Module, dr::Error> {
        let mut b = Builder::new();
        b.set_version(1, 3);
        b.capability(Capability::Shader);
        b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        let (void, uint, float) = (b.type_void(), b.type_int(32, 0), b.type_float(32, None));
        let [zero, one, two, group_words] = [0, 1, 2, 2 * GROUP_SIZE as u32].map(|n| b.constant_bit32(uint, n));

        let uvec3 = b.type_vector(uint, 3);
        let builtins = [BuiltIn::GlobalInvocationId, BuiltIn::NumWorkgroups].map(|builtin| {
            let pointer = b.type_pointer(None, StorageClass::Input, uvec3);
            let variable = b.variable(pointer, None, StorageClass::Input, None);
            b.decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(builtin)]);
            variable
        });
        let array = b.type_runtime_array(uint);
        let block = b.type_struct([array]);
        b.decorate(array, Decoration::ArrayStride, [Operand::LiteralBit32(4)]);
        b.decorate(block, Decoration::Block, []);
        b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
        let [inputs, outputs] = [0, 1].map(|binding| {
            let pointer = b.type_pointer(None, StorageClass::StorageBuffer, block);
            let variable = b.variable(pointer, None, StorageClass::StorageBuffer, None);
            b.decorate(variable, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
            b.decorate(variable, Decoration::Binding, [Operand::LiteralBit32(binding)]);
            variable
        });
        let word_pointer = b.type_pointer(None, StorageClass::StorageBuffer, uint);

        let signature = b.type_function(void, []);
        let main = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
        b.begin_block(None)?;
        let mut x_times = |builtin, factor| {
            let vector = b.load(uvec3, None, builtin, None, [])?;
            let x = b.composite_extract(uint, None, vector, [0])?;
            b.i_mul(uint, None, x, factor)
        };
        let (low0, column) = (x_times(builtins[0], two)?, x_times(builtins[1], group_words)?);
        let low1 = b.i_add(uint, None, low0, column)?;
        let (high0, high1) = (b.i_add(uint, None, low0, one)?, b.i_add(uint, None, low1, one)?);
        let load = |b: &mut Builder, index| {
            let pointer = b.access_chain(word_pointer, None, inputs, [zero, index])?;
            b.load(uint, None, pointer, None, [])
        };
        let stores = match self {
            Self::Swap => [(low0, low1), (high0, high1), (low1, low0), (high1, high0)]
                .into_iter()
                .map(|(to, from)| Ok((to, load(&mut b, from)?)))
                .collect::<Result<_, dr::Error>>()?,
            Self::Add => {
                let (x, y) = (load(&mut b, low0)?, load(&mut b, low1)?);
                let (x, y) = (b.bitcast(float, None, x)?, b.bitcast(float, None, y)?);
                let sum = b.f_add(float, None, x, y)?;
                vec![(low0, b.bitcast(uint, None, sum)?)]
            }
            Self::Idle => Vec::new(),
        };
        for (index, value) in stores {
            let pointer = b.access_chain(word_pointer, None, outputs, [zero, index])?;
            b.store(pointer, value, None, [])?;
        }
        b.ret()?;
        b.end_function()?;

        b.entry_point(spirv::ExecutionModel::GLCompute, main, entry, builtins);
        b.execution_mode(main, ExecutionMode::LocalSize, [GROUP_SIZE as u32, 1, 1]);
        declare_features(&mut b, main, zero, features);
        Ok(b.module())
    }
}

/// Declares every feature and sets every mode at once, as the device's report allows.
fn declare_features(b: &mut Builder, main: spirv::Word, no_fast_math: spirv::Word, features: VulkanFeatures) {
    let VulkanFeatures { f16, f32, f64, int8, int16, int64, float_controls2, software: _ } = features;
    let fma = f16.fma || f32.fma || f64.fma;
    let capabilities = [
        (f16.arithmetic, Capability::Float16),
        (f64.arithmetic, Capability::Float64),
        (int8, Capability::Int8),
        (int16, Capability::Int16),
        (int64, Capability::Int64),
        (float_controls2, Capability::FloatControls2),
        (fma, Capability::FMAKHR),
    ];
    capabilities.into_iter().filter(|&(has, _)| has).for_each(|(_, capability)| b.capability(capability));
    let extensions =
        [(true, "SPV_KHR_float_controls"), (float_controls2, "SPV_KHR_float_controls2"), (fma, "SPV_KHR_fma")];
    extensions.into_iter().filter(|&(has, _)| has).for_each(|(_, extension)| b.extension(extension));

    for (bits, controls) in [(16, f16), (32, f32), (64, f64)] {
        // FPFastMathDefault takes the place of SignedZeroInfNanPreserve.
        if controls.signed_zero_inf_nan && float_controls2 {
            let float = b.type_float(bits, None);
            b.execution_mode_id(main, ExecutionMode::FPFastMathDefault, [float, no_fast_math]);
        }
        let preserve = controls.signed_zero_inf_nan && !float_controls2;
        let modes = [
            (preserve, Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
            (controls.round_to_even, Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
            (controls.preserve_subnormals, Capability::DenormPreserve, ExecutionMode::DenormPreserve),
        ];
        for (_, capability, mode) in modes.into_iter().filter(|&(has, ..)| has) {
            b.capability(capability);
            b.execution_mode(main, mode, [bits]);
        }
    }
}

/// The PTX of [`Kernel::Add`], with a comment that tells the fake ptxas or the mock libcuda what to do.
pub fn marked(comment: &str) -> Code {
    Code::Ptx(format!("// {comment}\n{}", Kernel::Add.ptx(ENTRY_POINT)))
}
