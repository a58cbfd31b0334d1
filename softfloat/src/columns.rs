//! The loop that applies a function of lanes to whole columns.

use crate::word::Word;

/// Lanes handled at a time.
const BLOCK: usize = 64;

/// Writes `lane` of each row of `inputs` to `out`. Panics if the lengths differ.
#[inline(always)]
pub(crate) fn map<W: Word, const N: usize>(inputs: [&[u64]; N], out: &mut [u64], lane: impl Fn([W; N]) -> W) {
    for input in inputs {
        assert!(input.len() == out.len(), "columns differ in length");
    }
    let mut done = 0;
    // LLVM sizes its vectors by the widest type that a loop loads or stores, so narrow lanes need loops of their own.
    if W::BITS < u64::BITS {
        for block in out.as_chunks_mut::<BLOCK>().0 {
            let mut operands = [[W::ZERO; BLOCK]; N];
            for (operand, input) in operands.iter_mut().zip(inputs) {
                for (narrow, &wide) in operand.iter_mut().zip(&input[done..done + BLOCK]) {
                    *narrow = W::from_bits(wide);
                }
            }
            let mut results = [W::ZERO; BLOCK];
            for (i, result) in results.iter_mut().enumerate() {
                *result = lane(row(|n| operands[n][i]));
            }
            for (wide, narrow) in block.iter_mut().zip(results) {
                *wide = narrow.to_bits();
            }
            done += BLOCK;
        }
    }
    for i in done..out.len() {
        out[i] = lane(row(|n| W::from_bits(inputs[n][i]))).to_bits();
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
