//! The ways in which one result can be wrong.

use kernels::{Columns, Constant, Format, Kernel, Operand, Scalar};
use reference::{Oracle, Place, Rules};
use strum::{EnumMessage, IntoStaticStr};

use crate::Case;

/// How a wrong element differs from the preferred one. Each variant's documentation is what a title says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "kebab-case")]
pub enum Symptom {
    /// gives the wrong NaN
    NanBits,
    /// gives a number for a NaN
    NanLost,
    /// gives a NaN for a number
    NanMade,
    /// is wrong when an operand is a NaN
    NanOperand,
    /// gives a zero of the wrong sign
    ZeroSign,
    /// is wrong where it may overflow
    Overflow,
    /// is wrong on subnormals
    Subnormal,
    /// is off by one in the last place
    Rounding,
    /// gives a wrong value
    Value,
}

impl Symptom {
    /// The symptom of each `wrong` place of a case's `outputs`.
    pub fn of_each(case: &Case, outputs: &Columns, wrong: &[Place], rules: Rules) -> Vec<Self> {
        let kernel = &case.kernel;
        let required = Oracle::new(kernel, rules).evaluate(&case.inputs);
        let elements: Vec<_> = kernel
            .result_types()
            .into_iter()
            .flat_map(|ty| (0..ty.elements()).map(move |at| (ty.scalar, at)))
            .collect();
        let symptom = |&Place { lane, column }: &Place| {
            let (scalar, element) = elements[column];
            let inputs = case.inputs.values(lane, &kernel.params);
            Self::new(scalar, required[column][lane], outputs[column][lane], float_operands(kernel, &inputs, element))
        };
        wrong.iter().map(symptom).collect()
    }

    /// The symptom of an element that came from these float `operands`.
    pub fn new(
        scalar: Scalar,
        required: u64,
        obtained: u64,
        operands: impl Iterator<Item = (Format, u64)> + Clone,
    ) -> Self {
        let meets = |is: fn(Format, u64) -> bool| operands.clone().any(|(format, bits)| is(format, bits));
        let is = |is: fn(Format, u64) -> bool| {
            [required, obtained].map(|bits| scalar.format().is_some_and(|format| is(format, bits)))
        };
        let is_tiny = |format: Format, bits| (1..=format.min_normal()).contains(&(bits & format.magnitude_mask()));
        match is(Format::is_nan) {
            [true, true] => Self::NanBits,
            [true, false] => Self::NanLost,
            [false, true] => Self::NanMade,
            _ if meets(Format::is_nan) => Self::NanOperand,
            _ if is(Format::is_zero) == [true; 2] => Self::ZeroSign,
            _ if is(Format::is_infinite).contains(&true) && !meets(Format::is_infinite) => Self::Overflow,
            _ if is(is_tiny).contains(&true) => Self::Subnormal,
            _ if are_adjacent(scalar, required, obtained) => Self::Rounding,
            _ if meets(Format::is_subnormal) => Self::Subnormal,
            _ => Self::Value,
        }
    }
}

/// Whether two floats of one sign are next to each other.
pub fn are_adjacent(scalar: Scalar, a: u64, b: u64) -> bool {
    scalar
        .format()
        .is_some_and(|format| a.abs_diff(b) == format.min_subnormal() && !format.is_nan(a) && !format.is_nan(b))
}

/// One element of each float input and literal of a kernel.
pub fn float_operands<'a>(
    kernel: &'a Kernel,
    inputs: &'a [Constant],
    element: usize,
) -> impl Iterator<Item = (Format, u64)> + Clone + 'a {
    inputs.iter().copied().chain(literals(kernel)).filter_map(move |value| {
        let elements = value.elements();
        Some((value.ty().scalar.format()?, *elements.get(element).unwrap_or(&elements[0])))
    })
}

pub fn literals(kernel: &Kernel) -> impl Iterator<Item = Constant> + Clone + '_ {
    kernel.body.iter().flat_map(|instruction| &instruction.operands).filter_map(|operand| match operand {
        Operand::Constant(constant) => Some(*constant),
        Operand::Value(_) => None,
    })
}
