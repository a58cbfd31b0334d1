//! The simulator's errors, and the outside ptxas in front of it.

use targets::{Code, ENTRY_POINT, GROUP_SIZE, PtxVersion, Sm};
use ulpfuzz_runtime::{Backend, Capabilities, Failure, Runtime, Unavailable};

use crate::{
    Case,
    Setting::*,
    assert_error, cases, isolate,
    modules::{Kernel, marked},
};

pub fn all() -> impl Iterator<Item = Case> {
    cases!([Sim] => classifies_its_errors, offers_its_other_choices_through_a_worker, explains_an_unusable_ptxas)
        .chain(cases!([Sim, SimPtxas] => is_software))
        .chain(cases!([SimPtxas] => ptxas_judges_by_the_modules_target))
        .chain(cases!([SimFakePtxas] => classifies_how_ptxas_ends, assembles_for_the_nearest_chip))
}

fn add_with(from: &str, to: &str) -> Code {
    Code::Ptx(Kernel::Add.ptx(ENTRY_POINT).replace(from, to))
}

fn is_software(backend: &Backend) {
    let [device] = &backend.devices().unwrap()[..] else { panic!("expected one device") };
    assert!(!device.hardware);
    assert_eq!(device.capabilities, Capabilities::Ptx(Sm(100), PtxVersion(9, 0)));
}

fn classifies_its_errors(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    assert_error!(runtime.load(&add_with("ret;", "pmevent 1; ret;")), Failure::Unsimulated(_), "pmevent");
    Kernel::Add.load(runtime.as_mut());
    assert_error!(runtime.run(GROUP_SIZE, &[0; GROUP_SIZE], 2), Failure::Crashed(_));
    runtime.load(&add_with("ret;", "again: bra again;")).unwrap();
    assert_error!(runtime.run(GROUP_SIZE, &[0; 2 * GROUP_SIZE], 2), Failure::Hung);
}

fn offers_its_other_choices_through_a_worker(backend: &Backend) {
    let mut runtime = isolate(backend);
    assert_error!(runtime.run_otherwise(GROUP_SIZE, &[], 2), Failure::Misuse(_));
    runtime.load(&add_with("add.rn.f32", "mul.rn.ftz.f32")).unwrap();
    let mut inputs = [0x3f7f_ffff; 2 * GROUP_SIZE];
    assert_eq!(runtime.run_otherwise(GROUP_SIZE, &inputs, 2), Ok(Vec::new()));

    inputs[5] = 0x0080_0000;
    let [other] = &runtime.run_otherwise(GROUP_SIZE, &inputs, 2).unwrap()[..] else { panic!("expected one") };
    assert!(other.point.contains(".ftz") && other.choice.contains("IEEE"), "{other:?}");
    assert_eq!((runtime.run(GROUP_SIZE, &inputs, 2).unwrap()[5], other.outputs[5]), (0, 0x0080_0000));
}

fn explains_an_unusable_ptxas(_: &Backend) {
    for program in ["./no-such-ptxas", "false", "true"] {
        assert_error!(Backend::PtxSim { ptxas: Some(program.into()) }.open(), Unavailable::Ptxas { .. }, program);
    }
}

fn ptxas_judges_by_the_modules_target(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    let needs_sm_80 = Kernel::Add.ptx(ENTRY_POINT).replace("add.rn.f32", "min.NaN.f32");
    runtime.load(&Code::Ptx(needs_sm_80.replace("sm_52", "sm_80"))).unwrap();
    assert_error!(runtime.load(&Code::Ptx(needs_sm_80)), Failure::Rejected(_), "ptxas", "sm_80");
}

fn classifies_how_ptxas_ends(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    let mut load = |command| runtime.load(&marked(&format!("ptxas: {command}")));
    assert_error!(load("echo no good >&2; exit 255"), Failure::Rejected(_), "no good");
    assert_error!(load("echo Internal compiler error. >&2; exit 255"), Failure::Crashed(_), "Internal");
    assert_error!(load("echo last words >&2; kill -KILL $$"), Failure::Crashed(_), "SIGKILL", "last words");
    assert_error!(load("exit 139"), Failure::Crashed(_));
    assert_error!(load("exec ./no-such-ptxas"), Failure::Lost(_));
    assert_eq!(load("echo only a warning >&2"), Ok(()));
}

fn assembles_for_the_nearest_chip(backend: &Backend) {
    let mut runtime = backend.open().unwrap();
    assert_eq!(runtime.device().capabilities, Capabilities::Ptx(Sm(90), PtxVersion(8, 4)));
    for (target, chip) in [("sm_10", "sm_52"), ("sm_80", "sm_80"), ("sm_86", "sm_90"), ("sm_90a", "sm_90a")] {
        let code = Code::Ptx(format!("// ptxas: echo \"$*\" >&2; exit 1\n.target {target}"));
        assert_error!(runtime.load(&code), Failure::Rejected(_), &format!("-arch={chip} "));
    }
}
