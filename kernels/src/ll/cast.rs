//! Conversions and `bitcast`.

use super::{
    Result, Ty,
    body::Body,
    data::{Code, Data},
    integer::Integers,
    marks::Marks,
};
use crate::{Form, Modifier, Op, Operand, Predicate, Scalar, Type};

pub fn is_cast(opcode: &str) -> bool {
    const OF_NUMBERS: [&str; 9] = ["trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"];
    OF_NUMBERS.contains(&opcode) || ["bitcast", "addrspacecast", "ptrtoint", "inttoptr"].contains(&opcode)
}

impl Body<'_> {
    /// A cast, or with the opcodes `fptosi.sat` and `fptoui.sat`, those intrinsics.
    pub fn cast(&self, opcode: &str, marks: &Marks, operand: Data, to: &Ty) -> Result<Data> {
        let unread = format!("`{opcode}` from `{}` to `{to}` is not read", operand.ty);
        let (Some((_, from, _)), Some((_, element, _))) = (operand.ty.lanes(), to.lanes()) else { return Err(unread) };
        let (from, code, out) = (from.clone(), &self.code, &self.code.out);
        if opcode == "bitcast" {
            return bitcast(code, &operand, to).ok_or(unread);
        }
        let integers = |bits| Integers { code, bits };
        let is_signed = ["sext", "sitofp", "fptosi", "fptosi.sat"].contains(&opcode);
        code.map(to, &[operand], |ty, operands| {
            let (a, source) = (operands[0], out.type_of(operands[0]));
            let cvt = |to: Type, a| Form::new(Op::Cvt, to).from(out.type_of(a));
            match (opcode, &from, element) {
                ("fpext" | "fptrunc", Ty::Float(_), Ty::Float(_)) => self.float(cvt(ty, a), marks.flags(), &[a]),
                ("fptosi" | "fptoui" | "fptosi.sat" | "fptoui.sat", Ty::Float(_), &Ty::Int(bits)) => {
                    let (to, saturates) = (integers(bits), opcode.ends_with(".sat"));
                    let form = cvt(if is_signed { to.holder(ty).signed() } else { to.holder(ty) }, a);
                    let form = if saturates { form } else { form.with(Modifier::InRange) };
                    Ok(narrowed(to, self.float(form, marks.flags(), &[a])?, saturates))
                }
                ("trunc", &Ty::Int(wide), &Ty::Int(bits)) if bits < wide => {
                    let (wide, to) = (integers(wide), integers(bits));
                    let (r, kept) =
                        (to.close(a), |r: Operand, a: Operand| out.cmp(Predicate::Ne, out.cvt(out.type_of(a), r), a));
                    let r = if marks.has("nuw") { code.poison_if(kept(r, a), r) } else { r };
                    Ok(if marks.has("nsw") {
                        code.poison_if(kept(to.signed(to.open(r)), wide.signed(a)), r)
                    } else {
                        r
                    })
                }
                ("zext" | "sext", &Ty::Int(bits), Ty::Int(_)) | ("uitofp" | "sitofp", &Ty::Int(bits), Ty::Float(_))
                    if !matches!(*element, Ty::Int(wide) if wide <= bits) =>
                {
                    let from = integers(bits);
                    let r = match (is_signed, source.scalar) {
                        (true, Scalar::Bool) => out.push(cvt(ty, a).with(Modifier::Signed), [a]),
                        (true, _) => out.cvt(ty, from.signed(a)),
                        (false, _) => out.cvt(ty, a),
                    };
                    let r = if let Ty::Int(wide) = *element { integers(wide).close(r) } else { r };
                    Ok(if marks.has("nneg") { code.poison_if(from.is_negative(from.open(a)), r) } else { r })
                }
                _ => Err(unread.clone()),
            }
        })
    }
}

/// The result of a conversion to the integer that holds one of this width, which it may not fit.
fn narrowed(to: Integers, wide: Operand, saturates: bool) -> Operand {
    let (out, ty) = (&to.code.out, to.code.out.type_of(wide));
    if ty.scalar.bits() == to.bits {
        return to.close(wide);
    }
    let (lowest, highest) =
        if ty.scalar.is_signed() { (!(to.top_bit() - 1), to.top_bit() - 1) } else { (0, to.mask()) };
    let limited = [(Predicate::Lt, lowest), (Predicate::Gt, highest)].into_iter().fold(wide, |r, (beyond, limit)| {
        let is_beyond = out.cmp(beyond, wide, limit);
        if saturates { out.select(is_beyond, limit, r) } else { to.code.poison_if(is_beyond, r) }
    });
    to.close(limited)
}

fn bitcast(code: &Code, operand: &Data, to: &Ty) -> Option<Data> {
    let layout = |ty: &Ty| {
        let (len, element, scalar) = ty.lanes()?;
        let width = element.integer_bits().unwrap_or(scalar.bits());
        Some((len, width, scalar, scalar != Scalar::Bool && element.is_native()))
    };
    let ((len, width, _, is_plain), (to_len, to_width, scalar, is_to_plain)) = (layout(&operand.ty)?, layout(to)?);
    if len * width != to_len * to_width {
        return None;
    }
    let (out, types) = (&code.out, to.pieces());
    let line_up = operand.pieces.iter().map(|&piece| out.type_of(piece).bits()).eq(types.iter().map(|ty| ty.bits()));
    if is_plain && is_to_plain && line_up {
        let pieces = types.into_iter().zip(&operand.pieces).map(|(ty, &piece)| code.bitcast(ty, piece));
        return Some(Data { ty: to.clone(), pieces: pieces.collect() });
    }
    let word = Type::from(Scalar::Unsigned(64));
    let as_word = |a| out.cvt(word, if out.type_of(a).scalar.is_float() { out.bits(a) } else { a });
    let words: Vec<_> = code.scalars(operand).into_iter().map(as_word).collect();
    let element = |at: u32| {
        let start = at * to_width;
        let placed = (start / width..=(start + to_width - 1) / width).map(|from| match from * width {
            first if first > start => out.shl(words[from as usize], u64::from(first - start)),
            first => out.shr(words[from as usize], u64::from(start - first)),
        });
        let bits = Integers { code, bits: to_width }.close(placed.reduce(|a, b| out.or(a, b))?);
        Some(out.bitcast(scalar.into(), bits))
    };
    Some(code.gather(to.clone(), &(0..to_len).map(element).collect::<Option<Vec<_>>>()?))
}
