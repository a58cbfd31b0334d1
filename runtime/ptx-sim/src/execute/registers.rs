//! The columns of a tile, and which threads have written to each.

use super::Outcome;
use crate::error::Fault;
use crate::program::{Allocation, MAX_SOURCES, Register};
use tile::{Column, Mask};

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
}

pub struct Registers<'a> {
    column_of: &'a [u16],
    slots: Vec<Slot>,
}

impl Drop for Registers<'_> {
    fn drop(&mut self) {
        Column::recycle(self.slots.drain(..).map(|slot| slot.column));
    }
}

impl<'a> Registers<'a> {
    pub fn new(allocation: &'a Allocation) -> Self {
        let slot = |_| Slot { column: Column::new(), holder: None, written: Mask::default() };
        Self { column_of: &allocation.column_of, slots: (0..allocation.columns).map(slot).collect() }
    }

    /// Makes every register unwritten.
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.holder = None);
    }

    /// The first `threads` values of each register, all of which every `active` thread must have written.
    #[inline]
    pub fn read(&self, registers: &[Register], active: Mask, threads: usize) -> Outcome<Sources<'_>> {
        let mut sources = Sources::default();
        for (source, &register) in sources.iter_mut().zip(registers) {
            let slot = &self.slots[usize::from(self.column_of[register.index()])];
            let missing = active.without(slot.writers_of(register));
            if !missing.is_empty() {
                return Err((missing.threads().next().unwrap_or(0), Fault::UnwrittenRegister));
            }
            *source = &slot.column.0[..threads];
        }
        Ok(sources)
    }

    /// Gives the `active` threads' values to `register`. What `values` holds afterwards is arbitrary.
    #[inline]
    pub fn write(&mut self, register: Register, active: Mask, values: &mut Box<Column>) {
        let slot = &mut self.slots[usize::from(self.column_of[register.index()])];
        let kept = slot.writers_of(register).without(active);
        if kept.is_empty() {
            std::mem::swap(&mut slot.column, values);
        } else {
            active.copy(&values.0, &mut slot.column.0);
        }
        (slot.holder, slot.written) = (Some(register), kept.with(active));
    }
}
