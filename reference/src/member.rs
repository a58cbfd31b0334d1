//! Sets of legal values.

use enumset::EnumSet;
use kernels::{Form, Format, Modifier, Scalar};
use smallvec::{SmallVec, smallvec};

use crate::Freedom;

/// The legal values that share their known bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The known bits, with zeros where a bit is free.
    pub bits: u64,
    /// The bits that may be anything.
    pub free: u64,
    /// Whether these are the signalling NaNs, so that the free payload is not all zeros.
    pub signalling: bool,
    /// What makes these values legal.
    pub needs: EnumSet<Freedom>,
}

/// Most sets are of one number, or of the NaNs, and a compiler with a common bug asks for millions.
pub type Members = SmallVec<[Member; 3]>;

/// All legal values, or `None` if they are poison, unknown or too many.
pub type Set = Option<Members>;

/// The set of one value.
pub fn known(bits: u64) -> Set {
    Some(smallvec![Member::known(bits)])
}

impl Member {
    pub fn known(bits: u64) -> Self {
        Self { bits, free: 0, signalling: false, needs: EnumSet::new() }
    }

    pub fn needing(self, more: impl Into<EnumSet<Freedom>>) -> Self {
        Self { needs: self.needs | more.into(), ..self }
    }

    pub fn with_bits(self, bits: u64) -> Self {
        Self { needs: self.needs, ..Self::known(bits) }
    }

    pub fn contains(self, scalar: Scalar, bits: u64) -> bool {
        let is_infinite = scalar.format().is_some_and(|format| format.is_infinite(bits));
        bits & !self.free == self.bits && !(self.signalling && is_infinite)
    }

    /// Whether one of these floats is of a class that the flags of `form` rule out.
    pub fn breaks_flags(self, form: Form, format: Format) -> bool {
        let (scalar, highest) = (Scalar::Float(format), self.bits | self.free);
        let infinity = format.infinity() | self.bits & format.sign_mask();
        form.has(Modifier::Nnan) && format.is_nan(highest)
            || form.has(Modifier::Ninf) && format.has_infinity() && self.contains(scalar, infinity)
    }
}
