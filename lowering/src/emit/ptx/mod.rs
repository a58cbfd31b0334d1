//! Legal kernels to PTX text.

mod callee;
mod link;
mod mnemonic;
mod registers;

use std::fmt::Arguments;

use itertools::Itertools;
use kernels::{Form, Format, Instruction, Kernel, Op, Operand, Scalar, Type, Via};
pub use link::link;
use mnemonic::{Mnemonic, TypeName};
use registers::{Body, Views, Word, Words, put, untyped};
use targets::{ENTRY_POINT, GROUP_SIZE, PtxVersion, Sm};

use crate::{
    Lowered, PtxProfile,
    layout::{Place, places, words},
};

/// The first version that has `.address_size`.
const ADDRESS_SIZE: PtxVersion = PtxVersion(2, 3);

pub fn module(profile: &PtxProfile, kernels: &[&Lowered]) -> String {
    let (chip, version) = (profile.chip(), profile.version());
    let body = begin(chip, version);
    let mut emitter = Emitter { profile, body, views: Vec::new(), homes: Vec::new(), labels: 0 };
    kernels.iter().for_each(|lowered| emitter.kernel(&lowered.kernel));
    let address_size = if version >= ADDRESS_SIZE { ".address_size 64\n" } else { "" };
    format!(".version {version}\n.target {chip}\n{address_size}\n{}", entry(version, emitter.body))
}

/// The start of an entry point: `%in` and `%out` point at this lane's slots, and `%step` leads to the next column's.
fn begin(chip: Sm, version: PtxVersion) -> Body {
    let mut body = Body::default();
    for buffer in ["in", "out"] {
        put!(body, "ld.param.u64 %{buffer}, [{buffer}puts]");
        if version >= ADDRESS_SIZE && chip >= Sm(20) {
            put!(body, "cvta.to.global.u64 %{buffer}, %{buffer}");
        }
    }
    // The special registers had 16 bits before PTX 2.0.
    let read = if version < PtxVersion(2, 0) { "cvt.u32.u16" } else { "mov.u32" };
    put!(body, "{read} %lane, %tid.x");
    put!(body, "{read} %group, %ctaid.x");
    put!(body, "mad.lo.u32 %lane, %group, {GROUP_SIZE}, %lane");
    put!(body, "mul.wide.u32 %step, %lane, 8");
    put!(body, "add.u64 %in, %in, %step");
    put!(body, "add.u64 %out, %out, %step");
    put!(body, "{read} %group, %nctaid.x");
    put!(body, "mul.wide.u32 %step, %group, {}", 8 * GROUP_SIZE);
    body
}

fn entry(version: PtxVersion, body: Body) -> String {
    let head = match () {
        () if version >= ADDRESS_SIZE => {
            format!(".visible .entry {ENTRY_POINT}(.param .u64 inputs, .param .u64 outputs)\n{{")
        }
        () if version >= PtxVersion(1, 4) => {
            format!(".entry {ENTRY_POINT}(.param .u64 inputs, .param .u64 outputs)\n{{")
        }
        () => format!(".entry {ENTRY_POINT}\n{{\n  .param .u64 inputs;\n  .param .u64 outputs;"),
    };
    let fixed = "  .reg .b64 %in, %out, %step;\n  .reg .b32 %lane, %group;\n";
    format!("{head}\n{fixed}{}\n{}  exit;\n}}\n", body.declarations(), body.text)
}

/// Calls `access` with the number and address of each of `slots`, a column and a byte in it, while `pointer` moves
/// through their columns.
fn each_slot(
    body: &mut Body,
    pointer: &str,
    slots: impl Iterator<Item = (usize, usize)>,
    mut access: impl FnMut(&mut Body, usize, Arguments),
) {
    let in_order = slots.enumerate().sorted_by_key(|(_, (column, _))| *column).collect_vec();
    for slot in in_order.chunk_by(|(_, a), (_, b)| a.0 == b.0) {
        for &(at, (_, byte)) in slot {
            match byte {
                0 => access(body, at, format_args!("[{pointer}]")),
                _ => access(body, at, format_args!("[{pointer}+{byte}]")),
            }
        }
        put!(body, "add.u64 {pointer}, {pointer}, %step");
    }
}

fn load(body: &mut Body, word: Scalar, address: Arguments) -> Word {
    let bits = if word == Scalar::Bool { 32 } else { word.bits() };
    let mut register = body.register(bits);
    put!(body, "ld.global.b{bits} {register}, {address}");
    if word == Scalar::Bool {
        let number = std::mem::replace(&mut register, body.register(1));
        put!(body, "setp.ne.u32 {register}, {number}, 0");
    }
    register
}

