//! One call: the state that a function starts in, its inputs and its outputs.

use std::ops::Range;

use softfloat::Format;
use targets::{Call, Datum, Generation, Home, Link, Widening};
use tile::{Mask, TILE, low_bits};

use crate::error::{Error, Gap};
use crate::execute::{Machine, Stop, memory, narrow_exactly, widen_exactly};
use crate::mode::ModeRegister;
use crate::program::{Destination, Field, Origin, Program, Register, Source};
use crate::syntax::File;
use crate::table::formula::Type;
use crate::{decode, listing};

/// What a kernel's descriptor may ask for in its first scalar registers, in order, and how many each takes.
const USER_REGISTERS: [(&str, u16); 7] = [
    ("user_sgpr_private_segment_buffer", 4),
    ("user_sgpr_dispatch_ptr", 2),
    ("user_sgpr_queue_ptr", 2),
    ("user_sgpr_kernarg_segment_ptr", 2),
    ("user_sgpr_dispatch_id", 2),
    ("user_sgpr_flat_scratch_init", 2),
    ("user_sgpr_private_segment_size", 1),
];

/// The fields of a descriptor that make up the MODE register.
const MODE_FIELDS: [&str; 6] = [
    "float_round_mode_32",
    "float_round_mode_16_64",
    "float_denorm_mode_32",
    "float_denorm_mode_16_64",
    "dx10_clamp",
    "ieee_mode",
];

pub struct Function {
    call: Call,
    program: Program,
    /// The registers that do not start as junk. The first entry for a register counts.
    initial: Vec<(Register, u64)>,
}

/// Where a link's home is.
enum Location {
    Register(Register, u32),
    Memory(u64),
}

impl Function {
    pub fn new(call: &Call, listed: &listing::Function, generation: Generation) -> Result<Self, Error> {
        let fits = |link: &Link| {
            let start = if let Location::Register(_, shift) = locate(link.home) { shift } else { 0 };
            link.bits > 0 && link.shift.saturating_add(link.bits) <= 64 && start.saturating_add(width(link)) <= 32
        };
        if !call.inputs.iter().chain(&call.outputs).all(fits) {
            return Err(Error::BadLink(call.name.clone()));
        }
        let start = call.mode.map_or_else(|| kernel_start(listed, generation), |mode| Ok(function_start(mode.into())));
        let mut initial = start.map_err(|gap| gap.within(&call.name))?;
        initial.extend(pair(File::Exec, 0, 1));
        let mut program = decode::decode(&listed.lines, generation).map_err(|gap| gap.within(&call.name))?;
        for link in call.inputs.iter().chain(&call.outputs) {
            if let Location::Register(register, _) = locate(link.home) {
                program.columns.of(register);
            }
        }
        Ok(Self { call: call.clone(), program, initial })
    }

    /// Runs some lanes, at most a tile, of columns that each have `lanes`.
    pub fn run(
        &self,
        machine: &mut Machine,
        lanes: usize,
        tile: Range<usize>,
        inputs: &[u64],
        outputs: &mut [u64],
    ) -> Result<(), Error> {
        let Self { call, program, initial } = self;
        let bad_link = || Error::BadLink(call.name.clone());
        let slots = |column: usize| {
            let start = column.checked_mul(lanes).ok_or_else(bad_link)?;
            Ok(start.saturating_add(tile.start)..start.saturating_add(tile.end))
        };
        let values = &mut [0; TILE][..tile.len()];
        let initial = |wanted| initial.iter().find(|(register, _)| *register == wanted).map(|&(_, value)| value);
        machine.registers.reset(&program.columns, tile.len(), initial);
        machine.memory.clear();
        for link in &call.inputs {
            match link.datum {
                Datum::Column(column) => values.copy_from_slice(inputs.get(slots(column)?).ok_or_else(bad_link)?),
                Datum::Address(buffer) => values.fill(memory::buffer(buffer)),
            }
            self.put(machine, link, values).map_err(|gap| gap.within(&call.name))?;
        }
        machine.run(program).map_err(|stop| match stop {
            Stop::Gap(gap) => gap.within(&call.name),
            Stop::StepLimit => Error::StepLimit(call.name.clone()),
        })?;
        for link in &call.outputs {
            let Datum::Column(column) = link.datum else { return Err(bad_link()) };
            self.fetch(machine, link, values);
            let (mask, shift) = (low_bits(link.bits), link.shift);
            let slots = outputs.get_mut(slots(column)?).ok_or_else(bad_link)?;
            tile::update(slots, [values], move |slot, [value]| slot | (value & mask) << shift);
        }
        Ok(())
    }

