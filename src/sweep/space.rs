//! Every input of one operation, cut into pieces in which each operand keeps to one class.

use std::ops::RangeInclusive;

use itertools::Itertools;
use kernels::{Columns, Scalar};
use reference::ValueClass;

/// The inputs whose operands each lie in one range. They are numbered with the last operand changing fastest.
#[derive(Clone, Debug)]
pub struct Block {
    pub classes: Vec<ValueClass>,
    ranges: Vec<RangeInclusive<u64>>,
}

impl Block {
    /// The blocks of operands of these types, which have 32 bits at most in all.
    pub fn all(operands: &[Scalar]) -> Vec<Self> {
        let choices = operands.iter().map(|&scalar| ValueClass::ranges(scalar)).multi_cartesian_product();
        let parts = choices.map(|choice| choice.into_iter().unzip());
        parts.map(|(classes, ranges)| Self { classes, ranges }).collect()
    }

    pub fn len(&self) -> u64 {
        self.ranges.iter().map(count).product()
    }

    /// Fills `inputs` with those numbered from `first` on.
    pub fn write(&self, first: u64, inputs: &mut Columns) {
        let mut period = 1;
        for (operand, range) in self.ranges.iter().enumerate().rev() {
            let (mut column, mut number) = (&mut inputs[operand][..], first);
            // Each turn writes a run that counts up, or one that stays the same.
            while !column.is_empty() {
                let place = number / period % count(range);
                let (run, step) = if period == 1 { (count(range) - place, 1) } else { (period - number % period, 0) };
                let (own, rest) = column.split_at_mut(column.len().min(run as usize));
                progression(own, range.start() + place, step);
                (column, number) = (rest, number + run);
            }
            period *= count(range);
        }
    }
}

fn count(range: &RangeInclusive<u64>) -> u64 {
    range.end() - range.start() + 1
}

fn progression(out: &mut [u64], first: u64, step: u64) {
    softfloat::vectorised(
        #[inline(always)]
        move || {
            let mut next = first;
            for out in out {
                (*out, next) = (next, next + step);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use kernels::Format;

    use super::*;

    #[test]
    fn every_input_comes_once_however_the_blocks_are_cut() {
        let operands = [Scalar::Bool, Scalar::Float(Format::E5m2), Scalar::Signed(8)];
        let mut rows = Vec::new();
        for block in Block::all(&operands) {
            for start in (0..block.len()).step_by(100) {
                let lanes = (block.len() - start).min(100) as usize;
                let mut inputs = Columns::new(lanes, vec![vec![0; lanes]; 3]);
                block.write(start, &mut inputs);
                rows.extend((0..lanes).map(|lane| inputs.row(lane)));
            }
        }
        rows.sort();
        assert!(rows.into_iter().eq([0..2, 0..256, 0..256].into_iter().multi_cartesian_product()));
    }
}
