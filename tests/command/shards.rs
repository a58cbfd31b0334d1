//! Many machines and many GPUs: `--shard`, `merge`, and the GPUs of one host.

use std::{collections::BTreeSet, process::Command};

use crate::{
    campaigns::{WITH_FINDINGS, timeless},
    running::{Desk, findings},
};

const SMALL: &str = "run --target ptx-sim --seed 1 --ops add --types f32 --length 1 --inputs 64 --kernels 32";

#[test]
fn merged_shards_are_one_run() {
    let desk = Desk::new();
    desk.expect(1, &format!("{WITH_FINDINGS} --out single"));
    for shard in 0..3 {
        desk.expect(1, &format!("{WITH_FINDINGS} --shard {shard}/3 --jobs {} --out {shard}", shard + 1));
    }
    desk.expect(1, "merge 2 0 1 --out merged");
    assert_eq!(timeless(&desk, "single"), timeless(&desk, "merged"));
    let entries = |out| {
        desk.read(format!("{out}/baseline.toml"))
            .split("[[known]]")
            .map(|entry| entry.trim().to_owned())
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(entries("single"), entries("merged"));
}

#[test]
fn a_shard_with_no_kernels_does_not_spoil_the_whole() {
    let desk = Desk::new();
    for (shard, status) in [0, 0, 4].into_iter().enumerate() {
        desk.expect(status, &format!("{SMALL} --shard {shard}/3 --out {shard}"));
    }
    desk.expect(0, "merge 0 1 2");
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["targets"][0]["kernels"], 32);
}

#[test]
fn a_shard_needs_a_seed_and_counts_from_zero() {
    let desk = Desk::new();
    for (options, words) in
        [("--shard 0/2", "--seed"), ("--seed 1 --shard 2/2", "count from 0"), ("--seed 1 --shard 1", "K/N")]
    {
        assert!(desk.expect(2, &format!("run {options}")).err.contains(words), "{options}");
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_campaign() {
    let desk = Desk::new();
    desk.write("baseline.toml", "format = 1");
    desk.expect(0, &format!("{SMALL} --shard 0/2 --out 0"));
    let changes = [
        ("--seed 1", "--seed 2", "--seed is `1` in 0, and `2` in 1"),
        ("ptx-sim", "ptx-sim,arch=sm_80", "--target is"),
        ("add", "mul", "--ops is"),
        ("f32", "f64", "--types is"),
        ("--inputs 64", "--inputs 65", "--inputs is"),
        ("--kernels 32", "--kernels 33", "--kernels is"),
        ("1/2", "1/2 --deny mad-unfused", "--deny is"),
        ("1/2", "1/2 --baseline baseline.toml", "baseline"),
        ("1/2", "1/3", "the number of shards is"),
        ("1/2", "0/2", "0 and 1 are both shard 0/2"),
    ];
    for (from, to, words) in changes {
        desk.expect(0, &format!("{SMALL} --shard 1/2 --out 1").replace(from, to));
        let err = desk.expect(2, "merge 0 1").err;
        assert!(err.contains(words), "{to}: {err}");
    }
    assert!(desk.expect(2, "merge 0 nowhere").err.contains("nowhere"));
    assert!(desk.expect(2, "merge 0 1 --out ./1").err.contains("one of the shards"));
    assert!(!desk.path("ulpfuzz.out").exists());
}

#[test]
fn a_missing_shard_leaves_no_green_report_of_an_earlier_merge() {
    let desk = Desk::new();
    (0..2).for_each(|shard| _ = desk.expect(0, &format!("{SMALL} --shard {shard}/2 --out {shard}")));
    desk.expect(0, "merge 0 1");
    assert!(desk.expect(2, "merge 0").err.contains("1 of 2 shards are missing: 1/2"));
    assert!(desk.read("ulpfuzz.out/junit.xml").contains("shards are missing"));
}

#[test]
fn a_shard_without_its_device_fails_the_whole_and_costs_no_finding() {
    let desk = Desk::new();
    let broken = |shard: &str, out: &str| {
        desk.expect(3, &format!("run --target vulkan,device=H100 --seed 1 --shard {shard} --out {out}"));
    };
    broken("0/2", "0");
    desk.expect(0, &format!("{SMALL} --shard 1/2 --out 1"));
    assert!(desk.expect(3, "merge 0 1").err.contains("shard 0/2 did not finish: target vulkan,device=H100"));

    desk.expect(1, &format!("{SMALL} --shard 1/2 --out 1 --deny nan-bits"));
    desk.expect(1, "merge 0 1");
    let summary = desk.json("ulpfuzz.out/summary.json");
    assert!(summary["complete"] == false && !findings(&summary).is_empty(), "{summary}");

    broken("1/2", "1");
    desk.expect(3, "merge 0 1 --out none");
}

/// A desk whose libcuda has two like GPUs, which compute nothing. Each launch adds its GPU to the file `launches`.
pub fn with_two_mock_cards() -> Desk {
    let desk = Desk::new();
    let source = r#"
#define cuDeviceGetAttribute unlike_attribute
#define cuLaunchKernel swapping_launch
#include "mock_libcuda.c"
#undef cuDeviceGetAttribute
#undef cuLaunchKernel
int cuDeviceGetAttribute(int *value, int attribute, int device) { return unlike_attribute(value, attribute, 100); }
int cuLaunchKernel(void) {
    FILE *log = fopen("launches", "a");
    fprintf(log, "%d\n", (int)(intptr_t)current - 100);
    return fclose(log);
}"#;
    desk.write("twins.c", source);
    let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/runtime/tests/runtimes");
    let mut build = Command::new("cc");
    build.args(["-shared", "-fPIC", include, "twins.c", "-o", "libcuda.so"]).current_dir(desk.path(""));
    assert!(build.status().unwrap().success());
    desk
}

/// Runs a short campaign there, with `first` as the name of the first GPU, and returns the GPUs that it used.
pub fn on_mock_cards(desk: &Desk, first: &str, options: &str) -> BTreeSet<String> {
    desk.write("launches", "");
    let words = format!("run --seed 1 --ops neg --types f32 --length 1 --inputs 64 --kernels 64 --batch 1 {options}");
    let output = desk.command(&words).env("LD_LIBRARY_PATH", desk.path("")).env("MOCK_NAME", first).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    desk.read("launches").lines().map(str::to_owned).collect()
}

#[test]
fn every_card_of_the_named_model_is_used_and_no_other() {
    let desk = with_two_mock_cards();
    let used = |first, options| on_mock_cards(&desk, first, options).into_iter().collect::<Vec<_>>().join(" ");
    assert_eq!(used("Mock B", "--target cuda,device=Mock"), "0 1");
    assert_eq!(desk.json("ulpfuzz.out/summary.json")["targets"][0]["kernels"], 64);
    assert_eq!(used("Mock B", "--target cuda,device=1"), "1");
    assert_eq!(used("Mock A", "--target cuda,device=B"), "1");
    assert_eq!(used("Mock A", ""), "0 1");
}
