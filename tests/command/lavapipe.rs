//! Both lavapipes, which are software drivers with real bugs.

use test_tools::Lavapipe;

use crate::running::{Desk, findings, judged_share};

#[test]
#[ignore = "needs lavapipe"]
fn a_campaign_on_the_systems_lavapipe_judges_most_results() {
    let desk = Desk::with_driver(Lavapipe::Debian.icd());
    assert!(desk.run("run --seed 1 --kernels 400 --inputs 256").status <= 1);
    let summary = desk.json("ulpfuzz.out/summary.json");
    assert_eq!(
        (&summary["targets"][0]["target"], &summary["targets"][0]["hardware"]),
        (&"vulkan".into(), &false.into())
    );
    assert!(judged_share(&summary) > 0.9 && summary["targets"][0]["failed"] == 0, "{summary}");
}

#[test]
#[ignore = "needs lavapipe 22.3 and 26.2"]
fn a_bug_of_lavapipe_22_is_found_and_is_gone_in_lavapipe_26() {
    let (old, new) = (Desk::with_driver(Lavapipe::Debian.icd()), Desk::with_driver(Lavapipe::CondaForge.icd()));
    if !old.expect(0, "devices").out.contains("Mesa 22.3") {
        return eprintln!("the system's lavapipe is not 22.3");
    }
    old.expect(1, "run --seed 1 --kernels 400 --inputs 256 --types f32");
    let summary = old.json("ulpfuzz.out/summary.json");
    let found =
        findings(&summary).iter().find(|finding| finding["id"].as_str().unwrap().starts_with("add-f32-zero-sign"));
    let folder =
        old.path("ulpfuzz.out/findings").join(found.unwrap_or_else(|| panic!("{summary}"))["id"].as_str().unwrap());
    old.expect(1, &format!("check {}", folder.display()));
    new.expect(0, &format!("check {}", folder.display()));
}

#[test]
#[ignore = "needs lavapipe 26.2"]
fn the_corpus_passes_on_lavapipe_26() {
    let out = Desk::with_driver(Lavapipe::CondaForge.icd()).expect(0, "check CORPUS --target vulkan").out;
    assert!(out.matches(": ok: ").count() > 30, "{out}");
}
