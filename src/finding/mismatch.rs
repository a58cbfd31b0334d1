//! One wrong result, and the way in which it is wrong.

use std::fmt;

use itertools::Itertools;
use kernels::{
    Columns, Constant, Kernel,
    text::{Expectation, Glossed, Position, Test},
};
use reference::{Oracle, Place, Rules};

use crate::{
    Case,
    triage::{Symptom, agree, float_operands},
};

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

    /// Its output column.
    pub(crate) fn column(&self) -> usize {
        self.required[..self.wrong.0].iter().map(|result| result.ty().elements()).sum::<usize>() + self.wrong.1
    }

    pub(crate) fn symptom(&self) -> Symptom {
        let [required, obtained] = self.elements();
        let operands = float_operands(&self.kernel, &self.inputs, self.wrong.1);
        Symptom::new(required.ty().scalar, required.elements()[0], obtained.elements()[0], operands)
    }

    pub(crate) fn has_special_operand(&self) -> bool {
        float_operands(&self.kernel, &self.inputs, self.wrong.1).any(|(format, bits)| !format.is_finite(bits))
    }

    /// Whether both got the same wrong element, but for the bits of a NaN.
    pub(crate) fn is_obtained_alike(&self, other: &Self) -> bool {
        are_alike(self.elements()[1], other.elements()[1])
    }

    /// The same, of the required element.
    pub(crate) fn is_required_alike(&self, other: &Self) -> bool {
        are_alike(self.elements()[0], other.elements()[0])
    }

    /// The kernel with a run line that expects the required results.
    pub fn test(&self) -> Test {
        let expectation =
            Expectation { lane: 0, position: Position::default(), results: self.required.clone(), any_nan: Vec::new() };
        Test { kernel: self.kernel.clone(), inputs: Columns::single(&self.inputs), expectations: vec![expectation] }
    }
}

fn are_alike(a: Constant, b: Constant) -> bool {
    agree(a.ty().scalar, a.elements()[0], b.elements()[0])
}

/// Prints the input and the wrong result, a line each.
impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let both = |value: Constant| Glossed(value).to_string();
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
