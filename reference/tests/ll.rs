//! What the instructions of LLVM IR compute once they are read, and when they are poison.

use kernels::{Columns, Kernel, ll};
use ulpfuzz_reference::{Language, Llvm, Oracle, Verdict};

const LLVM: Language = Language::Llvm(Llvm::new(22));

/// The function that returns the result of the last of `steps`, which has no name.
fn function(ty: &str, steps: &str) -> Kernel {
    let (earlier, last) = steps.rsplit_once(';').unwrap_or(("", steps));
    let text =
        format!("define {ty} @f() {{ {} %r = {last} ret {ty} %r }} !0 = !{{i8 1, i8 7}}", earlier.replace(';', "\n"));
    ll::parse(&text).unwrap().functions.remove(0).reading.unwrap_or_else(|error| panic!("{error}: {text}")).kernel
}

/// Each row is a type, instructions, and the bits of the first element of the result, or `None` for poison.
fn check(rows: &[(&str, &str, Option<u64>)]) {
    for &(ty, steps, expected) in rows {
        let kernel = function(ty, steps);
        let oracle = Oracle::new(&kernel, LLVM);
        let result = oracle.evaluate(&Columns::single(&[])).row(0);
        let is_judged = oracle.verdicts(&[], &result)[0] != Verdict::Unjudged;
        assert_eq!(is_judged.then_some(result[0]), expected, "{steps}");
    }
}

#[test]
fn integers_and_their_flags() {
    check(&[
        ("i8", "add i8 127, 1", Some(0x80)),
        ("i8", "add nsw i8 127, 1", None),
        ("i8", "add nuw i8 127, 1", Some(0x80)),
        ("i8", "add nuw i8 -1, 1", None),
        ("i8", "sub nsw i8 -128, 1", None),
        ("i8", "sub nsw i8 0, 1", Some(0xff)),
        ("i8", "sub nuw i8 0, 1", None),
        ("i8", "mul nsw i8 -3, 5", Some(0xf1)),
        ("i8", "mul nsw i8 16, 8", None),
        ("i8", "mul nuw i8 16, 16", None),
        ("i8", "shl i8 1, 8", None),
        ("i8", "shl nuw i8 1, 7", Some(0x80)),
        ("i8", "shl nsw i8 1, 7", None),
        ("i8", "ashr exact i8 -4, 2", Some(0xff)),
        ("i8", "lshr exact i8 5, 1", None),
        ("i8", "or disjoint i8 1, 3", None),
        ("i1", "add i1 true, true", Some(0)),
        ("i1", "icmp slt i1 true, false", Some(1)),
        ("i1", "icmp ult i8 -1, 0", Some(0)),
        ("i1", "icmp samesign ult i8 -1, 0", None),
        ("i8", "%a = add i5 15, 1; %b = ashr i5 %a, 1; sext i5 %b to i8", Some(0xf8)),
        ("i8", "trunc nsw i32 -128 to i8", Some(0x80)),
        ("i8", "trunc nuw i32 -128 to i8", None),
        ("i16", "zext nneg i8 -1 to i16", None),
        ("i8", "call i8 @llvm.smin.i8(i8 -1, i8 1)", Some(0xff)),
        ("i8", "call i8 @llvm.umin.i8(i8 -1, i8 1)", Some(1)),
        ("i8", "call i8 @llvm.abs.i8(i8 -128, i1 true)", None),
        ("i8", "call i8 @llvm.ctlz.i8(i8 0, i1 false)", Some(8)),
        ("i8", "call i8 @llvm.cttz.i8(i8 12, i1 true)", Some(2)),
        ("i8", "call i8 @llvm.ctpop.i8(i8 -2)", Some(7)),
        ("i8", "call i8 @llvm.fshl.i8(i8 1, i8 -128, i8 9)", Some(3)),
        ("i8", "call i8 @llvm.fshr.i8(i8 1, i8 2, i8 8)", Some(2)),
        ("i8", "call i8 @llvm.uadd.sat.i8(i8 200, i8 56)", Some(0xff)),
        ("i16", "call i16 @llvm.bswap.i16(i16 258)", Some(0x0201)),
        ("i8", "call i8 @llvm.ctlz.i8(i8 1, i1 false), !range !0", None),
        ("i8", "call i8 @llvm.ctlz.i8(i8 2, i1 false), !range !0", Some(6)),
        ("i8", "call range(i8 0, 3) i8 @llvm.ctlz.i8(i8 1, i1 false)", None),
    ]);
}

