//! The user's choice of operations and types.

use std::{fmt, str::FromStr};

use enumset::EnumSet;
use kernels::{Form, Modifier, Op, Predicate, Scalar, Type, text::UnknownName};

/// Which forms may be drawn. An empty list admits everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// The operations.
    pub ops: Vec<OpPattern>,
    /// The types. A comparison's or condition's `bool`, and the exponent of `ldexp`, need not be listed.
    pub types: Vec<Type>,
}

impl Filter {
    /// Whether `--ops` lets `form` be drawn.
    pub fn admits_op(&self, form: Form) -> bool {
        self.ops.is_empty() || self.ops.iter().any(|pattern| pattern.matches(form))
    }

    /// The flags without which `--ops` would not admit `form`, which has all that it can.
    pub(crate) fn required_flags(&self, form: Form) -> EnumSet<Modifier> {
        let matching = self.ops.iter().filter(|pattern| pattern.matches(form));
        matching.map(OpPattern::flags).min_by_key(EnumSet::len).unwrap_or_default()
    }

    /// Whether `--types` lets `form` be drawn.
    pub fn admits_types(&self, form: Form) -> bool {
        let is_listed = |ty: &Type| self.types.contains(ty);
        let types = [form.ty, form.source];
        self.types.is_empty()
            || types.iter().any(is_listed) && types.iter().all(|ty| is_listed(ty) || ty.scalar == Scalar::Bool)
    }
}

/// An operation's name, and any of its predicate, modifiers and types: `div`, `div.approx`, `cvt.rz.bf16`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpPattern(String);

impl OpPattern {
    fn flags(&self) -> EnumSet<Modifier> {
        self.0.split('.').filter_map(|part| part.parse::<Modifier>().ok()).collect::<EnumSet<_>>() & Modifier::FLAGS
    }

    pub(crate) fn matches(&self, form: Form) -> bool {
        let mut parts = self.0.split('.');
        parts.next() == Some(form.op.name())
            && parts.all(|part| match part {
                "rn" => !form.has(Modifier::DIRECTED | Modifier::Approx | Modifier::Full),
                _ => form.to_string().split('.').any(|spelled| spelled == part),
            })
    }
}

impl FromStr for OpPattern {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let mut parts = text.trim().split('.');
        Op::named(parts.next().unwrap_or_default())?;
        let modifiers =
            (!Modifier::FTZ).iter().map(|modifier| modifier.to_string()).chain(["rn", "ftz"].map(String::from));
        let others = Scalar::all()
            .map(|scalar| scalar.to_string())
            .chain(Predicate::all().map(|predicate| predicate.to_string()));
        let known: Vec<_> = modifiers.chain(others).collect();
        match parts.find(|part| !known.iter().any(|name| name == part)) {
            Some(part) => Err(UnknownName::new("modifier or scalar type", part, known)),
            None => Ok(Self(text.trim().to_owned())),
        }
    }
}

impl fmt::Display for OpPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
