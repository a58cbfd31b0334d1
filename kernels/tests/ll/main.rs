//! The reader of LLVM IR. What its kernels compute is tested with the reference.

use itertools::Itertools;
use ulpfuzz_kernels::{
    Format, Modifier,
    ll::{Access, Module, Passing, Reading, Thread, Ty, parse},
    text,
};

const SAMPLE: &str = include_str!("sample.ll");

fn reading(module: &Module, at: usize) -> &Reading {
    module.functions[at].reading.as_ref().unwrap_or_else(|error| panic!("{error}"))
}

/// The instructions of the one function in `text`, or why it is not read.
fn body(text: &str) -> String {
    match parse(text).and_then(|mut module| module.functions.remove(0).reading) {
        Ok(Reading { kernel, .. }) => kernel.instructions().map(|(value, step)| kernel.line(value, step)).join("; "),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_function_becomes_a_kernel_with_its_names_flags_and_mode() {
    let module = parse(SAMPLE).unwrap();
    let Reading { kernel, signature, overstates_poison } = reading(&module, 0);
    let expected = "kernel two_results(x: f32, n: u16, v: f16x2) ftz(f32) {
  s = add.nnan.nsz.f32 x, 0x3dcccccd
  t4 = bitcast.i16.u16 n
  h = cvt.f16.i16 t4
  t6 = extract.f16 v, 0
  w = pack.f16x2 t6, h
  m = minnum.f16x2 w, [1.0, 1.0]
  return s, m
}
";
    assert_eq!(kernel.to_string(), expected);
    assert_eq!(signature.returns.ty.to_string(), "{ float, <2 x half> }");
    assert_eq!(
        (signature.convention.as_deref(), signature.params[1].passing),
        (Some("fastcc"), Passing::SignExt.into())
    );
    assert!(!signature.is_kernel && !overstates_poison);
}

#[test]
fn a_callers_mode_is_read_from_either_spelling_whatever_types_occur() {
    let (none, both) = (enumset::EnumSet::new(), Modifier::FTZ);
    for (attributes, flushing) in [
        ("", Some([none, none])),
        ("denormal_fpenv(preservesign)", Some([both, both])),
        ("denormal_fpenv(preservesign|ieee, float: ieee)", Some([none, Modifier::FtzOut.into()])),
        (r#""denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee,ieee""#, Some([none, both])),
        (r#""denormal-fp-math-f32"="dynamic""#, None),
    ] {
        let module = parse(&format!("define half @f(half %x) {attributes} {{ %r = fmul half %x, %x ret half %r }}"));
        assert_eq!(module.unwrap().functions.remove(0).reading.unwrap().signature.flushing, flushing, "{attributes}");
    }
}

#[test]
fn loads_and_stores_become_inputs_and_results() {
    let module = parse(SAMPLE).unwrap();
    let Reading { kernel, signature, .. } = reading(&module, 1);
    assert_eq!(signature.loads, [Access { param: 1, ty: Ty::Float(Format::F64), stride: 16, offset: 8 }]);
    assert_eq!(signature.stores, [Access { param: 0, ty: Ty::Float(Format::F32), stride: 4, offset: 0 }]);
    assert_eq!((signature.is_kernel, signature.thread), (true, Some(Thread::Global)));
    assert_eq!(kernel.names[..kernel.params.len()], ["scale", "x"]);

    let Reading { kernel, signature, .. } = reading(&module, 3);
    assert_eq!((kernel.params.len(), signature.loads.len(), signature.stores.len()), (1, 1, 0));
    assert_eq!(signature.params[0].ty.address_space(), Some(1));
}

#[test]
fn a_function_is_handed_on_as_it_was_written() {
    let module = parse(SAMPLE).unwrap();
    assert_eq!(module.text_with(&module.functions.iter().collect_vec()), SAMPLE);
    let alone = module.text_with(&[&module.functions[0]]);
    assert!(alone.contains(&SAMPLE[..SAMPLE.find("\n\ndefine void").unwrap()]));
    assert_eq!(parse(&alone).unwrap().functions.len(), 1);
    // Metadata still names this one.
    assert!(alone.contains("declare void @indexed(ptr addrspace(1) %out,") && !alone.contains("@branching"));
}

#[test]
fn a_parameter_with_no_name_has_the_next_number() {
    let text = "define float @f(float, float %a, float %1, float) { %4 = fsub float %2, %0 ret float %4 }";
    assert_eq!(body(text), "v4 = sub.f32 v2, v0");
}

#[test]
fn constants_keep_every_bit() {
    for (ty, written, bits) in [
        ("float", "0x7FF4000000000000", "f32 0x7fa00000"),
        ("float", "0xFFF8000020000000", "f32 0xffc00001"),
        ("float", "0x36A0000000000000", "f32 0x00000001"),
        ("float", "-2.500000e-01", "f32 -0.25"),
        ("float", "f0x7F800001", "f32 0x7f800001"),
        ("float", "-snan(0x2)", "f32 0xff800002"),
        ("float", "+inf", "f32 inf"),
        ("float", "bitcast (i32 -1 to float)", "f32 0xffffffff"),
        ("double", "0x1", "f64 0x0000000000000001"),
        ("half", "0x3FF0040000000000", "f16 0x3c01"),
        ("bfloat", "0xR7F81", "bf16 0x7f81"),
        ("<2 x half>", "zeroinitializer", "f16x2 [0.0, 0.0]"),
    ] {
        assert_eq!(
            body(&format!("define {ty} @f() {{ %r = fneg {ty} {written} ret {ty} %r }}")),
            format!("r = neg.{bits}")
        );
    }
}

#[test]
fn attributes_set_the_mode() {
    for (attributes, form) in [
        (r#""denormal-fp-math"="preserve-sign""#, "sqrt.ftz.f32"),
        (r#""denormal-fp-math"="preserve-sign,ieee""#, "sqrt.ftzout.f32"),
        (r#""denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee,preserve-sign""#, "sqrt.ftzin.f32"),
        (r#""denormal-fp-math"="dynamic" "denormal-fp-math-f32"="ieee""#, "sqrt.f32"),
        ("denormal_fpenv(preservesign)", "sqrt.ftz.f32"),
        ("denormal_fpenv(ieee, float: preservesign|ieee)", "sqrt.ftzout.f32"),
        (r#""no-signed-zeros-fp-math"="true" "unsafe-fp-math"="false""#, "sqrt.nsz.f32"),
    ] {
        let text = format!(
            "define float @f(float %x) {attributes} {{ %r = call float @llvm.sqrt.f32(float %x) ret float %r }}"
        );
        assert_eq!(reading(&parse(&text).unwrap(), 0).kernel.body[0].form.to_string(), form, "{attributes}");
    }
}

#[test]
fn only_a_pair_that_touches_no_other_is_a_mad() {
    let read = |steps: &str| body(&format!("define float @f(float %a, float %b) {{ {steps} ret float %r }}"));
    let product = "%p = fmul contract float %a, %b";
    assert_eq!(
        read(&format!("{product} %r = fadd contract nsz float %b, %p")),
        "r = mad.nsz.f32 a, b, b via contract-pair"
    );
    assert_eq!(
        read(&format!("{product} %r = fsub contract float %b, %p")),
        "t3 = neg.f32 a; r = mad.f32 t3, b, b via contract-pair"
    );
    assert_eq!(
        read(&format!("{product} %r = fsub contract float %p, %b")),
        "t3 = neg.f32 b; r = mad.f32 a, b, t3 via contract-pair"
    );
    assert_eq!(read(&format!("{product} %r = fadd float %p, %b")), "p = mul.f32 a, b; r = add.f32 p, b");
    assert!(read(&format!("{product} %r = fadd contract float %p, %p")).ends_with("add.contract.f32 p, p"));
    let fenced =
        format!("{product} %n = call float @llvm.arithmetic.fence.f32(float %p) %r = fadd contract float %n, %b");
    assert!(read(&fenced).ends_with("r = add.f32 n, b"));
    let through = format!("{product} %n = fneg float %p %r = fadd contract float %n, %b");
    assert!(read(&through).ends_with("add.contract.f32 n, b"));
}

#[test]
fn what_is_outside_the_subset_is_named_with_its_place() {
    assert_eq!(parse(SAMPLE).unwrap().functions[2].reading.as_ref().unwrap_err().to_string(), "38:3: it has branches");
    for (steps, cause) in [
        ("%r = call float @sinf(float %x)", "a call of `@sinf` is not read"),
        ("%r = call float @llvm.pow.f32(float %x, float %x)", "a call of `@llvm.pow.f32` is not read"),
        ("%r = fpext float %x to fp128", "the type `fp128` is not read"),
        ("%r = fadd float %x, %y", "`%y` is not defined"),
        ("%r = fadd double %x, 1.0", "`%x` is no `double`"),
        ("%r = fadd float %x, 1.0 2.0", "expected the end of the instruction, found `2.0`"),
        ("atomicrmw fadd ptr %p, float %x seq_cst", "the instruction `atomicrmw` is not read"),
        ("%r = load float, ptr @g", "only pointers that come from parameters or `alloca` are read"),
        ("store i16 0, ptr %p %r = load float, ptr %p", "a load overlaps an access of another type or offset"),
        ("%q = getelementptr float, ptr %p, i32 -1 %r = load float, ptr %q", "an address may lie before its pointer"),
        (
            "%q = getelementptr i8, ptr %p, i32 4 store float %x, ptr %q, align 8",
            "not aligned to 8 bytes when its pointer is",
        ),
        ("%i = call i32 @llvm.amdgcn.workitem.id.x() %r = uitofp i32 %i to float", "is used as more than an index"),
        ("%r = fneg <2000 x float> poison", "a type has more than 1024 elements"),
    ] {
        let read = body(&format!("define float @f(float %x, ptr %p) {{\n{steps} ret float %r }}"));
        assert!(read.starts_with("2:") && read.ends_with(cause), "{steps}: {read}");
    }
}

#[test]
fn a_file_that_is_no_ir_is_an_error() {
    for (text, error) in [
        ("", "1:1: no function is defined: expected LLVM IR with a `define`"),
        ("BC\u{fffd}\u{fffd}5\u{14}\0\0", "1:1: this is bitcode; make text of it with llvm-dis"),
        ("define float @f() {\n  ret float 1.0\n", "1:19: this `{` is never closed"),
        ("\u{1b}[1mdefine\u{1b}[0m void @f() {}", "1:1: this is a terminal's colour code; save the IR without colours"),
        ("define float @f(\n}", "2:1: `}` does not close the `(` of line 1"),
        ("\ndefine float f() {}", "2:1: expected the function's name, found nothing more"),
        ("target triple = \"nvptx", "1:17: this string or comment never ends"),
    ] {
        assert_eq!(parse(text).unwrap_err().to_string(), error);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let steps = (0..10_001).map(|at| format!("%v{} = fneg float %v{at}", at + 1)).join("\n");
    assert!(body(&format!("define float @f(float %v0) {{ {steps} ret float %v10001 }}")).contains("at most 10000"));
    let nested = format!("define void @f({}float{} %x) {{ ret void }}", "{".repeat(50_000), "}".repeat(50_000));
    assert!(body(&nested).ends_with("nests more than 8 deep"));
    assert!(body("%t = type { %t, %t } define void @f(%t %x) { ret void }").ends_with("nests more than 8 deep"));
    let pointers = |name, to| format!("%{name} = type {{ {} }} ", vec![format!("%{to}*"); 1_000].join(", "));
    let types = [("a", "b"), ("b", "c"), ("c", "d")].map(|(name, to)| pointers(name, to)).concat();
    assert!(
        body(&format!("{types} %d = type {{ i8 }} define void @f(%a* %x) {{ ret void }}")).ends_with("1024 elements")
    );
}

#[test]
fn a_malformed_load_is_refused() {
    let text = "define float @f(ptr %p) { %x = tail load float, ptr %p %r = fneg float %x ret float %r }";
    assert!(body(text).ends_with("this `load` is not read"));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let readings =
        |text: &str| parse(text).unwrap().functions.into_iter().map(|function| function.reading.ok()).collect_vec();
    for text in [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace("  ", "\t"),
        SAMPLE.replace(" {\n", "\n{ /* here */\n"),
        format!("\u{feff}{}", SAMPLE.trim_end()),
    ] {
        assert_eq!(readings(&text), readings(SAMPLE), "{text:?}");
    }
}

#[test]
fn no_mutation_of_the_sample_makes_the_reader_panic() {
    let words = SAMPLE.split_inclusive([' ', '\n', ',', '(', ')', '<', '>']).collect_vec();
    let mut state = 1u64;
    let mut below = |end: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % end
    };
    let others = "0 1 -1 5 64 4294967295 i1 i64 void half ptr {} [0\tx\ti8] <1\tx\ti1> <5\tx\tfloat> undef true é \" fcmp \
                  add mul shl or zext fptoui fneg freeze extractelement extractvalue range(i8\t1,3) @llvm.ldexp @llvm.fshl \
                  @llvm.ctlz @llvm.fptosi.sat @llvm.vector.reduce.fadd @llvm.lround";
    let others = others.split(' ').map(|word| format!("{word} ")).collect_vec();
    let (mut read, mut refused) = (0, 0);
    for _ in 0..20_000 {
        let mut mutant = words.clone();
        for _ in 0..=below(3) {
            let (at, word) = (below(mutant.len()), [words[below(words.len())], &others[below(others.len())]][below(2)]);
            let old = mutant[at];
            match below(4) {
                0 => mutant[at] = "",
                1 => mutant.insert(at, word),
                2 => mutant[at] = word,
                // Changing every use keeps types in step, and so reaches further.
                _ => mutant.iter_mut().filter(|other| other.trim() == old.trim()).for_each(|other| *other = word),
            }
        }
        let Ok(module) = parse(&mutant.concat()) else { continue };
        module.text_with(&[]);
        for function in module.functions {
            let Ok(Reading { kernel, signature, .. }) = function.reading else {
                refused += 1;
                continue;
            };
            let inputs =
                signature.params.iter().map(|param| &param.ty).chain(signature.loads.iter().map(|load| &load.ty));
            assert_eq!(inputs.flat_map(Ty::scalars).collect_vec(), kernel.input_scalars(), "{kernel}");
            let outputs = [&signature.returns.ty].into_iter().chain(signature.stores.iter().map(|store| &store.ty));
            assert_eq!(outputs.flat_map(Ty::scalars).collect_vec(), kernel.output_scalars(), "{kernel}");
            assert_eq!(text::parse(&kernel.to_string()).unwrap()[0].kernel, kernel);
            read += 1;
        }
    }
    assert!(read > 20_000 && refused > 20_000, "{read} read, {refused} refused");
}
