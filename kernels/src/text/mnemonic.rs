//! Reading `op[.modifier]*.type[.source]`.

use std::str::FromStr;

use enumset::EnumSet;

use super::UnknownName;
use crate::{Form, FormError, Modifier, Op, Predicate, Shape, Type};

/// Why some text is not a form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum MnemonicError {
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    #[error("`{0}` lacks its type, as in `{0}.f32`")]
    NoType(String),
    #[error("`cmp` needs a predicate, as in `cmp.olt.f32`")]
    NoPredicate,
    #[error("`{0}` has too many types")]
    TooManyTypes(String),
    #[error("`{0}` is not valid: it has `.rn`, which is only for an operation that rounds to nearest")]
    StrayNearest(String),
    #[error("`{0}` is not valid: {1}")]
    Invalid(String, FormError),
}

/// A form as it is written, whose source type may be left to its operand.
pub(super) struct Mnemonic<'a> {
    text: &'a str,
    /// The form without modifiers, and with a default source type if none is written.
    pub bare: Form,
    pub names_source: bool,
    modifiers: EnumSet<Modifier>,
    nearest: bool,
}

impl<'a> Mnemonic<'a> {
    pub fn parse(text: &'a str) -> Result<Self, MnemonicError> {
        let mut parts = text.split('.');
        let mut op = Op::named(parts.next().unwrap_or_default())?;
        let (mut modifiers, mut nearest, mut predicate, mut types) = (EnumSet::new(), false, None, Vec::new());
        for part in parts {
            match (part, part.parse::<Modifier>(), part.parse::<Predicate>()) {
                ("rn", ..) => nearest = true,
                ("ftz", ..) => modifiers |= Modifier::FTZ,
                (_, Ok(modifier), _) => modifiers |= modifier,
                (_, _, Ok(asked)) if matches!(op, Op::Cmp(_)) && predicate.is_none() => predicate = Some(asked),
                _ => types.push(part.parse::<Type>().map_err(|_| unknown_part(part, op))?),
            }
        }
        if let Op::Cmp(_) = op {
            op = Op::Cmp(predicate.ok_or(MnemonicError::NoPredicate)?);
        }
        let takes_source = matches!(op.shape(), Shape::Convert | Shape::Reinterpret | Shape::Sign);
        let bare = match types[..] {
            [] => return Err(MnemonicError::NoType(text.to_owned())),
            [ty] => Form::new(op, ty),
            [ty, source] if takes_source => Form::new(op, ty).from(source),
            _ => return Err(MnemonicError::TooManyTypes(text.to_owned())),
        };
        Ok(Self { text, bare, names_source: types.len() == 2, modifiers, nearest })
    }

    /// The checked form, once `bare` has its source type.
    pub fn form(&self) -> Result<Form, MnemonicError> {
        let invalid = |cause| MnemonicError::Invalid(self.text.to_owned(), cause);
        let mut form = self.bare.with(self.modifiers);
        let (to, from) = (form.ty.scalar, form.source.scalar);
        if form.op == Op::Cvt && from.is_float() && to.is_integer() && !form.has(Modifier::InRange) {
            // These say what the conversion does anyway.
            form = form.without(Modifier::Sat | Modifier::Rz);
        }
        form.check().map_err(invalid)?;
        if !self.modifiers.is_disjoint(Modifier::FTZ) && !form.is_arithmetic() {
            return Err(invalid(FormError::Inapplicable(Modifier::FtzIn)));
        }
        if self.nearest && (form.has(Modifier::DIRECTED) || form.with(Modifier::Rm).check().is_err()) {
            return Err(MnemonicError::StrayNearest(self.text.to_owned()));
        }
        Ok(form)
    }
}

fn unknown_part(part: &str, op: Op) -> UnknownName {
    let modifiers = EnumSet::<Modifier>::all().iter().map(|modifier| modifier.to_string());
    let predicates = Predicate::all().filter(|_| matches!(op, Op::Cmp(_))).map(|predicate| predicate.to_string());
    let types = Type::all().map(|ty| ty.to_string());
    let known = types.chain(["rn", "ftz"].map(String::from)).chain(modifiers).chain(predicates);
    UnknownName::new("modifier or type", part, known)
}

impl Op {
    /// The operation with this name, and with its first predicate or element if it takes one.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        static ALL: std::sync::LazyLock<Vec<Op>> = std::sync::LazyLock::new(|| Op::all().collect());
        let known = ALL.iter().copied().find(|op| op.name() == name);
        known.ok_or_else(|| UnknownName::new("operation", name, ALL.iter().map(|op| op.name())))
    }
}

impl FromStr for Form {
    type Err = MnemonicError;

    fn from_str(text: &str) -> Result<Self, MnemonicError> {
        Mnemonic::parse(text)?.form()
    }
}
