//! The loop that applies a function of lanes to whole columns.

use crate::word::Word;

/// Writes `lane` of each row of `inputs` to `out`. Panics if the lengths differ.
#[inline(always)]
pub(crate) fn map<W: Word, const N: usize>(inputs: [&[u64]; N], out: &mut [u64], lane: impl Fn([W; N]) -> W) {
    for input in inputs {
        assert!(input.len() == out.len(), "columns differ in length");
    }
    if W::BITS == u64::BITS {
        for i in 0..out.len() {
            out[i] = lane(row(|n| W::from_bits(inputs[n][i]))).to_bits();
        }
        return;
    }

    // LLVM sizes its vectors by the widest type that a loop loads or stores. Seen as halves, the columns fill a vector
    // with twice the lanes.
    let low = usize::from(cfg!(target_endian = "big"));
    let out: &mut [[u32; 2]] = bytemuck::cast_slice_mut(out);
    let mut halves: [&[[u32; 2]]; N] = [&[]; N];
    for (halves, input) in halves.iter_mut().zip(inputs) {
        *halves = &bytemuck::cast_slice(input)[..out.len()];
    }
    for i in 0..out.len() {
        out[i][low] = lane(row(|n| W::from_bits(halves[n][i][low].into()))).to_bits() as u32;
        out[i][1 - low] = 0;
    }
}

/// `std::array::from_fn`, but sure to be inlined.
#[inline(always)]
fn row<W: Word, const N: usize>(operand: impl Fn(usize) -> W) -> [W; N] {
    let mut row = [W::ZERO; N];
    for (n, lane) in row.iter_mut().enumerate() {
        *lane = operand(n);
    }
    row
}

/// Evaluates `$body` with the best instruction set as `$set`, and as `$word` the narrowest lane that holds `$bits`.
macro_rules! with_lanes {
    ($bits:expr, |$word:ident, $set:ident| $body:expr) => {
        if $bits <= 32 {
            type $word = $crate::word::W32;
            $crate::dispatch::dispatch(
                #[inline(always)]
                move |$set| $body,
            )
        } else {
            type $word = $crate::word::W64;
            $crate::dispatch::dispatch(
                #[inline(always)]
                move |$set| $body,
            )
        }
    };
}
pub(crate) use with_lanes;
