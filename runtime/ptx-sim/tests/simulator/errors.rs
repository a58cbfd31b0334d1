//! Each kind of error, with its line.

use crate::{MODERN, module, run};
use ulpfuzz_ptx_sim::{Error, Fault, Module};

/// The error from running `body` on 300 threads, with an input for all but the last.
fn error(body: &str) -> Error {
    run(&module(MODERN, body), 3, 100, &[0; 299], 1).expect_err(body)
}

#[test]
fn wrong_ptx_is_invalid() {
    for body in [
        "add.f32 r0, r1, x;",
        "add.f32 r0, r1, r5;",
        "{ .reg .b32 x; } mov.b32 x, 0;",
        ".reg .b32 id;",
        "add.f32 r0, r1;",
        "add.f32 r0, r1, r2, r3;",
        "add.f32 r0, r1, h2;",
        "add.f32 d0, r1, r2;",
        "add.f32 1.0, r1, r2;",
        ".reg .u32 u; add.f32 r0, r1, u;",
        ".reg .f32 f; add.u32 r0, r1, f;",
        "add.f32 r0, r1, 1;",
        "add.f16 h0, h1, 1.0;",
        "add.f64 d0, d1, 0f3f800000;",
        "shl.b64 d0, d1, d2;",
        "cvt.rn.bf16.f32 r0, r1;",
        "ld.global.u64 r0, [in];",
        "ld.global.v2.u32 r0, [in];",
        "ld.param.u64 d0, [nothing];",
        "mov.b32 r0, {h0, h1, h2};",
        "add.rn.rz.f32 r0, r1, r2;",
        "add.ftz.f64 d0, d1, d2;",
        "add.rz.f16 h0, h1, h2;",
        "add.sat.bf16 h0, h1, h2;",
        "add.tf32 r0, r1, r2;",
        "fma.f32 r0, r1, r2, r3;",
        "mad.f32 r0, r1, r2, r3;",
        "div.f32 r0, r1, r2;",
        "div.f64 d0, d1, d2;",
        "min.nan.f32 r0, r1, r2;",
        "min.xorsign.f32 r0, r1, r2;",
        "tanh.approx.ftz.f32 r0, r1;",
        "ex2.approx.bf16 h0, h1;",
        "cvt.f16.f32 h0, r1;",
        "cvt.rn.f64.f32 d0, r1;",
        "cvt.rn.s32.f32 r0, r1;",
        "cvt.rn.e4m3x2.f32 h0, r1, r2;",
        "setp.lt.ftz.bf16 p0, h1, h2;",
        "ld.param.f16 h0, [inputs];",
        "min.NaN.f64 d0, d1, d2;",
        "lop3.b32 r0, r1, r2, r3, r4;",
        "add.s64 d0, inputs, 8;",
        "st.param.u64 [inputs], d0;",
        "ld.param.u32 r0, [inputs+8];",
        "ld.param.u32 r0, [inputs+2];",
        ".local .align 3 .b8 x[4];",
        "call nothing;",
        "@r0 ret;",
        "bra NOWHERE;",
        "bra INNER; { INNER: }",
        "L: L:",
        ".reg .b32 x<99999999999>;",
    ] {
        assert!(matches!(error(body), Error::Invalid { line: Some(2), .. }), "{body}: {}", error(body));
    }
}

#[test]
fn what_is_not_known_is_never_guessed() {
    for body in [
        "frobnicate.b32 r0;",
        "add.ftz.ftz.f32 r0, r1, r2;",
        "add.rn.u32 r0, r1, r2;",
        "fma.rn.oob.f16 h0, h1, h2, h3;",
        "fma.rz.bf16 h0, h1, h2, h3;",
        "setp.lt.b32 p0, r1, r2;",
        "cvt.sat.s32.s16 r0, h1;",
        "cvt.rn.satfinite.e2m3x2.f32 h0, r1, r2;",
        "ld.global.L1::evict_last.f32 r0, [in];",
        "ld.shared.u32 r0, [in];",
        "mov.u32 r0, %laneid;",
        "add.u32 r0, r1, 1+2;",
        ".shared .b32 x;",
        "call f, (r0);",
        "/* never closed",
        &"{".repeat(100_000),
    ] {
        assert!(matches!(error(body), Error::Unknown { line: 2, .. }), "{body:.80}: {}", error(body));
    }
    let newer = module(".version 9.2 .target sm_100", "add.ftz.f64 d0, d1, d2;");
    assert!(matches!(Module::parse(&newer), Err(Error::Unknown { .. })));
    for text in [&format!("{MODERN} .func (.reg .b32 a) f() {{}}"), ".version 1.3 .target sm_10, map_f64_to_f32"] {
        assert!(matches!(Module::parse(text), Err(Error::Unknown { line: 1, .. })), "{text}");
    }
}

#[test]
fn faults_name_the_thread() {
    let inputs = 1 << 40;
    for (body, thread, fault) in [
        ("ld.global.u32 r0, [in];", 299, Fault::OutOfBounds(inputs + 8 * 299)),
        ("ld.global.u32 r0, [in+-4];", 0, Fault::OutOfBounds(inputs - 4)),
        ("ld.global.u32 r0, [in+2];", 0, Fault::Misaligned(inputs + 2)),
        ("ld.global.v2.u64 {d0, d1}, [in];", 1, Fault::Misaligned(inputs + 8)),
        ("st.global.u32 [in], id;", 0, Fault::ReadOnly(inputs)),
        (".local .b32 x; ld.local.u32 r0, [x+4];", 0, Fault::OutOfBounds(4)),
        (".local .b32 x; cvta.local.u64 d0, x; ld.global.u32 r0, [d0];", 0, Fault::OutOfBounds(1 << 62)),
        ("setp.eq.u32 p0, id, 270; @p0 trap;", 270, Fault::Trap),
    ] {
        assert_eq!(error(body), Error::Fault { line: 2, thread, fault }, "{body}");
    }
}

#[test]
fn an_endless_loop_is_stopped() {
    assert_eq!(error("L: bra L;"), Error::StepLimit { line: 2 });
}

#[test]
fn a_launch_must_fit_the_module() {
    let module = Module::parse(&format!("{MODERN} .entry one(.param .u64 a) {{}} .entry none() {{}}")).unwrap();
    for (entry, groups) in [("missing", 1), ("one", 1), ("none", usize::MAX)] {
        assert!(matches!(module.launch(entry, groups, 64, &mut []), Err(Error::Invalid { line: None, .. })), "{entry}");
    }
    assert_eq!(module.launch("none", 5, 0, &mut []), Ok(()));
}

#[test]
fn a_huge_family_of_registers_costs_nothing() {
    let body = ".reg .b32 %r<4000000000>; mov.u32 %r3999999999, 7; st.global.u32 [out], %r3999999999;";
    assert_eq!(run(&module(MODERN, body), 1, 1, &[], 1), Ok(vec![7]));
}

#[test]
fn an_instruction_must_be_in_the_target_and_the_version() {
    let parse =
        |header| Module::parse(&module(header, "min.NaN.f32 r0, r1, r2;")).map(drop).map_err(|error| error.to_string());
    assert_eq!(parse(".version 7.0 .target sm_80"), Ok(()));
    let lacks = |what| Err(format!("invalid PTX at line 2: `min.NaN.f32` needs `{what}` or later"));
    assert_eq!(parse(".version 7.0 .target sm_75"), lacks(".target sm_80"));
    assert_eq!(parse(".version 6.5 .target sm_80"), lacks(".version 7.0"));
}
