//! Emitted LLVM IR against the reader, and against each version of LLVM itself.

use std::{
    io::{Seek, Write},
    process::Command,
};

use generator::{Entropy, Filter, Menu, Mix, Offer, Stream, hard_inputs, random_kernel};
use itertools::Itertools;
use kernels::{Form, Kernel, Modifier, Via, ll, text::parse};
use reference::Oracle;
use targets::{PtxVersion, Sm, VulkanFeatures};
use ulpfuzz_lowering::{Engine, IrModule, LlvmProfile, Lowered, Machine, Profile, PtxProfile, Unsupported, link};
use ulpfuzz_lowering_check::profiles::language;

use crate::validators::validate_module;

const NVPTX: Machine = Machine::Nvptx(Sm(80), PtxVersion(7, 0));

fn drawn(profile: LlvmProfile, count: u64) -> Vec<(Kernel, Lowered)> {
    drawn_of(Filter::default(), profile, count)
}

fn drawn_of(filter: Filter, profile: LlvmProfile, count: u64) -> Vec<(Kernel, Lowered)> {
    let mut engine = Engine::new(Profile::Llvm(profile));
    let menu = Menu::new(filter, |form| Some(Offer { cost: engine.cost(form)?, is_leaf: false })).unwrap();
    let draw = |case| {
        let mut entropy = Entropy::seeded(1, Stream::Kernel, case);
        let mut kernel = random_kernel(&Mix::new(&menu, &mut entropy), Some(1 + case as usize % 12), &mut entropy);
        engine.draw_lowerings(&mut kernel, |end| entropy.below(end));
        let lowered = engine.lower(&kernel).unwrap();
        (kernel, lowered)
    };
    (0..count).map(draw).collect()
}

#[test]
fn random_kernels_read_back_as_what_they_compute() {
    for profile in [LlvmProfile { version: 14, machine: NVPTX }, LlvmProfile { version: 23, machine: Machine::Any }] {
        let (kernels, language) = (drawn(profile, 400), language(&Profile::Llvm(profile)));
        let text = IrModule::new(&profile, &kernels.iter().map(|kernel| &kernel.1).collect_vec()).text;
        for ((kernel, lowered), function) in kernels.iter().zip_eq(ll::parse(&text).unwrap().functions) {
            let read = function.reading.unwrap_or_else(|cause| panic!("{kernel}{cause}")).kernel;
            let inputs = hard_inputs(kernel, 64, &mut Entropy::seeded(1, Stream::Inputs, 0));
            let outputs = Oracle::new(&read, language).evaluate(&lowered.inputs(&inputs));
            assert_eq!(Oracle::new(kernel, language).judge(&inputs, &outputs).wrong, [], "{kernel}{read}");
        }
        let is_drawn = |rule| kernels.iter().any(|kernel| kernel.1.takes(rule));
        assert!(is_drawn(Via::ContractPair) && is_drawn(Via::Memory) == (profile.machine == NVPTX));
    }
}

#[test]
fn only_whole_kernels_flush() {
    let mut engine = Engine::new(Profile::Llvm(LlvmProfile { version: 22, machine: NVPTX }));
    let mut lower = |head: &str, form: &str| {
        let text = format!("kernel k(x: {}) {head} {{\n r = {form} x, x\n return r\n}}", &form[form.len() - 3..]);
        engine.lower(&parse(&text).unwrap()[0].kernel).map(drop)
    };
    assert_eq!(lower("ftz(f32)", "add.f32"), Ok(()));
    assert!(matches!(lower("", "add.ftz.f32"), Err(Unsupported::Flushing { .. })));
    assert!(matches!(lower("ftz(f64)", "add.f64"), Err(Unsupported::Form { .. })));
}

#[test]
#[ignore = "needs LLVM"]
fn each_version_knows_every_form_that_it_is_given() {
    for version in test_tools::LLVM_VERSIONS {
        let profile = LlvmProfile { version, machine: NVPTX };
        let mut engine = Engine::new(Profile::Llvm(profile));
        let flagged = |form: Form| if form.takes_flags() { form.with(Modifier::FLAGS) } else { form };
        let forms = Form::all_scalar().flat_map(|form| [form, flagged(form).with_len(3)]);
        let mut kernels = forms.filter_map(|form| engine.lower(&form.kernel()).ok()).collect_vec();
        kernels.extend(drawn(profile, 100).into_iter().map(|kernel| kernel.1));

        let text = IrModule::new(&profile, &kernels.iter().collect_vec()).text;
        let printed = String::from_utf8(output("opt", version, &["-S".to_owned()], &text)).unwrap();
        // An intrinsic that LLVM knows is given attributes. Any other compiles to a call.
        assert_eq!(
            printed.lines().find(|line| line.starts_with("declare") && line.ends_with(')')),
            None,
            "LLVM {version}"
        );
    }
}

fn output(program: &str, version: u32, args: &[String], ir: &str) -> Vec<u8> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(ir.as_bytes()).unwrap();
    file.rewind().unwrap();
    let ended = Command::new(test_tools::llvm(program, version)).args(args).stdin(file).output().unwrap();
    assert!(ended.status.success(), "{program} {version}: {}", String::from_utf8_lossy(&ended.stderr));
    ended.stdout
}

/// Validates what `llc` makes of simple kernels on many types, once it has its entry point.
fn validate_linked(profile: LlvmProfile, device: Profile) {
    let types = "f16 f16x2 f16x3 f32 f32x4 f64 f64x2 i8 u16 i32 u64 bool".split(' ').map(|ty| ty.parse().unwrap());
    let ops = ["add", "cmp.olt", "select", "xor"].map(|op| op.parse().unwrap());
    let kernels = drawn_of(Filter { ops: ops.into(), types: types.collect() }, profile, 48);
    let ir = IrModule::new(&profile, &kernels.iter().map(|kernel| &kernel.1).collect_vec());
    let compiled = output("llc", profile.version, &profile.machine.options(), &ir.text);
    validate_module(device, &link(profile, &compiled, &ir.functions).unwrap().code, "vulkan1.3");
}

#[test]
#[ignore = "needs LLVM and ptxas"]
fn ptxas_accepts_the_entry_point_with_each_versions_functions() {
    for version in test_tools::LLVM_VERSIONS {
        validate_linked(LlvmProfile { version, machine: NVPTX }, Profile::Ptx(PtxProfile::new(Sm(80), None).unwrap()));
    }
}

#[test]
#[ignore = "needs LLVM, and the spirv-val that comes with lavapipe 26.2"]
fn spirv_val_of_lavapipe_26_accepts_the_entry_point_and_float_controls() {
    for features in [VulkanFeatures { software: true, ..VulkanFeatures::COMMON }, VulkanFeatures::FULL] {
        validate_linked(LlvmProfile { version: 22, machine: Machine::Spirv(features) }, Profile::Vulkan(features));
    }
}
