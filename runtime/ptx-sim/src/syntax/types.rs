//! The types of instructions and registers.

use softfloat::{Format, Integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    /// Two integers of 16 bits.
    IntegerPair {
        signed: bool,
    },
    Float(Format),
}

/// A kind and a width. A float type that is twice as wide as its format is a packed pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    kind: Kind,
    bits: u8,
}

impl Type {
    pub const PRED: Self = Self::new(Kind::Predicate, 1);
    pub const B32: Self = Self::new(Kind::Bits, 32);
    pub const U32: Self = Self::new(Kind::Unsigned, 32);
    pub const U64: Self = Self::new(Kind::Unsigned, 64);
    pub const S32: Self = Self::new(Kind::Signed, 32);
    pub const F16: Self = Self::float(Format::F16, 1);
    pub const F16X2: Self = Self::float(Format::F16, 2);
    pub const BF16: Self = Self::float(Format::Bf16, 1);
    pub const BF16X2: Self = Self::float(Format::Bf16, 2);
    pub const F32: Self = Self::float(Format::F32, 1);
    pub const F32X2: Self = Self::float(Format::F32, 2);
    pub const F64: Self = Self::float(Format::F64, 1);
    pub const TF32: Self = Self::float(Format::Tf32, 1);
    pub const E4M3X2: Self = Self::float(Format::E4m3, 2);
    pub const E5M2X2: Self = Self::float(Format::E5m2, 2);

    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits: bits as u8 }
    }

    const fn float(format: Format, lanes: u32) -> Self {
        Self::new(Kind::Float(format), lanes * format.bits())
    }

    pub fn kind(self) -> Kind {
        self.kind
    }

    pub fn bits(self) -> u32 {
        self.bits.into()
    }

    /// The format of each lane of a float type.
    pub fn format(self) -> Option<Format> {
        match self.kind {
            Kind::Float(format) => Some(format),
            _ => None,
        }
    }

    /// Whether this is f16, bf16 or a pair of either.
    pub fn is_half(self) -> bool {
        matches!(self.format(), Some(Format::F16 | Format::Bf16))
    }

    pub fn is_packed(self) -> bool {
        matches!(self.kind, Kind::IntegerPair { .. }) || self.format().is_some_and(|format| format.bits() < self.bits())
    }

    /// Whether this is a signed or unsigned type, as opposed to untyped bits.
    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    /// Whether this is a bit or integer type, `.f32` or `.f64`: the types that loads and stores take.
    pub fn is_storable(self) -> bool {
        self.kind == Kind::Bits || self.is_integer() || matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is a storable type of at least 16 bits: the types that moves and selections take.
    pub fn is_basic(self) -> bool {
        self.is_storable() && self.bits >= 16
    }

    /// The integer in each lane, which is signed only if the type is.
    pub fn integer(self) -> Integer {
        match self.kind {
            Kind::IntegerPair { signed } => Integer { bits: 16, signed },
            kind => Integer { bits: self.bits(), signed: kind == Kind::Signed },
        }
    }
}

/// Gives each type its name, without the dot.
macro_rules! names {
    ($($name:literal => $ty:expr,)*) => {
        impl Type {
            pub const ALL: &[Self] = &[$($ty),*];

            pub fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some($ty),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                Self::ALL.iter().zip([$($name),*]).find(|(ty, _)| **ty == self).map_or("", |(_, name)| name)
            }
        }
    };
}

names! {
    "pred" => Self::PRED,
    "f32" => Self::F32,
    "f64" => Self::F64,
    "f16" => Self::F16,
    "f16x2" => Self::F16X2,
    "bf16" => Self::BF16,
    "bf16x2" => Self::BF16X2,
    "f32x2" => Self::F32X2,
    "tf32" => Self::TF32,
    "e4m3x2" => Self::E4M3X2,
    "e5m2x2" => Self::E5M2X2,
    "b8" => Self::new(Kind::Bits, 8),
    "b16" => Self::new(Kind::Bits, 16),
    "b32" => Self::new(Kind::Bits, 32),
    "b64" => Self::new(Kind::Bits, 64),
    "u8" => Self::new(Kind::Unsigned, 8),
    "u16" => Self::new(Kind::Unsigned, 16),
    "u32" => Self::new(Kind::Unsigned, 32),
    "u64" => Self::new(Kind::Unsigned, 64),
    "s8" => Self::new(Kind::Signed, 8),
    "s16" => Self::new(Kind::Signed, 16),
    "s32" => Self::new(Kind::Signed, 32),
    "s64" => Self::new(Kind::Signed, 64),
    "u16x2" => Self::new(Kind::IntegerPair { signed: false }, 32),
    "s16x2" => Self::new(Kind::IntegerPair { signed: true }, 32),
}
