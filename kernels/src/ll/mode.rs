//! What the attributes of a function say of its arithmetic.

use enumset::EnumSet;

use super::{Result, marks::Marks};
use crate::{Form, Format, Modifier, Type};

/// The attributes that put a flag on every instruction.
const BLANKET_FLAGS: [(&str, EnumSet<Modifier>); 6] = [
    ("no-nans-fp-math", enumset::enum_set!(Modifier::Nnan)),
    ("no-infs-fp-math", enumset::enum_set!(Modifier::Ninf)),
    ("no-signed-zeros-fp-math", enumset::enum_set!(Modifier::Nsz)),
    ("approx-func-fp-math", enumset::enum_set!(Modifier::Afn)),
    ("less-precise-fpmad", enumset::enum_set!(Modifier::Contract)),
    ("unsafe-fp-math", Modifier::FLAGS),
];

/// What happens to subnormal results, and to subnormal operands, in LLVM's words.
type Denormals<'a> = [&'a str; 2];

/// The float environment of a function.
pub struct Mode<'a> {
    pub flags: EnumSet<Modifier>,
    single: Denormals<'a>,
    others: Denormals<'a>,
}

/// One word stands for both.
fn pair<'a>(mut words: impl Iterator<Item = &'a str>) -> Denormals<'a> {
    let results = words.next().unwrap_or("ieee");
    [results, words.next().unwrap_or(results)]
}

impl<'a> Mode<'a> {
    pub fn new(attributes: &Marks<'a>) -> Result<Self> {
        if attributes.has("strictfp") {
            return Err("a `strictfp` function is not read".to_owned());
        }
        let value = |key: &str| attributes.strings().rfind(|string| string.0 == key).map(|string| string.1);
        let [mut others, mut single] = ["denormal-fp-math", "denormal-fp-math-f32"]
            .map(|key| value(key).map(|value| pair(value.split(',').filter(|word| !word.is_empty()))));
        for mut item in attributes.argument("denormal_fpenv").unwrap_or_default().items() {
            let slot = if item.eat("float") { &mut single } else { &mut others };
            *slot = Some(pair(item.texts().filter(|word| ![":", "|"].contains(word))));
        }
        let flags =
            BLANKET_FLAGS.iter().filter(|blanket| value(blanket.0) == Some("true")).map(|blanket| blanket.1).sum();
        let others = others.unwrap_or(["ieee"; 2]);
        Ok(Self { flags, single: single.unwrap_or(others), others })
    }

    /// `half` if the mode has that half of `.ftz` for `ty`.
    fn flushing(&self, ty: Type, half: Modifier) -> Result<EnumSet<Modifier>> {
        let Some(format) = ty.scalar.format() else { return Ok(EnumSet::new()) };
        let denormals = if format == Format::F32 { self.single } else { self.others };
        match denormals[usize::from(half == Modifier::FtzIn)] {
            "ieee" => Ok(EnumSet::new()),
            "preserve-sign" | "preservesign" => Ok(half.into()),
            other => Err(format!("the denormal mode `{}` is not read", other.escape_debug())),
        }
    }

    /// As [`Signature::flushing`](super::Signature::flushing).
    pub fn halves(&self) -> Option<[EnumSet<Modifier>; 2]> {
        let of = |format: Format| {
            Modifier::FTZ.iter().map(|half| self.flushing(format.into(), half).ok()).sum::<Option<_>>()
        };
        Some([of(Format::F32)?, of(Format::F64)?])
    }

    /// Whether both operands and results are flushed.
    pub fn flushes(&self, format: Format) -> bool {
        Modifier::FTZ.iter().all(|half| self.flushing(format.into(), half) == Ok(half.into()))
    }

    /// `form` as it acts in this mode when it has `flags`.
    pub fn apply(&self, mut form: Form, flags: EnumSet<Modifier>) -> Result<Form> {
        if form.is_arithmetic() {
            form = form.with(self.flushing(form.source, Modifier::FtzIn)? | self.flushing(form.ty, Modifier::FtzOut)?);
        }
        Ok(if form.takes_flags() { form.with(self.flags | flags) } else { form })
    }
}
