//! Sets of the threads of a tile.

use crate::{TILE, low_bits};
use softfloat::vectorised;
use std::array;

/// One bit per thread.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask([u64; TILE / 64]);

impl Mask {
    /// The first `count` threads.
    #[inline]
    pub fn first(count: usize) -> Self {
        Self(array::from_fn(|word| low_bits(count.saturating_sub(64 * word) as u32)))
    }

    /// The threads whose value is `wanted`.
    pub fn where_equal(values: &[u64], wanted: u64) -> Self {
        vectorised(
            #[inline(always)]
            move || {
                let mut mask = Self::default();
                for (word, values) in mask.0.iter_mut().zip(values.chunks(64)) {
                    for (bit, &value) in values.iter().enumerate() {
                        *word |= u64::from(value == wanted) << bit;
                    }
                }
                mask
            },
        )
    }

    /// Copies the values of these threads.
    pub fn copy(self, from: &[u64; TILE], to: &mut [u64; TILE]) {
        vectorised(
            #[inline(always)]
            move || {
                for ((word, from), to) in self.0.into_iter().zip(from.chunks_exact(64)).zip(to.chunks_exact_mut(64)) {
                    for (bit, (from, to)) in from.iter().zip(to).enumerate() {
                        *to ^= (*to ^ from) & ((word >> bit) & 1).wrapping_neg();
                    }
                }
            },
        );
    }

    /// The threads of either set.
    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// These threads, less those of `other`.
    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// Whether there is no thread.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) == 0
    }

    /// The threads' numbers in the tile, in order.
    #[inline]
    pub fn threads(self) -> impl Iterator<Item = usize> {
        (0..TILE).filter(move |thread| (self.0[thread / 64] >> (thread % 64)) & 1 == 1)
    }
}
