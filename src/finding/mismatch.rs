//! One wrong result, and the way in which it is wrong.

use std::fmt;

use itertools::Itertools;
use kernels::{
    Columns, Constant, Kernel, Scalar,
    text::{Bits, Expectation, Position, Readable, Test},
};
use reference::{Oracle, Place, Rules};
use strum::Display;

use crate::Case;

/// An input on which a result is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The kernel.
    pub kernel: Kernel,
    /// The input.
    pub inputs: Vec<Constant>,
    /// The reference's preferred results.
    pub required: Vec<Constant>,
    /// The device's results.
    pub obtained: Vec<Constant>,
    /// The wrong result, and its wrong element.
    pub(crate) wrong: (usize, usize),
}

/// How a result differs from the required one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Symptom {
    ZeroSign,
    NanBits,
    NanLost,
    NanMade,
    Value,
}

impl Mismatch {
    /// The mismatch at one place of a case's outputs.
    pub fn new(case: &Case, outputs: &Columns, place: Place, rules: Rules) -> Self {
        let (kernel, types) = (case.kernel.clone(), case.kernel.result_types());
        let lane = case.inputs.gather(place.lane..place.lane + 1);
        let required = Oracle::new(&kernel, rules).evaluate(&lane).values(0, &types);
        let mut elements =
            types.iter().enumerate().flat_map(|(result, ty)| (0..ty.elements()).map(move |element| (result, element)));
        let wrong = elements.nth(place.column).unwrap_or_default();
        Self {
            inputs: lane.values(0, &kernel.params),
            kernel,
            required,
            obtained: outputs.values(place.lane, &types),
            wrong,
        }
    }

    /// The required and the obtained value of the wrong element.
    pub(crate) fn elements(&self) -> [Constant; 2] {
        let (result, element) = self.wrong;
        [self.required[result], self.obtained[result]]
            .map(|value| Constant::splat(value.ty().scalar, value.elements()[element]))
    }

    pub(crate) fn symptom(&self) -> Symptom {
        let elements = self.elements();
        let (Scalar::Float(format), [required, obtained]) =
            (elements[0].ty().scalar, elements.map(|value| value.elements()[0]))
        else {
            return Symptom::Value;
        };
        match (format.is_nan(required), format.is_nan(obtained)) {
            (true, true) => Symptom::NanBits,
            (true, false) => Symptom::NanLost,
            (false, true) => Symptom::NanMade,
            _ if format.is_zero(required | obtained) => Symptom::ZeroSign,
            _ => Symptom::Value,
        }
    }

    /// The kernel with a run line that expects the required results.
    pub fn test(&self) -> Test {
        let expectation =
            Expectation { lane: 0, position: Position::default(), results: self.required.clone(), any_nan: Vec::new() };
        Test { kernel: self.kernel.clone(), inputs: Columns::single(&self.inputs), expectations: vec![expectation] }
    }
}

/// Prints the input and the wrong result, a line each.
impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let both = |value: Constant| format!("{} ({})", Bits(value), Readable(value));
        let name = |value| self.kernel.name_of(value);
        let inputs = self
            .inputs
            .iter()
            .enumerate()
            .map(|(at, &input)| format!("{} = {}", name(kernels::Value(at)), both(input)));
        let (result, _) = self.wrong;
        writeln!(f, "input:    {}", inputs.format(", "))?;
        writeln!(f, "required: {} = {}", name(self.kernel.results[result]), both(self.required[result]))?;
        writeln!(f, "obtained: {} = {}", name(self.kernel.results[result]), both(self.obtained[result]))
    }
}
