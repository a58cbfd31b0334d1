//! `ulpfuzz devices`.

use std::{iter, path::Path, thread};

use itertools::Itertools;
use lowering::PtxProfile;
use runtime::{Capabilities, Device};
use strum::IntoEnumIterator;
use targets::{Gfx, VulkanFeatures};
use ulpfuzz::{Error, Family, Status, TargetSpec, Toolchain, installed};

use crate::{console::print, targeting::device_spec, workers::worker};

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
    print(llvm())?;
    Ok(Status::Clean)
}

/// Each `llc` and `opt` on the `PATH`, and what each can be tested on.
fn llvm() -> String {
    let usable = |family: Family, role: &str, program: &Path| {
        let mut spec = TargetSpec::from(family);
        *if role == "llc" { &mut spec.llc } else { &mut spec.opt } = Some(program.to_owned());
        Some((family, Toolchain::new(&spec, None).ok()??.tools().next()?.name.clone()))
    };
    let describe = |role: &str, program: &Path| {
        // Whatever the device, opt is asked the same.
        let families = Family::iter().take(if role == "llc" { usize::MAX } else { 1 });
        let (families, names): (Vec<_>, Vec<_>) = families.filter_map(|family| usable(family, role, program)).unzip();
        let families = if role == "llc" { families.iter().join(", ") } else { "every target".to_owned() };
        Some(format!("{role}={}: {}, for {families}\n", program.display(), names.first()?))
    };
    let programs = ["llc", "opt"].into_iter().flat_map(|role| iter::repeat(role).zip(installed(role)));
    let lines: String = thread::scope(|scope| {
        let asking = programs.map(|(role, program)| scope.spawn(move || describe(role, &program))).collect_vec();
        asking.into_iter().filter_map(|thread| thread.join().ok()?).collect()
    });
    match lines.is_empty() {
        true => "llc=, opt=: none is on the PATH: install llvm-22, or name your own build's\n".to_owned(),
        false => lines,
    }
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
        Capabilities::Amdgpu => {
            let chips = Gfx::iter().join(" ");
            format!(
                "  f16, bf16, f32 and f64, with subnormals or flushing\n  what llc emits, so it needs one; arch= {chips}\n"
            )
        }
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
