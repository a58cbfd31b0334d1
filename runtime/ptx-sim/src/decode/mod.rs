//! Checks each instruction, and turns it into steps.
//!
//! Packed lanes, `.sat`, literals and the like become steps of their own, and a guard becomes a branch round the
//! instruction. So the machine needs each piece of arithmetic once, and has one way to leave a thread out.

mod approximate;
mod arithmetic;
mod available;
mod bits;
mod compare;
mod contract;
mod control;
mod convert;
mod emit;
mod integer;
mod memory;
mod movement;
mod operands;
mod sign;

use crate::body::{Body, Call, Frame, Signature};
use crate::error::Result;
use crate::open::Choice;
use crate::program::{Function, Register, Step};
use crate::scopes::Scopes;
use crate::syntax::{Guard, Mnemonic, Modifier, Opcode, Operand, Term, Type};
use available::Needs;
use contract::Product;
use rustc_hash::FxHashMap;
use softfloat::{Extreme, Format, Mode, Rounding, Tininess};

/// What settles the meaning of a module's instructions: its header, and any other choice that was asked for.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub version: (u32, u32),
    pub sm: u32,
    pub choice: Option<Choice>,
}

impl Dialect {
    /// Whether the target is one of the first chips, which always flush f32.
    fn is_sm_1x(self) -> bool {
        self.sm < 20
    }

    /// Whether this version predates `.approx`, so that `div.f32` and its like have a default.
    fn has_default_precision(self) -> bool {
        self.version < (1, 4)
    }
}

/// The function that is being read.
pub struct Decoder<'a> {
    pub dialect: Dialect,
    pub scopes: Scopes<'a>,
    pub steps: Vec<Step>,
    prologue: Vec<Step>,
    pub frame: Frame,
    /// Where in the frame each input parameter is, by its first register, once its address has been taken.
    copied_inputs: FxHashMap<Register, u64>,
    calls: Vec<Call<'a>>,
    products: FxHashMap<Register, Product>,
    /// The types that placeholders stood for, in the order of their use.
    pub placeholders: Vec<Type>,
    line: u32,
    /// The result of the last step, while it is a temporary that a destination may replace.
    latest: Option<Register>,
}

impl<'a> Decoder<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            scopes: Scopes::default(),
            steps: Vec::new(),
            prologue: Vec::new(),
            frame: Frame::EMPTY,
            copied_inputs: FxHashMap::default(),
            calls: Vec::new(),
            products: FxHashMap::default(),
            placeholders: Vec::new(),
            line: 0,
            latest: None,
        }
    }

    pub fn finish(self, signature: Signature, line: u32) -> Body<'a> {
        Body {
            signature,
            prologue: self.prologue,
            steps: self.steps,
            calls: self.calls,
            widths: self.scopes.widths,
            frame: self.frame,
            line,
        }
    }

    pub fn instruction(&mut self, guard: Option<Guard>, op: &mut Opcode, args: &[Operand<'a>]) -> Result<()> {
        self.line = op.line;
        let guard = match guard {
            Some(Guard { predicate, when }) => Some((self.read(Term::Name(predicate), Type::PRED)?, when)),
            None => None,
        };
        op.is_fully_known = available::is_fully_known(op, self.dialect);
        let needs = Needs::of(op, args.len(), self.dialect);
        if matches!(op.mnemonic, Mnemonic::Bra | Mnemonic::Ret | Mnemonic::Exit) {
            self.jump(guard, op, args)?;
        } else {
            self.guarded(guard, |this| this.operation(op, args))?;
        }
        op.finish()?;
        needs.check(op, self.dialect)
    }

    fn operation(&mut self, op: &mut Opcode, args: &[Operand<'a>]) -> Result<()> {
        use Mnemonic::*;
        let float = op.types().first().is_some_and(|ty| ty.format().is_some());
        match op.mnemonic {
            Add | Sub | Mul | Mad | Fma if float => self.float_arithmetic(op, args),
            Div | Rem if !float => self.integer_quotient(op, args),
            Div | Rcp | Sqrt => self.quotient_or_root(op, args),
            Rsqrt => self.reciprocal_root(op, args),
            Sin => self.function(Function::Sin, op, args),
            Cos => self.function(Function::Cos, op, args),
            Lg2 => self.function(Function::Log2, op, args),
            Ex2 => self.function(Function::Exp2, op, args),
            Tanh => self.function(Function::Tanh, op, args),
            Abs | Neg if float => self.float_sign(op, args),
            Copysign => self.copysign(op, args),
            Min if float => self.float_extreme(Extreme::Min, op, args),
            Max if float => self.float_extreme(Extreme::Max, op, args),
            Add | Sub => self.integer_sum(op, args),
            Mul | Mad => self.integer_product(op, args),
            Abs | Neg => self.integer_sign(op, args),
            Min => self.integer_extreme(Extreme::Min, op, args),
            Max => self.integer_extreme(Extreme::Max, op, args),
            And | Or | Xor | Not => self.logic(op, args),
            Shl | Shr | Clz | Popc | Brev | Bfind | Bfe | Bfi => self.bit_positions(op, args),
            Shf => self.funnel_shift(op, args),
            Szext | Bmsk => self.limited_field(op, args),
            Lop3 => self.lop3(op, args),
            Prmt => self.permute(op, args),
            Testp => self.testp(op, args),
            Setp => self.setp(op, args),
            Set => self.set(op, args),
            Selp => self.selp(op, args),
            Slct => self.slct(op, args),
            Cvt => self.cvt(op, args),
            Mov => self.mov(op, args),
            Cvta => self.cvta(op, args),
            Ld => self.load(op, args),
            St => self.store(op, args),
            Call => self.call(op, args),
            Trap => self.trap(op, args),
            Fma | Rem | Bra | Ret | Exit => Err(op.unknown()),
        }
    }

    /// Takes `.ftz` where the usual instructions allow it, and says whether operands of `ty` are flushed.
    fn flushes(&self, op: &mut Opcode, ty: Type) -> bool {
        let asked = matches!(ty.format(), Some(Format::F16 | Format::F32)) && op.take(Modifier::Ftz);
        asked || (ty == Type::F32 && self.dialect.is_sm_1x())
    }
}

const ROUNDINGS: &[(Modifier, Rounding)] = &[
    (Modifier::Rn, Rounding::NearestEven),
    (Modifier::Rz, Rounding::TowardZero),
    (Modifier::Rm, Rounding::Down),
    (Modifier::Rp, Rounding::Up),
];

/// The manual does not say when a result counts as subnormal. This is the test that NVIDIA's own code applies.
const TININESS: Tininess = Tininess::AfterRounding;

fn mode(rounding: Rounding, flush: bool) -> Mode {
    Mode { rounding, flush_operands: flush, flush_results: flush.then_some(TININESS) }
}

fn nearest(flush: bool) -> Mode {
    mode(Rounding::NearestEven, flush)
}

/// The instruction's only type and its format, which must be one that has arithmetic.
fn float_type(op: &Opcode, allowed: impl FnOnce(Type) -> bool) -> Result<(Type, Format)> {
    let ty = op.only_type(allowed)?;
    let format = ty.format().filter(|format| Format::ARITHMETIC.contains(format)).ok_or_else(|| op.unknown())?;
    Ok((ty, format))
}

fn is_f32_or_f64(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64)
}
