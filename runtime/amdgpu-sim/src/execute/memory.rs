//! Memory. Each wave has its own, at the same addresses, so a byte is a column too.

use rustc_hash::FxHashMap;
use softfloat::vectorised;
use tile::{Mask, TILE, fill};

use crate::error::Gap;
use crate::program::{Access, Space};

/// Each region has this many address bits to itself.
const REGION_BITS: u32 = 40;

/// Far above what straight-line code stores, so that a loop of stores cannot fill the host's memory.
const MAX_BYTES: usize = 1 << 16;

/// What a byte holds until it is written.
const JUNK: u8 = 0xcd;

/// The start of lane 0's scratch memory. Those of the other lanes follow at steps of 2^32.
pub const SCRATCH: u64 = 1 << REGION_BITS;

/// The start of a kernel's arguments.
pub const ARGUMENTS: u64 = 2 << REGION_BITS;

/// The start of a buffer, with room before it.
pub fn buffer(number: u16) -> u64 {
    (u64::from(number) + 3) << REGION_BITS | 1 << 32
}

/// The address that an access means by the sum of its terms, if that is in a region which it can reach.
pub fn resolve(access: &Access, sum: u64) -> Option<u64> {
    let in_scratch = SCRATCH | u64::from(access.lane.unwrap_or(0)) << 32 | sum & 0xffff_ffff;
    match access.space {
        Space::Scratch => Some(in_scratch),
        Space::ScratchBuffer => (sum >> REGION_BITS == 1).then_some(in_scratch),
        // A scalar load ignores the last two bits.
        Space::Global => (ARGUMENTS..buffer(u16::MAX)).contains(&sum).then(|| access.lane.map_or(sum & !3, |_| sum)),
    }
}

#[derive(Default)]
pub struct Memory {
    places: FxHashMap<u64, usize>,
    bytes: Vec<[u8; TILE]>,
}

impl Memory {
    pub fn clear(&mut self) {
        self.places.clear();
        self.bytes.clear();
    }

    pub fn load(&self, address: u64, bytes: u32, out: &mut [u64]) {
        fill(out, 0);
        for byte in 0..u64::from(bytes) {
            let column = self.places.get(&(address + byte)).map_or(&[JUNK; TILE], |&place| &self.bytes[place]);
            vectorised(
                #[inline(always)]
                || out.iter_mut().zip(column).for_each(|(value, &bits)| *value |= u64::from(bits) << (8 * byte)),
            );
        }
    }

    pub fn store(&mut self, address: u64, bytes: u32, values: &[u64], waves: Mask) -> Result<(), Gap> {
        if self.bytes.len() > MAX_BYTES {
            return Err(Gap(format!("stores to more than {MAX_BYTES} bytes")));
        }
        for byte in 0..u64::from(bytes) {
            let place = *self.places.entry(address + byte).or_insert_with(|| {
                self.bytes.push([JUNK; TILE]);
                self.bytes.len() - 1
            });
            let column = &mut self.bytes[place];
            if waves == Mask::first(values.len()) {
                vectorised(
                    #[inline(always)]
                    || column.iter_mut().zip(values).for_each(|(bits, value)| *bits = (value >> (8 * byte)) as u8),
                );
            } else {
                waves.threads().for_each(|wave| column[wave] = (values[wave] >> (8 * byte)) as u8);
            }
        }
        Ok(())
    }
}
