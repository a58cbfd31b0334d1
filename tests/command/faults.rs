//! Compilers that crash, hang or refuse: each becomes a finding, and the run goes on.

use std::fs;

use serde_json::Value;

use crate::running::{Desk, findings};

/// A desk with a stand-in for ptxas that does `action` to any module with a line that matches `pattern`.
pub fn with_ptxas(pattern: &str, action: &str) -> Desk {
    let desk = Desk::new();
    let body = format!(
        r#"for word; do
  case $word in
    --version) echo 'Cuda compilation tools, release 13.0, V13.0.88' ;;
    --help) echo "'sm_75', 'sm_90'" ;;
    *.ptx) if grep -q '{pattern}' "$word"; then {action}; fi ;;
  esac
done"#
    );
    desk.script("ptxas", &body);
    desk
}

fn campaign(desk: &Desk, options: &str) -> Value {
    desk.expect(
        1,
        &format!("run --target ptx-sim,ptxas=./ptxas --seed 1 --types f32 --length 3 --inputs 64 {options}"),
    );
    let summary = desk.json("ulpfuzz.out/summary.json");
    let target = &summary["targets"][0];
    assert!(summary["complete"] == true && target["kernels"].as_u64() > target["failed"].as_u64(), "{summary}");
    summary
}

#[test]
fn a_crash_and_a_rejection_are_reduced_and_replayed() {
    let rejects = "echo 'ptxas error : no <b>square</b> roots' >&2; exit 255";
    for (action, kind, log) in [("kill -SEGV $$", "crash", "SIGSEGV"), (rejects, "invalid-output", "<b>square</b>")] {
        let desk = with_ptxas("sqrt.rn", action);
        let summary = campaign(&desk, "--kernels 96 --ops add,mul,sqrt.rn");
        for finding in findings(&summary) {
            let folder = format!("ulpfuzz.out/findings/{}", finding["id"].as_str().unwrap());
            assert_eq!(finding["kind"], kind);
            assert!(
                matches!(&finding["ops"].as_array().unwrap()[..], [op] if op.as_str().unwrap().starts_with("sqrt")),
                "{finding}"
            );
            let report = desk.read(format!("{folder}/report.md"));
            assert!(report.lines().any(|line| line.starts_with("    ") && line.contains(log)), "{report}");
            assert!(desk.expect(1, &format!("check {folder}")).out.contains(kind));
            desk.expect(0, &format!("check {folder} --target ptx-sim"));
        }
    }
}

#[test]
fn a_hang_is_a_finding() {
    let summary = campaign(&with_ptxas("// case_5$", "exec sleep 600"), "--kernels 16 --batch 8 --timeout 3s");
    assert!(
        matches!(findings(&summary), [finding] if finding["kind"] == "hang" && finding["first_case"] == 5),
        "{summary}"
    );
    assert_eq!(summary["targets"][0]["kernels"], 15);
}

#[test]
fn a_hang_is_reduced_and_then_steered_round() {
    let summary = campaign(
        &with_ptxas("sqrt.rn", "exec sleep 600"),
        "--kernels 48 --batch 1 --jobs 1 --ops add,mul,sub,sqrt.rn --timeout 2s",
    );
    assert!(
        matches!(findings(&summary), [finding] if finding["title"] == "sqrt hangs the compiler or device"),
        "{}",
        summary["findings"]
    );
    assert!(summary["targets"][0]["failed"].as_u64() < summary["targets"][0]["steered"].as_u64(), "{summary}");
}

#[test]
fn a_known_crash_is_met_only_by_its_reproducer() {
    let desk = with_ptxas("sqrt.rn", "kill -SEGV $$");
    campaign(&desk, "--kernels 96 --ops add,mul,sqrt.rn");
    let run = "run --target ptx-sim,ptxas=./ptxas --seed 2 --types f32 --length 3 --inputs 64 --kernels 96 --ops add,mul,sqrt.rn";
    desk.expect(0, &format!("{run} --baseline ulpfuzz.out/baseline.toml --out next"));
    let summary = desk.json("next/summary.json");
    let count = |field: &str| summary["targets"][0][field].as_u64().unwrap();
    assert!(count("failed") == 0 && count("steered") > 0 && count("steered") + count("kernels") == 96, "{summary}");
    assert!(matches!(findings(&summary), [finding] if finding["status"] == "known" && finding["hits"] == 0));
}

#[test]
fn a_stall_that_does_not_come_again_is_no_finding() {
    for batch in [1, 8] {
        let desk = with_ptxas("// case_0$", "test -e stalled || { touch stalled; exec sleep 600; }");
        desk.expect(
            0,
            &format!("run --target ptx-sim,ptxas=./ptxas --kernels 8 --batch {batch} --inputs 64 --timeout 2s"),
        );
    }
}

