//! What befalls a run that nobody watches: signals, dying workers, lost devices and full disks.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use walkdir::WalkDir;

use crate::{
    campaigns::{WITH_FINDINGS, timeless},
    faults::with_ptxas,
    running::{Desk, findings},
    shards::{on_mock_cards, with_two_mock_cards},
};

const CHECKED: &str =
    "run --target ptx-sim,ptxas=./ptxas --seed 1 --ops add --types f32 --length 1 --inputs 64 --jobs 1";

fn start(desk: &Desk, words: &str) -> Child {
    desk.command(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        sleep(Duration::from_millis(10));
    }
}

/// Waits until no process works in the desk's folder.
fn wait_for_workers(desk: &Desk) {
    let folder = desk.path("").canonicalize().unwrap();
    let is_here = |process: fs::DirEntry| fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == folder);
    wait_until("the workers are gone", || !fs::read_dir("/proc").unwrap().flatten().any(is_here));
}

/// Checks that all three reports say that the run is not whole, and give `words` as the cause.
#[track_caller]
fn assert_incomplete(desk: &Desk, words: &str) {
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["complete"], false);
    let (xml, page) = (desk.read("ulpfuzz.out/junit.xml"), desk.read("ulpfuzz.out/report.html"));
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let error = junit.descendants().find(|node| node.has_tag_name("error"));
    assert!(error.and_then(|error| error.attribute("message")).is_some_and(|message| message.contains(words)), "{xml}");
    assert!(page.contains(words) && !page.contains("<header class=\"clean\"") && page.ends_with("</html>\n"));
}

#[test]
fn sigint_and_sigterm_leave_whole_reports_that_say_so() {
    for signal in ["-INT", "-TERM"] {
        let desk = Desk::new();
        let mut run = start(&desk, &WITH_FINDINGS.replace("--kernels 200", "--time 1h --jobs 1"));
        wait_until("there is a finding", || {
            fs::read_dir(desk.path("ulpfuzz.out/findings")).is_ok_and(|all| all.count() > 0)
        });
        assert!(Command::new("kill").args([signal, &run.id().to_string()]).status().unwrap().success());
        assert_eq!(run.wait().unwrap().code(), Some(1));
        assert_incomplete(&desk, "interrupted");
        for finding in findings(&desk.json("ulpfuzz.out/summary.json")) {
            let id = finding["id"].as_str().unwrap();
            let files = ["junit.xml", "report.html", "baseline.toml", &format!("findings/{id}/report.md")];
            assert!(files.iter().all(|name| desk.read(format!("ulpfuzz.out/{name}")).contains(id)), "{id}");
        }
        wait_for_workers(&desk);
    }
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_one_that_was_not() {
    let (desk, run) = (Desk::new(), format!("{WITH_FINDINGS} --jobs 2 --batch 8"));
    let started = Instant::now();
    desk.expect(1, &format!("{run} --out calm"));
    let (mut wait, mut kills) = (started.elapsed() / 16, 0);
    loop {
        let mut child = start(&desk, &format!("{run} --resume --out killed"));
        sleep(wait);
        child.kill().unwrap();
        let status = child.wait().unwrap().code();
        wait_for_workers(&desk);
        if status.is_some() {
            break assert_eq!(status, Some(1));
        }
        (wait, kills) = (wait.mul_f64(1.25), kills + 1);
    }
    assert!(kills > 0);
    assert_eq!(timeless(&desk, "calm"), timeless(&desk, "killed"));
    let names = |out: &str| files(&desk, out).into_keys().collect::<Vec<_>>();
    assert_eq!(names("calm"), names("killed"));
    assert_eq!(desk.read("calm/baseline.toml"), desk.read("killed/baseline.toml"));
}

#[test]
fn a_killed_run_leaves_no_hung_compiler_behind() {
    let desk = with_ptxas("// case_", "touch hung; exec sleep 120");
    let mut run = start(&desk, &format!("{CHECKED} --kernels 1 --timeout 1h"));
    wait_until("the compiler hangs", || desk.path("hung").exists());
    run.kill().and_then(|()| run.wait()).unwrap();
    wait_for_workers(&desk);
    assert_incomplete(&desk, "interrupted");
}

#[test]
fn only_the_same_campaign_is_resumed() {
    let (desk, run) = (Desk::new(), "run --target ptx-sim --ops add --inputs 64 --resume");
    desk.expect(0, &format!("{run} --kernels 20"));
    let before = desk.read("ulpfuzz.out/summary.json");
    for (options, words) in [("--seed 1", "--seed was"), ("--types f16", "--types was")] {
        assert!(desk.expect(2, &format!("{run} {options}")).err.contains(words));
    }
    desk.expect(3, "run --target vulkan --resume");
    assert_eq!(desk.read("ulpfuzz.out/summary.json"), before);
    desk.expect(0, &format!("{run} --kernels 50"));
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["targets"][0]["kernels"], 50);
}

