//! Loops over columns, compiled for the host's widest vectors.

use softfloat::vectorised;

/// `out[i] = f(out[i])`.
#[inline(always)]
pub fn update(out: &mut [u64], f: impl Fn(u64) -> u64) {
    vectorised(
        #[inline(always)]
        || out.iter_mut().for_each(|out| *out = f(*out)),
    );
}

/// `out[i] = f(out[i], a[i])`.
#[inline(always)]
pub fn update1(out: &mut [u64], a: &[u64], f: impl Fn(u64, u64) -> u64) {
    vectorised(
        #[inline(always)]
        || out.iter_mut().zip(a).for_each(|(out, &a)| *out = f(*out, a)),
    );
}

/// `out[i] = f(out[i], a[i], b[i])`.
#[inline(always)]
pub fn update2(out: &mut [u64], a: &[u64], b: &[u64], f: impl Fn(u64, u64, u64) -> u64) {
    vectorised(
        #[inline(always)]
        || out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = f(*out, a, b)),
    );
}

/// The column that `fill` writes.
pub fn column(lanes: usize, fill: impl FnOnce(&mut [u64])) -> Vec<u64> {
    let mut out = vec![0; lanes];
    fill(&mut out);
    out
}
