//! Writes an idiom into a kernel.

use arrayvec::ArrayVec;
use kernels::{Constant, Form, Format, Op, Operand, Scalar, Shape, Type, Value};

use super::{
    Author,
    idiom::{Idiom, Role, Term},
    literal,
};

/// One operand in this many departs from its idiom. A rewrite is most often wrong just outside the case it was meant for.
const VARIATION: usize = 8;

/// One use of an idiom.
struct Expansion<'x, 'a, 'e> {
    author: &'x mut Author<'a, 'e>,
    subject: Value,
    ty: Type,
    /// What each term has come to.
    written: Vec<(&'static Term, Operand)>,
    /// The other float type, as long as no conversion starts from it.
    other: Format,
    /// The type of its integer values.
    integer: Scalar,
    /// The type of the subject's bits.
    bits: Scalar,
}

impl Author<'_, '_> {
    /// Adds the instructions of an idiom that reads `subject`. If one may not be drawn, the others are left behind.
    pub(super) fn expand(&mut self, idiom: &'static Idiom, subject: Value) -> Option<Value> {
        let ty = self.draft.type_of(subject.into());
        let (other, integer) = (other_format(self, ty.scalar), integer_type(self));
        let bits = self.entropy.pick(&[ty.unsigned(), ty.signed()]).scalar;
        Expansion { author: self, subject, ty, written: Vec::new(), other, integer, bits }.value(&idiom.root)
    }
}

fn other_format(author: &mut Author, than: Scalar) -> Format {
    let formats = [Format::F32, Format::F32, Format::F16, Format::F64, Format::Bf16];
    let others: ArrayVec<_, 5> = formats.into_iter().filter(|&format| Scalar::Float(format) != than).collect();
    author.entropy.pick(&others)
}

fn integer_type(author: &mut Author) -> Scalar {
    match author.entropy.pick(&[32, 32, 32, 64, 16, 8, 1]) {
        1 => Scalar::Bool,
        bits => author.entropy.pick(&[Scalar::Signed(bits), Scalar::Unsigned(bits)]),
    }
}

impl Expansion<'_, '_, '_> {
    fn scalar(&mut self, role: Role) -> Scalar {
        match role {
            Role::Subject => self.ty.scalar,
            Role::OtherFloat => Scalar::Float(self.other),
            Role::Bits => self.bits,
            Role::Integer => integer_type(self.author),
        }
    }

    fn settled(&mut self, term: &'static Term) -> &'static Term {
        if let Term::OneOf(terms) = term { &terms[self.author.entropy.below(terms.len())] } else { term }
    }

    /// The value of a term that is not a literal.
    fn value(&mut self, term: &'static Term) -> Option<Value> {
        if let Some((_, operand)) = self.written.iter().find(|written| written.0 == term) {
            return operand.value();
        }
        let value = match term {
            Term::Value(_, role) => {
                let ty = self.ty.of(if *role == Role::Integer { self.integer } else { self.scalar(*role) });
                self.author.partner(ty, self.subject)
            }
            Term::Apply(ops, role, operands) => self.apply(ops, *role, operands)?,
            _ => self.subject,
        };
        self.written.push((term, value.into()));
        Some(value)
    }

    fn literal(&mut self, term: &'static Term, form: Form, ty: Type) -> Operand {
        let type_of = |operand| self.author.draft.type_of(operand);
        let earlier =
            |term: &Term| self.written.iter().find(|written| written.0 == term && type_of(written.1) == ty).copied();
        let opposite = if let Term::Opposite(name) = term { earlier(&Term::Literal(*name)) } else { None };
        let operand = match (opposite.or(earlier(term)), term, ty.scalar.format()) {
            _ if self.author.entropy.one_in(VARIATION) => return literal::draw(form, ty, self.author.entropy).into(),
            (Some((_, Operand::Constant(literal))), _, Some(format)) if opposite.is_some() => {
                Constant::from_fn(ty, |at| literal.elements()[at] ^ format.sign_mask()).into()
            }
            (Some(earlier), ..) => earlier.1,
            (_, Term::Number(number), Some(format)) => Constant::splat(ty, literal::nearest(format, *number)).into(),
            (_, Term::Number(number), None) => Constant::splat(ty, *number as i64 as u64).into(),
            _ => literal::draw(form, ty, self.author.entropy).into(),
        };
        self.written.push((term, operand));
        operand
    }

    fn apply(&mut self, ops: &[Op], role: Role, terms: &'static [Term]) -> Option<Value> {
        let mut terms: ArrayVec<_, 4> = terms.iter().map(|term| self.settled(term)).collect();
        if let [.., a, b] = &mut terms[..]
            && self.author.entropy.one_in(VARIATION)
        {
            std::mem::swap(a, b);
        }
        let mut values = ArrayVec::<_, 4>::new();
        for term in &terms {
            let is_literal = matches!(term, Term::Literal(_) | Term::Opposite(_) | Term::Number(_));
            values.push(if is_literal { None } else { Some(self.value(term)?) });
        }
        let draft = &self.author.draft;
        if self.author.remaining() == 0 || values.iter().flatten().any(|&value| draft.is_leaf(value)) {
            return None;
        }
        let types: ArrayVec<_, 4> = values.iter().map(|value| value.map(|value| draft.type_of(value.into()))).collect();
        let form = self.form(ops, role, &types)?;
        let operand = |(at, ty): (usize, Type)| match values[at] {
            Some(value) => (types[at] == Some(ty)).then_some(value.into()),
            None => Some(self.literal(terms[at], form, ty)),
        };
        let operands = form.operand_types().into_iter().enumerate().map(operand).collect::<Option<_>>()?;
        Some(self.author.draft.push(form, operands, self.author.mix.is_leaf(form)))
    }

    /// One of `ops` on operands of these types, where `None` is a literal. At least one must be a value.
    fn form(&mut self, ops: &[Op], role: Role, types: &[Option<Type>]) -> Option<Form> {
        let first = types.iter().copied().flatten().next()?;
        let fits = |op: &Op| match op {
            Op::Cmp(predicate) => predicate.is_integer() != first.scalar.is_float(),
            Op::Extract(element) => *element < first.len,
            _ => true,
        };
        let ops: Vec<_> = ops.iter().copied().filter(fits).collect();
        let op = *ops.get(self.author.entropy.below(ops.len()))?;
        let plain = match op.shape() {
            Shape::Join | Shape::Part => {
                let joined = Form::new(Op::Pack, first.scalar.times(2));
                let form = if op == Op::Pack { joined } else { Form::new(op, first.scalar).from(first) };
                let is_wanted = self.author.mix.lens.contains(&2) && self.author.mix.menu.admits_move(form);
                return is_wanted.then_some(form);
            }
            Shape::Convert if role == Role::OtherFloat && first.scalar == Scalar::Float(self.other) => {
                Form::new(op, first.of(Scalar::Float(other_format(self.author, first.scalar)))).from(first)
            }
            Shape::Convert | Shape::Reinterpret => Form::new(op, first.of(self.scalar(role))).from(first),
            Shape::Sign => Form::new(op, first).from(types[1].unwrap_or(first)),
            Shape::Choose => Form::new(op, types[1].or(types[2]).unwrap_or(self.ty)),
            _ => Form::new(op, first),
        };
        self.author.mix.variant(plain, self.author.entropy)
    }
}