#[test]
fn a_worker_that_is_killed_costs_no_kernel() {
    let desk = with_ptxas("// case_9$", "! mkdir once || kill -KILL $PPID");
    desk.expect(0, &format!("{CHECKED} --kernels 24 --batch 4"));
    assert!(desk.path("once").exists());
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["targets"][0]["kernels"], 24);
}

#[test]
fn a_compiler_that_eats_memory_costs_one_kernel() {
    let desk = with_ptxas("// case_2$", "{ head -c 150M /dev/zero; sleep 120; } | tail -c 150M");
    let out = desk.expect(1, &format!("{CHECKED} --kernels 6 --batch 1 --memory 100 --timeout 1m")).out;
    let summary = desk.json("ulpfuzz.out/summary.json");
    assert_eq!((&summary["complete"], &summary["targets"][0]["kernels"]), (&true.into(), &5.into()), "{out}");
    assert!(desk.read("ulpfuzz.out/junit.xml").contains("memory"));
    wait_for_workers(&desk);
}

#[test]
fn a_device_that_is_lost_exits_3_and_the_run_can_go_on_later() {
    let (desk, run) =
        (with_ptxas("// case_9$", "[ -e mended ] || exit 127"), format!("{CHECKED} --kernels 24 --batch 4"));
    assert!(desk.expect(3, &run).err.contains("is not available"));
    assert_incomplete(&desk, "is not available");
    // Failing to start must not cost what there is to resume.
    desk.expect(3, "run --target vulkan");
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["targets"][0]["kernels"], 8);
    desk.write("mended", "");
    desk.expect(0, &format!("{run} --resume"));
    let summary = desk.json("ulpfuzz.out/summary.json");
    assert!(summary["complete"] == true && summary["error"].is_null() && summary["targets"][0]["kernels"] == 24);
}

#[test]
fn a_missing_device_leaves_no_green_report_of_the_night_before() {
    let (desk, run) = (Desk::new(), "run --target ptx-sim --ops add --kernels 4");
    desk.expect(0, run);
    desk.expect(3, "run --target ptx-sim --target cuda,device=H100");
    assert_incomplete(&desk, "cuda,device=H100 is not available");
    desk.expect(0, &format!("{run} --resume"));
}

#[test]
#[ignore = "needs lavapipe"]
fn lavapipe_does_not_stand_in_for_a_named_device() {
    let desk = Desk::with_driver(test_tools::Lavapipe::Debian.icd());
    assert!(desk.expect(3, "run --target vulkan,device=NVIDIA").err.contains("llvmpipe"));
}

#[test]
fn software_alone_does_not_satisfy_a_baseline_from_hardware() {
    let desk = with_two_mock_cards();
    on_mock_cards(&desk, "Mock A", "--target cuda --out hardware");
    desk.write("kernel.ulp", "kernel k(x: f32) {\n return x\n}");
    for command in ["run --kernels 4", "check kernel.ulp"] {
        let err = desk.expect(3, &format!("{command} --baseline hardware/baseline.toml")).err;
        assert!(err.contains("written on hardware"), "{err}");
    }
}

/// Every file in an output folder.
fn files(desk: &Desk, out: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(desk.path(out)).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries
        .map(|entry| (entry.path().strip_prefix(desk.path(out)).unwrap().into(), fs::read(entry.path()).unwrap()))
        .collect()
}

/// A limit on the size of files makes writes fail partway, as a full disk does, and needs no right to mount one.
#[test]
fn a_write_that_fails_is_a_clear_error_and_damages_nothing() {
    let desk = Desk::new();
    desk.expect(1, &WITH_FINDINGS.replace("200", "32"));
    let before = files(&desk, "ulpfuzz.out");
    let script = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {}", WITH_FINDINGS.replace("--seed 7", "--seed 8"));
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ulpfuzz")]).current_dir(desk.path("")).output().unwrap();
    let err = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && err.contains("ulpfuzz.out/summary.json: File too large"), "{err}");
    assert!(before == files(&desk, "ulpfuzz.out"));
}
