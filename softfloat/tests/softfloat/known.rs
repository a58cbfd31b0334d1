//! Answers that are known without a peer.

use ulpfuzz_softfloat::Format::{E4m3, E5m2, F16, F32, F64, Tf32};
use ulpfuzz_softfloat::{Format, Mode, Overflow, Rounding, Tininess, convert, round_scaled};
use ulpfuzz_softfloat_peers::{Arithmetic, Call, Cases};

fn one_row(call: Call, a: u64, b: u64) -> u64 {
    let mut out = [0];
    call.run(&[vec![a], vec![b], vec![0]], &mut out);
    out[0]
}

#[test]
fn the_rules_of_tininess_differ_just_under_the_smallest_normal() {
    let modes = Tininess::ALL.map(|rule| Mode { flush_operands: true, flush_results: Some(rule), ..Mode::default() });
    let mul = |format, a, b| modes.map(|mode| one_row(Call::Arithmetic { op: Arithmetic::Mul, format, mode }, a, b));
    let narrow =
        |a| modes.map(|mode| one_row(Call::Convert { from: F64, to: F32, mode, overflow: Overflow::Ieee }, a, 0));

    assert_eq!(mul(F32, 0x0080_0000, 0x3f7f_ffff), [0, 0, 0x0080_0000]);
    assert_eq!(mul(F32, 0x0080_0001, 0x3f7f_fffe), [0, 0x0080_0000, 0x0080_0000]);
    assert_eq!(narrow(0x380f_ffff_efff_ffff), [0, 0, 0x0080_0000]);
    assert_eq!(narrow(0x380f_ffff_f000_0000), [0, 0x0080_0000, 0x0080_0000]);
    assert_eq!(mul(F16, 0x0400, 0x3bff), [0, 0, 0x0400]);
    assert_eq!(mul(F16, 0x0401, 0x3bfe), [0, 0x0400, 0x0400]);
}

#[test]
fn narrow_formats_overflow_or_saturate() {
    let both = |to, x: f32| {
        [Overflow::Ieee, Overflow::Saturate].map(|overflow| {
            one_row(Call::Convert { from: F32, to, mode: Mode::default(), overflow }, x.to_bits().into(), 0)
        })
    };
    assert_eq!(both(E4m3, 464.0), [0x7e, 0x7e]);
    assert_eq!(both(E4m3, -465.0), [0x7f, 0xfe]);
    assert_eq!(both(E4m3, f32::NEG_INFINITY), [0x7f, 0xfe]);
    assert_eq!(both(E4m3, -f32::NAN), [0x7f, 0x7f]);
    assert_eq!(both(E5m2, -61440.0), [0xfc, 0xfb]);
    assert_eq!(both(Tf32, f32::MAX), [0x7f80_0000, 0x7f7f_e000]);
}

#[test]
fn tf32_ignores_its_padding() {
    let mut out = [0; 3];
    convert(Tf32, F32, Rounding::Up.into(), Overflow::Ieee, &[0x3f80_1fff, 0x7f80_0001, 0x8000_1000], &mut out);
    assert_eq!(out, [0x3f80_0000, 0x7f80_0000, 0x8000_0000]);
}

#[test]
fn arithmetic_in_a_conversion_format_gives_nan() {
    for format in [E4m3, E5m2, Tf32] {
        for op in Arithmetic::ALL {
            let call = Call::Arithmetic { op, format, mode: Mode::default() };
            assert_eq!(one_row(call, format.one(), format.one()), format.quiet_nan());
        }
    }
}

#[test]
fn round_scaled_takes_any_exponent_and_a_sticky_bit() {
    let nearest = |format, significand, exponent, sticky| {
        round_scaled(format, Rounding::NearestEven, false, significand, exponent, sticky)
    };
    let tie = (1 << 55) + (1 << 2);
    assert_eq!([false, true].map(|sticky| nearest(F64, tie, -55, sticky)), [F64.one(), F64.one() + 1]);
    assert_eq!([false, true].map(|sticky| nearest(F64, 1 << 63, -1138, sticky)), [0, 1]);
    assert_eq!(nearest(F64, (1 << 63) + (1 << 10) + 1, -63, false), F64.one() + 1);
    for format in Format::ALL {
        assert_eq!(nearest(format, u64::MAX, i32::MAX, true), format.infinity());
        assert_eq!(nearest(format, 0, i32::MAX, false), 0);
        let least = format.sign_mask() | format.min_subnormal();
        assert_eq!(round_scaled(format, Rounding::Down, true, 1, i32::MIN, false), least);
    }
}

#[test]
fn round_scaled_agrees_with_convert() {
    let mut cases = Cases::new(0);
    for (to, rounding) in itertools::iproduct!(Format::ALL, Rounding::ALL) {
        let call = Call::Convert { from: F64, to, mode: rounding.into(), overflow: Overflow::Ieee };
        let [values, ..] = cases.hard(call, 5_000);
        for bits in values.into_iter().filter(|&bits| F64.is_finite(bits)) {
            let exponent = (bits >> 52 & 0x7ff) as i32;
            let significand = bits & F64.fraction_mask() | u64::from(exponent != 0) << 52;
            let scaled = round_scaled(to, rounding, F64.is_negative(bits), significand, exponent.max(1) - 1075, false);
            assert_eq!(scaled, one_row(call, bits, 0), "{call:?} of {bits:x}");
        }
    }
}