#[test]
fn a_crash_that_needs_company_is_kept_with_it() {
    let desk = with_ptxas("// case_2$", r#"if grep -q '// case_5$' "$word"; then kill -ABRT $$; fi"#);
    let summary = campaign(&desk, "--kernels 16 --batch 16");
    let folder = format!("ulpfuzz.out/findings/{}", findings(&summary)[0]["id"].as_str().unwrap());
    assert_eq!(desk.read(format!("{folder}/reduced.ulp")).matches("kernel case_").count(), 2);
    assert!(desk.expect(1, &format!("check {folder}")).out.contains("crash"));
}

#[test]
fn a_finding_cannot_bring_a_program_to_run() {
    let desk = with_ptxas("// case_0$", "kill -SEGV $$");
    let summary = campaign(&desk, "--kernels 8");
    let folder = format!("ulpfuzz.out/findings/{}", findings(&summary)[0]["id"].as_str().unwrap());
    desk.script(&format!("{folder}/bundled"), "touch ran");
    for program in [format!("{folder}/bundled").into(), desk.path(format!("{folder}/bundled"))] {
        let mut record = desk.json(format!("{folder}/finding.json"));
        record["target"] = format!("ptx-sim,ptxas={}", program.display()).into();
        fs::write(desk.path(format!("{folder}/finding.json")), record.to_string()).unwrap();
        assert!(desk.expect(2, &format!("check {folder}")).err.contains("may have come with the finding"));
    }
    assert!(!desk.path("ran").exists());
}

#[test]
#[ignore = "needs ptxas"]
fn the_real_ptxas_takes_a_campaigns_modules() {
    let ptxas = test_tools::ptxas();
    Desk::new()
        .expect(0, &format!("run --target ptx-sim,ptxas={} --kernels 256 --inputs 64 --seed 1", ptxas.display()));
}

#[test]
fn a_module_that_is_only_slow_is_no_hang_even_when_time_is_up() {
    let desk = with_ptxas("// case_", r#"sleep "$(grep -c '// case_' "$word")""#);
    desk.expect(0, "run --target ptx-sim,ptxas=./ptxas --time 1s --timeout 4s --batch 5 --jobs 1 --inputs 64");
}

const SQUARE_ROOTS: &str = "--kernels 96 --ops add,mul,sqrt.rn";

#[test]
fn a_known_crash_hides_no_other_crash() {
    let desk = with_ptxas("sqrt.rn", "kill -SEGV $$");
    let script = desk.read("ptxas");
    desk.write("k.ulp", "kernel k(x: f32) {\n r = sqrt.f32 x\n return r\n}\n");
    desk.expect(1, "check k.ulp --target ptx-sim,ptxas=./ptxas --out known");
    for other in ["kill -ABRT $$", r#"grep -q sqrt.rn.ftz "$word" && kill -ABRT $$; kill -SEGV $$"#] {
        desk.script("ptxas", &script.replace("kill -SEGV $$", other));
        let summary = campaign(&desk, &format!("{SQUARE_ROOTS} --baseline known/baseline.toml"));
        let mut new = findings(&summary).iter().filter(|finding| finding["status"] == "new");
        assert!(new.all(|finding| finding["title"].as_str().unwrap().contains("SIGABRT")), "{summary}");
    }
}

#[test]
fn a_known_crash_hides_no_wrong_result_that_feeds_it() {
    let desk = with_ptxas("sqrt.rn", "kill -SEGV $$");
    desk.write("k.ulp", "kernel k(x: f32) {\n d = sub.f32 x, x\n r = sqrt.f32 d\n return r\n}\nrun inf\n");
    let check = "check k.ulp --target ptx-sim,ptxas=./ptxas";
    desk.expect(1, &format!("{check} --out known"));
    desk.expect(0, &format!("{check} --baseline known/baseline.toml"));
    assert!(
        desk.expect(1, &format!("{check} --baseline known/baseline.toml --deny nan-bits")).out.contains("new: sub")
    );
}

#[test]
fn a_crash_that_comes_now_and_then_is_pinned_on_no_operation() {
    let desk = with_ptxas("mul", r#"echo >>count; test $(($(wc -l <count) % 5)) != 0 || kill -SEGV $$"#);
    let summary = campaign(&desk, "--kernels 24 --batch 1 --jobs 1 --ops mul");
    assert!(
        findings(&summary).iter().all(|finding| finding["id"].as_str().unwrap().starts_with("unrepeatable")),
        "{summary}"
    );
    assert_eq!(summary["targets"][0]["steered"], 0);
}

#[test]
fn an_old_target_that_is_broken_or_lacks_the_type_excuses_nothing() {
    let desk = with_ptxas("// case_\\|xor", "kill -SEGV $$");
    let run = "run --target ptx-sim --deny nan-bits --ops add --types bf16 --kernels 16 --inputs 64 --seed 1 --against";
    assert!(desk.expect(3, &format!("{run} ptx-sim,ptxas=./ptxas")).err.contains("even one `xor`"));
    desk.expect(1, &format!("{run} ptx-sim,arch=sm_10"));
    desk.expect(0, &format!("{run} ptx-sim,arch=sm_100"));
}
