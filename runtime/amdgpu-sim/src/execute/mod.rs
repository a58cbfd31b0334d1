//! Runs a program on a tile of waves, each of which has one live lane.
//!
//! So a scalar register may differ from wave to wave, as a vector register does, and waves may branch apart.

mod approximate;
mod division;
mod evaluate;
mod float;
mod integer;
pub mod memory;
pub mod registers;

pub use float::{narrow_exactly, widen_exactly};

use tile::{Mask, TILE, Waiting};

use crate::error::Gap;
use crate::mode::{Environment, ModeRegister, Reading};
use crate::program::{Access, Columns, END, Instruction, Parts, Program, Step, Target};
use memory::Memory;
use registers::Registers;

/// How many instructions a tile may repeat. An f64 remainder needs a few thousand.
const STEP_LIMIT: usize = 1 << 20;

/// The columns that the deepest formula of the table needs, with room to spare.
const WORK_COLUMNS: usize = 24;

pub enum Stop {
    Gap(Gap),
    StepLimit,
}

impl From<Gap> for Stop {
    fn from(gap: Gap) -> Self {
        Self::Gap(gap)
    }
}

pub struct Machine {
    pub registers: Registers,
    pub memory: Memory,
    reading: Reading,
    work: Vec<u64>,
    results: Vec<u64>,
}

impl Machine {
    pub fn new(reading: Reading) -> Self {
        let work = vec![0; WORK_COLUMNS * TILE];
        Self { registers: Registers::default(), memory: Memory::default(), reading, work, results: Vec::new() }
    }

    pub fn run(&mut self, program: &Program) -> Result<(), Stop> {
        let (mut waiting, mut repeated) = (Waiting::at_start(Mask::first(self.registers.waves())), 0);
        while let Some((mut at, mut active)) = waiting.pop()
            && at != END
        {
            self.registers.activate(active);
            while waiting.earliest().is_none_or(|join| at < join) {
                let past_the_end = || Gap::new("a path that does not return");
                let branch = match program.instructions.get(at).ok_or_else(past_the_end)? {
                    Instruction::Steps(steps) => self.steps(steps, at)?,
                    Instruction::Accesses(accesses) => {
                        accesses.iter().try_for_each(|access| self.access(access))?;
                        None
                    }
                };
                at += 1;
                if let Some((target, leaving)) = branch.filter(|(_, leaving)| !leaving.is_empty()) {
                    repeated += at.saturating_sub(target);
                    if repeated > STEP_LIMIT {
                        return Err(Stop::StepLimit);
                    }
                    waiting.add(target, leaving);
                    active = active.without(leaving);
                    break;
                }
            }
            waiting.add(at, active);
        }
        Ok(())
    }

    /// A branch returns its target, and the waves that go there.
    fn steps(&mut self, steps: &[Step], at: usize) -> Result<Option<(usize, Mask)>, Gap> {
        let waves = self.registers.waves();
        let mode = self.registers.mode().ok_or_else(|| Gap::new("a float mode that depends on the input"))?;
        self.results.resize(self.results.len().max(steps.len() * waves), 0);
        for ((step, out), part) in steps.iter().zip(self.results.chunks_mut(waves)).zip(0..) {
            let site = (at as u64) << 2 | part & 3;
            let environment = Environment { register: ModeRegister(mode), reading: self.reading, site };
            evaluate::step(step, &self.registers, environment, out, &mut self.work);
            if let Target::Mask(_) = step.target {
                tile::update(out, [self.registers.column(Columns::EXEC[0])], |bit, [exec]| bit & exec);
            }
        }
        let mut branch = None;
        for (step, result) in steps.iter().zip(self.results.chunks(waves)) {
            match step.target {
                Target::Register(destination) | Target::Mask(destination) => self.registers.write(destination, result),
                Target::Branch(target) => {
                    branch = Some((target, self.registers.enabled(None).without(Mask::where_equal(result, 0))));
                }
                Target::Nowhere => {}
            }
        }
        Ok(branch)
    }

    fn access(&mut self, access: &Access) -> Result<(), Gap> {
        let (waves, mut left) = (self.registers.waves(), self.registers.enabled(access.lane));
        if left.is_empty() {
            return Ok(());
        }
        let (sums, values) = self.work[..2 * waves].split_at_mut(waves);
        tile::fill(sums, 0);
        for term in &access.terms {
            self.registers.read(term, values);
            tile::update(sums, [values], |sum, [term]| sum.wrapping_add(term));
        }
        // The waves agree on the address, unless a select of two loads has become a load from a selected address.
        while let Some(wave) = left.threads().next() {
            let others = left.without(Mask::where_equal(sums, sums[wave]));
            let these = std::mem::replace(&mut left, others).without(others);
            let outside = || Gap::new("an access outside the function's own memory");
            let addresses = (memory::resolve(access, sums[wave]).ok_or_else(outside)?..).step_by(4);
            match &access.parts {
                Parts::Load { signed, into } => {
                    for (&destination, address) in into.iter().zip(addresses) {
                        self.memory.load(address, access.bytes, values);
                        integer::extend(8 * access.bytes, *signed, values);
                        self.registers.write_in(these, destination, values);
                    }
                }
                Parts::Store(sources) => {
                    for (source, address) in sources.iter().zip(addresses) {
                        self.registers.read(source, values);
                        self.memory.store(address, access.bytes, values, these)?;
                    }
                }
            }
        }
        Ok(())
    }
}
