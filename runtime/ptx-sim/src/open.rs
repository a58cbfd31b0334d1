//! The points that the manual leaves open, and the simulator's other choices there.

use std::fmt;

/// A kind of result that the manual does not fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Point {
    /// What `neg` and `abs` do to a NaN.
    SignOfNan,
    /// The sign and payload of a NaN result.
    NanBits,
    /// Whether a `mul` and an `add` or `sub`, neither with a rounding modifier, round once or twice.
    Contraction,
    /// Which results count as subnormal under `.ftz`.
    Tininess,
    /// The last bits of `.approx` and `.full`.
    Estimate,
    /// What `.sat` and `.relu` do to -0.
    ClampedZero,
    /// What was never written, and integer division by zero.
    Undefined,
}

/// One departure from the simulator's usual choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::VariantArray)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum Choice {
    SignBitOnly,
    PositiveNan,
    NegativeNan,
    FirstNan,
    LastNan,
    Unfused,
    SecondProductFused,
    TinyBeforeRounding,
    TinyAsStored,
    EstimateNearest,
    EstimateUp,
    EstimateDown,
    NegativeZeroKept,
    UndefinedZeros,
    UndefinedOnes,
}

impl Choice {
    /// Every choice, with those of a point together.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The point that this settles.
    pub fn point(self) -> Point {
        self.definition().0
    }

    fn definition(self) -> (Point, &'static str) {
        match self {
            Self::SignBitOnly => (Point::SignOfNan, "only the sign bit changes"),
            Self::PositiveNan => (Point::NanBits, "it is the positive quiet NaN with no payload"),
            Self::NegativeNan => (Point::NanBits, "it is the negative quiet NaN with no payload"),
            Self::FirstNan => (Point::NanBits, "it is the first NaN operand, quieted"),
            Self::LastNan => (Point::NanBits, "it is the last NaN operand, quieted"),
            Self::Unfused => (Point::Contraction, "they are never fused"),
            Self::SecondProductFused => (Point::Contraction, "of two products, the second is fused"),
            Self::TinyBeforeRounding => (Point::Tininess, "the exact result decides"),
            Self::TinyAsStored => (Point::Tininess, "the IEEE 754 result decides"),
            Self::EstimateNearest => (Point::Estimate, "it is rounded to nearest"),
            Self::EstimateUp => (Point::Estimate, "it is rounded up"),
            Self::EstimateDown => (Point::Estimate, "it is rounded down"),
            Self::NegativeZeroKept => (Point::ClampedZero, "it stays -0"),
            Self::UndefinedZeros => (Point::Undefined, "it is all zeros"),
            Self::UndefinedOnes => (Point::Undefined, "it is all ones"),
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.definition().1)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SignOfNan => "what `neg` and `abs` do to a NaN",
            Self::NanBits => "the sign and payload of a NaN result",
            Self::Contraction => "the fusing of `mul` and `add` that have no rounding modifier",
            Self::Tininess => "which results count as subnormal under `.ftz`",
            Self::Estimate => "the value of an `.approx` or `.full` result",
            Self::ClampedZero => "what `.sat` and `.relu` do to -0",
            Self::Undefined => "a value that was never written, or an integer divided by zero",
        })
    }
}

/// The bits of an undefined value. Usually they are no likely answer, so that code which depends on them shows it.
pub(crate) fn undefined(choice: Option<Choice>) -> u64 {
    match choice {
        Some(Choice::UndefinedZeros) => 0,
        Some(Choice::UndefinedOnes) => u64::MAX,
        _ => 0xa5a5_a5a5_a5a5_a5a5,
    }
}
