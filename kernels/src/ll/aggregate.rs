//! Taking vectors and aggregates apart, and putting them together.

use itertools::Itertools;

use super::{Result, Ty, body::Body, data::Data, syntax::Cursor};
use crate::Operand;

impl<'a> Body<'a> {
    /// What follows `extractelement`, `insertelement` or `shufflevector`.
    pub fn on_elements(&mut self, opcode: &str, rest: &mut Cursor<'a>) -> Result<Data> {
        let [vector, second] = self.data(rest)?;
        let Ty::Vector(_, element) = &vector.ty else { return Err("expected a vector".to_owned()) };
        let third = if opcode == "extractelement" {
            None
        } else {
            rest.expect(",").and_then(|()| self.data::<1>(rest)).map(Some)?
        };
        let (code, mut scalars) = (&self.code, self.code.scalars(&vector));
        let scalar = code.out.type_of(scalars[0]).scalar;
        let position =
            |index: &Data| index.constant().map(|at| at as usize).ok_or("the index of an element is no constant");
        match (opcode, third) {
            ("extractelement", _) => {
                let picked = scalars.get(position(&second)?).copied().unwrap_or_else(|| code.poison(scalar.into()));
                Ok(code.gather((**element).clone(), &[picked]))
            }
            ("insertelement", Some([index])) if second.ty == **element => {
                match scalars.get_mut(position(&index)?) {
                    Some(slot) => *slot = second.pieces[0],
                    None => scalars.fill(code.poison(scalar.into())),
                }
                Ok(code.gather(vector.ty.clone(), &scalars))
            }
            ("shufflevector", Some([mask])) if second.ty == vector.ty && matches!(mask.ty, Ty::Vector(..)) => {
                scalars.extend(code.scalars(&second));
                let pick = |index: Operand| match index {
                    Operand::Constant(at) => scalars.get(at.elements()[0] as usize).copied(),
                    Operand::Value(_) => None,
                };
                let picked =
                    code.scalars(&mask).into_iter().map(|index| pick(index).unwrap_or_else(|| code.undef(scalar)));
                Ok(code.gather(mask.ty.of((**element).clone()), &picked.collect_vec()))
            }
            _ => Err("the operands have the wrong types".to_owned()),
        }
    }

    /// What follows `extractvalue` or `insertvalue`.
    pub fn on_fields(&mut self, opcode: &str, rest: &mut Cursor<'a>) -> Result<Data> {
        let [mut whole] = self.data(rest)?;
        let inserted = if opcode == "insertvalue" {
            rest.expect(",").and_then(|()| self.data::<1>(rest)).map(Some)?
        } else {
            None
        };
        let (mut ty, mut start) = (&whole.ty, 0);
        while !rest.ahead(1).starts_with('!') && rest.eat(",") {
            let at = rest.number()? as usize;
            let field = ty.parts().nth(at).filter(|_| ty.lanes().is_none()).ok_or("there is no such field")?.1;
            start += ty.parts().take(at).map(|(_, earlier)| earlier.pieces().len()).sum::<usize>();
            ty = field;
        }
        let field = start..start + ty.pieces().len();
        match inserted {
            None => Ok(Data { ty: ty.clone(), pieces: whole.pieces[field].to_vec() }),
            Some([inserted]) if inserted.ty == *ty => {
                whole.pieces[field].copy_from_slice(&inserted.pieces);
                Ok(whole)
            }
            Some(_) => Err("the field has another type".to_owned()),
        }
    }
}
