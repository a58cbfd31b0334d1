//! What triage makes of planted faults.

use std::{collections::BTreeSet, fs, slice};

use kernels::text::parse;
use ulpfuzz::{Baseline, Case, FindingStatus, Hit, Record, Stage, Summary};
use ulpfuzz_planted::{Fault, Lab, Plan, TEN};

fn tagged<'a>(text: &'a str, tag: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(tag))
}

/// The hits of the one kernel in `text`, on its run lines and hard inputs.
fn hits(faults: &[&'static Fault], text: &str, seed: u64) -> Vec<Hit> {
    let test = parse(text).unwrap().remove(0);
    let case = Case::new(test.kernel, test.inputs).with_hard_inputs(2_048, seed);
    Lab::default().triage(faults, |triage| {
        let outcomes = triage.tester().test(slice::from_ref(&case)).unwrap();
        triage.examine(&[case], &outcomes, |_| true)
    })
}

/// Each file of `grouping/` names its faults, and above each kernel, the findings that it gives.
#[test]
fn kernels_are_grouped_as_their_files_say() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/grouping")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let faults: Vec<_> = tagged(&text, "# fault: ").map(Fault::named).collect();
        for (kernel, seed) in text.split("\n\n").skip(1).flat_map(|kernel| [(kernel, 1), (kernel, 2)]) {
            let hits = hits(&faults, kernel, seed);
            let titles: BTreeSet<_> = hits.iter().map(|hit| hit.signature.title.as_str()).collect();
            assert_eq!(titles, tagged(kernel, "# finding: ").collect(), "{kernel}");
            assert!(hits.iter().all(|hit| hit.ops.len() <= 2), "{kernel}");
        }
    }
}

#[test]
fn two_faults_that_need_one_long_chain_are_both_found() {
    let deep = |last: &str| {
        let chain = ["A, B", "B, C", "C, E", "E, F"].map(|operands| format!(" after sqrt.rn.f32 {operands}")).concat();
        &*Box::leak(Box::new(Fault::parse(format!("Deep: {last}\n{last}{chain}\n=> mov.f32 D, A").leak())))
    };
    let chain: String = (0..4).map(|at| format!("v{} = sqrt.f32 v{at}\n", at + 1)).collect();
    let kernel = format!("kernel k(v0: f32, y: f32) {{\n{chain}a = sqrt.f32 v4\nb = div.f32 v4, y\nreturn a, b\n}}");
    let hits = hits(&["sqrt.rn.f32 D, A", "div.rn.f32 D, A, Y"].map(deep), &kernel, 0);
    let last: BTreeSet<_> = hits.iter().filter_map(|hit| hit.ops.last().map(String::as_str)).collect();
    assert_eq!(last, ["div.f32", "sqrt.f32"].into());
}

fn record(fault: &str, params: &str, body: &str) -> Record {
    let mut hits = hits(&[Fault::named(fault)], &format!("kernel k({params}) {{\n{body}\nreturn r\n}}"), 0);
    assert_eq!(hits.len(), 1);
    hits.remove(0).finding.unwrap().record
}

/// Users' baselines hold ids.
#[test]
fn ids_stay_as_they_were_released() {
    let zero = record("f32 `x + 0` becomes `x`", "x: f32", "r = add.f32 x, 0.0");
    let twice = record("f64 to f16 through f32", "x: f64", "r = cvt.f16 x");
    assert_eq!([zero.id, twice.id], ["add-constant-zero-wrong-816aa0cc", "narrowing-cvt-rounded-twice-6d2c7cdf"]);
}

#[test]
fn a_long_kernel_comes_down_to_one_instruction_on_the_simplest_input() {
    let chain: String = (0..500).map(|at| format!("v{} = neg.f64 v{at}\n", at + 1)).collect();
    let record = record("the operands of f64 copysign", "v0: f64, y: f64", &format!("{chain}r = copysign.f64 v500, y"));
    assert_eq!((&record.ops[..], record.reruns.failed), (&["copysign.f64".to_owned()][..], 5));
    assert_eq!(record.inputs.iter().collect::<BTreeSet<_>>().len(), 2);
    assert!(record.inputs.iter().all(|bits| bits[3..] == "0".repeat(15)), "{:?}", record.inputs);
}

