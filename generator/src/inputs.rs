//! Hard inputs for a kernel.

use kernels::{Columns, Format, Kernel, Operand, Scalar};

use crate::{
    Entropy,
    values::{self, Dice},
};

/// Draws `lanes` inputs.
///
/// One NaN or infinity hides most of what a kernel does, so the lanes differ in how many unusual values they get.
pub fn hard_inputs(kernel: &Kernel, lanes: usize, entropy: &mut Entropy) -> Columns {
    let scalars = kernel.input_scalars();
    let mut columns: Vec<Vec<u64>> = Vec::new();
    for (at, &scalar) in scalars.iter().enumerate() {
        let earlier: Vec<_> = columns
            .iter()
            .zip(&scalars[..at])
            .filter(|(_, other)| **other == scalar)
            .map(|(column, _)| column)
            .collect();
        let literals = literals(kernel, scalar);
        let draw = |lane: usize| {
            let (mut dice, noise) = (Dice(entropy.bits()), entropy.bits());
            let partner = match dice.roll(4) {
                0 if !literals.is_empty() => Some(dice.pick(&literals)),
                0 | 1 if !earlier.is_empty() => Some(dice.pick(&earlier)[lane]),
                _ => None,
            };
            match (scalar.format(), partner.filter(|_| dice.roll(2) == 0)) {
                (Some(format), Some(partner)) => related(format, partner, &mut dice, noise),
                (Some(format), None) => unrelated(format, lane, &mut dice, noise),
                (None, Some(partner)) => partner.wrapping_add(dice.pick(&[0, 0, 1, u64::MAX])) & scalar.mask(),
                (None, None) if scalar == Scalar::Bool => noise & 1,
                (None, None) => values::integer(scalar, &mut dice, noise),
            }
        };
        let column = (0..lanes).map(draw).collect();
        columns.push(column);
    }
    Columns::new(lanes, columns)
}

fn literals(kernel: &Kernel, scalar: Scalar) -> Vec<u64> {
    let operands = kernel.body.iter().flat_map(|instruction| &instruction.operands);
    let constants =
        operands.filter_map(|operand| if let Operand::Constant(constant) = operand { Some(constant) } else { None });
    constants
        .filter(|constant| constant.ty().scalar == scalar)
        .flat_map(|constant| constant.elements())
        .copied()
        .collect()
}

fn unrelated(format: Format, lane: usize, dice: &mut Dice, noise: u64) -> u64 {
    /// Out of 16, how many of a lane's values are special, and how many are extreme.
    const TEMPERS: [(u64, u64); 8] = [(0, 0), (14, 2), (1, 1), (0, 14), (2, 2), (0, 4), (6, 5), (1, 3)];
    let (special, extreme) = TEMPERS[lane % TEMPERS.len()];
    match dice.roll(16) {
        roll if roll < special => values::special(format, dice, noise),
        roll if roll < special + extreme => values::extreme(format, dice, noise),
        _ => values::ordinary(format, dice, noise),
    }
}

/// A float that equals `partner`, nearly cancels it, or lands their sum on or beside a tie.
fn related(format: Format, partner: u64, dice: &mut Dice, noise: u64) -> u64 {
    let (magnitude, step) = (partner & format.magnitude_mask(), format.min_subnormal());
    let exponent = (magnitude >> format.exponent_shift()) as i32 - format.bias();
    let nudge = dice.pick(&[0, 0, step, step.wrapping_neg()]);
    let base = match dice.roll(4) {
        0 | 1 => magnitude,
        2 => values::compose(format, exponent - format.fraction_bits() as i32 - 1, 0),
        _ => values::compose(format, exponent - dice.roll(4) as i32, values::fraction(format, dice, noise)),
    };
    dice.sign(format) | base.saturating_add_signed(nudge as i64).min(format.magnitude_mask())
}
