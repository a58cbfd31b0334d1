//! Memory: the caller's buffers, far apart in one address space, and each thread's local bytes.

use super::Outcome;
use crate::error::Fault;
use crate::program::{Access, LOCAL_WINDOW, Space};
use softfloat::vectorised;
use tile::{Mask, TILE, low_bits, map, update};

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

pub struct Memory<'a, 'b> {
    buffers: &'a mut [Buffer<'b>],
    /// A column for each eight bytes, so that the same local address in every thread is one run.
    local: Vec<u64>,
    local_bytes: u64,
}

/// The same field in each of some consecutive slots, all within one buffer or within local memory.
#[derive(Clone, Copy)]
struct Run {
    address: u64,
    buffer: Option<usize>,
    first: usize,
    count: usize,
    shift: u32,
}

impl<'a, 'b> Memory<'a, 'b> {
    pub fn new(buffers: &'a mut [Buffer<'b>], local_bytes: u64) -> Self {
        Self { buffers, local: vec![0; local_bytes.div_ceil(8) as usize * TILE], local_bytes }
    }

    pub fn fill_local(&mut self, value: u64) {
        self.local.fill(value);
    }

    /// Loads for `only` these threads, or else for all.
    pub fn load(&self, access: Access, only: Option<Mask>, addresses: &[u64], out: &mut [u64]) -> Outcome<()> {
        let field = low_bits(8 * u32::from(access.bytes));
        if let Some(run) = self.run_of_tile(access, only, addresses) {
            map(out, [self.slots(run)], move |[slot]| (slot >> run.shift) & field);
            return Ok(());
        }
        // Later steps compute on the idle threads' values too, so those must fit the type.
        out.fill(0);
        for thread in only.unwrap_or(Mask::first(addresses.len())).threads() {
            let run = self.locate(access, addresses[thread], thread, 1).map_err(|fault| (thread, fault))?;
            out[thread] = (self.slots(run)[0] >> run.shift) & field;
        }
        Ok(())
    }

    pub fn store(&mut self, access: Access, only: Option<Mask>, addresses: &[u64], values: &[u64]) -> Outcome<()> {
        let field = low_bits(8 * u32::from(access.bytes));
        let merge = move |slot: u64, value: u64, shift: u32| (slot & !(field << shift)) | (value << shift);
        if let Some(run) = self.run_of_tile(access, only, addresses) {
            let slots = self.slots_mut(run).map_err(|fault| (0, fault))?;
            update(slots, [values], move |slot, [value]| merge(slot, value, run.shift));
            return Ok(());
        }
        for thread in only.unwrap_or(Mask::first(addresses.len())).threads() {
            let run = self.locate(access, addresses[thread], thread, 1).map_err(|fault| (thread, fault))?;
            let slot = &mut self.slots_mut(run).map_err(|fault| (thread, fault))?[0];
            *slot = merge(*slot, values[thread], run.shift);
        }
        Ok(())
    }

    /// The usual case: every thread takes part, and each has the slot after its neighbour's.
    fn run_of_tile(&self, access: Access, only: Option<Mask>, addresses: &[u64]) -> Option<Run> {
        let run = self.locate(access, addresses[0], 0, addresses.len()).ok().filter(|_| only.is_none())?;
        let stride = if run.buffer.is_some() { 8 } else { 0 };
        let regular = vectorised(
            #[inline(always)]
            move || {
                let (mut expected, mut differences) = (addresses[0], 0);
                for address in addresses {
                    differences |= address ^ expected;
                    expected = expected.wrapping_add(stride);
                }
                differences == 0
            },
        );
        (regular && stride.is_multiple_of(access.alignment.into())).then_some(run)
    }

    /// The run of `count` threads from `thread` on, of which the first has the address `base`.
    #[inline(always)]
    fn locate(&self, access: Access, base: u64, thread: usize, count: usize) -> Result<Run, Fault> {
        let address = base.wrapping_add(access.offset);
        if address & (u64::from(access.alignment) - 1) != 0 {
            return Err(Fault::Misaligned(address));
        }
        let local = match access.space {
            Space::Global => None,
            Space::Local => Some(address),
            Space::Generic => address.checked_sub(LOCAL_WINDOW),
        };
        let (buffer, first, fits) = if let Some(offset) = local {
            let fits = offset.saturating_add(access.bytes.into()) <= self.local_bytes;
            (None, (offset / 8).wrapping_mul(TILE as u64).wrapping_add(thread as u64), fits)
        } else {
            let (buffer, first) =
                (((address >> OFFSET_BITS) as usize).wrapping_sub(1), (address & low_bits(OFFSET_BITS)) / 8);
            let fits = self.buffers.get(buffer).is_some_and(|found| first + count as u64 <= found.slots().len() as u64);
            (Some(buffer), first, fits)
        };
        let run = Run { address, buffer, first: first as usize, count, shift: 8 * (address % 8) as u32 };
        if fits { Ok(run) } else { Err(Fault::OutOfBounds(address)) }
    }

    #[inline(always)]
    fn slots(&self, run: Run) -> &[u64] {
        &run.buffer.map_or(&self.local[..], |buffer| self.buffers[buffer].slots())[run.first..][..run.count]
    }

    #[inline(always)]
    fn slots_mut(&mut self, run: Run) -> Result<&mut [u64], Fault> {
        let slots = match run.buffer.map(|buffer| &mut self.buffers[buffer]) {
            None => &mut self.local[..],
            Some(Buffer::Writable(slots)) => slots,
            Some(Buffer::ReadOnly(_)) => return Err(Fault::ReadOnly(run.address)),
        };
        Ok(&mut slots[run.first..][..run.count])
    }
}
