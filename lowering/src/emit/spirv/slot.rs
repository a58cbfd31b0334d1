//! Taking scalars out of the 64-bit slots of the buffers, and putting them in.

use kernels::{Scalar, Type};
use rspirv::spirv::{Op, Word};

use super::{
    buffers::{PAIR, U32},
    module::Module,
};

/// The two words of a slot that is being filled.
pub type Words = [Option<Word>; 2];

/// The `scalar` that starts at bit `shift` of a slot.
pub fn read(module: &mut Module, shift: usize, scalar: Scalar, slot: Word) -> Word {
    let ty = Type::from(scalar);
    let mut bits = match scalar.bits() {
        64 => module.apply(Op::Bitcast, ty.unsigned(), [slot]),
        _ => module.extract(U32, slot, shift / 32),
    };
    if !shift.is_multiple_of(32) {
        let sixteen = module.u32(16);
        bits = module.apply(Op::ShiftRightLogical, U32, [bits, sixteen]);
    }
    if scalar == Scalar::Bool {
        let zero = module.u32(0);
        bits = module.apply(Op::INotEqual, ty, [bits, zero]);
    } else if scalar.bits() < 32 {
        bits = module.apply(Op::UConvert, ty.unsigned(), [bits]);
    }
    if scalar.is_float() { module.apply(Op::Bitcast, ty, [bits]) } else { bits }
}

/// Puts a `scalar` at bit `shift` of a slot. The low half of a word must come first.
pub fn write(module: &mut Module, shift: usize, scalar: Scalar, value: Word, slot: &mut Words) {
    let bits =
        if scalar.is_float() { module.apply(Op::Bitcast, Type::from(scalar).unsigned(), [value]) } else { value };
    let mut word = match scalar.bits() {
        1 => {
            let (one, zero) = (module.u32(1), module.u32(0));
            module.apply(Op::Select, U32, [bits, one, zero])
        }
        32 => bits,
        64 => {
            let pair = module.apply(Op::Bitcast, PAIR, [bits]);
            return *slot = [0, 1].map(|half| Some(module.extract(U32, pair, half)));
        }
        _ => module.apply(Op::UConvert, U32, [bits]),
    };
    let half = &mut slot[shift / 32];
    if let Some(low) = *half {
        let sixteen = module.u32(16);
        let high = module.apply(Op::ShiftLeftLogical, U32, [word, sixteen]);
        word = module.apply(Op::BitwiseOr, U32, [low, high]);
    }
    *half = Some(word);
}

/// The slot, with zeros where nothing was put.
pub fn finish(module: &mut Module, slot: Words) -> Word {
    let words = slot.map(|word| word.unwrap_or_else(|| module.u32(0)));
    module.apply(Op::CompositeConstruct, PAIR, words)
}
