//! `baseline.toml` as people keep it, over nights on which the driver changes.

use std::fs::File;

use crate::{
    faults::with_ptxas,
    running::{Desk, findings},
};

const RUN: &str =
    "run --target ptx-sim --deny nan-bits --seed 1 --ops add --types f32 --length 1 --inputs 64 --kernels 16";

#[test]
fn a_baseline_reads_alike_however_it_was_saved() {
    let desk = Desk::new();
    desk.expect(1, &format!("{RUN} --out first"));
    let clean = desk.read("first/baseline.toml").replace("reason = \"\"", "reason = \"caf\u{e9}\" # mine");
    let upper = |word: &str| word.strip_prefix("0x").map_or(word.to_owned(), |hex| format!("0X{}", hex.to_uppercase()));
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace(" = ", "\t=\t").replace("\n  ", "\n\t").into_bytes(),
        clean.split_inclusive([' ', '\n']).map(upper).collect::<String>().into_bytes(),
        clean.trim_end().into(),
    ];
    let known = |text: &[u8]| {
        desk.write("baseline.toml", text);
        desk.expect(0, &format!("{RUN} --baseline baseline.toml"));
        assert!(desk.read("ulpfuzz.out/baseline.toml").contains("\"caf\u{e9}\" # mine"));
        let summary = desk.json("ulpfuzz.out/summary.json");
        findings(&summary)
            .iter()
            .map(|finding| [&finding["status"], &finding["entry"]].map(Clone::clone))
            .collect::<Vec<_>>()
    };
    let expected = known(clean.as_bytes());
    assert!(expected[0][1]["reason"] == "caf\u{e9}" && expected[0][1]["reproducer_passed"] == false);
    for variant in variants {
        assert!(variant != clean.as_bytes() && known(&variant) == expected);
    }
}

#[test]
fn a_bad_baseline_exits_2_and_names_the_cause() {
    let desk = Desk::new();
    let entry = |rest: &str| format!("[[known]]\nids = ['a']\n{rest}");
    let rows = [
        (entry("resaon = ''"), "`reason`"),
        (entry("target = 'vulcan'"), "did you mean `vulkan`"),
        (entry("deny = ['nan-bit']"), "did you mean `nan-bits`"),
        (entry("reproducer = 'kernel k( {'"), "in its reproducer"),
        (entry("reason = \"open"), "baseline.toml:3:15: "),
        ("<<<<<<< HEAD".to_owned(), "baseline.toml:1:"),
        ("[[known]]".to_owned(), "no `ids`"),
        ("format = 2".to_owned(), "a later ulpfuzz"),
        (format!("known = {}", "[".repeat(100_000)), "baseline.toml"),
    ];
    for (text, words) in rows {
        desk.write("baseline.toml", &text);
        let err = desk.expect(2, "run --kernels 1 --baseline baseline.toml").err;
        assert!(err.contains(words) && err.len() < 2_000, "{words}: {}", &err[..err.len().min(2_000)]);
    }
    assert!(desk.expect(2, "run --baseline nowhere.toml").err.contains("nowhere.toml"));
    assert!(!desk.path("ulpfuzz.out").exists());
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let desk = Desk::new();
    File::create(desk.path("huge")).unwrap().set_len(1 << 40).unwrap();
    let body: String = (0..=kernels::text::MAX_INSTRUCTIONS).map(|at| format!("v{at} = neg.f32 x\n")).collect();
    desk.write("long.ulp", format!("kernel k(x: f32) {{\n{body}return x\n}}"));
    let rows = [
        ("run --baseline huge", "at most 256 MiB"),
        ("check huge", "at most 256 MiB"),
        ("check long.ulp", "at most"),
        ("run --inputs 1048577", "1048576"),
        ("run --length 1001", "1000"),
    ];
    for (command, words) in rows {
        let err = desk.expect(2, command).err;
        assert!(err.contains(words), "{command}: {err}");
    }
}

#[test]
fn a_bug_stays_known_over_an_update_and_is_new_if_it_returns_once_fixed() {
    let desk = with_ptxas("sqrt.rn", "[ -e mended ] || kill -SEGV $$");
    let night = |status, ptxas: &str, seed: u32| {
        let options = "--ops add,sqrt.rn --types f32 --length 2 --inputs 64 --kernels 8 --baseline baseline.toml";
        desk.expect(status, &format!("run --target ptx-sim,ptxas=./{ptxas} --seed {seed} {options}"));
        desk.write("baseline.toml", desk.read("ulpfuzz.out/baseline.toml"));
        let summary = desk.json("ulpfuzz.out/summary.json");
        findings(&summary).iter().map(|finding| finding["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    desk.write("baseline.toml", "# Ours.\n");
    desk.script("newer", &desk.read("ptxas").replace("13.0", "13.1"));
    assert_eq!(night(1, "ptxas", 1), "new");
    assert_eq!(night(0, "newer", 2), "known");
    desk.write("mended", "");
    assert_eq!(night(0, "newer", 3), "fixed");
    std::fs::remove_file(desk.path("mended")).unwrap();
    assert_eq!(night(1, "newer", 4), "new");
    assert!(desk.read("baseline.toml").starts_with("# Ours.\n"));
}
