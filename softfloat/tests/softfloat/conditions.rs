//! What must not change a result: the column's length, stray high bits, and the host's float mode.

use ulpfuzz_softfloat::{Format, InstructionSet, Mode};
use ulpfuzz_softfloat_peers::{Call, Cases, Columns, calls};

fn results(call: Call, inputs: &Columns) -> Vec<u64> {
    let mut out = vec![u64::MAX; inputs[0].len()];
    call.run(inputs, &mut out);
    out
}

#[test]
fn a_row_gives_the_same_in_a_column_of_any_length() {
    let mut cases = Cases::new(1);
    for (call, length) in calls::all().into_iter().zip((0..300).cycle()) {
        let inputs = cases.hard(call, 300);
        let expected = results(call, &inputs);
        for set in InstructionSet::available() {
            for length in [1, length] {
                let start = inputs.each_ref().map(|column| column[..length].to_vec());
                assert_eq!(set.force(|| results(call, &start)).unwrap(), expected[..length], "{call:?}, {set:?}");
            }
        }
    }
}

#[test]
fn bits_above_an_operand_are_ignored() {
    let mut cases = Cases::new(2);
    for call in calls::all() {
        let inputs = cases.hard(call, 100);
        let width = match call {
            Call::Arithmetic { format, .. } | Call::Compare { format, .. } | Call::MinMax { format, .. } => {
                format.bits()
            }
            _ => calls::unary_bits(call).unwrap(),
        };
        let mut stray = inputs.clone();
        stray[0].iter_mut().for_each(|bits| *bits |= u64::MAX.unbounded_shl(width));
        stray[1].iter_mut().for_each(|bits| *bits |= u64::MAX.unbounded_shl(width.max(32)));
        assert_eq!(results(call, &stray), results(call, &inputs), "{call:?}");
    }
}

#[test]
#[should_panic = "columns differ in length"]
fn columns_of_unequal_length_are_refused() {
    ulpfuzz_softfloat::add(Format::F32, Mode::default(), &[0, 0], &[0], &mut [0, 0]);
}

#[test]
fn a_forced_instruction_set_lasts_for_its_scope() {
    let best = InstructionSet::available().pop().unwrap();
    assert_eq!(InstructionSet::Portable.force(InstructionSet::current), Some(InstructionSet::Portable));
    assert_eq!(InstructionSet::current(), best);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_hosts_float_mode_changes_nothing() {
    use std::hint::black_box;

    const DEFAULT: u32 = 0x1f80;
    const FLUSH: u32 = 0x8040;

    #[allow(unsafe_code)]
    fn with_mxcsr<R>(mxcsr: u32, f: impl FnOnce() -> R) -> R {
        // SAFETY: exceptions stay masked and the default comes back. The compiler assumes the default throughout, so
        // floats in between may round either way, which is just what the code under test claims to bear.
        let load = |value: u32| unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &value, options(nostack)) };
        load(mxcsr);
        let result = black_box(f());
        load(DEFAULT);
        result
    }

    assert_eq!(with_mxcsr(DEFAULT | FLUSH, || black_box(f32::MIN_POSITIVE) / 2.0).to_bits(), 0);
    let mut cases = Cases::new(3);
    for call in calls::all() {
        let inputs = cases.hard(call, if matches!(call, Call::Arithmetic { .. }) { 2_000 } else { 200 });
        let expected = results(call, &inputs);
        for (set, rounding, flush) in itertools::iproduct!(InstructionSet::available(), 0..4, [0, FLUSH]) {
            let mxcsr = DEFAULT | rounding << 13 | flush;
            let ours = set.force(|| with_mxcsr(mxcsr, || results(call, &inputs))).unwrap();
            assert!(ours == expected, "{call:?} differs with {set:?} and MXCSR {mxcsr:#x}");
        }
    }
}
