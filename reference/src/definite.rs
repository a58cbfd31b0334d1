//! Telling cheaply that an instruction has one legal result, so that the exact judge need not work out its set.
//!
//! A compiler with a common bug sends many lanes to that judge, and in most of them no freedom comes into play.

use enumset::{EnumSet, enum_set};
use kernels::{Form, Modifier, Scalar};

use crate::{Freedom, Rules, poison::can_be_undefined};

/// The freedoms that touch only a NaN result.
const OF_NANS: EnumSet<Freedom> = enum_set!(Freedom::NanBits | Freedom::SnanPasses | Freedom::CanonicalizeFolded);

/// Those that need an operand or result which is a NaN, or no greater than the smallest normal.
const OF_EXTREMES: EnumSet<Freedom> = enum_set!(
    OF_NANS
        | Freedom::FtzTininess
        | Freedom::MinnumSnan
        | Freedom::MinnumZero
        | Freedom::Nsz
        | Freedom::LlvmKeptSubnormal
        | Freedom::LlvmIdentity
        | Freedom::VulkanFlush
        | Freedom::VulkanFlushedCompare
);

/// When a form has one legal result, given that each operand has one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definite {
    Always,
    UnlessNan,
    UnlessExtreme,
    NotKnown,
}

impl Definite {
    pub fn of(form: Form, rules: &Rules) -> Self {
        let is_loose = form.has(Modifier::FLAGS - Modifier::Nsz)
            || rules.language.is_estimate(form)
            || can_be_undefined(form, rules.language);
        match rules.freedoms(form) {
            _ if is_loose => Self::NotKnown,
            freedoms if freedoms.is_empty() => Self::Always,
            freedoms if freedoms.is_subset(OF_NANS) => Self::UnlessNan,
            freedoms if freedoms.is_subset(OF_EXTREMES) => Self::UnlessExtreme,
            _ => Self::NotKnown,
        }
    }

    /// Whether the preferred `result` of these `operands` is the only legal one.
    pub fn holds(self, result: (Scalar, u64), mut operands: impl Iterator<Item = (Scalar, u64)>) -> bool {
        let is_nan = |(scalar, bits): (Scalar, u64)| scalar.format().is_some_and(|format| format.is_nan(bits));
        let is_extreme = |(scalar, bits): (Scalar, u64)| {
            scalar
                .format()
                .is_some_and(|format| format.is_nan(bits) || bits & format.magnitude_mask() <= format.min_normal())
        };
        match self {
            Self::Always => true,
            Self::UnlessNan => !is_nan(result),
            Self::UnlessExtreme => !is_extreme(result) && !operands.any(is_extreme),
            Self::NotKnown => false,
        }
    }
}
