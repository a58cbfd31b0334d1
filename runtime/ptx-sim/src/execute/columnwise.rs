//! Loops over columns, compiled for the host's widest vectors.

use softfloat::vectorised;

/// Sets each value of `out` from its old value and those of the same thread in `sources`.
#[inline(always)]
pub fn update<const N: usize>(out: &mut [u64], sources: [&[u64]; N], f: impl Fn(u64, [u64; N]) -> u64) {
    vectorised(
        #[inline(always)]
        move || each(out, sources, f),
    );
}

/// Sets each value of `out` from those of the same thread in `sources`.
#[inline(always)]
pub fn map<const N: usize>(out: &mut [u64], sources: [&[u64]; N], f: impl Fn([u64; N]) -> u64) {
    update(out, sources, move |_, values| f(values));
}

pub fn fill(out: &mut [u64], value: u64) {
    map(out, [], move |[]| value);
}

/// A function of its own, so that the compiler knows from the signature that `out` overlaps nothing.
#[inline(always)]
fn each<const N: usize>(out: &mut [u64], mut sources: [&[u64]; N], f: impl Fn(u64, [u64; N]) -> u64) {
    for source in &mut sources {
        *source = &source[..out.len()];
    }
    for thread in 0..out.len() {
        let mut values = [0; N];
        for (value, source) in values.iter_mut().zip(sources) {
            *value = source[thread];
        }
        out[thread] = f(out[thread], values);
    }
}
