//! Registers, and the views of one value in registers of different widths.

use std::fmt::{self, Display, Formatter, Write};

use arrayvec::ArrayVec;
use kernels::{Constant, Format, Scalar};

/// The prefix and declared type of each class of register. An 8-bit value has a 16-bit one, with anything above it.
const CLASSES: [(char, &str); 4] = [('p', "pred"), ('h', "b16"), ('r', "b32"), ('d', "b64")];

fn class(bits: u32) -> usize {
    match bits {
        1 => 0,
        8 | 16 => 1,
        32 => 2,
        _ => 3,
    }
}

/// The untyped type, such as `b32`, of the registers that hold `bits` bits.
pub fn untyped(bits: u32) -> &'static str {
    CLASSES[class(bits)].1
}

/// An operand of an instruction.
#[derive(Clone, Copy)]
pub enum Word {
    Register { bits: u32, number: usize },
    Immediate(Scalar, u64),
}

impl Display for Word {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Register { bits, number } => write!(f, "%{}{number}", CLASSES[class(bits)].0),
            Self::Immediate(Scalar::Float(Format::F32), bits) => write!(f, "0f{bits:08X}"),
            Self::Immediate(Scalar::Float(Format::F64), bits) => write!(f, "0d{bits:016X}"),
            Self::Immediate(scalar, bits) if scalar.is_signed() && bits != scalar.top_bit() => {
                write!(f, "{}", scalar.extend(bits) as i64)
            }
            Self::Immediate(_, bits @ ..100) => write!(f, "{bits}"),
            Self::Immediate(_, bits) => write!(f, "{bits:#x}"),
        }
    }
}

/// The registers of a value, lowest bits first.
pub type Words = ArrayVec<Word, 4>;

/// The views of one value that have been made so far, by the width of their registers.
#[derive(Clone)]
pub struct Views(Vec<(u32, Words)>);

impl Views {
    pub fn new(bits: u32, words: Words) -> Self {
        Self(vec![(bits, words)])
    }
}

/// The instructions of an entry point.
#[derive(Default)]
pub struct Body {
    pub text: String,
    registers: [usize; 4],
}

/// Appends one instruction to a [`Body`].
macro_rules! put {
    ($body:expr, $($format:tt)*) => {
        $body.put(format_args!($($format)*))
    };
}
pub(super) use put;

impl Body {
    pub fn put(&mut self, instruction: fmt::Arguments) {
        // Writing to a string cannot fail.
        _ = writeln!(self.text, "  {instruction};");
    }

    pub fn register(&mut self, bits: u32) -> Word {
        let count = &mut self.registers[class(bits)];
        *count += 1;
        Word::Register { bits, number: *count - 1 }
    }

    pub fn declarations(&self) -> String {
        let used = CLASSES.iter().zip(self.registers).filter(|&(_, count)| count > 0);
        used.map(|((prefix, ty), count)| format!("  .reg .{ty} %{prefix}<{count}>;\n")).collect()
    }

    /// A constant, in registers of `bits` bits.
    pub fn constant(&mut self, constant: &Constant, bits: u32) -> Words {
        let word = if bits == 1 { Scalar::Bool } else { Scalar::Unsigned(bits as u8) };
        let words = constant.bitcast(word.times((constant.ty().bits() / bits) as u8));
        let load = |&value: &u64| {
            let register = self.register(bits);
            put!(self, "mov.{} {register}, {}", untyped(bits), Word::Immediate(word, value));
            register
        };
        words.elements().iter().map(load).collect()
    }

    /// A value in registers of `bits` bits, which are packed or unpacked from the nearest view that it has.
    pub fn view(&mut self, views: &mut Views, bits: u32) -> Words {
        loop {
            let nearest = views.0.iter().min_by_key(|(width, _)| width.ilog2().abs_diff(bits.ilog2()));
            let Some((width, words)) = nearest.cloned() else { return Words::new() };
            views.0.push(match width.cmp(&bits) {
                std::cmp::Ordering::Equal => return words,
                std::cmp::Ordering::Less => {
                    (2 * width, words.chunks(2).map(|pair| self.join(width, pair[0], pair[1])).collect())
                }
                std::cmp::Ordering::Greater => {
                    (width / 2, words.iter().flat_map(|&word| self.halve(width, word)).collect())
                }
            });
        }
    }

    fn join(&mut self, bits: u32, low: Word, high: Word) -> Word {
        let whole = self.register(2 * bits);
        if bits == 8 {
            let (cleaned, shifted) = (self.register(16), self.register(16));
            put!(self, "and.b16 {cleaned}, {low}, 0xff");
            put!(self, "shl.b16 {shifted}, {high}, 8");
            put!(self, "or.b16 {whole}, {cleaned}, {shifted}");
        } else {
            put!(self, "mov.b{} {whole}, {{{low}, {high}}}", 2 * bits);
        }
        whole
    }

    fn halve(&mut self, bits: u32, whole: Word) -> [Word; 2] {
        if bits == 16 {
            let high = self.register(8);
            put!(self, "shr.u16 {high}, {whole}, 8");
            return [whole, high];
        }
        let (low, high) = (self.register(bits / 2), self.register(bits / 2));
        put!(self, "mov.b{bits} {{{low}, {high}}}, {whole}");
        [low, high]
    }
}
