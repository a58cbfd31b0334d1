//! How an operation rounds and flushes.

/// An IEEE 754 rounding direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rounding {
    /// To nearest, ties to even.
    #[default]
    NearestEven,
    /// Toward zero.
    TowardZero,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
}

impl Rounding {
    /// Every direction.
    pub const ALL: [Self; 4] = [Self::NearestEven, Self::TowardZero, Self::Down, Self::Up];
}

/// When a result counts as subnormal, and so is flushed. The three differ only just under the smallest normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tininess {
    /// The exact result is below the smallest normal.
    BeforeRounding,
    /// The result, rounded to full precision with an unbounded exponent, is below the smallest normal.
    AfterRounding,
    /// The IEEE result is subnormal.
    AsStored,
}

impl Tininess {
    /// Every rule.
    pub const ALL: [Self; 3] = [Self::BeforeRounding, Self::AfterRounding, Self::AsStored];
}

/// What a conversion does with a value beyond the largest finite one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    /// As IEEE 754 says. A format with no infinity gives NaN in its place.
    Ieee,
    /// The largest finite value of the same sign, for an infinity too: PTX's `.satfinite`.
    Saturate,
}

/// The environment of one operation. The default is plain IEEE 754.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mode {
    /// The rounding direction.
    pub rounding: Rounding,
    /// Whether subnormal operands are read as zeros of their sign.
    pub flush_operands: bool,
    /// Whether, and by which test, tiny results become zeros of their sign.
    pub flush_results: Option<Tininess>,
}

impl From<Rounding> for Mode {
    fn from(rounding: Rounding) -> Self {
        Self { rounding, ..Self::default() }
    }
}
