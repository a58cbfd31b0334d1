//! Loops over columns, compiled for the host's widest vectors.

use softfloat::{Format, vectorised};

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

/// As [`update`], with a loop for each format. One whose format is not a constant is not vectorised, and is 20 times
/// slower.
#[inline(always)]
pub fn update_in(format: Format, source: &[u64], out: &mut [u64], f: impl Fn(Format, u64, u64) -> u64) {
    macro_rules! each_format {
        ($($name:ident)*) => {
            match format {
                $(Format::$name => update(out, [source], move |old, [value]| f(Format::$name, old, value)),)*
            }
        };
    }
    each_format!(F16 Bf16 F32 F64 E4m3 E5m2 Tf32);
}

/// As [`map`], with a loop for each format.
#[inline(always)]
pub fn map_in(format: Format, source: &[u64], out: &mut [u64], f: impl Fn(Format, u64) -> u64) {
    update_in(format, source, out, move |format, _, value| f(format, value));
}

/// Sets every value of `out`.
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
