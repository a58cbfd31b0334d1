//! What every runtime must do, in this process and in a worker.

use targets::{Code, ENTRY_POINT, GROUP_SIZE, MAX_LANES};
use ulpfuzz_runtime::{Backend, Failure, Runtime};

use crate::{Case, Setting::*, assert_error, cases, isolate, modules::Kernel, worker};

pub fn all() -> impl Iterator<Item = Case> {
    let settings = [Sim, SimPtxas, MockCuda, MockCudaFakePtxas, Lavapipe, Lavapipe26, GpuCuda, GpuCudaPtxas, GpuVulkan];
    cases!(settings => in_process, isolated)
}

fn in_process(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    assert!(backend.devices().unwrap().contains(runtime.device()));
    contract(runtime.as_mut());
}

fn isolated(backend: &Backend) {
    let mut runtime = isolate(backend);
    assert!(worker().devices(backend).unwrap().contains(runtime.device()));
    let first_worker = runtime.worker_id();
    contract(&mut runtime);
    assert_eq!(runtime.worker_id(), first_worker, "nothing in the contract calls for a new worker");
}

fn contract(runtime: &mut dyn Runtime) {
    assert_no_module(runtime);
    runs_at_any_size(runtime);
    takes_empty_buffers(runtime);
    survives_bad_code(runtime);
    survives_misuse(runtime);
}

fn assert_no_module(runtime: &mut dyn Runtime) {
    assert_error!(runtime.run(GROUP_SIZE, &[0; 2 * GROUP_SIZE], 2), Failure::Misuse(_), "no module");
}

/// `Swap` fills the buffers that `Add` then writes in part, so this also shows that outputs are zeroed.
fn runs_at_any_size(runtime: &mut dyn Runtime) {
    for kernel in [Kernel::Swap, Kernel::Add, Kernel::Swap, Kernel::Idle] {
        kernel.load(runtime);
        for lanes in [GROUP_SIZE, 1000 * GROUP_SIZE, 3 * GROUP_SIZE] {
            kernel.check(runtime, lanes);
        }
    }
    Kernel::Add.load(runtime);
    Kernel::Add.check(runtime, MAX_LANES);
}

fn takes_empty_buffers(runtime: &mut dyn Runtime) {
    Kernel::Idle.load(runtime);
    assert_eq!(runtime.run(GROUP_SIZE, &[], 1), Ok(vec![0; GROUP_SIZE]));
    assert_eq!(runtime.run(GROUP_SIZE, &[1; GROUP_SIZE], 0), Ok(Vec::new()));
}

fn survives_bad_code(runtime: &mut dyn Runtime) {
    let bad_modules = match Kernel::Add.code(runtime, ENTRY_POINT) {
        Code::Ptx(text) => vec![Code::Ptx(text.replace(".version 7.0", "")), Code::Ptx(text + "\0")],
        Code::Spirv(words) => [&[][..], &words[1..], &words[..6], &[&words[..], &[0]].concat()]
            .map(|words| Code::Spirv(words.to_vec()))
            .into(),
        other => unreachable!("no test makes {other:?}"),
    };
    for code in bad_modules {
        assert_error!(runtime.load(&code), Failure::Rejected(_));
        assert_no_module(runtime);
        Kernel::Add.load_and_check(runtime);
    }
    // The simulator looks for the entry point only when it is to run.
    let loaded = runtime.load(&Kernel::Idle.code(runtime, "other"));
    assert_error!(loaded.and_then(|()| runtime.run(GROUP_SIZE, &[], 1)), Failure::Rejected(_));
}

fn survives_misuse(runtime: &mut dyn Runtime) {
    Kernel::Swap.load(runtime);
    let launches =
        [(0, 0, 2), (1, 2, 2), (MAX_LANES + GROUP_SIZE, 0, 2), (GROUP_SIZE, 100, 2), (GROUP_SIZE, 0, usize::MAX)];
    for (lanes, input_slots, output_columns) in launches {
        assert_error!(runtime.run(lanes, &vec![0; input_slots], output_columns), Failure::Misuse(_));
    }
    Kernel::Swap.check(runtime, GROUP_SIZE);

    let other_language = match Kernel::Idle.code(runtime, ENTRY_POINT) {
        Code::Ptx(_) => Code::Spirv(Vec::new()),
        _ => Code::Ptx(String::new()),
    };
    assert_error!(runtime.load(&other_language), Failure::Misuse(_));
    assert_no_module(runtime);
    Kernel::Add.load_and_check(runtime);
}
