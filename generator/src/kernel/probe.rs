//! A kernel is run on a few ordinary inputs while it is drawn, to see which instructions would hide the others.

use kernels::{Constant, Form, Op, Scalar};

use crate::{
    dice::Dice,
    palette::{Palette, Temper},
    strip::{self, STRIP, Strip},
};

/// What the first element of a value comes to on ordinary inputs.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    scalar: Scalar,
    strip: Strip,
}

impl Probe {
    /// Half of the lanes are positive throughout, so that a square root has something to work on.
    pub fn of_param(scalar: Scalar, number: usize) -> Self {
        let (palette, dice) = (Palette::of(scalar), &mut Dice(number as u64));
        let strip = std::array::from_fn(|lane| palette.draw([Temper::POSITIVE, Temper::ORDINARY][lane % 2], dice));
        Self { scalar, strip }
    }

    pub fn of_literal(constant: &Constant) -> Self {
        Self { scalar: constant.ty().scalar, strip: [constant.elements()[0]; STRIP] }
    }

    pub fn of_instruction(form: Form, operands: &[Self]) -> Self {
        let scalar = form.ty.scalar;
        match form.op {
            Op::Pack | Op::Extract(_) => operands.iter().copied().max_by_key(Self::variety).unwrap_or(operands[0]),
            _ if !form.is_elementwise() => Self::of_param(scalar, 0),
            _ => Self { scalar, strip: strip::apply(form.with_len(1), operands.iter().map(|probe| &probe.strip)) },
        }
    }

    /// Whether it is NaN or infinite so often that what reads it would be too.
    pub fn is_drowned(&self) -> bool {
        let count = |format: kernels::Format| self.strip.iter().filter(|&&bits| !format.is_finite(bits)).count();
        self.scalar.format().is_some_and(|format| count(format) > STRIP * 3 / 8)
    }

    /// Whether it is all but constant, as `x * 0` and `x - x` are. A test, or what follows from one, may have few values.
    pub fn has_collapsed(&self, operands: &[Self]) -> bool {
        let follows_test = operands.iter().chain([self]).any(|probe| probe.scalar == Scalar::Bool);
        !follows_test && self.variety() <= 2 && operands.iter().any(|operand| operand.variety() > 2)
    }

    /// The number of different values.
    fn variety(&self) -> usize {
        (0..STRIP).filter(|&lane| !self.strip[..lane].contains(&self.strip[lane])).count()
    }
}
