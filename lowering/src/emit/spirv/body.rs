//! The instructions of one kernel.
//!
//! Only integers are sure to keep a NaN's bits, so a value is a float only on its way into or out of float arithmetic.

use kernels::{Constant, Form, Format, Instruction, Kernel, Op, Operand, Scalar, Type, Via};
use rspirv::{
    dr,
    spirv::{Capability, Decoration, Op as Core, SelectionControl, Word},
};
use targets::VulkanFeatures;

use super::{
    buffers::U32,
    module::{Module, ids, statement},
    opcode::{Opcode, opcode},
    slot,
};
use crate::layout::{Place, column_count, places, words};

/// The type that holds the bits of `ty`.
fn carrier(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty } else { ty.unsigned() }
}

/// Appends a kernel's instructions, given the slots that it reads. Returns the slots that it writes.
pub fn kernel(
    module: &mut Module,
    features: &VulkanFeatures,
    glsl: Word,
    kernel: &Kernel,
    inputs: &[Word],
) -> Vec<Word> {
    let mut emitter = Emitter { features, module, glsl, views: Vec::new(), homes: Vec::new() };
    let mut input_places = places(&kernel.params).into_iter();
    for ty in kernel.params.iter().map(|&ty| words(ty)) {
        let read = |place: Place| slot::read(emitter.module, 32 * place.half, place.word, inputs[place.column]);
        let words: Vec<_> = input_places.by_ref().take(ty.elements()).map(read).collect();
        let id = if ty.is_vector() { emitter.module.apply(Core::CompositeConstruct, ty, words) } else { words[0] };
        emitter.define(ty, id);
    }
    kernel.body.iter().for_each(|instruction| emitter.instruction(instruction));

    let output_places = places(&kernel.result_types());
    let mut slots = vec![[None; 2]; column_count(&output_places)];
    let mut output_places = output_places.into_iter();
    for &result in &kernel.results {
        let ty = words(kernel.type_of(result));
        let id = emitter.view(result.into(), ty);
        for (at, place) in output_places.by_ref().take(ty.elements()).enumerate() {
            let word = if ty.is_vector() { emitter.module.extract(place.word.into(), id, at) } else { id };
            slot::write(emitter.module, 32 * place.half, place.word, word, &mut slots[place.column]);
        }
    }
    slots.into_iter().map(|words| slot::finish(module, words)).collect()
}

struct Emitter<'a> {
    features: &'a VulkanFeatures,
    module: &'a mut Module,
    /// The import of GLSL.std.450.
    glsl: Word,
    /// The same bits under each type that they have been needed as, the type that they were made in first.
    views: Vec<Vec<(Type, Word)>>,
    /// For each value, its place in `views`. A `bitcast` shares its operand's.
    homes: Vec<usize>,
}

impl Emitter<'_> {
    fn define(&mut self, ty: Type, id: Word) {
        self.homes.push(self.views.len());
        self.views.push(vec![(ty, id)]);
    }

    /// An operand as `ty`. Floats are cast only to and from the integers of their own layout.
    fn view(&mut self, operand: Operand, ty: Type) -> Word {
        let home = match operand {
            Operand::Constant(constant) => return self.module.constant(constant.bitcast(ty)),
            Operand::Value(value) => self.homes[value.0],
        };
        if let Some(&(_, id)) = self.views[home].iter().find(|view| view.0 == ty) {
            return id;
        }
        let (made_as, made) = self.views[home][0];
        let source = match () {
            () if ty.scalar.is_float() => self.view(operand, ty.unsigned()),
            () if made_as.scalar.is_float() && made_as.unsigned() != ty => self.view(operand, made_as.unsigned()),
            () => made,
        };
        let id = self.module.apply(Core::Bitcast, ty, [source]);
        self.views[home].push((ty, id));
        id
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { form, ref operands, via } = *instruction;
        let on_floats = form.is_arithmetic() || matches!(form.op, Op::Is(_));
        let held = |ty: Type| if on_floats && ty.scalar.is_float() { ty } else { carrier(ty) };
        let keeps_bits = form.op == Op::Bitcast || form.op == Op::Cvt && held(form.ty) == held(form.source);
        if let (true, Operand::Value(value)) = (keeps_bits, operands[0]) {
            return self.homes.push(self.homes[value.0]);
        }
        let ty = held(form.ty);
        let mut words: Vec<_> =
            operands.iter().zip(form.operand_types()).map(|(&operand, ty)| self.view(operand, held(ty))).collect();
        let one = form.ty.scalar.format().map_or(1, Format::one);
        match form.op {
            Op::Canonicalize => words.push(self.module.constant(Constant::splat(ty.scalar, one))),
            Op::Rcp => words.insert(0, self.module.constant(Constant::splat(ty, one))),
            // A count of the width or more would give poison.
            Op::Shl | Op::Shr => {
                let last = u64::from(ty.scalar.bits() - 1);
                words[1] = match operands[1] {
                    Operand::Constant(count) => {
                        self.module.constant(Constant::from_fn(ty, |at| count.elements()[at] & last))
                    }
                    Operand::Value(_) => {
                        let mask = self.module.constant(Constant::splat(ty, last));
                        self.module.apply(Core::BitwiseAnd, ty, [words[1], mask])
                    }
                };
            }
            _ => {}
        }
        let mut id = match form.op {
            _ if keeps_bits => self.view(operands[0], ty),
            Op::Extract(element) => self.module.extract(ty, words[0], element.into()),
            Op::Select if via.contains(Via::Branch) => self.branch(ty, words[0], words[1], words[2]),
            _ => self.operation(form, ty, words),
        };
        if form.op == Op::Clz {
            // The highest set bit of zero is -1.
            let top = self.module.constant(Constant::splat(ty.of(U32.scalar), 31));
            id = self.module.apply(Core::ISub, ty, [top, id]);
        }
        if on_floats && !self.features.float_controls2 {
            self.module.decorate(id, Decoration::NoContraction, None);
        }
        self.define(ty, id);
    }

    fn operation(&mut self, form: Form, ty: Type, operands: Vec<Word>) -> Word {
        match opcode(form) {
            Opcode::Core(op) => {
                if op == Core::FmaKHR {
                    self.module.extension("SPV_KHR_fma");
                    self.module.capability(Capability::FMAKHR);
                }
                self.module.apply(op, ty, operands)
            }
            Opcode::Glsl(op) => {
                let head = [dr::Operand::IdRef(self.glsl), dr::Operand::LiteralExtInstInteger(op as u32)];
                let ty = self.module.ty(ty);
                self.module.value(Core::ExtInst, ty, head.into_iter().chain(ids(operands)).collect())
            }
        }
    }

    fn branch(&mut self, ty: Type, condition: Word, then: Word, otherwise: Word) -> Word {
        let (taken, merge) = (self.module.id(), self.module.id());
        let before = self.module.block;
        self.module.code.push(statement(
            Core::SelectionMerge,
            vec![dr::Operand::IdRef(merge), SelectionControl::DONT_FLATTEN.into()],
        ));
        self.module.code.push(statement(Core::BranchConditional, ids([condition, taken, merge])));
        self.module.label(taken);
        self.module.code.push(statement(Core::Branch, ids([merge])));
        self.module.label(merge);
        self.module.apply(Core::Phi, ty, [then, taken, otherwise, before])
    }
}
