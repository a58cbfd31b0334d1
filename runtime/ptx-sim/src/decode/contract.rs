//! Fuses `mul` with a later `add` or `sub`, which the manual allows where neither has a rounding modifier.
//!
//! ptxas does so whenever it can. So does the simulator, or a compiler that forgot `.rn` would pass.

use super::emit::Values;
use super::{Decoder, nearest};
use crate::open::Choice;
use crate::program::{BitOp, FloatOp, Register};
use crate::syntax::{Mnemonic, Type};

/// What a register is known to be the product of, since the last label or guard.
#[derive(Clone, Copy)]
pub struct Product {
    /// Copies that nothing else writes.
    factors: [Register; 2],
    ty: Type,
    flush: bool,
}

impl Decoder<'_> {
    pub(super) fn may_fuse(&self) -> bool {
        self.dialect.choice != Some(Choice::Unfused) && !self.dialect.is_sm_1x()
    }

    pub(super) fn product_of(&mut self, factors: &[Register], ty: Type, flush: bool) -> Product {
        Product { factors: [0, 1].map(|index| self.bits(BitOp::Move, &[factors[index]])), ty, flush }
    }

    /// The multiply-add that a sum or difference of `terms` becomes, if one of them is a product.
    pub(super) fn fused(
        &mut self,
        sum: Mnemonic,
        terms: &[Register],
        ty: Type,
        flush: bool,
    ) -> Option<(FloatOp, Values)> {
        let order = if self.dialect.choice == Some(Choice::SecondProductFused) { [1, 0] } else { [0, 1] };
        let (side, product) = order.into_iter().find_map(|side| {
            let product = self.products.get(&terms[side])?;
            (product.ty == ty && product.flush == flush).then_some((side, *product))
        })?;
        let mut sources = Values::from_iter(product.factors.into_iter().chain([terms[1 - side]]));
        if sum == Mnemonic::Sub {
            let top = 1 << (ty.bits() - 1);
            let signs = if ty.is_packed() { top | top >> (ty.bits() / 2) } else { top };
            let negated = if side == 0 { 2 } else { 0 };
            sources[negated] = self.with_constant(BitOp::Xor, sources[negated], signs);
        }
        Some((FloatOp::Fma(nearest(flush)), sources))
    }

    /// Notes that `destination` now holds `value`.
    pub(super) fn follow_product(&mut self, destination: Register, value: Register) {
        if !self.products.is_empty() {
            match self.products.get(&value).copied() {
                Some(product) => self.products.insert(destination, product),
                None => self.products.remove(&destination),
            };
        }
    }
}
