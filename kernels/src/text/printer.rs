//! Kernels and values to text.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use softfloat::Format;

use super::Test;
use crate::{Constant, Instruction, Kernel, Modifier, Op, Operand, Scalar, Value};

/// Prints a constant as raw bits, padded to its width.
pub struct Bits(pub Constant);

/// Prints a constant as a person reads it. A NaN shows only its sign and kind.
pub struct Readable(pub Constant);

/// Prints a constant in both ways: `0x3c00 (1.0)`.
pub struct Glossed(pub Constant);

fn elements(
    f: &mut Formatter,
    constant: &Constant,
    element: impl Fn(&mut Formatter, usize, u64) -> fmt::Result,
) -> fmt::Result {
    let (open, close) = if constant.ty().is_vector() { ("[", "]") } else { ("", "") };
    for (at, &bits) in constant.elements().iter().enumerate() {
        f.write_str(if at == 0 { open } else { ", " })?;
        element(f, at, bits)?;
    }
    f.write_str(close)
}

fn raw(f: &mut Formatter, scalar: Scalar, bits: u64) -> fmt::Result {
    write!(f, "0x{bits:0digits$x}", digits = scalar.bits().div_ceil(4) as usize)
}

fn readable(f: &mut Formatter, scalar: Scalar, bits: u64) -> fmt::Result {
    let format = match scalar {
        Scalar::Bool => return write!(f, "{}", bits != 0),
        Scalar::Unsigned(_) => return write!(f, "{bits}"),
        Scalar::Signed(_) => return write!(f, "{}", scalar.extend(bits) as i64),
        Scalar::Float(format) => format,
    };
    // Rust prints the shortest decimal that reads back as the same f32 or f64.
    match format {
        _ if format.is_nan(bits) => {
            let sign = if format.is_negative(bits) { "-" } else { "" };
            write!(f, "{sign}{}", if format.is_signalling(bits) { "snan" } else { "nan" })
        }
        Format::F64 => write!(f, "{:?}", f64::from_bits(bits)),
        Format::F16 => write!(f, "{:?}", half::f16::from_bits(bits as u16).to_f32()),
        _ => write!(f, "{:?}", f32::from_bits(softfloat::convert_one(format, Format::F32, bits) as u32)),
    }
}

impl Display for Bits {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        elements(f, &self.0, |f, _, bits| raw(f, self.0.ty().scalar, bits))
    }
}

impl Display for Readable {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        elements(f, &self.0, |f, _, bits| readable(f, self.0.ty().scalar, bits))
    }
}

impl Display for Glossed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} ({})", Bits(self.0), Readable(self.0))
    }
}

/// Prints the literal: a plain number where that is short and exact, else raw bits.
impl Display for Constant {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let scalar = self.ty().scalar;
        elements(f, self, |f, _, bits| {
            let is_plain = match scalar {
                Scalar::Float(format) => {
                    let exponent = ((bits & format.exponent_mask()) >> format.exponent_shift()) as i32 - format.bias();
                    let is_short =
                        bits.trailing_zeros() + 3 >= format.exponent_shift() && bits % format.min_subnormal() == 0;
                    is_short
                        && (format.is_normal(bits) && (-4..=16).contains(&exponent)
                            || format.is_zero(bits)
                            || format.is_infinite(bits))
                }
                Scalar::Signed(_) => (scalar.extend(bits) as i64).unsigned_abs() < 4096,
                Scalar::Unsigned(_) | Scalar::Bool => bits < 100,
            };
            if is_plain { readable(f, scalar, bits) } else { raw(f, scalar, bits) }
        })
    }
}

impl Kernel {
    /// The name under which `value` is printed.
    pub fn name_of(&self, value: Value) -> String {
        match (self.names.get(value.0), value.0.checked_sub(self.params.len())) {
            (Some(name), _) => name.clone(),
            (None, Some(instruction)) => format!("v{instruction}"),
            (None, None) => format!("x{}", value.0),
        }
    }

    /// The mnemonic of an instruction, without the flushing that `ftz(...)` implies.
    pub fn mnemonic(&self, instruction: &Instruction) -> String {
        let unflushed = instruction.form.without(Modifier::FTZ);
        let is_implied = unflushed.under_ftz(&self.ftz) == instruction.form;
        if is_implied { unflushed } else { instruction.form }.to_string()
    }

    /// The line that defines `value` by `instruction`.
    pub fn line(&self, value: Value, instruction: &Instruction) -> String {
        let operands = instruction.operands.iter().map(|operand| match operand {
            Operand::Value(value) => self.name_of(*value),
            Operand::Constant(constant) => constant.to_string(),
        });
        let element = if let Op::Extract(element) = instruction.form.op { Some(element.to_string()) } else { None };
        let via = if instruction.via.is_empty() { "" } else { " via " };
        let (operands, rules) = (operands.chain(element).join(", "), instruction.via.iter().join(", "));
        format!("{} = {} {operands}{via}{rules}", self.name_of(value), self.mnemonic(instruction))
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let params = self.params.iter().enumerate().map(|(at, ty)| format!("{}: {ty}", self.name_of(Value(at))));
        write!(f, "kernel {}({})", if self.name.is_empty() { "unnamed" } else { &self.name }, params.format(", "))?;
        if !self.ftz.is_empty() {
            write!(f, " ftz({})", self.ftz.iter().map(|&format| Scalar::Float(format)).format(", "))?;
        }
        writeln!(f, " {{")?;
        for (value, instruction) in self.instructions() {
            writeln!(f, "  {}", self.line(value, instruction))?;
        }
        writeln!(f, "  return {}\n}}", self.results.iter().map(|&result| self.name_of(result)).format(", "))
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.kernel.fmt(f)?;
        let mut expectations = self.expectations.iter().peekable();
        for lane in 0..self.inputs.lanes() {
            f.write_str("run")?;
            for (at, input) in self.inputs.values(lane, &self.kernel.params).into_iter().enumerate() {
                write!(f, "{} {}", if at == 0 { "" } else { "," }, Bits(input))?;
            }
            if let Some(expected) = expectations.next_if(|expected| expected.lane == lane) {
                let mut column = 0;
                for result in &expected.results {
                    f.write_str(if column == 0 { " -> " } else { ", " })?;
                    elements(f, result, |f, at, bits| match expected.any_nan.contains(&(column + at)) {
                        true => f.write_str("nan"),
                        false => raw(f, result.ty().scalar, bits),
                    })?;
                    column += result.ty().elements();
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
