//! Global memory: the caller's buffers, far apart in one address space.

use super::Outcome;
use crate::error::Fault;
use crate::program::Access;
use softfloat::vectorised;
use tile::{Mask, low_bits, map, update};

/// Each buffer has this many address bits to itself, so an overrun never reaches the next one.
const OFFSET_BITS: u32 = 40;

/// A piece of global memory: the little-endian bytes of its 64-bit slots.
#[derive(Debug)]
pub enum Buffer<'a> {
    /// Memory that a store faults on.
    ReadOnly(&'a [u64]),
    /// Memory that may be loaded and stored.
    Writable(&'a mut [u64]),
}

impl Buffer<'_> {
    fn slots(&self) -> &[u64] {
        match self {
            Self::ReadOnly(slots) => slots,
            Self::Writable(slots) => slots,
        }
    }
}

pub fn base_address(buffer: usize) -> u64 {
    (buffer as u64 + 1) << OFFSET_BITS
}

/// The threads that take part in an access: `only` these, or else all `count`.
fn threads(only: Option<&Mask>, count: usize) -> impl Iterator<Item = usize> {
    only.copied().unwrap_or(Mask::first(count)).threads()
}

pub fn load(
    buffers: &[Buffer],
    access: Access,
    only: Option<&Mask>,
    addresses: &[u64],
    out: &mut [u64],
) -> Outcome<()> {
    let field = low_bits(8 * u32::from(access.bytes));
    if let Some(run) = Run::of_tile(buffers, access, only, addresses) {
        map(out, [run.slots(buffers)], move |[slot]| (slot >> run.shift) & field);
        return Ok(());
    }
    // Later steps compute on the idle threads' values too, so those must fit the type.
    out.fill(0);
    for thread in threads(only, addresses.len()) {
        let run = Run::locate(buffers, access, addresses[thread], 1).map_err(|fault| (thread, fault))?;
        out[thread] = (run.slots(buffers)[0] >> run.shift) & field;
    }
    Ok(())
}

pub fn store(
    buffers: &mut [Buffer],
    access: Access,
    only: Option<&Mask>,
    addresses: &[u64],
    values: &[u64],
) -> Outcome<()> {
    let field = low_bits(8 * u32::from(access.bytes));
    let merge = move |slot: u64, value: u64, shift: u32| (slot & !(field << shift)) | (value << shift);
    if let Some(run) = Run::of_tile(buffers, access, only, addresses) {
        let slots = run.slots_mut(buffers).map_err(|fault| (0, fault))?;
        update(slots, [values], move |slot, [value]| merge(slot, value, run.shift));
        return Ok(());
    }
    for thread in threads(only, addresses.len()) {
        let run = Run::locate(buffers, access, addresses[thread], 1).map_err(|fault| (thread, fault))?;
        let slot = &mut run.slots_mut(buffers).map_err(|fault| (thread, fault))?[0];
        *slot = merge(*slot, values[thread], run.shift);
    }
    Ok(())
}

/// The same field in each of some consecutive slots, all within one buffer.
#[derive(Clone, Copy)]
struct Run {
    address: u64,
    buffer: usize,
    first: usize,
    count: usize,
    shift: u32,
}

impl Run {
    /// The usual case: every thread takes part, and each has the slot after its neighbour's.
    fn of_tile(buffers: &[Buffer], access: Access, only: Option<&Mask>, addresses: &[u64]) -> Option<Self> {
        if only.is_some() || access.alignment > 8 {
            return None;
        }
        let consecutive = vectorised(
            #[inline(always)]
            move || {
                let (mut expected, mut differences) = (addresses[0], 0);
                for address in addresses {
                    differences |= address ^ expected;
                    expected = expected.wrapping_add(8);
                }
                differences == 0
            },
        );
        Self::locate(buffers, access, addresses[0], addresses.len()).ok().filter(|_| consecutive)
    }

    fn locate(buffers: &[Buffer], access: Access, base: u64, count: usize) -> Result<Self, Fault> {
        let address = base.wrapping_add(access.offset);
        if address & (u64::from(access.alignment) - 1) != 0 {
            return Err(Fault::Misaligned(address));
        }
        let buffer = ((address >> OFFSET_BITS) as usize).wrapping_sub(1);
        let first = (address & low_bits(OFFSET_BITS)) / 8;
        match buffers.get(buffer) {
            Some(found) if first + count as u64 <= found.slots().len() as u64 => {
                Ok(Self { address, buffer, first: first as usize, count, shift: 8 * (address % 8) as u32 })
            }
            _ => Err(Fault::OutOfBounds(address)),
        }
    }

    fn slots<'a>(self, buffers: &'a [Buffer]) -> &'a [u64] {
        &buffers[self.buffer].slots()[self.first..][..self.count]
    }

    fn slots_mut<'a>(self, buffers: &'a mut [Buffer]) -> Result<&'a mut [u64], Fault> {
        match &mut buffers[self.buffer] {
            Buffer::Writable(slots) => Ok(&mut slots[self.first..][..self.count]),
            Buffer::ReadOnly(_) => Err(Fault::ReadOnly(self.address)),
        }
    }
}
