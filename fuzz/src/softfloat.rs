//! The softfloat, under every instruction set, against its peers.

use std::{fmt, sync::LazyLock};

use arbitrary::{Arbitrary, Unstructured};
use peers::{Call, Cases, Columns, Peer, calls};

/// Enough to fill the widest vector loop and leave a tail.
const ROWS: usize = 41;

/// A call and its operands.
pub struct Input {
    call: Call,
    operands: Columns,
}

/// The operands start as hard ones, from a seed. The remaining bytes flip their bits.
impl<'a> Arbitrary<'a> for Input {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        static CALLS: LazyLock<Vec<Call>> = LazyLock::new(calls::all);
        let call = *bytes.choose(&CALLS)?;
        let mut operands = Cases::new(bytes.arbitrary::<u32>()?.into()).hard(call, ROWS);
        for row in 0..ROWS {
            for (column, width) in operands.iter_mut().zip(calls::operand_bits(call)) {
                column[row] ^= bytes.int_in_range(0..=u64::MAX >> (64 - width))?;
            }
        }
        Ok(Self { call, operands })
    }
}

impl Input {
    /// Makes the call in every implementation that has it.
    ///
    /// # Panics
    ///
    /// If any bit differs.
    pub fn check(self) {
        for peer in [Peer::Apfloat, Peer::Berkeley, Peer::Host] {
            peer.check(self.call, &self.operands).unwrap_or_else(|difference| panic!("{difference}"));
        }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {:x?}", self.call, self.operands)
    }
}
