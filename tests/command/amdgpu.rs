//! `amdgpu-sim`, on what Debian's builds of `llc` emit.

use std::process::Command;

use itertools::Itertools;
use strum::IntoEnumIterator;
use targets::Gfx;
use test_tools::{LLVM_VERSIONS, llvm};

use crate::running::{Desk, findings, judged_share};

const PACKED_SIGNS: [&str; 2] = ["CORPUS/packed-signs-in-memory.ulp", "CORPUS/packed-signs-in-memory-arithmetic.ulp"];

/// Makes `./llc`, which passes the output of a real one through a sed script.
fn plant(desk: &Desk, version: u32, script: &str) {
    desk.script("llc", &format!("{} \"$@\" | sed -E '{script}'", llvm("llc", version)));
}

#[test]
fn a_chip_that_the_simulator_lacks_is_bad_usage() {
    let err = Desk::new().expect(2, "run --target amdgpu-sim,arch=gfx1030").err;
    assert!(err.contains("gfx700, gfx803, gfx900, gfx906, gfx90a, gfx1100"), "{err}");
}

#[test]
fn with_no_llc_on_the_path_it_says_how_to_get_one() {
    let desk = Desk::new();
    let output = desk.command("run --target amdgpu-sim").env("PATH", desk.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("install Debian's llvm-22"));
}

#[test]
#[ignore = "needs LLVM"]
fn it_takes_the_newest_llc_and_only_the_chips_that_llc_knows() {
    let desk = Desk::new();
    for (name, version) in [("llc", 19), ("llc-16", 16), ("llc-14", 14)] {
        desk.script(name, &format!("PATH='{}' exec {} \"$@\"", std::env::var("PATH").unwrap(), llvm("llc", version)));
    }
    let output =
        desk.command("run --kernels 1 --ops add --target amdgpu-sim").env("PATH", desk.path("")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("llc 19."), "{output:?}");
    let err = desk.expect(2, "run --target amdgpu-sim,arch=gfx1100,llc=./llc-14").err;
    assert!(err.contains("does not know gfx1100"), "{err}");
}

#[test]
#[ignore = "needs LLVM"]
fn the_packed_sign_operations_are_masks_or_modifiers_and_pass() {
    let desk = Desk::new();
    for (chip, version) in ["gfx700", "gfx803", "gfx900"].into_iter().cartesian_product(LLVM_VERSIONS) {
        let target = format!("--target amdgpu-sim,arch={chip},llc={}", llvm("llc", version));
        let out = desk.expect(0, &format!("check {} {target}", PACKED_SIGNS.join(" "))).out;
        assert_eq!(out.matches(": ok: ").count(), 12, "{out}");
    }
    let masks = ["0x80008000", "0x7fff7fff"];
    let expected = [("gfx700", 0, masks), ("gfx803", 0, masks), ("gfx900", 1, ["neg_lo:[", "neg_hi:["])];
    for (chip, file, marks) in expected {
        let (llc, file) = (llvm("llc", 22), PACKED_SIGNS[file]);
        desk.write("a.ll", desk.expect(0, &format!("emit {file} --target amdgpu-sim,arch={chip},llc={llc}")).out);
        let options = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={chip}")];
        assert!(Command::new(llc).args(options).arg(desk.path("a.ll")).status().unwrap().success());
        assert!(marks.iter().all(|mark| desk.read("a.s").contains(mark)), "{chip} lacks {marks:?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_mask_or_modifier_that_misses_one_half_is_found() {
    let desk = Desk::new();
    for (chip, script) in
        [("gfx700", "s/0x80008000/0x8000/"), ("gfx803", "s/0x7fff7fff/0x7fffffff/"), ("gfx900", r"s/ neg_hi:\S+//")]
    {
        plant(&desk, 22, script);
        desk.expect(1, &format!("check {} --target amdgpu-sim,arch={chip},llc=./llc", PACKED_SIGNS.join(" ")));
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_result_is_wrong_only_if_it_is_for_every_value_of_an_approximation() {
    let desk = Desk::new();
    // LLVM 14 makes this a bare `v_sqrt_f32`, of a number in [1, 2).
    let body = "x = and.u32 a, 0x007fffff\ny = or.u32 x, 0x3f800000\nf = bitcast.f32 y\nr = sqrt.f32 f\nreturn r, x";
    let first = "kernel first(a: f64, b: f64) {\nr = add.f64 a, b\nreturn r\n}";
    desk.write("root.ulp", format!("{first}\nkernel root(a: u32) {{\n{body}\n}}\n"));
    for (ulp, status) in [(1, 0), (-1, 0), (2, 1)] {
        plant(&desk, 14, &format!(r"s/v_sqrt_f32_e32 (v[0-9]+).*/&\nv_add_u32 \1, {ulp}, \1/"));
        let out = desk.expect(status, "check root.ulp --target amdgpu-sim,llc=./llc").out;
        assert!(status == 1 || out.contains("2048 exact, 0 allowed, 2048 unjudged"), "{out}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn an_unknown_instruction_is_our_gap_and_spares_the_other_kernels() {
    let desk = Desk::new();
    plant(&desk, 22, "s/v_mul_f32/v_mul_novel_f32/");
    desk.expect(
        0,
        "run --target amdgpu-sim,llc=./llc --kernels 16 --seed 1 --ops add,mul,sqrt --types f32,f64 --length 1",
    );
    let target = &desk.json("ulpfuzz.out/summary.json")["targets"][0];
    assert!(target["unsimulated"].as_u64() > Some(0) && target["results"]["exact"].as_u64() > Some(0), "{target}");
    assert!(target["gaps"][0].as_str().unwrap().contains("v_mul_novel_f32"), "{target}");
}

#[test]
#[ignore = "needs LLVM"]
fn what_llvm_gets_right_passes_on_every_chip_with_no_gaps() {
    for (chip, level) in Gfx::iter().zip([2, 0, 3, 1].into_iter().cycle()).chain([(Gfx::Gfx1100, 2)]) {
        let (desk, llc) = (Desk::new(), llvm("llc", 22));
        let floats = if chip == Gfx::Gfx700 { "f32,f64" } else { "f16,f16x2,f32,f64" };
        let choice = format!("--ops add,div,sqrt,fma,floor,ldexp,cmp,bitcast,xor,shr,clz --types {floats},i16,u32,i64");
        desk.expect(0, &format!("run --target amdgpu-sim,arch={chip},llc={llc},O={level} --kernels 96 --length 5 --seed 1 --jobs 1 {choice}"));
        let summary = desk.json("ulpfuzz.out/summary.json");
        assert!(findings(&summary).is_empty() && summary["targets"][0]["unsimulated"] == 0, "{summary}");
        assert!(judged_share(&summary) > 0.9, "{summary}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn excess_precision_is_one_finding_and_the_baseline_knows_it() {
    let desk = Desk::new();
    let chain = |(name, first, second): (&str, &str, &str)| {
        format!("kernel {name}(a: f16, b: f16, c: f16) {{\nx = {first}.f16 a, b\nr = {second}.f16 x, c\nreturn r\n}}\n")
    };
    desk.write("chains.ulp", [("p", "add", "mul"), ("q", "mul", "div"), ("r", "div", "sub")].map(chain).concat());
    let options = format!(
        "--target amdgpu-sim,arch=gfx700,llc={} --baseline CORPUS/../../bugs/llvm/baseline.toml",
        llvm("llc", 22)
    );
    let out = desk.expect(0, &format!("check chains.ulp {options}")).out;
    assert_eq!(out.matches("a chain of operations leaves out a rounding (").count(), 3, "{out}");
}
