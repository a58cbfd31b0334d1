//! Cheap random choices, for the thousands of values that follow from one choice of an [`Entropy`](crate::Entropy).

use kernels::Format;

/// A random sequence that takes one multiplication a number.
#[derive(Clone, Debug)]
pub struct Dice(pub u64);

impl Dice {
    /// 64 bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xd1b5_4a32_d192_ed03);
        product as u64 ^ (product >> 64) as u64
    }

    /// A number below `end`, or 0 if there is none.
    #[inline]
    pub fn roll(&mut self, end: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(end)) >> 64) as u64
    }

    /// A number from `low` to `high`, or `low` if there is none.
    #[inline]
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.roll((high - low + 1).max(0) as u64) as i32
    }

    /// A number of at most `width` bits, each width as likely as the next.
    #[inline]
    pub fn up_to_bits(&mut self, width: i32) -> u64 {
        self.bits() >> 1 >> (63 - self.between(0, width.min(63)))
    }

    #[inline]
    pub fn one_in(&mut self, n: u64) -> bool {
        self.roll(n) == 0
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.roll(items.len() as u64) as usize]
    }

    /// The sign bit of `format`, or not.
    #[inline]
    pub fn sign(&mut self, format: Format) -> u64 {
        self.roll(2) * format.sign_mask()
    }
}
