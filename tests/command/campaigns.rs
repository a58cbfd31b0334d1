//! `run` on the simulator, and its output folder.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use lowering::PtxProfile;
use serde_json::Value;

use crate::running::{Desk, findings, judged_share};

#[test]
fn no_profile_has_a_finding_on_the_simulator() {
    let desk = Desk::new();
    for (seed, profile) in PtxProfile::all().enumerate() {
        desk.expect(
            0,
            &format!("run --target ptx-sim,arch={} --kernels 640 --inputs 256 --seed {seed}", profile.chip()),
        );
        let summary = desk.json("ulpfuzz.out/summary.json");
        assert_eq!((&summary["targets"][0]["kernels"], &summary["complete"]), (&640.into(), &true.into()));
        assert!(judged_share(&summary) > 0.95, "{summary}");
    }
}

#[test]
fn with_no_device_a_campaign_runs_on_the_simulator_and_prints_its_seed() {
    let desk = Desk::new();
    let err = desk.expect(0, "run --time 100ms").err;
    let summary = desk.json("ulpfuzz.out/summary.json");
    assert!(err.starts_with(&format!("seed {}\n", summary["seed"])), "{err}");
    assert_eq!(
        (&summary["targets"][0]["target"], &summary["targets"][0]["hardware"]),
        (&"ptx-sim".into(), &false.into())
    );
}

#[test]
fn a_campaign_that_judges_nothing_exits_4() {
    Desk::new().expect(4, "run --kernels 0");
}

/// The summary without its times, and the text of each file of each finding.
pub fn timeless(desk: &Desk, out: &str) -> (Value, BTreeMap<String, String>) {
    let mut summary = desk.json(format!("{out}/summary.json"));
    summary["seconds"].take();
    let mut files = BTreeMap::new();
    for finding in summary["findings"].as_array_mut().unwrap() {
        finding["first_seen_seconds"].take();
        for name in ["finding.json", "report.md", "original.ulp", "reduced.ulp"] {
            let name = format!("findings/{}/{name}", finding["id"].as_str().unwrap());
            files.insert(name.clone(), desk.read(format!("{out}/{name}")));
        }
    }
    (summary, files)
}

/// The simulator's NaNs are not the reference's, so denying that freedom gives findings to work with.
pub const WITH_FINDINGS: &str =
    "run --target ptx-sim --deny nan-bits --seed 7 --kernels 200 --inputs 64 --types f32,f16x2";

#[test]
fn counts_and_findings_do_not_depend_on_jobs_or_batches() {
    let desk = Desk::new();
    for (out, options) in [("a", "--jobs 1"), ("b", "--jobs 5"), ("c", "--jobs 2 --batch 7")] {
        desk.expect(1, &format!("{WITH_FINDINGS} --out {out} {options}"));
    }
    let first = timeless(&desk, "a");
    assert!(findings(&first.0).len() > 3);
    assert_eq!(first, timeless(&desk, "b"));
    assert_eq!(first, timeless(&desk, "c"));
}

#[test]
fn check_replays_every_finding() {
    let desk = Desk::new();
    desk.expect(1, WITH_FINDINGS);
    let summary = desk.json("ulpfuzz.out/summary.json");
    let out = desk.expect(1, "check ulpfuzz.out --inputs 0").out;
    assert_eq!(out.matches(": wrong-result: ").count(), findings(&summary).len(), "{out}");
    let original = format!("ulpfuzz.out/findings/{}/original.ulp", findings(&summary)[0]["id"].as_str().unwrap());
    desk.expect(1, &format!("check {original} --inputs 0 --deny nan-bits"));
    desk.expect(0, &format!("check {original}"));
}

#[test]
fn a_finding_of_format_1_still_replays() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1");
    assert!(Desk::new().expect(1, &format!("check {stored}")).out.contains(": wrong-result: "));
}

#[test]
fn targets_that_differ_share_the_kernels_that_both_can_run() {
    let desk = Desk::new();
    desk.expect(0, "run --target ptx-sim,arch=sm_10 --target ptx-sim,arch=sm_90 --kernels 256 --inputs 64 --seed 1");
    let targets = &desk.json("ulpfuzz.out/summary.json")["targets"];
    let count = |target: usize, field: &str| targets[target][field].as_u64().unwrap();
    assert!(count(0, "kernels") >= 192 && count(0, "unsupported") > 0, "{targets}");
    assert!((0..2).all(|target| count(target, "kernels") + count(target, "unsupported") == 256));
}

#[test]
fn a_second_run_keeps_the_first_ones_findings() {
    let desk = Desk::new();
    desk.expect(1, WITH_FINDINGS);
    let (_, before) = timeless(&desk, "ulpfuzz.out");
    desk.expect(1, &WITH_FINDINGS.replace("--seed 7", "--seed 8"));
    assert!(before.iter().all(|(name, text)| desk.read(format!("ulpfuzz.out/{name}")) == *text));
}

#[test]
fn a_run_has_its_folder_to_itself_and_an_interrupted_one_says_so() {
    let desk = Desk::new();
    let mut first =
        desk.command("run --time 1h --jobs 1").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(first.stderr.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("seed "));
    let second = desk.run("run --kernels 1");
    assert!(Command::new("kill").arg(first.id().to_string()).status().unwrap().success());
    assert_eq!(first.wait().unwrap().code(), Some(130));
    assert!(second.status == 2 && second.err.contains("another run is writing"), "{second:?}");
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["complete"], false);
    assert_eq!(fs::read_dir(desk.path("ulpfuzz.out/findings")).unwrap().count(), 0);
}

#[test]
fn an_operation_that_cannot_be_drawn_is_named() {
    let err = Desk::new().expect(0, "run --ops add,clz,pack --types f32,f32x2 --kernels 4").err;
    assert!(err.contains("`clz` is not tested") && err.matches("is not tested").count() == 1, "{err}");
}

#[test]
fn the_same_finding_on_another_driver_is_kept_beside_the_first() {
    let desk = Desk::new();
    desk.expect(1, WITH_FINDINGS);
    let id = findings(&desk.json("ulpfuzz.out/summary.json"))[0]["id"].as_str().unwrap().to_owned();
    let record = format!("ulpfuzz.out/findings/{id}/finding.json");
    let older = desk.read(&record).replace("\"driver\": \"", "\"driver\": \"an older ");
    desk.write(&record, &older);
    let out = desk.expect(1, WITH_FINDINGS).out;
    let folder = out.lines().find(|line| line.contains(&format!("{id}/on-"))).unwrap();
    assert_eq!(desk.read(&record), older);
    desk.expect(1, &format!("check {folder}"));
}
