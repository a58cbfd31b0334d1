//! Legal kernels to SPIR-V for Vulkan.
//!
//! Only integers are sure to keep a NaN's bits, so a value is a float only on its way into or out of float arithmetic.

mod frame;
mod module;
mod opcode;

use frame::{Frame, U32};
use kernels::{Constant, Form, Format, Instruction, Kernel, Op, Operand, Scalar, Type, Via};
use module::{Module, ids, statement};
use opcode::{Opcode, opcode};
use rspirv::{
    binary::Disassemble,
    dr,
    spirv::{Capability, Decoration, Op as Core, SelectionControl, Word},
};
use targets::VulkanFeatures;

use crate::{Lowered, layout::Slots};

pub fn module(features: &VulkanFeatures, kernels: &[&Lowered]) -> dr::Module {
    let mut module = Module::default();
    let frame = Frame::begin(&mut module);
    let mut emitter = Emitter { features, module, frame, views: Vec::new(), homes: Vec::new() };
    kernels.iter().for_each(|lowered| emitter.kernel(&lowered.kernel));
    emitter.frame.finish(emitter.module, features)
}

/// The module as assembly. rspirv prints float constants in decimal, which loses NaNs and misreads f16, so they are
/// written again in hex.
pub fn text(module: &dr::Module) -> String {
    let globals = &module.types_global_values;
    let exact = |constant: &dr::Instruction| {
        let ty = globals.iter().find(|ty| ty.result_id == constant.result_type && ty.class.opcode == Core::TypeFloat)?;
        let format = [Format::F16, Format::F32, Format::F64].into_iter().find(|format| ty.operands[0] == format.bits().into())?;
        let bits = match constant.operands[..] {
            [dr::Operand::LiteralBit32(bits)] => bits.into(),
            [dr::Operand::LiteralBit64(bits)] => bits,
            _ => return None,
        };
        let start = format!("%{} = OpConstant", constant.result_id?);
        Some((format!("{start} "), format!("{start}  %{}  {}", constant.result_type?, hex_float(format, bits))))
    };
    let rewritten: Vec<_> = globals.iter().filter_map(exact).collect();
    let line = |line: &str| rewritten.iter().find(|(start, _)| line.starts_with(start)).map_or(line, |(_, exact)| exact).to_owned() + "\n";
    module.disassemble().lines().map(line).collect()
}

/// In SPIR-V assembly, the exponent above the largest stands for an infinity or a NaN.
fn hex_float(format: Format, bits: u64) -> String {
    let sign = if format.is_negative(bits) { "-" } else { "" };
    let field = ((bits & format.exponent_mask()) >> format.exponent_shift()) as i32;
    let digits = format.fraction_bits().div_ceil(4);
    let fraction = (bits & format.fraction_mask()) << (4 * digits - format.fraction_bits());
    let exponent = if format.is_zero(bits) { 0 } else { field.max(1) - format.bias() };
    format!("{sign}0x{}.{fraction:0width$x}p{exponent:+}", u8::from(field > 0), width = digits as usize)
}

/// The type that holds the bits of `ty`.
fn carrier(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty } else { ty.unsigned() }
}

struct Emitter<'a> {
    features: &'a VulkanFeatures,
    module: Module,
    frame: Frame,
    /// The same bits under each type that they have been needed as, the type that they were made in first.
    views: Vec<Vec<(Type, Word)>>,
    /// For each value of the current kernel, its place in `views`. A `bitcast` shares its operand's.
    homes: Vec<usize>,
}

impl Emitter<'_> {
    fn kernel(&mut self, kernel: &Kernel) {
        self.views.clear();
        self.homes.clear();
        for &ty in &kernel.params {
            let Slots { word, count } = Slots::of(ty);
            let words: Vec<_> = (0..count).map(|_| self.frame.load(&mut self.module, word)).collect();
            let id = if count == 1 { words[0] } else { self.module.apply(Core::CompositeConstruct, word.times(count), words) };
            self.define(word.times(count), id);
        }
        kernel.body.iter().for_each(|instruction| self.instruction(instruction));
        for &result in &kernel.results {
            let Slots { word, count } = Slots::of(kernel.type_of(result));
            let id = self.view(result.into(), word.times(count));
            for at in 0..count {
                let id = if count == 1 { id } else { self.extract(word.into(), id, at) };
                self.frame.store(&mut self.module, word, id);
            }
        }
    }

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

    fn extract(&mut self, ty: Type, vector: Word, element: u8) -> Word {
        let ty = self.module.ty(ty);
        self.module.value(Core::CompositeExtract, ty, vec![dr::Operand::IdRef(vector), u32::from(element).into()])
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
        let mut words: Vec<_> = operands.iter().zip(form.operand_types()).map(|(&operand, ty)| self.view(operand, held(ty))).collect();
        let one = form.ty.scalar.format().map_or(1, Format::one);
        match form.op {
            Op::Canonicalize => words.push(self.module.constant(Constant::splat(ty.scalar, one))),
            Op::Rcp => words.insert(0, self.module.constant(Constant::splat(ty, one))),
            // A count of the width or more would give poison.
            Op::Shl | Op::Shr => {
                let last = u64::from(ty.scalar.bits() - 1);
                words[1] = match operands[1] {
                    Operand::Constant(count) => self.module.constant(Constant::from_fn(ty, |at| count.elements()[at] & last)),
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
            Op::Extract(element) => self.extract(ty, words[0], element),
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
                let head = [dr::Operand::IdRef(self.frame.glsl), dr::Operand::LiteralExtInstInteger(op as u32)];
                let ty = self.module.ty(ty);
                self.module.value(Core::ExtInst, ty, head.into_iter().chain(ids(operands)).collect())
            }
        }
    }

    fn branch(&mut self, ty: Type, condition: Word, then: Word, otherwise: Word) -> Word {
        let (taken, merge) = (self.module.id(), self.module.id());
        let before = std::mem::replace(&mut self.frame.block, merge);
        self.module.code.push(statement(Core::SelectionMerge, vec![dr::Operand::IdRef(merge), SelectionControl::DONT_FLATTEN.into()]));
        self.module.code.push(statement(Core::BranchConditional, ids([condition, taken, merge])));
        self.module.label(taken);
        self.module.code.push(statement(Core::Branch, ids([merge])));
        self.module.label(merge);
        self.module.apply(Core::Phi, ty, [then, taken, otherwise, before])
    }
}