#[test]
fn conversions_and_floats() {
    check(&[
        ("float", "sitofp i1 true to float", Some(0xbf80_0000)),
        ("float", "uitofp i8 -1 to float", Some(0x437f_0000)),
        ("half", "uitofp ninf i32 -1 to half", None),
        ("i8", "fptosi float 128.0 to i8", None),
        ("i8", "%a = fptosi float -4.5 to i3; zext i3 %a to i8", Some(4)),
        ("i8", "%a = fptosi float 4.0 to i3; zext i3 %a to i8", None),
        ("i8", "%a = call i3 @llvm.fptosi.sat.i3.f32(float 100.0); zext i3 %a to i8", Some(3)),
        ("i1", "call i1 @llvm.fptoui.sat.i1.f32(float 2.0)", Some(1)),
        ("i32", "call i32 @llvm.lround.i32.f32(float 2.5)", Some(3)),
        ("half", "call half @llvm.ldexp.f16.i64(half 1.0, i64 4294967296)", Some(0x7c00)),
        ("half", "call half @llvm.rint.f16(half 2.5)", Some(0x4000)),
        ("i1", "fcmp true float 1.0, 2.0", Some(1)),
        ("i1", "call i1 @llvm.is.fpclass.f16(half 0xH7C01, i32 1)", Some(1)),
        ("i1", "call i1 @llvm.is.fpclass.f16(half 0xH7C01, i32 2)", Some(0)),
        ("i1", "call i1 @llvm.is.fpclass.f16(half 0xH8001, i32 16)", Some(1)),
        ("i1", "call i1 @llvm.is.fpclass.f16(half 0xH8001, i32 128)", Some(0)),
        ("half", "call half @llvm.fabs.f16(half nofpclass(nzero) -0.0)", None),
        ("half", "call half @llvm.fabs.f16(half nofpclass(nzero) 0.0)", Some(0)),
        ("half", "%a = call half @llvm.fabs.f16(half noundef nofpclass(zero) 0.0); fneg half 1.0", None),
        ("half", "%a = call half @llvm.fabs.f16(half noundef nofpclass(zero) 1.0); fneg half 1.0", Some(0xbc00)),
        ("half", "%a = call half @llvm.fabs.f16(half nofpclass(zero) 0.0); fneg half 1.0", Some(0xbc00)),
        ("half", "fdiv half 1.0, 2.0, !fpmath !0", None),
    ]);
}

#[test]
fn poison_keeps_to_its_element() {
    check(&[
        ("<2 x i8>", "add <2 x i8> <i8 1, i8 poison>, splat (i8 2)", Some(3)),
        ("<2 x i8>", "shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> poison, <2 x i32> <i32 2, i32 0>", None),
        ("<2 x i8>", "shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>", Some(2)),
        ("i8", "extractelement <5 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5>, i32 4", Some(5)),
        ("i8", "extractelement <2 x i8> zeroinitializer, i32 2", None),
        ("i8", "extractvalue { i8, [2 x i8] } { i8 poison, [2 x i8] [i8 1, i8 2] }, 1, 1", Some(2)),
        ("i8", "select i1 false, i8 poison, i8 7", Some(7)),
        ("i8", "%m = bitcast <3 x i1> <i1 true, i1 false, i1 true> to i3; zext i3 %m to i8", Some(5)),
        ("<8 x i8>", "bitcast i64 258 to <8 x i8>", Some(2)),
        ("i8", "call i8 @llvm.vector.reduce.xor.v2i8(<2 x i8> <i8 1, i8 3>)", Some(2)),
    ]);
}

#[test]
fn an_adverse_device_shows_a_flag_that_does_not_hold() {
    let is_caught = |source: &str, optimised: &str| {
        let (source, optimised, inputs) = (function("half", source), function("half", optimised), Columns::single(&[]));
        let outputs = Oracle::new(&optimised, Language::Llvm(Llvm::new(14))).evaluate_adversely(&inputs);
        !Oracle::new(&source, LLVM).judge(&inputs, &outputs).wrong.is_empty()
    };
    assert!(is_caught("fneg half 0xH7C00", "fneg ninf half 0xH7C00"));
    assert!(is_caught("fadd half 0xH7E00, 1.0", "fadd nnan half 0xH7E00, 1.0"));
    assert!(is_caught("fneg half 0.0", "fneg nsz half 0.0"));
    assert!(!is_caught("fneg nsz half 0.0", "fneg nsz half 0.0"));
    assert!(!is_caught("fneg half -0.0", "call nsz half @llvm.fabs.f16(half 0.0)"));
    assert!(!is_caught("fneg half 1.0", "fneg fast half 1.0"));
    assert!(!is_caught("fneg half -1.0", "select nnan i1 true, half 1.0, half 0xH7E00"));
}