    fn put(&self, machine: &mut Machine, link: &Link, values: &mut [u64]) -> Result<(), Gap> {
        let (mask, shift) = (low_bits(link.bits), link.shift);
        let sign = u64::from(link.widening == Some(Widening::Sign)) << (link.bits - 1);
        tile::update(values, [], move |value, []| (value >> shift & mask ^ sign).wrapping_sub(sign));
        if let Some(format) = widened_float(link) {
            widen_exactly(format, values);
        }
        match locate(link.home) {
            Location::Register(register, shift) => {
                let field = Field { shift, bits: width(link) };
                machine.registers.write(Destination::within(self.column(register), field, None), values);
                Ok(())
            }
            Location::Memory(address) => {
                machine.memory.store(address, width(link).div_ceil(8), values, Mask::first(values.len()))
            }
        }
    }

    fn fetch(&self, machine: &Machine, link: &Link, values: &mut [u64]) {
        match locate(link.home) {
            Location::Register(register, shift) => {
                let whole = Source::plain(Origin::Column(self.column(register)), Type::unsigned(32));
                machine.registers.read(&Source { field: Field { shift, bits: width(link) }, ..whole }, values);
            }
            Location::Memory(address) => machine.memory.load(address, width(link).div_ceil(8), values),
        }
        if let Some(format) = widened_float(link) {
            narrow_exactly(format, values);
        }
    }

    fn column(&self, register: Register) -> usize {
        self.program.columns.find(register).expect("`new` gave each home a column")
    }
}

/// The bits that a link takes in its home.
fn width(link: &Link) -> u32 {
    if link.widening.is_some() { link.bits.max(32) } else { link.bits }
}

fn widened_float(link: &Link) -> Option<Format> {
    match link.widening? {
        Widening::F16 => Some(Format::F16),
        Widening::Bf16 => Some(Format::Bf16),
        Widening::Zeros | Widening::Sign => None,
    }
}

fn locate(home: Home) -> Location {
    match home {
        Home::Vector(number, shift) => Location::Register(Register::live(File::Vector, number.into()), shift),
        Home::Scalar(number, shift) => Location::Register(Register::live(File::Scalar, number.into()), shift),
        Home::Stack(offset) => Location::Memory(memory::SCRATCH + u64::from(offset)),
        Home::Arguments(offset) => Location::Memory(memory::ARGUMENTS + u64::from(offset)),
        Home::Buffer(buffer, offset) => Location::Memory(memory::buffer(buffer) + u64::from(offset)),
    }
}

fn pair(file: File, first: u16, value: u64) -> [(Register, u64); 2] {
    [(Register::live(file, first), value), (Register::live(file, first + 1), value >> 32)]
}

fn zeros(file: File, numbers: Range<u16>) -> impl Iterator<Item = (Register, u64)> {
    numbers.map(move |number| (Register::live(file, number), 0))
}

/// What LLVM's calling convention promises: the scratch buffer, the group's number, the stack and the thread's number.
fn function_start(mode: ModeRegister) -> Vec<(Register, u64)> {
    let mut initial = vec![(Register::live(File::Mode, 0), mode.0)];
    initial.extend(pair(File::Scalar, 0, memory::SCRATCH));
    initial.extend(zeros(File::Scalar, 12..15).chain(zeros(File::Scalar, 32..33)).chain(zeros(File::Vector, 31..32)));
    initial
}

/// What the hardware sets up from a kernel's descriptor.
fn kernel_start(listed: &listing::Function, generation: Generation) -> Result<Vec<(Register, u64)>, Gap> {
    let field = |name: &str| listed.descriptor.get(name).and_then(|value| value.trim().parse::<u8>().ok());
    let is_set = |name: &str| field(name).is_some_and(|value| value != 0);
    let is_wide = generation == Generation::Gfx11 && !is_set("wavefront_size32");
    if is_wide || is_set("fp16_overflow") || is_set("user_sgpr_kernarg_preload_length") {
        return Err(Gap::new("a descriptor that asks for 64 lanes, f16 saturation or preloaded arguments"));
    }
    let mut mode = [0; 6];
    for (value, name) in mode.iter_mut().zip(MODE_FIELDS) {
        *value = field(name).ok_or_else(|| Gap(format!("a kernel whose descriptor lacks `.amdhsa_{name}`")))?.into();
    }

    let (mut initial, mut next) = (vec![(Register::live(File::Mode, 0), ModeRegister::from_fields(mode).0)], 0);
    for (name, count) in USER_REGISTERS.into_iter().filter(|(name, _)| is_set(name)) {
        match name {
            "user_sgpr_private_segment_buffer" => initial.extend(pair(File::Scalar, next, memory::SCRATCH)),
            "user_sgpr_kernarg_segment_ptr" => initial.extend(pair(File::Scalar, next, memory::ARGUMENTS)),
            // No access through these is simulated, and one to address 0 is a gap.
            _ => initial.extend(zeros(File::Scalar, next..next + count)),
        }
        next += count;
    }
    // Then come the numbers of the group, and the wave's offset in scratch memory.
    let system = field("user_sgpr_count").map_or(next, u16::from);
    initial.extend(zeros(File::Scalar, system..system + 5).chain(zeros(File::Vector, 0..3)));
    Ok(initial)
}
