//! What a Vulkan device reports about its arithmetic.

use serde::{Deserialize, Serialize};

/// What a device promises for floats of one width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloatControls {
    /// Shaders may compute in this type.
    pub arithmetic: bool,
    /// The `SignedZeroInfNanPreserve` mode may be set.
    pub signed_zero_inf_nan: bool,
    /// The `RoundingModeRTE` mode may be set.
    pub round_to_even: bool,
    /// The `DenormPreserve` mode may be set.
    pub preserve_subnormals: bool,
    /// `OpFmaKHR` may be used.
    pub fma: bool,
}

/// The features that are enabled on a device. Every mode listed here may be set in one module, all at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VulkanFeatures {
    /// The controls of 16-bit floats.
    pub f16: FloatControls,
    /// The controls of 32-bit floats.
    pub f32: FloatControls,
    /// The controls of 64-bit floats.
    pub f64: FloatControls,
    /// `shaderInt8`.
    pub int8: bool,
    /// `shaderInt16`.
    pub int16: bool,
    /// `shaderInt64`.
    pub int64: bool,
    /// `shaderFloatControls2`, under which fast math can be turned off for every instruction.
    pub float_controls2: bool,
    /// Whether it runs on the host's processor.
    pub software: bool,
}

impl VulkanFeatures {
    /// A GPU that has every feature and makes every promise.
    pub const FULL: Self = {
        let all = FloatControls {
            arithmetic: true,
            signed_zero_inf_nan: true,
            round_to_even: true,
            preserve_subnormals: true,
            fma: true,
        };
        Self {
            f16: all,
            f32: all,
            f64: all,
            int8: true,
            int16: true,
            int64: true,
            float_controls2: true,
            software: false,
        }
    };

    /// What desktop drivers of Vulkan 1.2 have in common: every type, but no extension and no promise on subnormals.
    pub const COMMON: Self = {
        let usual = FloatControls { preserve_subnormals: false, fma: false, ..Self::FULL.f32 };
        Self { f16: usual, f32: usual, f64: usual, float_controls2: false, ..Self::FULL }
    };

    /// The controls of floats that are `bits` wide. A width that Vulkan lacks has none.
    pub fn controls(&self, bits: u32) -> FloatControls {
        match bits {
            16 => self.f16,
            32 => self.f32,
            64 => self.f64,
            _ => FloatControls::default(),
        }
    }
}
