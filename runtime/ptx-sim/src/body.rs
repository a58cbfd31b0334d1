//! What a function becomes before it is linked.

use crate::program::{Register, Step};

/// A decoded function or entry, with its own numbering of registers.
pub struct Body<'a> {
    pub signature: Signature,
    /// Steps that come first, and have no branch.
    pub prologue: Vec<Step>,
    pub steps: Vec<Step>,
    /// In the order of their steps.
    pub calls: Vec<Call<'a>>,
    /// The bits of each register.
    pub widths: Vec<u8>,
    pub frame: Frame,
    pub line: u32,
}

/// What a function takes and returns, or what a call gives it.
#[derive(Default)]
pub struct Signature {
    pub results: Vec<Parameter>,
    pub parameters: Vec<Parameter>,
}

pub struct Call<'a> {
    /// The step that stands for it.
    pub at: usize,
    pub callee: &'a str,
    pub signature: Signature,
}

/// A `.param` variable: consecutive registers, with eight of its bytes in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parameter {
    pub first: Register,
    pub bytes: u32,
    pub writable: bool,
}

impl Parameter {
    /// One of its registers, and how many bits that holds.
    pub fn slot(self, index: u32) -> (Register, u32) {
        (Register(self.first.0 + index), 8 * (self.bytes - 8 * index).min(8))
    }

    pub fn slots(self) -> impl Iterator<Item = Register> {
        (0..self.bytes.div_ceil(8)).map(move |index| self.slot(index).0)
    }
}

/// The local memory of one function.
#[derive(Clone, Copy)]
pub struct Frame {
    pub bytes: u64,
    pub alignment: u64,
}

impl Frame {
    pub const EMPTY: Self = Self { bytes: 0, alignment: 1 };

    /// Makes room for a variable, and returns its offset. The size stops growing far beyond what linking accepts.
    pub fn reserve(&mut self, bytes: u64, alignment: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(alignment);
        *self = Self { bytes: (offset + bytes).min(u32::MAX.into()), alignment: self.alignment.max(alignment) };
        offset
    }
}
