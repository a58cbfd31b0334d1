//! The columns of a tile, and which threads have written to each.

use crate::program::{Allocation, MAX_SOURCES, Register};
use tile::{Column, Mask, TILE, low_bits};

/// The operands of a step. Those that it does not have are empty.
pub type Sources<'a> = [&'a [u64]; MAX_SOURCES];

struct Slot {
    column: Box<Column>,
    /// The register that the column holds at present, and the threads that have written it.
    holder: Option<Register>,
    written: Mask,
}

impl Slot {
    fn writers_of(&self, register: Register) -> Mask {
        if self.holder == Some(register) { self.written } else { Mask::default() }
    }

    /// Gives `value` to every thread that has not written `register`.
    fn define(&mut self, register: Register, value: u64) {
        let all = Mask::first(TILE);
        match all.without(self.writers_of(register)) {
            missing if missing == all => tile::fill(&mut self.column.0, value),
            missing => missing.copy(&[value; TILE], &mut self.column.0),
        }
        (self.holder, self.written) = (Some(register), all);
    }
}

pub struct Registers<'a> {
    allocation: &'a Allocation,
    undefined: u64,
    slots: Vec<Slot>,
}

impl Drop for Registers<'_> {
    fn drop(&mut self) {
        Column::recycle(self.slots.drain(..).map(|slot| slot.column));
    }
}

impl<'a> Registers<'a> {
    pub fn new(allocation: &'a Allocation, undefined: u64) -> Self {
        let slot = |_| Slot { column: Column::new(), holder: None, written: Mask::default() };
        Self { allocation, undefined, slots: (0..allocation.columns).map(slot).collect() }
    }

    /// Makes every register unwritten.
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.holder = None);
    }

    /// The first `threads` values of each register. An `active` thread that has not written one gets the undefined
    /// value: LLVM reads such registers for the lanes of a vector that nothing uses.
    #[inline]
    pub fn read(&mut self, registers: &[Register], active: Mask, threads: usize) -> Sources<'_> {
        let column_of = &self.allocation.column_of;
        for &register in registers {
            let slot = &mut self.slots[usize::from(column_of[register.index()])];
            if !active.without(slot.writers_of(register)).is_empty() {
                slot.define(register, self.undefined & low_bits(self.allocation.widths[register.index()].into()));
            }
        }
        let mut sources = Sources::default();
        for (source, register) in sources.iter_mut().zip(registers) {
            *source = &self.slots[usize::from(column_of[register.index()])].column.0[..threads];
        }
        sources
    }

    /// Gives the `active` threads' values to `register`. What `values` holds afterwards is arbitrary.
    #[inline]
    pub fn write(&mut self, register: Register, active: Mask, values: &mut Box<Column>) {
        let slot = &mut self.slots[usize::from(self.allocation.column_of[register.index()])];
        let kept = slot.writers_of(register).without(active);
        if kept.is_empty() {
            std::mem::swap(&mut slot.column, values);
        } else {
            active.copy(&values.0, &mut slot.column.0);
        }
        (slot.holder, slot.written) = (Some(register), kept.with(active));
    }
}
