//! Functions, their parameters, and local memory.

use crate::control::each_thread;
use crate::{MODERN, module, run};
use ulpfuzz_ptx_sim::Error;

fn outputs(functions: &str, body: &str) -> Result<Vec<u64>, Error> {
    run(&module(&format!("{MODERN} {functions}"), body), 10, 60, &[], 1)
}

/// Calls `name` on the thread's number, and leaves the result in `r0`.
fn call(name: &str, guard: &str) -> String {
    format!(
        "{{ .param .b32 a; .param .b32 r; st.param.b32 [a], id; st.param.b32 [r], 0;
            {guard} call.uni (r), {name}, (a); ld.param.b32 r0, [r+0]; }}"
    )
}

const STORE: &str = "st.global.u32 [out], r0;";

/// Sums the numbers up to its argument, returning early for 0, and ends the thread for 7.
const SUM: &str = ".visible .func (.param .b32 sum) sum(.param .b32 limit) { .reg .b32 n, total; .reg .pred p;
    ld.param.u32 n, [limit]; st.param.b32 [sum], 1000; setp.eq.u32 p, n, 0; @p ret; setp.eq.u32 p, n, 7; @p exit;
    mov.u32 total, 0; L: add.u32 total, total, n; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p bra L;
    st.param.b32 [sum], total; ret; }";

/// A module with a call, parameters and local memory near its end.
pub fn sample() -> String {
    let functions = ".func (.param .b32 r) f(.param .align 4 .b8 a[4]) { .local .align 8 .b8 x[8]; .reg .b64 d;
        .reg .b32 w; mov.u64 d, a; ld.param.b32 w, [d]; cvta.local.u64 d, x; st.b32 [d+4], w;
        st.param.b16 [r+2], w; ret; }";
    format!("{} {functions}", module(MODERN, &call("f", "")))
}

#[test]
fn a_function_loops_returns_and_exits_in_each_place_that_calls_it() {
    let body = format!(
        "{} mov.b32 r1, r0; setp.lt.u32 p0, id, 300; {} add.u32 r0, r0, r1; {STORE}",
        call("sum", ""),
        call("sum", "@p0")
    );
    let sum = |id| match id {
        0 => 1000,
        7 => 0,
        _ => id * (id + 1) / 2,
    };
    assert_eq!(outputs(SUM, &body), Ok(each_thread(|id| sum(id) * if id < 300 { 2 } else { 1 })));
}

#[test]
fn parameters_are_bytes_whatever_widths_reach_them() {
    let function = ".func (.param .align 8 .b8 r[8]) f(.param .align 16 .b8 v[16], .param .align 1 .b8 flags[1]) {
        .reg .b16 h<4>; .reg .b32 w<2>; ld.param::func.v2.b32 {w0, w1}, [v+8];
        ld.param.s8 h0, [v+1]; ld.param.u8 h1, [flags+1];
        st.param.b32 [r+4], w1; st.param.v2.b16 [r], {h0, h1}; }";
    let body = "{ .param .align 16 .b8 v[16]; .param .align 1 .b8 flags[1]; .param .align 8 .b8 r[8];
        st.param.v4.b32 [v], {0x8000, 1, 2, id}; st.param.b16 [v+14], 5;
        st.param.b8 [flags+1], 1; st.param.b8 [flags], 0;
        call (r), f, (v, flags); ld.param.b64 d0, [r]; st.global.b64 [out], d0; }";
    assert_eq!(outputs(function, body), Ok(each_thread(|id| 5 << 48 | id << 32 | 0x0001_ff80)));
}

#[test]
fn each_thread_and_each_call_has_its_own_local_memory() {
    let functions = format!(
        ".func (.param .b32 r) inner(.param .b32 a);
         .func (.param .b32 out) outer(.param .b32 in) {{ .local .align 16 .b8 depot[16]; .reg .b64 sp, d; .reg .b32 id, r<2>;
             mov.u64 sp, depot; cvta.local.u64 sp, sp; ld.param.b32 id, [in]; st.v4.u32 [sp], {{id, 10, 20, 30}}; {}
             and.b32 r1, id, 3; mad.wide.u32 d, r1, 4, sp; cvta.to.local.u64 d, d; ld.local.u32 r1, [d];
             add.u32 r0, r0, r1; st.param.b32 [out], r0; ret; }}
         .func (.param .b32 r) inner(.param .b32 a) {{ .local .b64 x; .reg .b32 w;
             st.local.b64 [x], 1000; ld.b32 w, [x]; st.param.b32 [r], w; ret; }}",
        call("inner", "")
    );
    let expected = each_thread(|id| 1000 + [id, 10, 20, 30][id as usize % 4]);
    assert_eq!(outputs(&functions, &(call("outer", "") + STORE)), Ok(expected));
}

/// llc 22 selects between two parameters in this way.
#[test]
fn a_parameter_is_read_through_its_address() {
    let function = ".func (.param .b32 r) f(.param .b32 a, .param .b32 b) { .reg .b64 d<3>; .reg .b32 w; .reg .pred p;
        ld.param.b32 w, [a]; setp.lt.u32 p, w, 9; mov.b64 d0, a; mov.b64 d1, b; selp.b64 d2, d0, d1, p;
        ld.param.b32 w, [d2]; st.param.b32 [r], w; ret; }";
    let body = ".param .b32 a; .param .b32 b; .param .b32 r; st.param.b32 [a], id; st.param.b32 [b], 77;
        call (r), f, (a, b); ld.param.b32 r0, [r]; st.global.u32 [out], r0;";
    assert_eq!(outputs(function, body), Ok(each_thread(|id| if id < 9 { id } else { 77 })));
}

#[test]
fn what_nothing_calls_may_be_beyond_the_simulator() {
    let unused = ".visible .global .align 4 .b8 table[2][2] = {{1, 2}, {3, 4}}; .extern .shared .b8 rest[];
        .func f(.reg .b32 é) { { bar.sync 0; } .pragma \"}\"; /* } */ ld.global.u32 r, [table]; }
        .section .debug_loc { }";
    assert_eq!(outputs(unused, "st.global.u32 [out], id;"), Ok(each_thread(|id| id)));
}

#[test]
fn errors_name_the_function() {
    let doubling: String = (0..40).map(|n| format!(".func f{n}() {{ call f{0}; call f{0}; }}", n + 1)).collect();
    for (functions, body, invalid, text) in [
        (
            ".extern .func (.param .b32 r) ldexpf(.param .b32 a);",
            &*call("ldexpf", ""),
            true,
            "`ldexpf` is called but not defined",
        ),
        (".func f(.param .b64 a) {}", &call("f", ""), true, "does not match the parameters of `f`"),
        (".func f() {} .func f() {}", "", true, "`f` is declared twice"),
        (".func k3() { frobnicate; }", "call k3;", false, "in function `k3`"),
        (".func k3() { ret 1; }", "", true, "in function `k3`"),
        (".global .b32 g;", "ld.global.u32 r0, [g];", false, "`g`"),
        (".const .b32 g;", "mov.u64 d0, g;", false, "`g`"),
        (".func f() { call f; }", "call f;", false, "recursion"),
        (&(doubling + ".func f40() {}"), "call f0;", false, "so many calls"),
        (".func f() { .local .b8 x[100000]; }", "call f;", false, "local memory"),
    ] {
        let error = outputs(functions, body).unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
        assert_eq!(matches!(error, Error::Invalid { .. }), invalid, "{error}");
    }
}
