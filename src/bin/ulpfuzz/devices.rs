//! `ulpfuzz devices`.

use itertools::Itertools;
use lowering::PtxProfile;
use runtime::{Capabilities, Device};
use strum::IntoEnumIterator;
use targets::VulkanFeatures;
use ulpfuzz::{Error, Family, Status, TargetSpec};

use crate::{
    console::print,
    targeting::{device_spec, worker},
};

pub fn list() -> Result<Status, Error> {
    for family in Family::iter() {
        match worker()?.devices(&TargetSpec::from(family).backend()) {
            Err(cause) => print(format_args!("{family}: not available: {cause}\n"))?,
            Ok(devices) => {
                for (index, Device { name, driver, hardware, capabilities }) in devices.iter().enumerate() {
                    let (spec, kind) = (
                        device_spec(family, index, devices.len()),
                        if *hardware { "hardware" } else { "software, not hardware" },
                    );
                    print(format_args!("{spec}: {name}\n  {kind}; {driver}\n{}", describe(capabilities)))?;
                }
            }
        }
    }
    Ok(Status::Clean)
}

fn describe(capabilities: &Capabilities) -> String {
    match *capabilities {
        Capabilities::Ptx(chip, version) => {
            let chips = PtxProfile::all().map(|profile| profile.chip()).filter(|&known| known <= chip).join(" ");
            format!(
                "  f16, bf16, f32 and f64, with subnormals or flushing, in all four roundings\n  PTX up to {version}; arch= {chips}\n"
            )
        }
        Capabilities::Vulkan(features) => vulkan(&features),
    }
}

fn vulkan(features: &VulkanFeatures) -> String {
    let flags = |flags: &[(&str, bool)]| {
        flags.iter().map(|(name, has)| format!("{name} {}", if *has { "yes" } else { "no" })).join(", ")
    };
    let width = |bits| match features.controls(bits) {
        controls if !controls.arithmetic => format!("  f{bits}: no arithmetic\n"),
        controls => {
            let promises = [
                ("SignedZeroInfNanPreserve", controls.signed_zero_inf_nan),
                ("RoundingModeRTE", controls.round_to_even),
                ("DenormPreserve", controls.preserve_subnormals),
                ("shader_fma", controls.fma),
            ];
            format!("  f{bits}: {}\n", flags(&promises))
        }
    };
    let others = [
        ("float_controls2", features.float_controls2),
        ("int8", features.int8),
        ("int16", features.int16),
        ("int64", features.int64),
    ];
    format!("{}  {}\n", [16, 32, 64].map(width).concat(), flags(&others))
}
