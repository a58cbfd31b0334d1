//! The whole path from kernel to verdict: every lowering runs right on the simulator, and a wrong one is caught.

use std::{path::Path, sync::atomic::AtomicBool};

use enumset::EnumSet;
use generator::{Entropy, Filter, Stream, hard_inputs};
use itertools::Itertools;
use kernels::{Columns, Form, Format, Op};
use runtime::{Device, Failure, Isolated, Runtime, Worker};
use targets::Code;
use test_tools::Lavapipe;
use ulpfuzz::{
    Baseline, Campaign, Case, Cases, Limits, OutDir, Outcome, Record, Reruns, Settings, Summary, Target, TargetSpec,
    Tester, Triage,
};

fn simulator(arch: &str) -> (Target, Box<dyn Runtime>) {
    let spec: TargetSpec = format!("ptx-sim,arch={arch}").parse().unwrap();
    let runtime = spec.backend().open().unwrap();
    (Target::new(spec, runtime.device().clone(), EnumSet::new()).unwrap(), runtime)
}

#[test]
fn every_form_by_every_rule_is_right_on_the_simulator() {
    for arch in ["sm_10", "sm_13", "sm_100"] {
        let (target, runtime) = simulator(arch);
        let mut tester = Tester::new(&target, runtime);
        let pairs =
            Form::all_scalar().map(|form| form.with_len(2)).filter(|&form| target.profile.has_instruction(form));
        for forms in &Form::all_scalar().chain(pairs).chunks(16) {
            let mut cases = Vec::new();
            for form in forms {
                for rule in tester.engine.lowerings(form) {
                    let mut kernel = form.kernel();
                    kernel.body[0].via = rule.into();
                    cases.push(Case {
                        written: None,
                        inputs: hard_inputs(&kernel, 128, &mut Entropy::seeded(0, Stream::Inputs, 0)),
                        kernel,
                    });
                }
            }
            for (case, outcome) in cases.iter().zip(tester.test(&cases).unwrap()) {
                assert!(
                    matches!(&outcome, Outcome::Ran(_, judgement) if judgement.wrong.is_empty()),
                    "{arch}\n{}{outcome:x?}",
                    case.kernel
                );
            }
        }
    }
}

/// A runtime that gets code as a faulty engine would have written it.
struct Planted<F>(Box<dyn Runtime>, F);

impl<F: Fn(&mut Code)> Runtime for Planted<F> {
    fn device(&self) -> &Device {
        self.0.device()
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        let mut code = code.clone();
        self.1(&mut code);
        self.0.load(&code)
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        self.0.run(lanes, inputs, output_columns)
    }
}

/// A short campaign on one operation.
fn campaign(target: &Target, op: &str, ty: &str, open: impl Fn() -> Box<dyn Runtime> + Sync, out: &Path) -> Summary {
    let filter = Filter { ops: vec![op.parse().unwrap()], types: vec![ty.parse().unwrap()] };
    let targets = std::slice::from_ref(target);
    let campaign = Campaign {
        targets,
        cases: &Cases::new(Settings { filter, length: Some(2), inputs: 512, seed: 0 }, targets).unwrap(),
        against: None,
        baseline: &Baseline::default(),
        limits: Limits { time: None, kernels: Some(16), shard: None, jobs: 1, batch: None },
        open: &|_, _| Ok(open()),
        interrupted: &AtomicBool::new(false),
    };
    campaign.run(&mut OutDir::open(out).unwrap(), &mut |_| {}).unwrap()
}

/// The operations of its findings.
fn culprits(target: &Target, op: &str, ty: &str, open: impl Fn() -> Box<dyn Runtime> + Sync) -> Vec<String> {
    let summary = campaign(target, op, ty, open, tempfile::tempdir().unwrap().path());
    summary.findings.into_iter().flat_map(|finding| finding.ops).collect()
}

