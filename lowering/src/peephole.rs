//! Tidying where the rewrites of two instructions meet. No float operation is ever touched.

use kernels::{Builder, Constant, Instruction, Op, Operand};

/// Appends a legal instruction, or something simpler with the same bits.
pub fn append(out: &Builder, instruction: Instruction) -> Operand {
    simpler(out, &instruction).unwrap_or_else(|| out.append(instruction))
}

fn simpler(out: &Builder, instruction: &Instruction) -> Option<Operand> {
    let (ty, first) = (instruction.form.ty, instruction.operands[0]);
    let earlier =
        |op: Op| out.definition(first).filter(|earlier| earlier.form.op == op).map(|earlier| earlier.operands);
    match (instruction.form.op, &instruction.operands[..]) {
        (Op::Bitcast, [Operand::Constant(constant)]) => Some(constant.bitcast(ty).into()),
        (Op::Bitcast, _) => Some(out.bitcast(ty, earlier(Op::Bitcast)?[0])),
        (Op::Extract(at), [Operand::Constant(constant)]) => {
            Some(Constant::splat(ty, constant.elements()[usize::from(at)]).into())
        }
        (Op::Extract(at), _) => Some(earlier(Op::Pack)?[usize::from(at)]),
        // `neg` of `abs`: flipping bits that were just cleared sets them.
        (Op::Xor, &[_, Operand::Constant(flipped)]) => match earlier(Op::And)?[..] {
            [x, Operand::Constant(kept)] if kept == Constant::from_fn(ty, |at| !flipped.elements()[at]) => {
                Some(out.or(x, Operand::from(flipped)))
            }
            _ => None,
        },
        _ => None,
    }
}
