//! Every input of one operation, cut into pieces in which each operand keeps to one class.

use std::ops::Range;

use itertools::Itertools;
use kernels::{Columns, Scalar};
use reference::ValueClass;

/// How many values of each operand a lane holds. It computes every combination of them.
pub type Spread = &'static [u64];

/// The spread of most inputs of an operation, and that of those left over.
///
/// Making, moving and loading operands costs more than computing with them, so many results share each one.
pub fn spreads(operands: usize) -> [Spread; 2] {
    let wide: Spread = match operands {
        1 => &[8],
        2 => &[4, 8],
        _ => &[1, 4, 8],
    };
    [wide, &[1; 3][..wide.len()]]
}

/// The inputs whose operands each lie in one range. From lane to lane, the last operand changes fastest.
#[derive(Clone, Debug)]
pub struct Block {
    pub classes: Vec<ValueClass>,
    pub spread: Spread,
    /// Each holds a multiple of its spread.
    ranges: Vec<Range<u64>>,
}

impl Block {
    /// The blocks of up to three operands of these types, which have 32 bits at most in all.
    pub fn all(operands: &[Scalar]) -> Vec<Self> {
        let [wide, narrow] = spreads(operands.len());
        let mut blocks = Vec::new();
        for choice in operands.iter().map(|&scalar| ValueClass::ranges(scalar)).multi_cartesian_product() {
            let (classes, ranges) =
                choice.into_iter().map(|(class, range)| (class, *range.start()..range.end() + 1)).unzip();
            let mut bulk = Self { classes, spread: wide, ranges };
            for (operand, values) in wide.iter().enumerate() {
                let cut = bulk.ranges[operand].end - count(&bulk.ranges[operand]) % values;
                let mut rest = Self { spread: narrow, ..bulk.clone() };
                (bulk.ranges[operand].end, rest.ranges[operand].start) = (cut, cut);
                blocks.push(rest);
            }
            blocks.push(bulk);
        }
        blocks.retain(|block| block.inputs() > 0);
        blocks
    }

    pub fn inputs(&self) -> u64 {
        self.ranges.iter().map(count).product()
    }

    pub fn lanes(&self) -> u64 {
        self.inputs() / self.spread.iter().product::<u64>()
    }

    /// Fills `inputs`, which has a column for each value of the spread, with the lanes from `first` on.
    pub fn write(&self, first: u64, inputs: &mut Columns) {
        let (mut period, mut columns) = (self.lanes(), 0..);
        for (range, &values) in self.ranges.iter().zip(self.spread) {
            let share = count(range) / values;
            period /= share;
            for (least, column) in range.clone().step_by(share as usize).zip(&mut columns) {
                let (mut column, mut lane) = (&mut inputs[column][..], first);
                // Each turn writes a run that counts up, or one that stays the same.
                while !column.is_empty() {
                    let place = lane / period % share;
                    let (run, step) = if period == 1 { (share - place, 1) } else { (period - lane % period, 0) };
                    let (own, rest) = column.split_at_mut(column.len().min(run as usize));
                    progression(own, least + place, step);
                    (column, lane) = (rest, lane + run);
                }
            }
        }
    }
}

fn count(range: &Range<u64>) -> u64 {
    range.end - range.start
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
            for start in (0..block.lanes()).step_by(100) {
                let lanes = (block.lanes() - start).min(100) as usize;
                let mut inputs = Columns::new(lanes, vec![vec![0; lanes]; block.spread.iter().sum::<u64>() as usize]);
                block.write(start, &mut inputs);
                for mut row in (0..lanes).map(|lane| inputs.row(lane).into_iter()) {
                    let choices = block.spread.iter().map(|&values| row.by_ref().take(values as usize).collect_vec());
                    rows.extend(choices.multi_cartesian_product());
                }
            }
        }
        rows.sort();
        assert!(rows.into_iter().eq([0..2, 0..256, 0..256].into_iter().multi_cartesian_product()));
    }
}
