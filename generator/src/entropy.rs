//! Where choices come from: a seed, or a fuzzer's bytes.

use arbitrary::Unstructured;
use rand_xoshiro::{
    SplitMix64, Xoshiro256PlusPlus,
    rand_core::{RngCore, SeedableRng},
};

/// The independent sequences of choices behind one case, so that a change to one leaves the others as they were.
#[derive(Clone, Copy, Debug)]
pub enum Stream {
    /// The mix of operations of a block of cases.
    Mix,
    /// The kernel.
    Kernel,
    /// Its lowering choices.
    Lowering,
    /// Its inputs.
    Inputs,
}

/// A source of choices.
#[derive(Debug)]
pub enum Entropy<'a> {
    /// A random sequence.
    Seeded(Xoshiro256PlusPlus),
    /// Bytes, each deciding one choice. Once they run out, every choice is the first.
    Bytes(Unstructured<'a>),
}

impl Entropy<'_> {
    /// The sequence that depends on these three alone.
    pub fn seeded(seed: u64, stream: Stream, number: u64) -> Self {
        let key = [seed, stream as u64, number]
            .into_iter()
            .fold(0, |key, part| SplitMix64::seed_from_u64(key ^ part).next_u64());
        Self::Seeded(Xoshiro256PlusPlus::seed_from_u64(key))
    }

    /// 64 bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        match self {
            Self::Seeded(rng) => rng.next_u64(),
            Self::Bytes(bytes) => bytes.arbitrary().unwrap_or(0),
        }
    }

    /// A number below `end`, or 0 if there is none.
    #[inline]
    pub fn below(&mut self, end: usize) -> usize {
        match self {
            Self::Seeded(rng) => ((u128::from(rng.next_u64()) * end as u128) >> 64) as usize,
            Self::Bytes(bytes) => bytes.choose_index(end).unwrap_or(0),
        }
    }

    /// True about one time in `n`, and false when the bytes have run out.
    #[inline]
    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) + 1 == n
    }

    /// One of `items`, which must not be empty.
    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Items to draw in proportion to their weights.
#[derive(Clone, Debug)]
pub struct Weighted<T> {
    /// Each item, with the total weight up to and including it.
    items: Vec<(T, f64)>,
}

impl<T> FromIterator<(T, f64)> for Weighted<T> {
    fn from_iter<I: IntoIterator<Item = (T, f64)>>(items: I) -> Self {
        let running = items.into_iter().scan(0.0, |total, (item, weight)| {
            *total += weight;
            Some((item, *total))
        });
        Self { items: running.collect() }
    }
}

impl<T> Weighted<T> {
    pub fn draw(&self, entropy: &mut Entropy) -> Option<&T> {
        const STEPS: usize = 1 << 16;
        let point = self.items.last()?.1 * entropy.below(STEPS) as f64 / STEPS as f64;
        self.items.get(self.items.partition_point(|item| item.1 <= point)).map(|item| &item.0)
    }
}