fn store(body: &mut Body, word: Scalar, mut register: Word, address: Arguments) {
    if word == Scalar::Bool {
        let predicate = std::mem::replace(&mut register, body.register(32));
        put!(body, "selp.u32 {register}, 1, 0, {predicate}");
    }
    put!(body, "st.global.b{} {address}, {register}", if word == Scalar::Bool { 32 } else { word.bits() });
}

struct Emitter<'a> {
    profile: &'a PtxProfile,
    body: Body,
    views: Vec<Views>,
    /// For each value of the current kernel, its place in `views`. A `bitcast` shares its operand's.
    homes: Vec<usize>,
    labels: usize,
}

impl Emitter<'_> {
    fn kernel(&mut self, kernel: &Kernel) {
        self.views.clear();
        self.homes.clear();
        self.body.text += &format!("\n  // {}\n", kernel.name);
        let inputs = places(&kernel.params);
        let mut loaded = vec![Word::Immediate(Scalar::Bool, 0); inputs.len()];
        each_slot(&mut self.body, "%in", inputs.iter().map(Place::slot), |body, at, address| {
            loaded[at] = load(body, inputs[at].word, address)
        });
        let mut loaded = loaded.into_iter();
        for words in kernel.params.iter().map(|&ty| words(ty)) {
            self.define(words.scalar.bits(), loaded.by_ref().take(words.elements()).collect());
        }
        kernel.body.iter().for_each(|instruction| self.instruction(instruction));
        let results = kernel
            .results
            .iter()
            .flat_map(|&result| self.registers(result.into(), words(kernel.type_of(result)).scalar.bits()));
        let (results, outputs) = (results.collect_vec(), places(&kernel.result_types()));
        each_slot(&mut self.body, "%out", outputs.iter().map(Place::slot), |body, at, address| {
            store(body, outputs[at].word, results[at], address)
        });
    }

    fn define(&mut self, bits: u32, words: Words) {
        self.homes.push(self.views.len());
        self.views.push(Views::new(bits, words));
    }

    fn registers(&mut self, operand: Operand, bits: u32) -> Words {
        match operand {
            Operand::Value(value) => self.body.view(&mut self.views[self.homes[value.0]], bits),
            Operand::Constant(constant) => self.body.constant(&constant, bits),
        }
    }

    /// A scalar or a pair as one operand: an immediate where PTX has one of that type, else a register.
    fn word(&mut self, operand: Operand, ty: Type) -> Word {
        let has_immediates =
            matches!(ty.scalar.format(), Some(Format::F32 | Format::F64)) || ty.scalar.is_integer() && ty.bits() > 8;
        match operand {
            Operand::Constant(constant) if has_immediates && !ty.is_vector() => {
                Word::Immediate(ty.scalar, constant.elements()[0])
            }
            _ => self.registers(operand, ty.bits())[0],
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { form, ref operands, via } = *instruction;
        let (to, from) = (form.ty.scalar, form.source.scalar);
        let keeps_bits =
            form.op == Op::Bitcast || form.op == Op::Cvt && !form.is_arithmetic() && to.bits() == from.bits();
        let words = match (form.op, operands[0]) {
            (_, Operand::Value(value)) if keeps_bits => return self.homes.push(self.homes[value.0]),
            _ if keeps_bits => self.registers(operands[0], to.bits()),
            (Op::Pack, _) => operands.iter().map(|&element| self.registers(element, to.bits())[0]).collect(),
            (Op::Extract(at), _) => [self.registers(operands[0], to.bits())[usize::from(at)]].into_iter().collect(),
            (Op::Cmp(_), _) if form.ty.is_vector() => {
                let [a, b] = [0, 1].map(|at| self.word(operands[at], form.source));
                let (low, high) = (self.body.register(1), self.body.register(1));
                put!(self.body, "{} {low}|{high}, {a}, {b}", Mnemonic(form, self.profile));
                [low, high].into_iter().collect()
            }
            _ => {
                let result = match form.op {
                    Op::Select => self.select(form.ty, operands, via.iter().next()),
                    Op::Cvt | Op::Cmp(_) => self.typed(form, operands),
                    _ if from.is_float() => self.typed(form, operands),
                    _ => self.on_integers(form, operands),
                };
                return self.define(form.ty.bits(), [result].into_iter().collect());
            }
        };
        self.define(to.bits(), words);
    }

    /// An instruction that [`Mnemonic`] spells.
    fn typed(&mut self, mut form: Form, operands: &[Operand]) -> Word {
        let mut words: Words = match (form.op, form.source.scalar.format()) {
            (Op::Cvt, Some(Format::F32)) if form.ty.is_vector() => self.registers(operands[0], 32),
            _ => operands.iter().map(|&operand| self.word(operand, form.source)).collect(),
        };
        match (form.op, form.ty.scalar.format()) {
            // PTX takes the sign first, and the high half of a pair first.
            (Op::Copysign | Op::Cvt, Some(_)) => words.reverse(),
            (Op::Canonicalize, Some(format)) => {
                words.push(self.word(kernels::Constant::splat(form.ty, format.one()).into(), form.ty))
            }
            // The source's signedness alone decides how an integer is extended.
            (Op::Cvt, None) if !form.is_arithmetic() => form.ty = form.ty.unsigned(),
            _ => {}
        }
        let result = self.body.register(form.ty.bits());
        put!(self.body, "{} {result}, {}", Mnemonic(form, self.profile), words.iter().format(", "));
        if form.ty.scalar != Scalar::Float(Format::Tf32) {
            return result;
        }
        // PTX does not say what the low bits of a tf32 hold.
        let cleaned = self.body.register(32);
        put!(self.body, "and.b32 {cleaned}, {result}, 0xffffe000");
        cleaned
    }

    fn on_integers(&mut self, form: Form, operands: &[Operand]) -> Word {
        let (ty, bits, name) = (form.ty, form.ty.bits(), form.op.name());
        let is_untyped = matches!(form.op, Op::And | Op::Or | Op::Xor | Op::Shl | Op::Clz);
        let word_type = if is_untyped && bits > 1 { ty.unsigned() } else { ty };
        let mut words = Words::from_iter([self.word(operands[0], word_type)]);
        match (form.op, operands.get(1)) {
            (Op::Shl | Op::Shr, Some(&count)) => words.push(self.shift_count(count, bits)),
            (_, second) => words.extend(second.map(|&second| self.word(second, word_type))),
        }
        let (result, words) = (self.body.register(bits), words.iter().format(", "));
        match form.op {
            _ if is_untyped => put!(self.body, "{name}.{} {result}, {words}", untyped(bits)),
            Op::Mul => put!(self.body, "mul.lo.{} {result}, {words}", TypeName(ty)),
            _ => put!(self.body, "{name}.{} {result}, {words}", TypeName(ty)),
        }
        result
    }

    /// PTX takes a `u32`, and clamps it to the width where the language takes it modulo the width.
    fn shift_count(&mut self, count: Operand, bits: u32) -> Word {
        if let Operand::Constant(constant) = count {
            return Word::Immediate(Scalar::Unsigned(32), constant.elements()[0] % u64::from(bits));
        }
        let mut count = self.registers(count, bits)[0];
        if bits != 32 {
            let other_width = std::mem::replace(&mut count, self.body.register(32));
            put!(self.body, "cvt.u32.u{bits} {count}, {other_width}");
        }
        let wrapped = self.body.register(32);
        put!(self.body, "and.b32 {wrapped}, {count}, {}", bits - 1);
        wrapped
    }

    fn select(&mut self, ty: Type, operands: &[Operand], variant: Option<Via>) -> Word {
        let is_typed = matches!(ty.scalar.format(), Some(Format::F32 | Format::F64));
        let (name, ty) = if is_typed { (ty.to_string(), ty) } else { (untyped(ty.bits()).to_owned(), ty.unsigned()) };
        let condition = self.registers(operands[0], 1)[0];
        let [a, b] = [1, 2].map(|at| self.word(operands[at], ty));
        let result = self.body.register(ty.bits());
        match variant {
            None => put!(self.body, "selp.{name} {result}, {a}, {b}, {condition}"),
            Some(Via::Predicated) => {
                put!(self.body, "mov.{name} {result}, {b}");
                put!(self.body, "@{condition} mov.{name} {result}, {a}");
            }
            Some(_) => {
                self.labels += 1;
                put!(self.body, "mov.{name} {result}, {b}");
                put!(self.body, "@!{condition} bra L{}", self.labels);
                put!(self.body, "mov.{name} {result}, {a}");
                self.body.text += &format!("L{}:\n", self.labels);
            }
        }
        result
    }
}