#[test]
fn a_fusion_is_blamed_on_its_group_and_explained() {
    let record = record("f32 mul and add are fused", "x: f32, y: f32, z: f32", "p = mul.f32 x, y\nr = add.f32 p, z");
    assert_eq!(record.stage, Some(Stage::Optimiser));
    assert!(record.explanation.unwrap().contains("were fused"));
    assert!(record.blame[0].contains("`v1 = add.f32 v0, x2`"), "{:?}", record.blame);
}

#[test]
fn simple_theories_are_named_only_where_they_hold() {
    let faults = [
        ("f16 fma in f32", "x: f16, y: f16, z: f16", "r = fma.f16 x, y, z", Some("rounded twice, through f32")),
        ("f32 floor drops `.ftz`", "x: f32", "r = floor.ftz.f32 x", Some("were not flushed")),
        ("`.rm` and `.rp` in f64 sqrt", "x: f64", "r = sqrt.rm.f64 x", Some("rounding were up")),
        ("f32 to f16 and back is removed", "x: f32", "h = cvt.f16 x\nr = cvt.f32 h", Some("not rounded")),
        // Each of its wrong results would fit some rounding mode.
        ("f32 div keeps 46 bits", "x: f32, y: f32", "r = div.f32 x, y", None),
    ];
    for (fault, params, body, words) in faults {
        let explanation = record(fault, params, body).explanation;
        assert!(
            explanation.as_ref().map(|text| words.is_some_and(|words| text.contains(words))) == words.map(|_| true),
            "{fault}: {explanation:?}"
        );
    }
}

fn campaign(faults: &[&'static Fault], seed: u64, kernels: u64, baseline: &Baseline) -> (Summary, Baseline) {
    let (plan, out) = (
        Plan { seed, kernels: Some(kernels), jobs: 2, baseline: baseline.clone(), time: None },
        tempfile::tempdir().unwrap(),
    );
    (
        Lab::default().campaign(faults, &plan, out.path(), |_| false),
        Baseline::read(&out.path().join("baseline.toml")).unwrap(),
    )
}

#[test]
fn a_bug_is_new_then_known_then_fixed_and_new_when_it_returns() {
    let (faults, mut baseline) = ([Fault::named("the operands of f64 copysign")], Baseline::default());
    let nights = [
        (1, Some(FindingStatus::New)),
        (1, Some(FindingStatus::Known)),
        (0, Some(FindingStatus::Fixed)),
        (0, None),
        (1, Some(FindingStatus::New)),
        (1, Some(FindingStatus::Known)),
    ];
    for (night, (count, status)) in (0..).zip(nights) {
        // After the first night, it is the reproducer that shows the bug.
        let summary;
        (summary, baseline) = campaign(&faults[..count], night, if night == 0 { 1_000 } else { 1 }, &baseline);
        assert_eq!(
            summary.findings.iter().map(|finding| finding.status).collect::<Vec<_>>(),
            Vec::from_iter(status),
            "night {night}"
        );
        assert_eq!(baseline.to_string().matches("[[known]]").count(), 1);
    }
}

#[test]
fn the_one_bug_that_is_not_known_is_new() {
    let faults = TEN.map(Fault::named);
    let (_, baseline) = campaign(&faults[1..], 1, 1_500, &Baseline::default());
    let (summary, _) = campaign(&faults, 1, 1_500, &baseline);
    let new = summary.findings.iter().filter(|finding| finding.status == FindingStatus::New);
    assert_eq!(new.map(|finding| &finding.title).collect::<Vec<_>>(), ["narrowing cvt rounds twice"]);
    assert!(summary.count(FindingStatus::Known) >= 6);
}
