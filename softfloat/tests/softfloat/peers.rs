//! Bit-for-bit agreement with the peers, under every instruction set that the host has.

use ulpfuzz_softfloat::{Format, Mode, Relations, Rounding};
use ulpfuzz_softfloat_peers::{Arithmetic, Call, Cases, Columns, Peer, calls};

/// Checks each call that `peer` has, and that this came to at least `at_least` rows.
fn check(peer: Peer, calls: Vec<Call>, at_least: usize, mut inputs: impl FnMut(Call) -> Columns) {
    let compared: usize = calls
        .into_iter()
        .filter(|&call| peer.run(call, &Columns::default(), &mut []))
        .map(|call| peer.check(call, &inputs(call)).unwrap_or_else(|difference| panic!("{difference}")))
        .sum();
    assert!(compared >= at_least, "only {compared} rows were compared");
}

fn check_hard(peer: Peer, calls: Vec<Call>, rows: usize, at_least: usize) {
    let mut cases = Cases::new(peer as u64);
    check(peer, calls, at_least, |call| cases.hard(call, rows));
}

fn check_every_narrow_input(peer: Peer, calls: Vec<Call>, at_least: usize) {
    let width = |call| calls::unary_bits(call).filter(|&bits| bits <= 16);
    check(peer, calls.into_iter().filter(|&call| width(call).is_some()).collect(), at_least, |call| {
        let rows = 1 << width(call).unwrap();
        [(0..rows as u64).collect(), vec![0; rows], vec![0; rows]]
    });
}

#[test]
fn arithmetic_agrees_with_apfloat() {
    check_hard(Peer::Apfloat, calls::arithmetic(), 3_000, 3_000_000);
}

#[test]
fn conversions_agree_with_apfloat() {
    check_hard(Peer::Apfloat, calls::conversions(), 1_000, 3_000_000);
}

#[test]
fn whole_numbers_agree_with_apfloat() {
    check_hard(Peer::Apfloat, calls::whole_numbers(), 2_000, 2_000_000);
}

#[test]
fn orderings_agree_with_apfloat() {
    check_hard(Peer::Apfloat, calls::orderings(), 3_000, 800_000);
}

#[test]
fn every_16_bit_input_agrees_with_apfloat() {
    // Conversions have too many modes for all of them to meet all inputs here.
    let unflushed = |call: &Call| !matches!(*call, Call::Convert { mode, .. } if mode != mode.rounding.into());
    check_every_narrow_input(Peer::Apfloat, calls::all().into_iter().filter(unflushed).collect(), 30_000_000);
}

#[test]
fn everything_agrees_with_the_host() {
    check_hard(Peer::Host, calls::all(), 50_000, 5_000_000);
}

#[test]
#[cfg_attr(not(feature = "berkeley"), ignore = "needs --features berkeley")]
fn everything_agrees_with_berkeley() {
    check_hard(Peer::Berkeley, calls::all(), 20_000, 15_000_000);
}

#[test]
#[cfg_attr(not(feature = "berkeley"), ignore = "needs --features berkeley")]
fn every_16_bit_input_agrees_with_berkeley() {
    check_every_narrow_input(Peer::Berkeley, calls::all(), 7_000_000);
}

fn check_every_f16_pair(calls: &[Call]) {
    let peer = if cfg!(feature = "berkeley") { Peer::Berkeley } else { Peer::Apfloat };
    let mut inputs = [vec![0; 1 << 16], (0..1 << 16).collect(), vec![0; 1 << 16]];
    for a in 0..1 << 16 {
        inputs[0].fill(a);
        for &call in calls {
            assert_eq!(peer.check(call, &inputs), Ok(1 << 16));
        }
    }
}

fn rounded_f16_calls(rounding: Rounding) -> [Call; 4] {
    [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul, Arithmetic::Div].map(|op| Call::Arithmetic {
        op,
        format: Format::F16,
        mode: rounding.into(),
    })
}

#[test]
#[ignore = "long: 2^32 pairs for each of four operations; far longer without --features berkeley"]
fn exhaustive_f16_pairs_to_nearest() {
    check_every_f16_pair(&rounded_f16_calls(Rounding::NearestEven));
}

#[test]
#[ignore = "long: 2^32 pairs for each of four operations and three directions; far longer without --features berkeley"]
fn exhaustive_f16_pairs_directed() {
    check_every_f16_pair([Rounding::TowardZero, Rounding::Down, Rounding::Up].map(rounded_f16_calls).as_flattened());
}

#[test]
#[ignore = "long: 2^32 pairs for each of two comparisons; far longer without --features berkeley"]
fn exhaustive_f16_comparisons() {
    check_every_f16_pair(&[false, true].map(|less| {
        let accept = Relations { less, equal: !less, greater: false, unordered: false };
        Call::Compare { format: Format::F16, flush: false, accept }
    }));
}

#[test]
#[ignore = "long: 2^32 pairs"]
fn exhaustive_f16_remainders() {
    // A finite f16 is a whole number of smallest subnormals, so the integer remainder is the answer.
    let f16 = Format::F16;
    let units = |bits: u64| match (bits >> 10 & 31, bits & 1023) {
        (0, fraction) => fraction,
        (exponent, fraction) => (1024 + fraction) << (exponent - 1),
    };
    let (divisors, mut out): (Vec<u64>, _) = ((0..1 << 16).collect(), vec![0; 1 << 16]);
    for a in 0..1 << 16 {
        ulpfuzz_softfloat::rem(f16, Mode::default(), &vec![a; 1 << 16], &divisors, &mut out);
        for (&b, &result) in divisors.iter().zip(&out) {
            let right = if !f16.is_finite(a) || f16.is_nan(b) || f16.is_zero(b) {
                result == f16.quiet_nan()
            } else {
                units(result) == units(a) % units(b) && result >> 15 == a >> 15
            };
            assert!(right, "{a:x} rem {b:x} gives {result:x}");
        }
    }
}
