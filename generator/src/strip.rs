//! A few lanes of one value: the unit in which inputs are drawn and solved for.

use std::array;

use arrayvec::ArrayVec;
use kernels::Form;

use crate::{
    dice::Dice,
    palette::{Palette, Temper},
};

/// Enough lanes to fill the host's vectors, and few enough that each instruction of a kernel gets a strip of its own.
pub const STRIP: usize = 16;

pub type Strip = [u64; STRIP];

/// The result of a scalar form.
pub fn apply<'a>(form: Form, operands: impl IntoIterator<Item = &'a Strip>) -> Strip {
    let operands: ArrayVec<&[u64], 4> = operands.into_iter().map(|strip| &strip[..]).collect();
    let mut result = [0; STRIP];
    reference::preferred_column(form, &operands, &mut result);
    result
}

/// Unrelated values.
pub fn draw(palette: &Palette, temper: Temper, dice: &mut Dice) -> Strip {
    array::from_fn(|_| palette.draw(temper, dice))
}
