//! The registers of a tile of waves.

use rand_xoshiro::{
    SplitMix64,
    rand_core::{RngCore, SeedableRng},
};
use tile::{Column, Mask, TILE, fill, low_bits, map, update};

use crate::program::{Columns, Destination, Origin, Register, Source};

const WORD: u64 = 0xffff_ffff;

#[derive(Default)]
pub struct Registers {
    /// One more than the program has. The last is where a write is put together.
    #[allow(clippy::vec_box, reason = "they come from a pool")]
    columns: Vec<Box<Column>>,
    waves: usize,
    /// The waves that run the current instruction.
    active: Mask,
    /// Those of them whose live lane is enabled.
    live: Mask,
    /// Their MODE register, if they agree on it.
    mode: Option<u64>,
}

impl Drop for Registers {
    fn drop(&mut self) {
        Column::recycle(self.columns.drain(..));
    }
}

impl Registers {
    /// Starts `waves` waves. A register that `initial` gives nothing for holds junk: the same in every wave and run,
    /// so that a finding can be replayed.
    pub fn reset(&mut self, columns: &Columns, waves: usize, initial: impl Fn(Register) -> Option<u64>) {
        self.columns.resize_with(self.columns.len().max(columns.all().len() + 1), Column::new);
        for (register, column) in columns.all() {
            let seed = (register.file as u64) << 32 | u64::from(register.number);
            let junk = SplitMix64::seed_from_u64(seed).next_u64() | 0x8000_8000;
            fill(&mut self.columns[column].0[..waves], initial(register).unwrap_or(junk) & WORD);
        }
        self.waves = waves;
        self.activate(Mask::first(waves));
    }

    pub fn waves(&self) -> usize {
        self.waves
    }

    pub fn mode(&self) -> Option<u64> {
        self.mode
    }

    pub fn column(&self, column: usize) -> &[u64] {
        &self.columns[column].0[..self.waves]
    }

    pub fn activate(&mut self, waves: Mask) {
        self.active = waves;
        self.live = self.with_lane(0);
        self.mode = uniform(self.column(Columns::MODE), waves);
    }

    /// The active waves in which `exec` enables this lane.
    pub fn enabled(&self, lane: Option<u8>) -> Mask {
        match lane {
            None => self.active,
            Some(0) => self.live,
            Some(lane) => self.with_lane(lane),
        }
    }

    fn with_lane(&self, lane: u8) -> Mask {
        let mut bits = [0; TILE];
        let (bits, exec) = (&mut bits[..self.waves], self.column(Columns::EXEC[usize::from(lane / 32)]));
        map(bits, [exec], move |[exec]| exec >> (lane % 32) & 1);
        self.active.without(Mask::where_equal(bits, 0))
    }

    /// All but the widening of `source`.
    pub fn read(&self, source: &Source, out: &mut [u64]) {
        let &Source { field, ty, .. } = source;
        let sign = |bits: u32, is_wanted| u64::from(is_wanted) << (bits - 1);
        let (field_mask, field_sign) = (low_bits(field.bits), sign(field.bits, source.extends_field));
        let kept = low_bits(ty.bits()) & !sign(ty.bits(), source.abs);
        let (flipped, type_sign) = (sign(ty.bits(), source.neg), sign(ty.bits(), ty.is_signed()));
        let value = move |raw: u64| {
            let picked = (raw >> field.shift & field_mask ^ field_sign).wrapping_sub(field_sign);
            (picked & kept ^ flipped ^ type_sign).wrapping_sub(type_sign)
        };
        match source.origin {
            Origin::Constant(raw) => fill(out, value(raw)),
            Origin::Column(column) => map(out, [self.column(column)], move |[raw]| value(raw)),
            Origin::Pair(low, high) => {
                map(out, [self.column(low), self.column(high)], move |[low, high]| value(low | high << 32));
            }
        }
    }

    pub fn write(&mut self, destination: Destination, values: &[u64]) {
        self.write_in(self.enabled(destination.lane), destination, values);
    }

    /// The same in these waves, whatever `exec` is.
    pub fn write_in(&mut self, enabled: Mask, destination: Destination, values: &[u64]) {
        let Destination { low, high, field, kept, .. } = destination;
        let mask = field.mask();
        self.merge(low, enabled, values, move |old, value| old & kept | value << field.shift & mask);
        if let Some(high) = high {
            self.merge(high, enabled, values, |_, value| value >> 32);
        }
        if Columns::is_control(low) {
            self.activate(self.active);
        }
    }

    fn merge(&mut self, column: usize, enabled: Mask, values: &[u64], merged: impl Fn(u64, u64) -> u64) {
        if enabled == Mask::first(self.waves) {
            update(&mut self.columns[column].0[..self.waves], [values], move |old, [value]| merged(old, value));
        } else if let [columns @ .., spare] = &mut self.columns[..]
            && !enabled.is_empty()
        {
            map(&mut spare.0[..self.waves], [&columns[column].0, values], move |[old, value]| merged(old, value));
            enabled.copy(&spare.0, &mut columns[column].0);
        }
    }
}

/// The one value that these waves have.
fn uniform(values: &[u64], waves: Mask) -> Option<u64> {
    let first = values[waves.threads().next()?];
    waves.without(Mask::where_equal(values, first)).is_empty().then_some(first)
}
