//! Where a lowered kernel's values lie in the buffers of the calling convention.

use std::ops::Range;

use kernels::{Columns, Scalar, Type};

use crate::Lowered;

/// How one value lies in memory: in `count` columns, each holding one `word`.
#[derive(Clone, Copy)]
pub struct Slots {
    pub word: Scalar,
    pub count: u8,
}

impl Slots {
    /// A 16-bit pair shares a slot, as it shares a register. Every other element has its own.
    pub fn of(ty: Type) -> Self {
        match ty.scalar {
            scalar if scalar.bits() == 16 && ty.len.is_multiple_of(2) => Self { word: Scalar::Unsigned(32), count: ty.len / 2 },
            Scalar::Bool => Self { word: Scalar::Bool, count: ty.len },
            _ => Self { word: ty.unsigned().scalar, count: ty.len },
        }
    }
}

fn elements_per_slot(ty: Type) -> usize {
    usize::from(ty.len / Slots::of(ty).count)
}

fn column_count(types: &[Type]) -> usize {
    types.iter().map(|&ty| usize::from(Slots::of(ty).count)).sum()
}

impl Lowered {
    /// The number of columns that it reads.
    pub fn input_columns(&self) -> usize {
        column_count(&self.kernel.params)
    }

    /// The number of columns that it writes.
    pub fn output_columns(&self) -> usize {
        column_count(&self.kernel.result_types())
    }

    /// Appends its input columns to `buffer`: the `wanted` lanes of `inputs`, padded with zeros to `lanes`.
    pub fn write_inputs(&self, inputs: &Columns, wanted: Range<usize>, lanes: usize, buffer: &mut Vec<u64>) {
        let constants: Vec<_> = self.constants.iter().flat_map(|constant| constant.elements()).map(|&bits| vec![bits; lanes]).collect();
        let mut columns = inputs.columns().iter().map(|column| &column[wanted.clone()]).chain(constants.iter().map(Vec::as_slice));
        for &ty in &self.kernel.params {
            for _ in 0..Slots::of(ty).count {
                let start = buffer.len();
                buffer.resize(start + lanes, 0);
                for (column, shift) in columns.by_ref().take(elements_per_slot(ty)).zip([0, 16]) {
                    buffer[start..].iter_mut().zip(column).for_each(|(slot, bits)| *slot |= bits << shift);
                }
            }
        }
    }

    /// Its results in the first `lanes` lanes of the next of `columns`.
    pub fn read_outputs<'a>(&self, columns: &mut impl Iterator<Item = &'a [u64]>, lanes: usize) -> Columns {
        let mut elements = Vec::new();
        for ty in self.kernel.result_types() {
            for column in columns.take(Slots::of(ty).count.into()) {
                let element = |shift| column[..lanes].iter().map(|slot| slot >> shift & ty.scalar.mask()).collect();
                elements.extend([0, 16].into_iter().take(elements_per_slot(ty)).map(element));
            }
        }
        Columns::new(lanes, elements)
    }
}
