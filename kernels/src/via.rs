//! The names of the lowering rules, by which an instruction asks for one.

use enumset::{EnumSet, EnumSetType, enum_set};
use strum::{Display, EnumMessage, EnumString};

/// A way to lower an instruction. Stored kernels spell these names, so none is ever renamed or removed.
#[derive(Debug, Hash, PartialOrd, Ord, EnumSetType, Display, EnumString, EnumMessage)]
#[strum(serialize_all = "kebab-case")]
pub enum Via {
    /// One instruction of the target.
    Instruction,
    /// Constant operands are loaded from memory.
    Loaded,
    /// `select` as a branch.
    Branch,
    /// `select` as a predicated move.
    Predicated,
    /// A vector of four as two pairs.
    Pairs,
    /// A vector, element by element.
    Split,
    /// A scalar in both halves of a packed instruction.
    AsPair,
    /// A sign operation on a 16-bit pair as one 32-bit mask.
    PackedSignMasks,
    /// A sign operation as integer masks.
    SignMasks,
    /// `copysign` on one type, after the sign operand's top bit is moved into place.
    AlignSign,
    /// Flushing as integer masks round an instruction that does not flush.
    FlushMasks,
    /// Without flushing that cannot change the result.
    DropFlush,
    /// With flushing that cannot change the result, on a chip that always flushes.
    AddFlush,
    /// `.sat`, `.relu` and `.satfinite` as selects.
    ClampSelects,
    /// In a wider float type, where the second rounding is harmless.
    Promote,
    /// bf16 `fma` in f64, with the sum rounded to odd.
    OddSum,
    /// `add`, `sub` or `mul` as an `fma` with a constant.
    ByFma,
    /// `canonicalize.native` as a multiply by one that is lowered in its turn.
    TimesOne,
    /// `mad` as `fma`.
    Fused,
    /// `mad` as a multiply and an add.
    Unfused,
    /// `rcp` as a division of one.
    DivideOne,
    /// `rem` by modular exponentiation of the significands.
    ModularPowers,
    /// `ldexp` in integer code.
    ScaleBits,
    /// `canonicalize` in integer code.
    QuietBits,
    /// `minimum` or `maximum` as the kind that ignores a NaN, and a select.
    NanSelect,
    /// A minimum or maximum as float comparisons and selects.
    CompareSelect,
    /// A minimum, maximum or comparison on integers that are ordered as the floats are.
    OrderKeys,
    /// `ord` and `uno` as class tests.
    NanTests,
    /// A class test in integer code.
    ClassBits,
    /// Rounding to a whole number in integer code.
    IntegralBits,
    /// `round` as `trunc` and a correction.
    TruncAdjust,
    /// A conversion that only moves bits.
    ShiftBits,
    /// A conversion that rounds away the low bits, in integer code.
    RoundBits,
    /// A conversion that first widens its source, exactly.
    WidenFirst,
    /// A conversion in integer code.
    ConvertBits,
    /// The target's own conversion, with selects for the operands that it treats otherwise.
    GuardedConvert,
    /// The target's own conversion to an integer, on operands that are first brought into its range.
    RangeGuard,
    /// A conversion to or from `bool` as a comparison or a select.
    BoolConvert,
    /// An operation on `bool` as `and`, `or` and `xor`.
    BoolLogic,
    /// An integer operation in a wider type.
    WidenInteger,
    /// `clz` by binary search.
    ClzSearch,
    /// `mad` as a multiply and an add that LLVM may contract.
    ContractPair,
    /// In LLVM IR, the whole kernel loads its parameters and stores its results.
    Memory,
    /// In LLVM IR, the whole kernel is launched with its parameters as arguments, which all threads then share.
    Uniform,
}

impl Via {
    /// The rules that say how a function of LLVM IR gets its values, and lower nothing.
    pub const FRAMES: EnumSet<Self> = enum_set!(Self::Memory | Self::Uniform);
    /// The rules that only LLVM IR has.
    pub const LLVM: EnumSet<Self> = enum_set!(Self::FRAMES | Self::ContractPair);
}
