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

/// A desk with a driver of this release. Another system has another lavapipe, with other bugs.
pub fn with_release(driver: Lavapipe, release: &str) -> Option<Desk> {
    let desk = Desk::with_driver(driver.icd());
    let is_it = desk.expect(0, "devices").out.contains(&format!("Mesa {release}"));
    assert!(is_it || driver == Lavapipe::Debian, "the fetched lavapipe is not {release}");
    is_it.then_some(desk).or_else(|| {
        eprintln!("nothing was checked: the system's lavapipe is not {release}");
        None
    })
}

fn kept_bugs_fail(driver: Lavapipe, release: &str) {
    let Some(desk) = with_release(driver, release) else { return };
    let files = [release].into_iter().chain(cfg!(target_arch = "x86_64").then_some("without-avx512"));
    for file in files {
        let mut check =
            desk.command(&format!("check CORPUS/../../bugs/lavapipe-{file}.ulp --target vulkan --inputs 0"));
        // This makes Mesa leave AVX-512 unused, on any processor.
        let output = check.envs((file != release).then_some(("GALLIUM_OVERRIDE_CPU_CAPS", "avx"))).output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let all_fail = out.lines().all(|line| line.starts_with("  ") || line.contains(": wrong-result: "));
        assert!(all_fail && output.status.code() == Some(1), "{out}");
    }
}

#[test]
#[ignore = "needs lavapipe 22.3"]
fn the_kept_bugs_fail_on_lavapipe_22() {
    kept_bugs_fail(Lavapipe::Debian, "22.3");
}

#[test]
#[ignore = "needs lavapipe 26.2"]
fn the_kept_bugs_fail_on_lavapipe_26() {
    kept_bugs_fail(Lavapipe::CondaForge, "26.2");
}

#[test]
#[ignore = "needs lavapipe 22.3"]
fn a_campaign_finds_that_lavapipe_22_drops_an_added_zero() {
    let Some(desk) = with_release(Lavapipe::Debian, "22.3") else { return };
    desk.expect(1, "run --seed 1 --kernels 800 --inputs 256 --types f32");
    let summary = desk.json("ulpfuzz.out/summary.json");
    let mut ids = findings(&summary).iter().map(|finding| finding["id"].as_str().unwrap());
    let id = ids.find(|id| id.starts_with("add-constant-zero")).unwrap_or_else(|| panic!("{summary}"));
    desk.expect(1, &format!("check ulpfuzz.out/findings/{id}"));
    desk.expect(0, &format!("check ulpfuzz.out/findings/{id} --target ptx-sim"));
}

#[test]
#[ignore = "needs lavapipe 26.2"]
fn lavapipe_26_folds_a_multiply_by_one() {
    let (desk, check) =
        (Desk::with_driver(Lavapipe::CondaForge.icd()), "check CORPUS/canonicalize-native.ulp --target vulkan");
    assert!(desk.expect(0, check).out.contains("canonicalize-folded"));
    desk.expect(1, &format!("{check} --deny canonicalize-folded"));
}

#[test]
#[ignore = "needs lavapipe 26.2"]
fn the_corpus_passes_on_lavapipe_26() {
    let out = Desk::with_driver(Lavapipe::CondaForge.icd()).expect(0, "check CORPUS --target vulkan").out;
    assert!(out.matches(": ok: ").count() > 30, "{out}");
}
