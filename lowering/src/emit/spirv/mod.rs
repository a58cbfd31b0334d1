//! Legal kernels to SPIR-V for Vulkan.

mod assembly;
mod body;
mod frame;
mod module;
mod opcode;

pub use assembly::text;
use frame::{Frame, Slot, U32};
use kernels::{Scalar, Type};
use module::{Module, ids, statement};
use rspirv::{
    dr::{self, Operand},
    spirv::{LoopControl, Op, SelectionControl, Word},
};
use targets::VulkanFeatures;

use crate::{Lowered, layout::Slots};

pub fn module(features: &VulkanFeatures, kernels: &[&Lowered]) -> dr::Module {
    let mut module = Module::default();
    let frame = Frame::begin(&mut module);
    if let [only] = kernels {
        let load = |(column, words)| {
            let column = module.u32(column);
            frame.load(&mut module, column, words)
        };
        let inputs: Vec<_> = (0..).zip(slot_words(&only.kernel.params)).map(load).collect();
        for (column, slot) in (0..).zip(body::kernel(&mut module, features, frame.glsl, &only.kernel, &inputs)) {
            let column = module.u32(column);
            frame.store(&mut module, column, &slot);
        }
    } else {
        in_turn(&mut module, &frame, features, kernels);
    }
    frame.finish(module, features)
}

/// The words in use in each slot of some values.
fn slot_words(types: &[Type]) -> impl Iterator<Item = usize> {
    let slots = types.iter().map(|&ty| Slots::of(ty));
    slots.flat_map(|slots| std::iter::repeat_n(slots.word.bits().div_ceil(32) as usize, slots.count.into()))
}

/// For each slot that any of the lists has, the most words that one of them uses.
fn widest(lists: impl Iterator<Item = Vec<Type>>) -> Vec<usize> {
    let mut widest = Vec::new();
    for types in lists {
        for (at, words) in slot_words(&types).enumerate() {
            widest.resize(widest.len().max(at + 1), 0);
            widest[at] = words.max(widest[at]);
        }
    }
    widest
}

/// Runs the kernels as the cases of a switch in a loop, so that they share one set of loads and stores. A software
/// driver takes as long to compile one of those as dozens of float instructions.
///
/// Each turn loads and stores as many columns as the widest kernel, from the current kernel's first one. What is stored
/// past that kernel's own is zero, and a later store overwrites it. Nothing goes past a buffer's last column.
fn in_turn(module: &mut Module, frame: &Frame, features: &VulkanFeatures, kernels: &[&Lowered]) {
    let (zero, word) = (module.u32(0), module.ty(U32));
    let clamped = |module: &mut Module, first: Word, offset: usize, columns: usize| {
        let (offset, last) = (module.u32(offset as u32), module.u32(columns as u32 - 1));
        let column = module.apply(Op::IAdd, U32, [first, offset]);
        let is_inside = module.apply(Op::ULessThan, Scalar::Bool.into(), [column, last]);
        module.apply(Op::Select, U32, [is_inside, column, last])
    };
    let [header, body, join, latch, end] = [(); 5].map(|()| module.id());
    // The turn, and its first input and output columns; then the same for the next turn.
    let (state, next) = ([(); 3].map(|()| module.id()), [(); 3].map(|()| module.id()));
    let entry = module.block;
    module.jump(header);
    module.label(header);
    for (id, next) in state.into_iter().zip(next) {
        module.code.push(dr::Instruction::new(Op::Phi, Some(word), Some(id), ids([zero, entry, next, latch])));
    }
    module.code.push(statement(Op::LoopMerge, vec![Operand::IdRef(end), Operand::IdRef(latch), LoopControl::DONT_UNROLL.into()]));
    module.jump(body);

    module.label(body);
    let input_columns = kernels.iter().map(|lowered| lowered.input_columns()).sum();
    let load = |(at, words)| {
        let column = clamped(module, state[1], at, input_columns);
        frame.load(module, column, words)
    };
    let inputs: Vec<_> = widest(kernels.iter().map(|lowered| lowered.kernel.params.clone())).into_iter().enumerate().map(load).collect();
    let cases: Vec<_> = kernels.iter().map(|_| module.id()).collect();
    let targets = (0u32..).zip(&cases).skip(1).flat_map(|(turn, &case)| [turn.into(), Operand::IdRef(case)]);
    module.code.push(statement(Op::SelectionMerge, vec![Operand::IdRef(join), SelectionControl::DONT_FLATTEN.into()]));
    module.code.push(statement(Op::Switch, ids([state[0], cases[0]]).into_iter().chain(targets).collect()));
    let mut ends: Vec<(Word, [Word; 3], Vec<Slot>)> = Vec::new();
    let mut reached = [0; 3];
    for (lowered, case) in kernels.iter().zip(cases) {
        module.label(case);
        let outputs = body::kernel(module, features, frame.glsl, &lowered.kernel, &inputs);
        reached = [reached[0] + 1, reached[1] + lowered.input_columns(), reached[2] + outputs.len()];
        ends.push((module.block, reached.map(|count| module.u32(count as u32)), outputs));
        module.jump(join);
    }

    module.label(join);
    for (at, id) in next.into_iter().enumerate() {
        module.code.push(dr::Instruction::new(Op::Phi, Some(word), Some(id), ids(ends.iter().flat_map(|end| [end.1[at], end.0]))));
    }
    let mut merge = |at: usize, half: usize| {
        let arms = ends.iter().flat_map(|end| [end.2.get(at).and_then(|slot| slot.get(half)).copied().unwrap_or(zero), end.0]);
        module.apply(Op::Phi, U32, arms)
    };
    let written = widest(kernels.iter().map(|lowered| lowered.kernel.result_types())).into_iter().enumerate();
    let outputs: Vec<Slot> = written.map(|(at, words)| (0..words).map(|half| merge(at, half)).collect()).collect();
    // Backwards, so that the last kernel's own last column is stored after those that were clamped to it.
    for (at, slot) in outputs.iter().enumerate().rev() {
        let column = clamped(module, state[2], at, reached[2]);
        frame.store(module, column, slot);
    }
    module.jump(latch);

    module.label(latch);
    let count = module.u32(kernels.len() as u32);
    let goes_on = module.apply(Op::ULessThan, Scalar::Bool.into(), [next[0], count]);
    module.code.push(statement(Op::BranchConditional, ids([goes_on, header, end])));
    module.label(end);
}
