//! How SPIR-V spells a legal form.

use kernels::{Class, Form, Modifier, Op, Predicate};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Core};

/// An instruction of the core language, or of GLSL.std.450.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opcode {
    Core(Core),
    Glsl(Glsl),
}

pub fn opcode(form: Form) -> Opcode {
    let (to, from) = (form.ty.scalar, form.source.scalar);
    let (float, signed, native) = (from.is_float(), from.is_signed(), form.has(Modifier::Native));
    let either = |first: bool, a, b| Opcode::Core(if first { a } else { b });
    let logical = |on_bool, on_integers| either(from.bits() == 1, on_bool, on_integers);
    match form.op {
        Op::Add => either(float, Core::FAdd, Core::IAdd),
        Op::Sub => either(float, Core::FSub, Core::ISub),
        Op::Mul => either(float, Core::FMul, Core::IMul),
        Op::Div | Op::Rcp => Opcode::Core(Core::FDiv),
        Op::Neg => Opcode::Core(Core::FNegate),
        Op::Canonicalize => either(form.ty.is_vector(), Core::VectorTimesScalar, Core::FMul),
        Op::Fma if !native => Opcode::Core(Core::FmaKHR),
        Op::Fma | Op::Mad => Opcode::Glsl(Glsl::Fma),
        Op::Sqrt => Opcode::Glsl(Glsl::Sqrt),
        Op::Rsqrt => Opcode::Glsl(Glsl::InverseSqrt),
        Op::Exp2 => Opcode::Glsl(Glsl::Exp2),
        Op::Log2 => Opcode::Glsl(Glsl::Log2),
        Op::Sin => Opcode::Glsl(Glsl::Sin),
        Op::Cos => Opcode::Glsl(Glsl::Cos),
        Op::Tanh => Opcode::Glsl(Glsl::Tanh),
        Op::Ldexp => Opcode::Glsl(Glsl::Ldexp),
        Op::Abs => Opcode::Glsl(Glsl::FAbs),
        Op::MinNum if native => Opcode::Glsl(Glsl::FMin),
        Op::MaxNum if native => Opcode::Glsl(Glsl::FMax),
        Op::MinNum | Op::MinimumNum => Opcode::Glsl(Glsl::NMin),
        Op::MaxNum | Op::MaximumNum => Opcode::Glsl(Glsl::NMax),
        Op::Floor => Opcode::Glsl(Glsl::Floor),
        Op::Ceil => Opcode::Glsl(Glsl::Ceil),
        Op::Trunc => Opcode::Glsl(Glsl::Trunc),
        Op::RoundEven => Opcode::Glsl(Glsl::RoundEven),
        Op::Round => Opcode::Glsl(Glsl::Round),
        Op::Is(class) => either(class == Class::Nan, Core::IsNan, Core::IsInf),
        Op::Cmp(predicate) => Opcode::Core(comparison(predicate, signed)),
        Op::Cvt => match (to.is_float(), float) {
            (true, true) => Opcode::Core(Core::FConvert),
            (true, false) => either(signed, Core::ConvertSToF, Core::ConvertUToF),
            (false, true) => either(to.is_signed(), Core::ConvertFToS, Core::ConvertFToU),
            (false, false) => either(signed, Core::SConvert, Core::UConvert),
        },
        Op::Select => Opcode::Core(Core::Select),
        Op::Bitcast => Opcode::Core(Core::Bitcast),
        Op::Pack => Opcode::Core(Core::CompositeConstruct),
        Op::Extract(_) => Opcode::Core(Core::CompositeExtract),
        Op::And => logical(Core::LogicalAnd, Core::BitwiseAnd),
        Op::Or => logical(Core::LogicalOr, Core::BitwiseOr),
        Op::Xor => logical(Core::LogicalNotEqual, Core::BitwiseXor),
        Op::Shl => Opcode::Core(Core::ShiftLeftLogical),
        Op::Shr => either(signed, Core::ShiftRightArithmetic, Core::ShiftRightLogical),
        Op::Clz => Opcode::Glsl(Glsl::FindUMsb),
        op => unreachable!("no Vulkan profile has an instruction for {op}"),
    }
}

fn comparison(predicate: Predicate, signed: bool) -> Core {
    let either = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
    match predicate {
        Predicate::Oeq => Core::FOrdEqual,
        Predicate::One => Core::FOrdNotEqual,
        Predicate::Olt => Core::FOrdLessThan,
        Predicate::Ole => Core::FOrdLessThanEqual,
        Predicate::Ogt => Core::FOrdGreaterThan,
        Predicate::Oge => Core::FOrdGreaterThanEqual,
        Predicate::Ord => Core::Ordered,
        Predicate::Uno => Core::Unordered,
        Predicate::Ueq => Core::FUnordEqual,
        Predicate::Une => Core::FUnordNotEqual,
        Predicate::Ult => Core::FUnordLessThan,
        Predicate::Ule => Core::FUnordLessThanEqual,
        Predicate::Ugt => Core::FUnordGreaterThan,
        Predicate::Uge => Core::FUnordGreaterThanEqual,
        Predicate::Eq => Core::IEqual,
        Predicate::Ne => Core::INotEqual,
        Predicate::Lt => either(Core::SLessThan, Core::ULessThan),
        Predicate::Le => either(Core::SLessThanEqual, Core::ULessThanEqual),
        Predicate::Gt => either(Core::SGreaterThan, Core::UGreaterThan),
        Predicate::Ge => either(Core::SGreaterThanEqual, Core::UGreaterThanEqual),
    }
}
