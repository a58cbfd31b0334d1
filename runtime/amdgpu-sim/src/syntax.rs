//! One instruction as `llc` prints it.

use arrayvec::ArrayVec;

/// The highest register number that any chip has.
const MAX_REGISTER: u16 = 255;

pub struct Line<'a> {
    /// Without the marks of its encoding: `_e32`, `_e64`, `_sdwa` and `dual_`.
    pub name: String,
    pub operands: ArrayVec<Operand<'a>, 6>,
    /// `clamp`, `op_sel:[0,1]` and their kin, as a name and a value. A decoder takes out those that it knows.
    modifiers: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub atom: Atom<'a>,
    pub abs: bool,
    pub neg: bool,
    pub sext: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atom<'a> {
    Registers(Registers),
    /// `v0.l` or, with `true`, `v0.h`.
    Half(Registers, bool),
    /// The lowest bit and the width of a field of the MODE register.
    ModeField(u32, u32),
    /// An inline constant from -16 to 64.
    Integer(i64),
    /// An inline constant, in f16, f32 and f64.
    Float([u64; 3]),
    /// The 32 bits that follow the instruction.
    Literal(u32),
    /// `off` or `null`.
    Nothing,
    Label(&'a str),
}

/// Some consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    pub file: File,
    pub first: u16,
    pub count: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Vector,
    Accumulator,
    Scalar,
    Vcc,
    Exec,
    Scc,
    Mode,
    M0,
    FlatScratch,
}

impl File {
    /// Whether each lane has its own.
    pub fn has_lanes(self) -> bool {
        matches!(self, Self::Vector | Self::Accumulator)
    }

    pub fn registers(self, first: u16, count: u16) -> Registers {
        Registers { file: self, first, count }
    }
}

impl<'a> From<Atom<'a>> for Operand<'a> {
    fn from(atom: Atom<'a>) -> Self {
        Self { atom, abs: false, neg: false, sext: false }
    }
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (mnemonic, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let stem = ["_e32", "_e64", "_sdwa"].into_iter().find_map(|suffix| mnemonic.strip_suffix(suffix));
        let name = stem.unwrap_or(mnemonic).replacen("v_dual_", "v_", 1);
        let (mut operands, mut rest) = (ArrayVec::new(), rest.trim_start());
        while !rest.is_empty() {
            let end = if rest.starts_with("hwreg(") {
                rest.find(')')? + 1
            } else {
                rest.find([',', ' ']).unwrap_or(rest.len())
            };
            operands.try_push(Operand::parse(&rest[..end])?).ok()?;
            rest = &rest[end..];
            let Some(next) = rest.strip_prefix(',') else { break };
            rest = next.trim_start();
        }
        let modifiers = rest.split_whitespace().map(|word| word.split_once(':').unwrap_or((word, ""))).collect();
        Some(Self { name, operands, modifiers })
    }

    /// Takes out a modifier, and returns its value.
    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        self.modifiers.iter().position(|&(found, _)| found == name).map(|at| self.modifiers.remove(at).1)
    }

    /// `Some` if every modifier has been taken.
    pub fn finished(&self) -> Option<()> {
        self.modifiers.is_empty().then_some(())
    }
}

impl<'a> Operand<'a> {
    fn parse(mut text: &'a str) -> Option<Self> {
        let mut unwrap = |open: &str, close: &str| {
            // A minus sign before a digit belongs to the number.
            let inner = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
            let inner = inner.filter(|inner| open != "-" || !inner.starts_with(|first: char| first.is_ascii_digit()));
            inner.map(|inner| text = inner).is_some()
        };
        let neg = unwrap("-", "") || unwrap("neg(", ")");
        let (abs, sext) = (unwrap("|", "|"), unwrap("sext(", ")"));
        Some(Self { atom: Atom::parse(text)?, abs, neg, sext })
    }
}

impl<'a> Atom<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        if let Some(registers) = Registers::parse(text) {
            return Some(Self::Registers(registers));
        }
        if let Some(value) = integer(text) {
            // A wider number cannot be encoded, so what a chip would do with it depends on the assembler.
            return if text.contains('x') || value > 64 {
                u32::try_from(value).ok().map(Self::Literal)
            } else {
                (value >= -16).then_some(Self::Integer(value))
            };
        }
        if let Some(field) = text.strip_prefix("hwreg(HW_REG_MODE,").and_then(|rest| rest.strip_suffix(')')) {
            let (shift, bits) = field.split_once(',')?;
            let (shift, bits) = (shift.trim().parse::<u8>().ok()?.into(), bits.trim().parse::<u8>().ok()?.into());
            // Above these ten bits are traps and the saturation of f16, which are not simulated.
            return (bits > 0 && shift + bits <= 10).then_some(Self::ModeField(shift, bits));
        }
        match text.rsplit_once('.') {
            _ if text == "off" || text == "null" => Some(Self::Nothing),
            _ if text.starts_with(".L") || text.starts_with("BB") => Some(Self::Label(text)),
            Some((register, half @ ("l" | "h"))) => Some(Self::Half(Registers::parse(register)?, half == "h")),
            _ => inline_float(text).map(Self::Float),
        }
    }
}

impl Registers {
    fn parse(text: &str) -> Option<Self> {
        for (name, file) in [("vcc", File::Vcc), ("exec", File::Exec), ("flat_scratch", File::FlatScratch)] {
            match text.strip_prefix(name) {
                Some("") => return Some(file.registers(0, 2)),
                Some("_lo") => return Some(file.registers(0, 1)),
                Some("_hi") => return Some(file.registers(1, 1)),
                _ => {}
            }
        }
        let (file, numbers) = match text.split_at_checked(1)? {
            ("v", numbers) => (File::Vector, numbers),
            ("a", numbers) => (File::Accumulator, numbers),
            ("s", numbers) => (File::Scalar, numbers),
            ("m", "0") => (File::M0, "0"),
            _ => return None,
        };
        let range = numbers.strip_prefix('[').and_then(|range| range.strip_suffix(']')?.split_once(':'));
        let (first, last) = range.unwrap_or((numbers, numbers));
        let (first, last) = (first.parse().ok()?, last.parse().ok()?);
        (first <= last && last <= MAX_REGISTER).then(|| file.registers(first, last - first + 1))
    }

    /// One of them.
    pub fn nth(self, index: u16) -> Self {
        self.file.registers(self.first + index, 1)
    }
}

/// A decimal or hexadecimal number.
pub fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i64::from_str_radix(hex, 16));
    magnitude.ok()?.checked_mul(sign)
}

fn inline_float(text: &str) -> Option<[u64; 3]> {
    let (negative, magnitude) = text.strip_prefix('-').map_or((0, text), |magnitude| (1, magnitude));
    let [half, single, double] = match magnitude {
        "0.5" => [0x3800, 0x3f00_0000, 0x3fe0 << 48],
        "1.0" => [0x3c00, 0x3f80_0000, 0x3ff0 << 48],
        "2.0" => [0x4000, 0x4000_0000, 0x4000 << 48],
        "4.0" => [0x4400, 0x4080_0000, 0x4010 << 48],
        "0.15915494" | "0.15915494309189532" if negative == 0 => [0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882],
        _ => return None,
    };
    Some([half | negative << 15, single | negative << 31, double | negative << 63])
}