#[test]
fn a_wrong_ptx_lowering_is_caught() {
    let faults = [
        ("sm_90", "add.rz", "f32", "add.rz", "add.rn"),
        ("sm_90", "mul.ftz", "f32", ".ftz", ""),
        ("sm_90", "minimum", "f16x2", ".NaN", ""),
        ("sm_90", "cmp.une", "f64", "setp.neu", "setp.ne"),
        ("sm_90", "div.rn", "f32", "div.rn", "div.approx"),
        ("sm_52", "neg", "f16x2", "0x80008000", "0x8000"),
        ("sm_52", "canonicalize", "f32", "0x7fc00000", "0x7fa00000"),
        ("sm_70", "maximumnum", "f16", "max.f32", "min.f32"),
    ];
    for (arch, op, ty, right, wrong) in faults {
        let plant = move |code: &mut Code| {
            let Code::Ptx(text) = code else { panic!("SPIR-V for the simulator") };
            *text = text.replace(right, wrong);
        };
        let target = simulator(arch).0;
        assert_eq!(culprits(&target, op, ty, || simulator(arch).1), [""; 0]);
        let found = culprits(&target, op, ty, || Box::new(Planted(simulator(arch).1, plant)));
        // These chips have no instruction for the operation, so the finding is of one that it is lowered to.
        let is_lowered = arch != "sm_90";
        assert!(
            !found.is_empty() && found.iter().all(|found| found.starts_with(&op[..3]) || is_lowered),
            "{right} as {wrong}: {found:?}"
        );
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn a_wrong_spirv_lowering_is_caught() {
    /// The first words of `OpFOrdLessThan` and of `OpFUnordLessThan`.
    const ORDERED: u32 = 5 << 16 | 184;
    const UNORDERED: u32 = 5 << 16 | 185;
    let driver = format!("VK_ICD_FILENAMES={}", Lavapipe::Debian.icd().display());
    let worker = Worker {
        program: "env".into(),
        args: [&driver, env!("CARGO_BIN_EXE_ulpfuzz"), "worker"].map(Into::into).into(),
    };
    let spec: TargetSpec = "vulkan".parse().unwrap();
    let open = || {
        Box::new(Isolated::open(&worker, &spec.backend(), std::time::Duration::from_secs(60)).unwrap())
            as Box<dyn Runtime>
    };
    let target = Target::new(spec.clone(), open().device().clone(), EnumSet::new()).unwrap();
    let plant = |code: &mut Code| {
        let Code::Spirv(words) = code else { panic!("PTX for Vulkan") };
        words.iter_mut().filter(|word| **word == ORDERED).for_each(|word| *word = UNORDERED);
    };
    assert_eq!(culprits(&target, "cmp.olt", "f32", open), [""; 0]);
    assert!(!culprits(&target, "cmp.olt", "f32", || Box::new(Planted(open(), plant))).is_empty());
}

/// The record of the one finding of a short campaign, on a compiler that swaps `min` for `max` in some modules.
fn sometimes_wrong(is_wrong: impl Fn(&str) -> bool + Copy + Send + Sync + 'static) -> (Record, String) {
    let plant = move |code: &mut Code| match code {
        Code::Ptx(text) if is_wrong(text) => *text = text.replace("min.", "max."),
        _ => {}
    };
    let (target, folder) = (simulator("sm_90").0, tempfile::tempdir().unwrap());
    let summary = campaign(&target, "minimum", "f32", || Box::new(Planted(simulator("sm_90").1, plant)), folder.path());
    let [finding] = &summary.findings[..] else { panic!("{:?}", summary.findings) };
    let folder = folder.path().join(finding.folder.as_ref().unwrap());
    (Record::read(&folder).unwrap(), std::fs::read_to_string(folder.join("reduced.ulp")).unwrap())
}

#[test]
fn a_wrong_result_that_needs_its_neighbours_is_kept_with_them() {
    let (record, reduced) = sometimes_wrong(|text| text.contains("// case_9\n") && text.contains("// case_12\n"));
    assert_eq!(
        (&*record.title, record.alone, record.reruns.failed),
        ("a module of several kernels gives wrong results", false, 5)
    );
    assert!(reduced.matches("kernel case_").count() <= 3 && reduced.contains("kernel case_12("), "{reduced}");
}

#[test]
fn a_wrong_result_that_needs_its_neighbours_on_the_old_target_too_is_inherited() {
    let target = simulator("sm_90").0;
    let tester = |is_faulty: bool| {
        let plant = move |code: &mut Code| match code {
            Code::Ptx(text) if is_faulty && text.contains("sqrt.") => *text = text.replace("min.", "max."),
            _ => {}
        };
        Tester::new(&target, Box::new(Planted(simulator("sm_90").1, plant)))
    };
    let case = |op| Case::new(Form::new(op, Format::F32).kernel(), Columns::empty(1 + usize::from(op == Op::Minimum)));
    let batch = [Op::Minimum, Op::Sqrt].map(|op| case(op).with_hard_inputs(64, 0));
    for is_old in [true, false] {
        let interrupted = AtomicBool::new(false);
        let mut triage = Triage::new(tester(true), &interrupted).against(Some(tester(is_old)));
        let mut outcomes = triage.tester().test(&batch).unwrap();
        assert_eq!((triage.discount(&batch, &mut outcomes), outcomes[0].is_failure()), (is_old.into(), !is_old));
    }
}

#[test]
fn a_wrong_result_that_comes_only_once_is_kept_and_says_so() {
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    let (record, _) = sometimes_wrong(|_| IS_FIRST.swap(false, std::sync::atomic::Ordering::Relaxed));
    assert_eq!(
        (&*record.title, record.reruns),
        ("an unrepeatable run gives wrong results", Reruns { failed: 0, of: 5 })
    );
}

#[test]
fn a_kernel_that_fails_alone_is_not_said_to_need_its_neighbours() {
    let (record, _) = sometimes_wrong(|text| text.contains("// case_") || text.matches("// reduced").count() > 1);
    assert_eq!(
        (&*record.title, record.alone, record.reruns.failed),
        ("an irreducible kernel gives wrong results", true, 5)
    );
}
