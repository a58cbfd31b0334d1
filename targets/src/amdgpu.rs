//! AMD's chips, and how to call the functions in a piece of their assembly.
//!
//! AMDGPU code has no entry point of ours. Each function is called by itself, with the columns of the calling
//! convention linked to the registers and memory in which it expects them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

/// A chip, by LLVM's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Gfx {
    /// Sea Islands: no 16-bit arithmetic.
    Gfx700,
    /// Volcanic Islands: 16-bit arithmetic, but not on pairs.
    Gfx803,
    /// Vega 10.
    Gfx900,
    /// Vega 20.
    Gfx906,
    /// CDNA 2.
    Gfx90a,
    /// RDNA 3.
    Gfx1100,
}

/// The chips that share a manual's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Generation {
    /// gfx700.
    Gfx7,
    /// gfx803.
    Gfx8,
    /// gfx900, gfx906 and gfx90a.
    Gfx9,
    /// gfx1100.
    Gfx11,
}

impl Gfx {
    /// Its generation.
    pub fn generation(self) -> Generation {
        match self {
            Self::Gfx700 => Generation::Gfx7,
            Self::Gfx803 => Generation::Gfx8,
            Self::Gfx900 | Self::Gfx906 | Self::Gfx90a => Generation::Gfx9,
            Self::Gfx1100 => Generation::Gfx11,
        }
    }
}

/// Assembly as `llc` prints it for the HSA triple, and the calls to make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AmdgpuModule {
    /// The chip that it was compiled for.
    pub chip: Gfx,
    /// The text.
    pub assembly: String,
    /// What each lane runs, in order.
    pub calls: Vec<Call>,
}

impl AmdgpuModule {
    /// One of its calls by itself, whose columns then count from 0.
    pub fn only(&self, call: usize) -> Option<Self> {
        let mut call = self.calls.get(call)?.clone();
        for links in [&mut call.inputs, &mut call.outputs] {
            let column = |link: &Link| if let Datum::Column(column) = link.datum { Some(column) } else { None };
            let first = links.iter().filter_map(column).min().unwrap_or(0);
            for link in links {
                link.datum = column(link).map_or(link.datum, |column| Datum::Column(column - first));
            }
        }
        // Reading the other functions would take longer than running this one.
        let own = self.assembly.find(&format!("\n{}:", call.name)).map(|start| &self.assembly[start..]);
        let own = own.and_then(|own| Some(format!("{}.Lfunc_end:", own.split_once(".Lfunc_end")?.0)));
        Some(Self { chip: self.chip, assembly: own.unwrap_or_else(|| self.assembly.clone()), calls: vec![call] })
    }
}

/// One call of a function or kernel. Its thread and its group both have the number 0, and its memory is its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The symbol.
    pub name: String,
    /// The mode that a function's caller sets. A kernel has none: its descriptor sets the mode.
    pub mode: Option<FloatMode>,
    /// What is put in place before it.
    pub inputs: Vec<Link>,
    /// What is fetched after it.
    pub outputs: Vec<Link>,
}

/// The parts of the MODE register that a function's attributes decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloatMode {
    /// For f32.
    pub single: Denormals,
    /// For f16 and f64, which share a field.
    pub half_and_double: Denormals,
    /// Whether `min` and `max` follow IEEE 754-2008 on signalling NaNs, and output modifiers are ignored.
    pub ieee: bool,
    /// Whether `clamp` turns a NaN into zero.
    pub dx10_clamp: bool,
}

impl Default for FloatMode {
    fn default() -> Self {
        Self { single: Denormals::default(), half_and_double: Denormals::default(), ieee: true, dx10_clamp: true }
    }
}

/// Which subnormals become zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Denormals {
    /// Those that go into an operation.
    pub flush_operands: bool,
    /// Those that come out.
    pub flush_results: bool,
}

/// Some bits of a datum, and where the function has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// What they are part of.
    pub datum: Datum,
    /// The lowest of them.
    pub shift: u32,
    /// How many there are: at most 32.
    pub bits: u32,
    /// Where the function has them.
    pub home: Home,
    /// How they fill a whole register. Otherwise the rest of it is junk.
    pub widening: Option<Widening>,
}

/// 64 bits that a caller has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Datum {
    /// The lane's slot in this column of the inputs or outputs.
    Column(usize),
    /// The address of this [`Home::Buffer`].
    Address(u16),
}

/// A place in the machine. Offsets are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Home {
    /// A vector register, from this bit up.
    Vector(u8, u32),
    /// A scalar register, from this bit up.
    Scalar(u8, u32),
    /// An offset from a function's stack pointer.
    Stack(u32),
    /// An offset in a kernel's arguments.
    Arguments(u32),
    /// A buffer in global memory, and an offset in it.
    Buffer(u16, u32),
}

/// How a narrow value fills 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Widening {
    /// With zeros.
    Zeros,
    /// With its sign.
    Sign,
    /// It is an f16, held as the f32 of the same value.
    F16,
    /// It is a bf16, held as the f32 of the same value.
    Bf16,
}
