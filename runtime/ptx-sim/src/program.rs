//! What an entry becomes: a list of steps, each with at most one result and no packed types or optional parts.
//!
//! A register holds one `u64` per thread, with zeros above its width. A predicate is 0 or 1.

use crate::open::Choice;
use arrayvec::ArrayVec;
use softfloat::{Extreme, Format, Integer, Integral, Mode, NanRule, Overflow, Relations, Rounding};

/// The most operands that a step reads.
pub const MAX_SOURCES: usize = 4;

/// The branch target that ends a thread.
pub const EXIT: usize = usize::MAX;

/// The branch target that ends a function. Linking replaces it.
pub const RETURN: usize = usize::MAX - 1;

/// The generic address of a thread's first local byte.
pub const LOCAL_WINDOW: u64 = 1 << 62;

/// An entry and all that it calls.
#[derive(Clone, Debug)]
pub struct Program {
    pub parameters: usize,
    pub steps: Vec<Step>,
    pub allocation: Allocation,
    pub local_bytes: u64,
    pub choice: Option<Choice>,
}

/// Where the registers live.
#[derive(Clone, Debug)]
pub struct Allocation {
    pub columns: usize,
    /// The column of each register.
    pub column_of: Vec<u16>,
    /// The bits of each register.
    pub widths: Vec<u8>,
}

/// A register of the text, or a temporary between the steps of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

impl Register {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub result: Option<Register>,
    pub sources: ArrayVec<Register, MAX_SOURCES>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Constant(u64),
    /// The address of this buffer.
    Buffer(usize),
    /// An offset in the function's frame, which linking makes an address in local memory.
    LocalAddress(u64),
    Special(Special),
    Bits(BitOp),
    Integer(IntegerOp, Integer),
    /// The format is that of the float operands, or if there are none, of the result.
    Float(FloatOp, Format),
    /// Reads an address.
    Load(Access),
    /// Reads an address and a value.
    Store(Access),
    Trap,
    /// Sends threads to step `target`: those whose predicate equals `when`, or with no predicate, all.
    Branch {
        target: usize,
        when: bool,
    },
}

/// A thread's place in the grid.
#[derive(Clone, Copy, Debug)]
pub enum Special {
    ThreadInGroup,
    GroupSize,
    Group,
    Groups,
}

/// An access of at most one slot.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub space: Space,
    pub offset: u64,
    pub bytes: u8,
    /// A power of two. It exceeds `bytes` in the first part of a wide vector.
    pub alignment: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
    /// Global memory at its own addresses, and local memory from [`LOCAL_WINDOW`] up.
    Generic,
}

/// An operation that needs no type.
#[derive(Clone, Copy, Debug)]
pub enum BitOp {
    Move,
    And,
    Or,
    Xor,
    /// The first source where the third is true, else the second.
    Select,
    /// A field, moved down to bit 0.
    Extract {
        shift: u32,
        bits: u32,
    },
    /// The first source, with a field replaced by the second.
    Insert {
        shift: u32,
        bits: u32,
    },
    /// Any function of three bits, by its truth table, on 32 bits.
    Table(u8),
    /// The first source, with the second placed above it.
    Concatenate {
        shift: u32,
    },
    /// Four of the eight bytes of two words, picked by the nibbles of a third.
    Permute,
}

#[derive(Clone, Copy, Debug)]
pub enum IntegerOp {
    Add,
    Sub,
    MulLow,
    MulHigh,
    Div {
        by_zero: u64,
    },
    Rem {
        by_zero: u64,
    },
    Extreme(Extreme),
    ShiftLeft,
    ShiftRight,
    LeadingZeros,
    CountOnes,
    Reverse,
    /// The position of the highest bit that is not a sign bit.
    HighestBit {
        from_top: bool,
    },
    ExtractField,
    InsertField,
    Compare(Relations),
    /// Reads the low bits as the step's type, and wraps that value to this width.
    Resize(u32),
    /// The nearest value of this type.
    Clamp(Integer),
}

#[derive(Clone, Copy, Debug)]
pub enum FloatOp {
    Add(Mode),
    Sub(Mode),
    Mul(Mode),
    Div(Mode),
    Fma(Mode),
    Sqrt(Mode),
    Extreme(Extreme, NanRule),
    Compare(Relations),
    Test(Class),
    Neg,
    Abs,
    Flush,
    /// Replaces every NaN by the canonical one.
    CanonicalNan,
    /// `.sat`.
    ClampToUnit,
    /// `.relu`.
    ClampToPositive,
    Convert(Format, Mode, Overflow),
    /// `cvt.rna.tf32.f32`.
    RoundAwayToTf32(Overflow),
    RoundToIntegral(Integral),
    ToInteger(Integer, Rounding),
    FromInteger(Integer, Rounding),
    /// On f64 only.
    Function(Function),
}

/// What `testp` asks.
#[derive(Clone, Copy, Debug)]
pub enum Class {
    Finite,
    Infinite,
    Number,
    NotANumber,
    NormalOrZero,
    Subnormal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Sin,
    Cos,
    Log2,
    Exp2,
    Tanh,
}
