//! `eval`, `emit`, `check` and `devices`, and what each command says to bad input.

use crate::running::Desk;

const SAMPLE: &str = "\
kernel mixed_sign(a: f32, b: f16) ftz(f32) {
  s = cvt.f32 b
  r = copysign.f32 a, s
  m = mul.rz.f32 r, 0.5
  return r, m
}
run 0x3f800000, 0xbc00 -> 0xbf800000, 0xbf000000
run 1.5, -0.0
kernel shapes(v: f16x2) {
  c = cmp.olt.f16x2 v, 0.0
  n = sub.f16x2 v, v
  return c, n
}
run [-1.0, inf]
";
const RESULTS: &str = "0xbf800000, 0xbf000000\n0xbfc00000, 0xbf400000\n[0x1, 0x0], [0x0000, 0x7e00]\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("k.ulp", SAMPLE);
    desk
}

#[test]
fn eval_prints_raw_bits_for_each_run_line() {
    assert_eq!(desk().expect(0, "eval k.ulp").out, RESULTS);
}

#[test]
fn files_in_other_encodings_read_alike() {
    let desk = desk();
    desk.write("utf16.ulp", format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    desk.write("latin1.ulp", [b"# caf\xe9\n", SAMPLE.as_bytes()].concat());
    assert_eq!(desk.expect(0, "eval utf16.ulp").out, RESULTS);
    assert_eq!(desk.expect(0, "eval latin1.ulp").out, RESULTS);
}

#[test]
fn a_bad_file_exits_2_with_the_line_the_column_and_the_cause() {
    let desk = desk();
    desk.write("typo.ulp", SAMPLE.replace("a, s", "a, t"));
    desk.write("wrong.ulp", SAMPLE.replace("0xbf000000", "0xbf000001"));
    for command in ["eval", "emit", "check"] {
        assert_eq!(desk.expect(2, &format!("{command} typo.ulp")).err, "error: typo.ulp:3:23: unknown value `t`\n");
        assert!(
            desk.expect(2, &format!("{command} wrong.ulp")).err.contains("wrong.ulp:7:27: this is not a legal result")
        );
        assert!(desk.expect(2, &format!("{command} absent.ulp")).err.contains("absent.ulp: No such file"));
    }
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    let rows = [
        ("--target vulcan", "did you mean `vulkan`?"),
        ("--target vulkan,arch=sm_80", "unknown option `arch` (vulkan takes device, llc,"),
        ("--target cuda,arch=sm_81", "there is no profile for sm_81"),
        ("--target cuda,arch=sm_90,ptx=7.0", "sm_90 needs PTX 7.8 or later"),
        ("--target cuda,O=5", "a level from 0 to 4"),
        ("--target ptx-sim,arch=sm_80,arch=sm_90", "given twice"),
        ("--ops add,copysing", "did you mean `copysign`?"),
        ("--types f33", "unknown type `f33`"),
        ("--deny nan-bit", "did you mean `nan-bits`?"),
        ("--ops and --types f32", "no target supports an operation that fits"),
        ("--time soon", "--time"),
        ("--inputs 99999999", "--inputs"),
        ("--jobs 0", "--jobs"),
        ("--out k.ulp", "k.ulp"),
    ];
    let desk = desk();
    for (options, cause) in rows {
        let err = desk.expect(2, &format!("run {options}")).err;
        assert!(err.contains(cause), "{options}: {err}");
    }
    assert_eq!(desk.read("k.ulp"), SAMPLE);
}

#[test]
fn a_missing_device_or_tool_exits_3_and_says_what_is_missing() {
    let desk = desk();
    for (target, missing) in
        [("cuda", "CUDA"), ("vulkan", "Vulkan"), ("ptx-sim,ptxas=./absent", "cannot be used as ptxas")]
    {
        for command in ["run", "check k.ulp"] {
            let err = desk.expect(3, &format!("{command} --target {target}")).err;
            assert!(err.contains(missing), "{err}");
        }
    }
    assert!(!desk.path("ulpfuzz.out").exists());
}

#[test]
fn devices_says_what_runs_and_why_the_rest_does_not() {
    let out = desk().expect(0, "devices").out;
    assert!(out.contains("cuda: not available: ") && out.contains("vulkan: not available: "), "{out}");
    assert!(out.contains("ptx-sim: PTX simulator\n  software, not hardware"), "{out}");
}

#[test]
fn emit_needs_no_device_and_shows_the_rules() {
    let desk = desk();
    let ptx = desk.expect(0, "emit k.ulp --target cuda,arch=sm_13").out;
    assert!(ptx.contains(".target sm_13") && ptx.contains("//   r: sign-masks\n"), "{ptx}");
    assert!(desk.expect(0, "emit k.ulp --target cuda").out.contains(".target sm_90"));
    assert!(desk.expect(0, "emit CORPUS/copysign.ulp --target vulkan").out.contains("OpBitwiseOr"));
}

#[test]
fn what_cannot_be_had_exactly_is_unsupported_and_never_passes() {
    let desk = desk();
    desk.write("div.ulp", "kernel k(a: f32) {\n r = div.f32 a, a\n return r\n}");
    assert!(
        desk.expect(2, "emit div.ulp --target vulkan").err.contains("the nearest supported form is `div.approx.f32`")
    );
    assert!(
        desk.expect(4, "check div.ulp --target ptx-sim,arch=sm_10").out.contains("not run: `div.f32` is unsupported")
    );
}

#[test]
fn check_shows_the_input_and_both_results_of_a_failure() {
    let desk = desk();
    assert!(desk.expect(0, "check k.ulp").out.contains("k.ulp: mixed_sign on ptx-sim: ok: "));
    let out = desk.expect(1, "check k.ulp --inputs 0 --deny nan-bits").out;
    assert!(out.contains("required: n = [0x0000, 0x7e00] ([0.0, nan])\n  obtained: n = [0x0000, 0x7fff]"), "{out}");
}

#[test]
fn a_denied_freedom_that_the_engine_took_is_not_held_against_the_device() {
    let desk = desk();
    desk.write(
        "mad.ulp",
        "kernel k(a: f32, b: f32) {\n r = mad.f32 a, a, b via unfused\n return r\n}\nrun 0x3f800800, 0xbf801000",
    );
    assert!(desk.expect(0, "check mad.ulp --inputs 0").out.contains("1 allowed (mad-unfused 1)"));
    assert!(desk.expect(4, "check mad.ulp --inputs 0 --deny mad-unfused").out.contains("1 unjudged, 0 wrong"));
}
