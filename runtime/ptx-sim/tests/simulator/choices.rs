//! The other choices where the manual is open.

use crate::instructions::cases;
use ulpfuzz_ptx_sim::Choice::{self, *};
use ulpfuzz_ptx_sim::{Buffer, Module};

/// A row as in `cases/`, and every choice that changes its result.
const ROWS: &[(&str, &[(Choice, u64)])] = &[
    ("add.rn.f32 r0, r1, r2: 3f800000 3f800000 -> 40000000", &[]),
    ("copysign.f32 r0, r1, r2: 80000000 7f800001 -> ff800001", &[]),
    ("abs.f64 d0, d1: fff0000000000001 -> fff0000000000001", &[(SignBitOnly, 0x7ff0_0000_0000_0001)]),
    (
        "neg.f16 h0, h1: 7c01 -> 7fff",
        &[(SignBitOnly, 0xfc01), (PositiveNan, 0x7e00), (NegativeNan, 0xfe00), (FirstNan, 0x7e01), (LastNan, 0x7e01)],
    ),
    (
        "add.rn.bf16 h0, h1, h2: ff81 7f82 -> 7fff",
        &[(PositiveNan, 0x7fc0), (NegativeNan, 0xffc0), (FirstNan, 0xffc1), (LastNan, 0x7fc2)],
    ),
    (
        "cvt.rn.f16.f32 h0, r1: ff802000 -> 7fff",
        &[(PositiveNan, 0x7e00), (NegativeNan, 0xfe00), (FirstNan, 0xfe01), (LastNan, 0xfe01)],
    ),
    ("mul.f32 r1, r1, r1; mov.b32 r4, r1; sub.f32 r0, r4, r2: 3f800800 0 3f801000 -> 33800000", &[(Unfused, 0)]),
    ("mul.f32 r1, r1, r1; sub.rn.f32 r0, r1, r2: 3f800800 3f801000 -> 0", &[]),
    ("mul.rn.f32 r1, r1, r1; sub.f32 r0, r1, r2: 3f800800 3f801000 -> 0", &[]),
    ("mul.ftz.f32 r1, r1, r1; sub.f32 r0, r1, r2: 3f800800 3f801000 -> 0", &[]),
    ("mul.f32 r1, r1, r1; mov.b32 r1, r2; sub.f32 r0, r1, r2: 3f800800 3f801000 -> 0", &[]),
    ("mul.f32 r1, r1, r1; @p3 mov.b32 r1, r2; sub.f32 r0, r1, r2: 3f800800 1 3f801000 -> 0", &[]),
    ("mul.f16x2 r1, r1, r1; sub.f16x2 r0, r2, r1: 3c013c01 3c023c02 -> 80108010", &[(Unfused, 0)]),
    (
        "mul.f32 r1, r1, r1; mul.f32 r2, r2, r2; sub.f32 r0, r1, r2: 3f800800 3f800800 -> 33800000",
        &[(Unfused, 0), (SecondProductFused, 0xb380_0000)],
    ),
    ("mul.rn.ftz.f32 r0, r1, r2: 00800000 3f7fffff -> 0", &[(TinyAsStored, 0x0080_0000)]),
    ("mul.rn.ftz.f32 r0, r1, r2: 00800001 3f7ffffe -> 00800000", &[(TinyBeforeRounding, 0)]),
    ("rcp.approx.f32 r0, r1: 40400000 -> 3eaaaaaa", &[(EstimateNearest, 0x3eaa_aaab), (EstimateUp, 0x3eaa_aaab)]),
    ("rcp.approx.f32 r0, r1: c0400000 -> beaaaaaa", &[(EstimateNearest, 0xbeaa_aaab), (EstimateDown, 0xbeaa_aaab)]),
    ("rcp.approx.f32 r0, r1: 00000001 -> 7f800000", &[]),
    ("ex2.approx.f32 r0, r1: 3f000000 -> 3fb504f3", &[(EstimateUp, 0x3fb5_04f4)]),
    ("cvt.sat.f32.f32 r0, r1: 80000000 -> 0", &[(NegativeZeroKept, 0x8000_0000)]),
    ("div.u16 h0, h1, h2: 1 0 -> a5a5", &[(UndefinedZeros, 0), (UndefinedOnes, 0xffff)]),
    (".reg .b16 undef; mov.b32 r0, {h1, undef}: 1 -> a5a50001", &[(UndefinedZeros, 1), (UndefinedOnes, 0xffff_0001)]),
    (".local .b16 x; ld.local.b16 h0, [x]: -> a5a5", &[(UndefinedZeros, 0), (UndefinedOnes, 0xffff)]),
];

#[test]
fn each_choice_changes_its_own_point_and_nothing_else() {
    for (row, changes) in ROWS {
        let case = cases(&format!("{{}} {row}")).remove(0);
        let result = |module: Module| {
            let mut outputs = [0];
            let buffers = &mut [Buffer::ReadOnly(&case.input_columns()), Buffer::Writable(&mut outputs)];
            module.launch("main", 1, 1, buffers).unwrap();
            outputs[0]
        };
        let usual = result(Module::parse(&case.text).unwrap());
        assert_eq!([usual], *case.expected, "{row}");
        let others =
            Choice::ALL.iter().map(|&choice| (choice, result(Module::parse_with(&case.text, choice).unwrap())));
        assert_eq!(others.filter(|&(_, other)| other != usual).collect::<Vec<_>>(), *changes, "{row}");
    }
    for choice in Choice::ALL {
        assert!(ROWS.iter().flat_map(|(_, changes)| *changes).any(|(tried, _)| tried == choice), "{choice:?}");
    }
}
