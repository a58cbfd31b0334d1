//! What is particular to Vulkan.

use std::{fs, process::Command};

use rspirv::{
    binary::Assemble,
    dr::{Builder, InsertPoint, Operand},
    spirv::Op,
};
use targets::{Code, ENTRY_POINT, GROUP_SIZE, VulkanFeatures};
use ulpfuzz_runtime::{Backend, Capabilities, Failure, Isolated, Runtime, Unavailable};

use crate::{Case, PATIENCE, Setting::*, assert_error, cases, modules::Kernel, worker_after};

pub fn all() -> impl Iterator<Item = Case> {
    cases!([Lavapipe, Lavapipe26] => is_software, refuses_a_launch_past_its_limits, memory_stays_flat)
        .chain(cases!([Lavapipe, Lavapipe26] => goes_on_after_a_refused_pipeline))
        .chain(cases!([Lavapipe26] => has_float_controls2, the_test_modules_are_valid))
        .chain(cases!([Sim] => explains_a_machine_without_vulkan))
}

fn features(runtime: &dyn Runtime) -> VulkanFeatures {
    let Capabilities::Vulkan(features) = runtime.device().capabilities else { panic!("not Vulkan") };
    features
}

fn is_software(backend: &Backend) {
    let runtime = backend.open().unwrap();
    assert!(!runtime.device().hardware);
    assert!(runtime.device().driver.contains("Mesa"));
    let VulkanFeatures { f32, f64, int8, int16, int64, .. } = features(runtime.as_ref());
    assert!(f32.round_to_even && f32.signed_zero_inf_nan && f64.arithmetic && int8 && int16 && int64);

    let named = |name: &str| Backend::Vulkan { device: name.parse().ok() }.open();
    assert_eq!(named("LLVMpipe").unwrap().device(), runtime.device());
    assert_error!(named("nvidia"), Unavailable::NoMatch { .. }, "0: llvmpipe");
}

fn has_float_controls2(backend: &Backend) {
    let expected = VulkanFeatures { float_controls2: true, software: true, ..VulkanFeatures::COMMON };
    assert_eq!(features(backend.open().unwrap().as_ref()), expected);
}

fn the_test_modules_are_valid(_: &Backend) {
    for features in [VulkanFeatures::COMMON, VulkanFeatures::FULL] {
        for kernel in [Kernel::Swap, Kernel::Add, Kernel::Idle] {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, bytemuck::cast_slice(&kernel.spirv(ENTRY_POINT, features).unwrap().assemble())).unwrap();
            let mut validator = Command::new(test_tools::spirv_val());
            assert!(validator.args(["--target-env", "vulkan1.1"]).arg(file.path()).status().unwrap().success());
        }
    }
}

fn refuses_a_launch_past_its_limits(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    Kernel::Idle.load(runtime.as_mut());
    let columns_in = |mebibytes: usize| (mebibytes << 20) / (GROUP_SIZE * size_of::<u64>());
    assert_error!(runtime.run(GROUP_SIZE, &[], columns_in(2048)), Failure::Misuse(_), "past the limit");
    runtime.run(GROUP_SIZE, &[], columns_in(128)).unwrap();
}

/// A module of the right shape, which only the driver can refuse.
fn with_undefined_operand(runtime: &dyn Runtime) -> Code {
    let mut module = Kernel::Add.spirv(ENTRY_POINT, features(runtime)).unwrap();
    let add = module.all_inst_iter_mut().find(|instruction| instruction.class.opcode == Op::FAdd).unwrap();
    add.operands[0] = Operand::IdRef(1_000_000);
    Code::Spirv(module.assemble())
}

/// A driver may do anything with an invalid module, but lavapipe refuses this one.
fn goes_on_after_a_refused_pipeline(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    let invalid = with_undefined_operand(runtime.as_ref());
    for _ in 0..3 {
        assert_error!(runtime.load(&invalid), Failure::Rejected(_), "pipeline");
        assert_error!(runtime.run(GROUP_SIZE, &[], 1), Failure::Misuse(_), "no module");
        Kernel::Add.load_and_check(runtime.as_mut());
    }
}

/// Adds 256 constants to the sum that no other `serial` has.
fn with_new_constants(runtime: &dyn Runtime, serial: u32) -> Code {
    let mut b = Builder::new_from_module(Kernel::Add.spirv(ENTRY_POINT, features(runtime)).unwrap());
    b.select_function(Some(0)).and_then(|()| b.select_block(Some(0))).unwrap();
    let body = &b.module_ref().functions[0].blocks[0].instructions;
    let at = body.iter().position(|instruction| instruction.class.opcode == Op::FAdd).unwrap();
    let (float, mut value) = (body[at].result_type.unwrap(), body[at].operands[0].unwrap_id_ref());
    for step in 0..256 {
        let constant = b.constant_bit32(float, 1f32.to_bits() + serial * 256 + step as u32);
        value = b.insert_f_add(InsertPoint::FromBegin(at + step), float, None, value, constant).unwrap();
    }
    let mut module = b.module();
    module.functions[0].blocks[0].instructions[at + 256].operands[0] = Operand::IdRef(value);
    // Padding, so that few modules use up the runtime's budget of words for one connection.
    let mut words = module.assemble();
    let padding = [1 << 16 | Op::NoLine as u32; 30_000];
    words.splice(words.len() - 2..words.len() - 2, padding);
    Code::Spirv(words)
}

fn memory_stays_flat(backend: &Backend) {
    // With an arena for each of the driver's threads, glibc takes thousands of modules to level off.
    let mut runtime = Isolated::open(&worker_after("export MALLOC_ARENA_MAX=1"), backend, PATIENCE).unwrap();
    let statm = format!("/proc/{}/statm", runtime.worker_id().unwrap());
    let resident_pages = |serial| -> usize {
        runtime.load(&with_new_constants(&runtime, serial)).unwrap();
        runtime.run(GROUP_SIZE, &[0; 2 * GROUP_SIZE], 2).unwrap();
        fs::read_to_string(&statm).unwrap().split(' ').nth(1).unwrap().parse().unwrap()
    };
    let pages: Vec<_> = (0..300).map(resident_pages).collect();
    let [early, late] = [&pages[..100], &pages[200..]].map(|pages| *pages.iter().max().unwrap());
    assert!(late < early + 5000, "grew from {early} pages to {late}");
}

fn explains_a_machine_without_vulkan(_: &Backend) {
    let worker = worker_after("unset VK_DRIVER_FILES; export VK_ICD_FILENAMES=no-such-driver.json");
    assert_error!(
        worker.devices(&Backend::Vulkan { device: None }),
        Unavailable::NoVulkanLoader | Unavailable::NoVulkanDriver,
        "mesa-vulkan-drivers"
    );
}
