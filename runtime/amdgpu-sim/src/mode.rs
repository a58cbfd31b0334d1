//! What decides a float result besides its operands: the MODE register, and the reading of the manuals.

use softfloat::{Format, Mode, Rounding, Tininess};
use targets::{Denormals, FloatMode};

use crate::table::formula::Override;

/// One way to settle everything that AMD's manuals leave open, the last bits of approximations included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading(u64);

impl Reading {
    /// The likeliest one. It rounds approximations correctly.
    pub const USUAL: Self = Self(0);

    /// The others. The first two take the same side everywhere, and the rest mix their choices.
    pub fn others() -> impl Iterator<Item = Self> {
        (1..=48).map(Self)
    }

    /// Its answer, below `count`, to the question with this number. The usual answer is 0.
    pub(crate) fn choose(self, question: u64, count: u64) -> u64 {
        if self.0 <= 2 { self.0 % count } else { mix(mix(self.0) ^ question) % count }
    }
}

/// SplitMix64's output function.
pub fn mix(seed: u64) -> u64 {
    let bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The MODE register: two bits of rounding for f32 and two for the other formats, likewise for denormals, then the
/// DX10 clamp and the IEEE mode.
#[derive(Clone, Copy)]
pub struct ModeRegister(pub u64);

impl ModeRegister {
    /// The register with these fields, in that order.
    pub fn from_fields([rounding_32, rounding, denormals_32, denormals, dx10_clamp, ieee]: [u64; 6]) -> Self {
        Self(rounding_32 | rounding << 2 | denormals_32 << 4 | denormals << 6 | dx10_clamp << 8 | ieee << 9)
    }

    pub fn dx10_clamp(self) -> bool {
        self.0 >> 8 & 1 == 1
    }

    pub fn ieee(self) -> bool {
        self.0 >> 9 & 1 == 1
    }

    pub fn under(self, change: Override, format: Format) -> Self {
        Self(match change {
            Override::Flushed => self.0 & !(0x30 << field(format)),
            Override::Unflushed => self.0 | 0xf0,
            Override::TowardZero => self.0 | 3 << field(format),
        })
    }
}

impl From<FloatMode> for ModeRegister {
    fn from(mode: FloatMode) -> Self {
        let field = |kept: Denormals| u64::from(!kept.flush_operands) | u64::from(!kept.flush_results) << 1;
        Self::from_fields([
            0,
            0,
            field(mode.single),
            field(mode.half_and_double),
            mode.dx10_clamp.into(),
            mode.ieee.into(),
        ])
    }
}

fn field(format: Format) -> u32 {
    if format == Format::F32 { 0 } else { 2 }
}

/// What is left open beside the choices in the table. Each step may answer differently.
#[derive(Clone, Copy)]
pub enum Question {
    Tininess,
    MedianOfZeros,
    ClampedZero,
    ScalingRounds,
    ErrorDirection,
    ErrorIsAtBound,
    ErrorSize,
}

#[derive(Clone, Copy)]
pub struct Environment {
    pub register: ModeRegister,
    pub reading: Reading,
    /// Tells this step of the program from the others.
    pub site: u64,
}

impl Environment {
    pub fn mode(self, format: Format) -> Mode {
        let bits = self.register.0 >> field(format);
        let rules = [Tininess::AfterRounding, Tininess::BeforeRounding, Tininess::AsStored];
        Mode {
            rounding: [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero][bits as usize & 3],
            flush_operands: bits & 0x10 == 0,
            flush_results: (bits & 0x20 == 0).then(|| rules[self.choose_here(Question::Tininess, 3) as usize]),
        }
    }

    /// The reading's answer at this step.
    pub fn choose_here(self, question: Question, count: u64) -> u64 {
        self.reading.choose((self.site + 1) << 32 | question as u64, count)
    }
}
