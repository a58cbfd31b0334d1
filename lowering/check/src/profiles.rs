//! The profiles and forms that the tests range over.

use kernels::{Form, Kernel, Via};
use lowering::{Engine, Profile, PtxProfile};
use reference::Language;
use targets::{FloatControls, PtxVersion, Sm, VulkanFeatures};

/// Every chip at its default version, and those versions at which a chip lacks something.
pub fn ptx() -> Vec<Profile> {
    let others =
        [(10, 1, 4), (10, 2, 3), (13, 1, 3), (13, 1, 4), (20, 2, 0), (53, 4, 2), (80, 7, 0), (89, 7, 8), (90, 7, 8)];
    let others = others.map(|(chip, major, minor)| PtxProfile::new(Sm(chip), Some(PtxVersion(major, minor))).unwrap());
    PtxProfile::all().chain(others).map(Profile::Ptx).collect()
}

/// Devices without float_controls2, from the barest up.
pub fn plain_vulkan() -> Vec<Profile> {
    let (common, none) = (VulkanFeatures::COMMON, FloatControls::default());
    let preserving = FloatControls { preserve_subnormals: true, ..common.f32 };
    let devices = [
        VulkanFeatures { f32: common.f32, software: true, ..VulkanFeatures::default() },
        VulkanFeatures { f16: none, f64: none, ..common },
        common,
        VulkanFeatures { f32: preserving, ..common },
    ];
    devices.map(Profile::Vulkan).into()
}

/// Devices with float_controls2.
pub fn strict_vulkan() -> Vec<Profile> {
    let (common, full) = (VulkanFeatures::COMMON, VulkanFeatures::FULL);
    let flushing = FloatControls { preserve_subnormals: false, ..full.f32 };
    let devices = [
        VulkanFeatures { float_controls2: true, software: true, ..common },
        VulkanFeatures { f32: flushing, f64: flushing, ..full },
        full,
    ];
    devices.map(Profile::Vulkan).into()
}

/// All of those.
pub fn all() -> Vec<Profile> {
    [ptx(), plain_vulkan(), strict_vulkan()].concat()
}

/// The language of the code that a profile gets.
pub fn language(profile: &Profile) -> Language {
    match profile {
        Profile::Ptx(_) => Language::Ptx,
        Profile::Vulkan(features) => Language::Vulkan(*features),
        Profile::Llvm(profile) => Language::Llvm(reference::Llvm::new(profile.version)),
    }
}

/// A one-instruction kernel for each of `forms` and each rule that can lower it.
pub fn each_lowering(engine: &mut Engine, forms: impl Iterator<Item = Form>) -> Vec<Kernel> {
    let with_rule = |form: Form, rule: Via| {
        let mut kernel = form.kernel();
        kernel.body[0].via = rule.into();
        kernel
    };
    forms.flat_map(|form| engine.lowerings(form).into_iter().map(move |rule| with_rule(form, rule))).collect()
}

/// Every scalar form, and of its vectors those with few modifiers and a share of the rest.
pub fn forms() -> impl Iterator<Item = Form> {
    Form::all_scalar().enumerate().flat_map(|(at, form)| {
        let is_drawn = move |len: &u8| {
            *len == 1 || form.modifiers.is_empty() || at % 24 == usize::from(*len) || *len == 2 && at % 5 == 0
        };
        (1..=4).filter(is_drawn).map(move |len| form.with_len(len))
    })
}
