//! How the CUDA runtime calls its driver and reads its errors, seen from a mock of libcuda.

use std::path::PathBuf;

use targets::{GROUP_SIZE, PtxVersion, Sm};
use ulpfuzz_runtime::{Backend, Capabilities, Failure, Runtime, Unavailable};

use crate::{
    Case,
    Setting::*,
    assert_error, cases, isolate,
    modules::{Kernel, marked},
    setting::fake_ptxas,
    worker_after,
};

pub fn all() -> impl Iterator<Item = Case> {
    cases!([MockCuda] =>
        describes_and_selects_devices,
        passes_the_level_to_the_jit,
        passes_the_chip_and_level_to_ptxas,
        classifies_load_errors,
        explains_a_driver_that_does_not_start,
        a_fault_loses_the_device_in_process,
        a_fault_costs_only_a_worker,
    )
    .chain(cases!([MockOldCuda] => explains_an_old_driver))
    .chain(cases!([Sim] => explains_a_machine_without_cuda))
}

fn cuda(device: &str, ptxas: Option<PathBuf>, optimisation: Option<u8>) -> Backend {
    Backend::Cuda { device: device.parse().ok(), ptxas, optimisation }
}

fn describes_and_selects_devices(backend: &Backend) {
    let devices = backend.devices().unwrap();
    let chips = [90, 86].map(|chip| Capabilities::Ptx(Sm(chip), PtxVersion(8, 7)));
    assert!(devices.iter().map(|device| device.capabilities).eq(chips));
    assert_eq!(devices[0].driver, "CUDA 12.8, JIT");

    // Both are open at once, on one thread.
    let mut runtimes = ["0", "mock b"].map(|device| cuda(device, None, None).open().unwrap());
    for (index, runtime) in runtimes.iter_mut().enumerate() {
        assert_eq!(runtime.device(), &devices[index]);
        assert_error!(runtime.load(&marked("load: 218")), Failure::Rejected(_), &format!("device {index}"));
    }
    assert_error!(cuda("2", None, None).open(), Unavailable::NoMatch { .. }, "0: Mock A; 1: Mock B");
}

fn passes_the_level_to_the_jit(_: &Backend) {
    for (level, seen) in [(None, "level -1,"), (Some(0), "level 0,"), (Some(4), "level 4,")] {
        let loaded = cuda("0", None, level).open().unwrap().load(&marked("load: 218"));
        assert_error!(loaded, Failure::Rejected(_), "CUDA_ERROR_INVALID_PTX", seen);
    }
    assert_error!(cuda("0", None, Some(5)).open(), Unavailable::Optimisation(5));
}

fn passes_the_chip_and_level_to_ptxas(_: &Backend) {
    let mut runtime = cuda("0", Some(fake_ptxas()), Some(1)).open().unwrap();
    assert_eq!(runtime.device().driver, "CUDA 12.8, ptxas 12.4.99");
    assert_eq!(runtime.device().capabilities, Capabilities::Ptx(Sm(90), PtxVersion(8, 4)));
    assert_error!(runtime.load(&marked("load: 209")), Failure::Rejected(_), "image: cubin -arch=sm_90 -O1 ");
    assert_error!(cuda("1", Some(fake_ptxas()), None).open(), Unavailable::Ptxas { .. }, "sm_86");
}

fn classifies_load_errors(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    assert_error!(runtime.load(&marked("load: 222")), Failure::Rejected(_), "error 222");
    assert_error!(runtime.load(&marked("load: 218, Internal compiler error")), Failure::Crashed(_));
    assert_error!(runtime.load(&marked("load: 999")), Failure::Crashed(_));
    assert_error!(runtime.load(&marked("load: 221")), Failure::Lost(_));
    let log_overflow = format!("load: 218 {}", "x".repeat(100_000));
    assert_error!(runtime.load(&marked(&log_overflow)), Failure::Rejected(_), "xxx");
}

fn explains_a_driver_that_does_not_start(backend: &Backend) {
    let devices = |error| worker_after(&format!("export MOCK_INIT_ERROR={error}")).devices(backend);
    assert_error!(devices(34), Unavailable::StubLibcuda);
    assert_error!(devices(100), Unavailable::NoCudaDevice);
    assert_error!(devices(803), Unavailable::CudaDriver(_), "cuInit failed with error 803");
}

fn explains_an_old_driver(backend: &Backend) {
    assert_error!(backend.open(), Unavailable::CudaDriver(_), "lacks cuDevicePrimaryCtxSetFlags_v2");
}

fn explains_a_machine_without_cuda(_: &Backend) {
    let devices = worker_after("export CUDA_VISIBLE_DEVICES=-1").devices(&cuda("0", None, None));
    assert_error!(
        devices,
        Unavailable::NoLibcuda | Unavailable::StubLibcuda | Unavailable::CudaDriver(_) | Unavailable::NoCudaDevice
    );
}

fn launch_with_error(runtime: &mut dyn Runtime, error: u32) -> Result<Vec<u64>, Failure> {
    runtime.load(&marked(&format!("launch: {error}"))).unwrap();
    runtime.run(GROUP_SIZE, &[0; 2 * GROUP_SIZE], 2)
}

fn a_fault_loses_the_device_in_process(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    assert_error!(launch_with_error(runtime.as_mut(), 700), Failure::Crashed(_), "error 700");
    assert_error!(runtime.load(&marked("")), Failure::Lost(_), "earlier module");
}

fn a_fault_costs_only_a_worker(backend: &Backend) {
    let mut runtime = isolate(backend);
    assert_error!(launch_with_error(&mut runtime, 700), Failure::Crashed(_), "error 700");
    assert_error!(launch_with_error(&mut runtime, 702), Failure::Hung);
    Kernel::Add.load_and_check(&mut runtime);
}
