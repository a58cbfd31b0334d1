//! From what a driver reports to what a module may use.

use std::{
    ffi::{CStr, c_void},
    ptr,
};

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use targets::{FloatControls, VulkanFeatures};

/// The types that wgpu enables on request. It enables `shaderInt8` wherever there is one.
pub(super) const TYPES: wgpu::Features = wgpu::Features::SHADER_F16
    .union(wgpu::Features::SHADER_F64)
    .union(wgpu::Features::SHADER_I16)
    .union(wgpu::Features::SHADER_INT64);

pub(super) const SHADER_FMA: &CStr = c"VK_KHR_shader_fma";

/// `VkPhysicalDeviceShaderFmaFeaturesKHR`, which ash 0.38 lacks.
#[repr(C)]
pub(super) struct ShaderFmaFeatures {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    /// For 16, 32 and 64 bits.
    widths: [vk::Bool32; 3],
}

impl ShaderFmaFeatures {
    pub fn new(widths: [bool; 3]) -> Self {
        // The first structure type of extension 580.
        let s_type = vk::StructureType::from_raw(1_000_579_000);
        Self { s_type, p_next: ptr::null_mut(), widths: widths.map(vk::Bool32::from) }
    }
}

#[expect(unsafe_code, reason = "declares a driver's structure")]
// SAFETY: the layout is that of vk.xml, which lets it extend this structure.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for ShaderFmaFeatures {}

#[expect(unsafe_code, reason = "declares a driver's structure")]
// SAFETY: the layout is that of vk.xml, which lets it extend this structure.
unsafe impl vk::ExtendsDeviceCreateInfo for ShaderFmaFeatures {}

/// A driver's answers. A structure that it does not know stays all false.
pub(super) struct Report {
    pub types: wgpu::Features,
    pub small_types: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    pub controls: vk::PhysicalDeviceFloatControlsProperties<'static>,
    pub controls2: vk::PhysicalDeviceShaderFloatControls2FeaturesKHR<'static>,
    pub fma: ShaderFmaFeatures,
}

impl Report {
    pub fn new(types: wgpu::Features) -> Self {
        Self {
            types,
            small_types: Default::default(),
            controls: Default::default(),
            controls2: Default::default(),
            fma: ShaderFmaFeatures::new([false; 3]),
        }
    }

    pub fn features(&self, software: bool) -> VulkanFeatures {
        let has = |feature| self.types.contains(feature);
        let arithmetic = [has(wgpu::Features::SHADER_F16), true, has(wgpu::Features::SHADER_F64)];
        let usable = |reported, independence| usable(reported, independence, arithmetic);
        let controls = &self.controls;

        let signed_zero_inf_nan = usable(
            [
                controls.shader_signed_zero_inf_nan_preserve_float16,
                controls.shader_signed_zero_inf_nan_preserve_float32,
                controls.shader_signed_zero_inf_nan_preserve_float64,
            ],
            Independence::ALL,
        );
        let round_to_even = usable(
            [
                controls.shader_rounding_mode_rte_float16,
                controls.shader_rounding_mode_rte_float32,
                controls.shader_rounding_mode_rte_float64,
            ],
            controls.rounding_mode_independence,
        );
        let preserve_subnormals = usable(
            [
                controls.shader_denorm_preserve_float16,
                controls.shader_denorm_preserve_float32,
                controls.shader_denorm_preserve_float64,
            ],
            controls.denorm_behavior_independence,
        );
        let fma = usable(self.fma.widths, Independence::ALL);

        let [f16, f32, f64] = std::array::from_fn(|width| FloatControls {
            arithmetic: arithmetic[width],
            signed_zero_inf_nan: signed_zero_inf_nan[width],
            round_to_even: round_to_even[width],
            preserve_subnormals: preserve_subnormals[width],
            fma: fma[width],
        });
        VulkanFeatures {
            f16,
            f32,
            f64,
            int8: self.small_types.shader_int8 == vk::TRUE,
            int16: has(wgpu::Features::SHADER_I16),
            int64: has(wgpu::Features::SHADER_INT64),
            float_controls2: self.controls2.shader_float_controls2 == vk::TRUE,
            software,
        }
    }
}

/// The widths, of 16, 32 and 64, at which a mode can be set at once. Widths that must share a mode have it only if
/// all of them do, leaving aside those that no module can use.
fn usable(reported: [vk::Bool32; 3], independence: Independence, arithmetic: [bool; 3]) -> [bool; 3] {
    let group = match independence {
        Independence::ALL => [0, 1, 2],
        Independence::TYPE_32_ONLY => [0, 1, 0],
        _ => [0, 0, 0],
    };
    std::array::from_fn(|width| {
        let mut tied = (0..3).filter(|&other| arithmetic[other] && group[other] == group[width]);
        arithmetic[width] && tied.all(|other| reported[other] == vk::TRUE)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_widths_have_a_mode_only_together() {
        let all = [true; 3];
        assert_eq!(usable([1, 1, 0], Independence::ALL, all), [true, true, false]);
        assert_eq!(usable([1, 1, 0], Independence::TYPE_32_ONLY, all), [false, true, false]);
        assert_eq!(usable([1, 0, 1], Independence::TYPE_32_ONLY, all), [true, false, true]);
        assert_eq!(usable([1, 1, 0], Independence::NONE, all), [false; 3]);
        assert_eq!(usable([1, 1, 1], Independence::NONE, all), all);
    }

    #[test]
    fn a_missing_type_has_no_mode_and_blocks_none() {
        assert_eq!(usable([1, 1, 0], Independence::NONE, [true, true, false]), [true, true, false]);
        assert_eq!(usable([1, 1, 1], Independence::ALL, [false, true, true]), [false, true, true]);
    }

    #[test]
    fn a_silent_driver_has_only_f32() {
        let f32 = FloatControls { arithmetic: true, ..Default::default() };
        assert_eq!(Report::new(wgpu::Features::empty()).features(false), VulkanFeatures { f32, ..Default::default() });
    }
}
