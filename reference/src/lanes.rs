//! Loops over columns, compiled for the host's widest vectors.
//!
//! They index, since an iterator adapter may be left as a call, which would be compiled for the baseline. Their
//! closures should be `move`, so that what they capture is known not to change as `out` is written.

use softfloat::vectorised;

/// `out[i] = f(out[i])`.
#[inline(always)]
pub fn update(out: &mut [u64], f: impl Fn(u64) -> u64) {
    vectorised(
        #[inline(always)]
        move || {
            for out in out {
                *out = f(*out);
            }
        },
    );
}

/// `out[i] = f(out[i], a[i])`.
#[inline(always)]
pub fn update1(out: &mut [u64], a: &[u64], f: impl Fn(u64, u64) -> u64) {
    vectorised(
        #[inline(always)]
        move || {
            let a = &a[..out.len()];
            for at in 0..out.len() {
                out[at] = f(out[at], a[at]);
            }
        },
    );
}

/// `out[i] = f(out[i], a[i], b[i])`.
#[inline(always)]
pub fn update2(out: &mut [u64], a: &[u64], b: &[u64], f: impl Fn(u64, u64, u64) -> u64) {
    vectorised(
        #[inline(always)]
        move || {
            let (a, b) = (&a[..out.len()], &b[..out.len()]);
            for at in 0..out.len() {
                out[at] = f(out[at], a[at], b[at]);
            }
        },
    );
}

/// The column that `fill` writes.
pub fn column(lanes: usize, fill: impl FnOnce(&mut [u64])) -> Vec<u64> {
    let mut out = vec![0; lanes];
    fill(&mut out);
    out
}

/// `f(… f(f(0, a[0], b[0]), a[1], b[1]) …)`.
#[inline(always)]
pub fn fold2(a: &[u64], b: &[u64], f: impl Fn(u64, u64, u64) -> u64) -> u64 {
    vectorised(
        #[inline(always)]
        move || {
            let (b, mut total) = (&b[..a.len()], 0);
            for at in 0..a.len() {
                total = f(total, a[at], b[at]);
            }
            total
        },
    )
}
