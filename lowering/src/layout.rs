//! Where a lowered kernel's values lie in the buffers of the calling convention.
//!
//! A software driver takes as long to compile one load or store as several float instructions. So every value is cut
//! into words, and two words of up to 32 bits share a slot.

use std::ops::Range;

use kernels::{Columns, Scalar, Type};
use softfloat::vectorised;

use crate::Lowered;

/// The words that a value is cut into: a 16-bit pair is one, as it is in a register, and so is every other element.
pub fn words(ty: Type) -> Type {
    match ty.scalar {
        scalar if scalar.bits() == 16 && ty.len.is_multiple_of(2) => Scalar::Unsigned(32).times(ty.len / 2),
        Scalar::Bool => ty,
        _ => ty.unsigned(),
    }
}

/// Where one word lies.
#[derive(Clone, Copy)]
pub struct Place {
    pub word: Scalar,
    /// The column, counted from the kernel's first.
    pub column: usize,
    /// 0, or 1 for the high half of the slot.
    pub half: usize,
}

impl Place {
    /// Its column, and its first byte in the slot.
    pub fn slot(&self) -> (usize, usize) {
        (self.column, 4 * self.half)
    }
}

/// Where one element lies.
#[derive(Clone, Copy)]
pub struct Element {
    pub scalar: Scalar,
    pub column: usize,
    /// Its lowest bit in the slot.
    pub shift: usize,
}

impl Element {
    /// Its column, and its first byte in the slot.
    pub fn slot(&self) -> (usize, usize) {
        (self.column, self.shift / 8)
    }
}

/// The place of each word of some values, in order.
pub fn places(types: &[Type]) -> Vec<Place> {
    let (mut columns, mut half_full) = (0.., None);
    let place = |word: Scalar| match half_full.take_if(|_| word.bits() <= 32) {
        Some(column) => Place { word, column, half: 1 },
        None => {
            let column = columns.next().unwrap_or_default();
            half_full = half_full.or((word.bits() <= 32).then_some(column));
            Place { word, column, half: 0 }
        }
    };
    types
        .iter()
        .map(|&ty| words(ty))
        .flat_map(|words| std::iter::repeat_n(words.scalar, words.elements()))
        .map(place)
        .collect()
}

pub fn column_count(places: &[Place]) -> usize {
    places.iter().filter(|place| place.half == 0).count()
}

/// The place of each element of some values, in order.
pub fn elements(types: &[Type]) -> Vec<Element> {
    let mut places = places(types).into_iter();
    let mut elements = Vec::new();
    for &ty in types {
        let count = words(ty).elements();
        for place in places.by_ref().take(count) {
            let element = |at| Element { scalar: ty.scalar, column: place.column, shift: 32 * place.half + 16 * at };
            elements.extend((0..ty.elements() / count).map(element));
        }
    }
    elements
}

impl Lowered {
    fn constant_columns(&self, lanes: usize) -> impl Iterator<Item = Vec<u64>> {
        self.constants.iter().flat_map(|constant| constant.elements()).map(move |&bits| vec![bits; lanes])
    }

    /// Its inputs: those of the original kernel, and its loaded constants.
    pub fn inputs(&self, original: &Columns) -> Columns {
        let constants = self.constant_columns(original.lanes());
        Columns::new(original.lanes(), original.columns().iter().cloned().chain(constants).collect())
    }

    /// The number of columns that it reads.
    pub fn input_columns(&self) -> usize {
        column_count(&places(&self.kernel.params))
    }

    /// The number of columns that it writes.
    pub fn output_columns(&self) -> usize {
        column_count(&places(&self.kernel.result_types()))
    }

    /// The column, counted from its first, and the lowest bit of one element of its results.
    pub fn output_place(&self, element: usize) -> Option<(usize, usize)> {
        elements(&self.kernel.result_types()).get(element).map(|element| (element.column, element.shift))
    }

    /// Appends its input columns to `buffer`: the `wanted` lanes of `inputs`, padded with zeros to `lanes`.
    pub fn write_inputs(&self, inputs: &Columns, wanted: Range<usize>, lanes: usize, buffer: &mut Vec<u64>) {
        let constants: Vec<_> = self.constant_columns(lanes).collect();
        let columns =
            inputs.columns().iter().map(|column| &column[wanted.clone()]).chain(constants.iter().map(Vec::as_slice));
        let start = buffer.len();
        for (bits, Element { column, shift, .. }) in columns.zip(elements(&self.kernel.params)) {
            let first = start + column * lanes;
            // A column's first element is its lowest.
            if first == buffer.len() {
                buffer.extend_from_slice(bits);
                buffer.resize(first + lanes, 0);
            } else {
                let slots = &mut buffer[first..first + bits.len()];
                vectorised(
                    #[inline(always)]
                    move || (0..slots.len()).for_each(|at| slots[at] |= bits[at] << shift),
                );
            }
        }
    }

    /// Its results in the first `lanes` lanes of the next of `columns`.
    pub fn read_outputs<'a>(&self, columns: &mut impl Iterator<Item = &'a [u64]>, lanes: usize) -> Columns {
        let elements = elements(&self.kernel.result_types());
        let own: Vec<_> = columns.take(elements.iter().map(|element| element.column + 1).max().unwrap_or(0)).collect();
        let read = |&Element { scalar, column, shift }: &Element| {
            let (mask, mut bits) = (scalar.mask(), own[column][..lanes].to_vec());
            let slots = &mut bits[..];
            vectorised(
                #[inline(always)]
                move || slots.iter_mut().for_each(|slot| *slot = *slot >> shift & mask),
            );
            bits
        };
        Columns::new(lanes, elements.iter().map(read).collect())
    }
}
