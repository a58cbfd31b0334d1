//! Which freedoms each language gives to each form.

use enumset::{EnumSet, enum_set};
use kernels::{Form, Format, Modifier, Op, Scalar};
use targets::VulkanFeatures;

use crate::Freedom;

/// The language that the compiler under test is given, whose specification the rules come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// PTX.
    Ptx,
    /// SPIR-V for Vulkan, with the strictest modes that these features allow.
    Vulkan(VulkanFeatures),
}

/// What counts as a legal result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// Whose specification applies.
    pub language: Language,
    /// The freedoms that the user has withdrawn.
    pub denied: EnumSet<Freedom>,
}

impl From<Language> for Rules {
    fn from(language: Language) -> Self {
        Self { language, denied: EnumSet::new() }
    }
}

impl Freedom {
    /// The freedoms by which one operation has a second definite result, which `compute` can give.
    pub(crate) const ALTERNATIVES: EnumSet<Self> = enum_set!(
        Self::MadUnfused
            | Self::MinnumSnan
            | Self::MinnumZero
            | Self::ClampZero
            | Self::VulkanFlushedCompare
            | Self::VulkanFminNan
            | Self::VulkanRoundTie
            | Self::VulkanLdexpZero
    );
}

impl Language {
    pub(crate) fn is_vulkan(self) -> bool {
        matches!(self, Self::Vulkan(_))
    }

    /// Whether the form's result has only an error bound.
    pub(crate) fn is_estimate(self, form: Form) -> bool {
        let inexact_on_vulkan = matches!(form.op, Op::Div | Op::Rcp | Op::Sqrt | Op::Fma | Op::Mad);
        form.has(Modifier::Approx | Modifier::Full)
            || form.has(Modifier::Native) && (form.op.is_transcendental() || self.is_vulkan() && inexact_on_vulkan)
    }

    /// Whether what depends on the form's result is often or always unjudged.
    pub fn clouds_its_uses(self, form: Form) -> bool {
        self.is_estimate(form) || crate::compute::can_be_undefined(form, self)
    }

    /// Whether the instruction is taken to meet no NaN and no infinity, and to ignore the sign of a zero.
    pub(crate) fn has_fast_math(self, form: Form) -> bool {
        let Self::Vulkan(features) = self else { return false };
        let covered = is_plain_vulkan_arithmetic(form) || matches!(form.op, Op::Div | Op::Rcp);
        form.is_arithmetic() && form.has(Modifier::LOOSE) && !covered && !features.float_controls2
    }
}

/// Whether the form's instruction is on the lists of both `SignedZeroInfNanPreserve` and `DenormPreserve`.
fn is_plain_vulkan_arithmetic(form: Form) -> bool {
    match form.op {
        Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Canonicalize | Op::Cmp(_) => true,
        Op::Cvt => form.ty.scalar.is_float() && form.source.scalar.is_float(),
        _ => false,
    }
}

impl Rules {
    /// The freedoms that apply to a form.
    pub fn freedoms(&self, form: Form) -> EnumSet<Freedom> {
        use Freedom::*;
        if !form.is_arithmetic() {
            return EnumSet::new();
        }
        let native = form.has(Modifier::Native);
        let vulkan_native = native && self.language.is_vulkan();
        let minnum = matches!(form.op, Op::MinNum | Op::MaxNum);
        let makes_nan = form.ty.scalar.is_float();
        let estimate = self.language.is_estimate(form);
        let applies = |freedom: &Freedom| match freedom {
            NanBits => makes_nan,
            SnanPasses => makes_nan && form.op != Op::Canonicalize,
            CanonicalizeFolded => native && form.op == Op::Canonicalize,
            FtzTininess => form.has(Modifier::FtzOut),
            MadUnfused => form.op == Op::Mad && !native,
            MinnumSnan | MinnumZero => minnum && !native,
            ClampZero => makes_nan && form.has(Modifier::Sat | Modifier::Relu),
            ApproxBound => estimate,
            VulkanFlush => !self.optional_flushing(form).is_empty(),
            VulkanFlushedCompare => {
                form.op.is_min_max() && !form.has(Modifier::FtzIn) && !self.optional_flushing(form).is_empty()
            }
            VulkanZeroSign => self.language.has_fast_math(form),
            VulkanFminNan => vulkan_native && minnum,
            VulkanRoundTie => vulkan_native && form.op == Op::Round,
            VulkanLdexpZero => vulkan_native && form.op == Op::Ldexp,
        };
        (!self.denied).iter().filter(applies).collect()
    }

    /// The halves of `.ftz` that the target may add of its own accord.
    pub(crate) fn optional_flushing(&self, form: Form) -> EnumSet<Modifier> {
        let Language::Vulkan(features) = self.language else { return EnumSet::new() };
        let is_exact_canonicalize = form.op == Op::Canonicalize && !form.has(Modifier::Native);
        if self.denied.contains(Freedom::VulkanFlush) || !form.is_arithmetic() || is_exact_canonicalize {
            return EnumSet::new();
        }
        let mode_applies = !form.has(Modifier::LOOSE)
            || is_plain_vulkan_arithmetic(form)
            || form.op.is_min_max()
            || matches!(form.op, Op::Abs | Op::Fma | Op::Mad);
        // A format that Vulkan lacks is computed in the one that shares its exponent range.
        let may_flush = |scalar: Scalar| match scalar.format() {
            None | Some(Format::E4m3) => false,
            Some(Format::F16 | Format::E5m2) => !(mode_applies && features.f16.preserve_subnormals),
            Some(Format::F32 | Format::Bf16 | Format::Tf32) => !(mode_applies && features.f32.preserve_subnormals),
            Some(Format::F64) => !(mode_applies && features.f64.preserve_subnormals),
        };
        let halves = [(form.source, Modifier::FtzIn), (form.ty, Modifier::FtzOut)];
        let wanted: EnumSet<_> =
            halves.into_iter().filter(|(ty, _)| may_flush(ty.scalar)).map(|(_, half)| half).collect();
        form.with(wanted).modifiers & wanted
    }
}
