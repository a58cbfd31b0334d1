//! `ulpfuzz sweep`.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use expect_test::expect;

use crate::{faults::with_ptxas, running::Desk};

/// The output without its first line, which has the time.
fn body(out: &str) -> &str {
    out.split_once('\n').unwrap().1
}

#[test]
fn the_table_lists_the_classes_that_were_not_exact() {
    let out = Desk::new().expect(0, "sweep sqrt.f16").out;
    assert!(out.starts_with("sqrt.f16 via promote on ptx-sim: all 65536 inputs in "), "{out}");
    expect![[r#"
        operands   inputs  exact  allowed  unjudged  wrong  ulps
        subnormal    2046   1023     1023         0      0     0
        normal      61440  30720    30720         0      0     0
        inf             2      1        1         0      0     0
        snan         1022      0     1022         0      0     0
        nan          1024      0     1024         0      0     0
        all         65536  31746    33790         0      0     0
        31746 exact, 33790 allowed (nan-bits 33790), 0 unjudged, 0 wrong
        largest error: 0 ulps
    "#]]
    .assert_eq(body(&out));
}

#[test]
fn operations_of_each_shape_are_clean_on_all_inputs() {
    let cases = [
        ("mul.u8", 65_536),
        ("select.e4m3", 131_072),
        ("xor.bool", 4),
        ("cvt.rz.e5m2.i16", 65_536),
        ("isnan.bf16", 65_536),
    ];
    for (op, inputs) in cases {
        let out = Desk::new().expect(0, &format!("sweep {op}")).out;
        assert!(out.contains(&format!("all {inputs} inputs")), "{out}");
    }
    assert!(
        Desk::new().expect(0, "sweep floor.f16 --via integral-bits").out.starts_with("floor.f16 via integral-bits")
    );
}

#[test]
fn a_wrong_result_is_printed_as_a_test_that_check_fails_on() {
    let desk = Desk::new();
    let out = desk.expect(1, "sweep sqrt.f16 --deny nan-bits").out;
    desk.write("wrong.ulp", &out[out.find("kernel ").unwrap()..]);
    desk.expect(1, "check wrong.ulp --inputs 0 --deny nan-bits");
}

#[test]
fn what_cannot_be_swept_is_refused_with_the_reason() {
    let desk = Desk::new();
    assert!(desk.expect(2, "sweep add.f32 --target vulkan").err.contains("2^64 inputs"));
    assert!(desk.expect(2, "sweep neg.f16x2").err.contains("vectors"));
    assert!(desk.expect(2, "sweep sqr.f16").err.contains("did you mean `sqrt`"));
    assert!(desk.expect(2, "sweep sqrt.f16 --via promot").err.contains("did you mean `promote`"));
    desk.expect(3, "sweep sqrt.f16 --target vulkan");
    assert!(desk.expect(4, "sweep sqrt.f32 --target ptx-sim,arch=sm_10").out.contains("unsupported"));
}

#[test]
fn a_compiler_that_hangs_ends_the_sweep() {
    let desk = with_ptxas("sqrt", "exec sleep 120");
    desk.expect(1, "sweep sqrt.f16 --target ptx-sim,ptxas=./ptxas --timeout 1s --jobs 1");
}

#[test]
fn an_interrupted_sweep_prints_what_there_is() {
    let desk = Desk::new();
    let mut child = desk.command("sweep rem.bf16").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The target is named once signals are handled.
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let ended = child.wait_with_output().unwrap();
    assert!(matches!(ended.status.code(), Some(0 | 4)), "{ended:?}");
    assert!(String::from_utf8_lossy(&ended.stdout).contains("incomplete"), "{ended:?}");
}
