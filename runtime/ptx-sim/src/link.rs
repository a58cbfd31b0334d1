//! Makes an entry into one list of steps, by copying each function into the places that call it.
//!
//! A callee's parameters become the caller's own registers, so a call costs nothing when it runs.

use crate::allocate::allocate;
use crate::body::{Body, Call};
use crate::error::{Error, Result};
use crate::open::Choice;
use crate::program::{Action, EXIT, Program, RETURN, Register, Step};
use rustc_hash::FxHashMap;

const MAX_DEPTH: usize = 64;
/// Bounds a module's copies and their registers, which a few lines of nested calls could multiply without end.
const MAX_SIZE: usize = 1 << 23;
const MAX_LOCAL_BYTES: u64 = 1 << 14;

/// The functions of a module, by name. One that is only declared has no body, and one beyond the simulator has an error.
pub type Functions<'a> = FxHashMap<&'a str, Option<Result<Body<'a>>>>;

/// `copied` counts the steps and registers of the copies, over all of a module's entries.
pub fn link(entry: &Body, functions: &Functions, choice: Option<Choice>, copied: &mut usize) -> Result<Program> {
    let mut linker = Linker { functions, steps: Vec::new(), widths: Vec::new(), local_bytes: 0, copied };
    let registers = linker.new_registers(entry);
    linker.copy(entry, &registers, 0, 0)?;
    let Linker { steps, widths, local_bytes, .. } = linker;
    if local_bytes > MAX_LOCAL_BYTES {
        return Err(Error::unknown(entry.line, format!("more than {MAX_LOCAL_BYTES} bytes of local memory")));
    }
    let allocation = allocate(&steps, widths)
        .ok_or_else(|| Error::unknown(entry.line, "more than 65,536 registers in use at once"))?;
    Ok(Program { parameters: entry.signature.parameters.len(), steps, allocation, local_bytes, choice })
}

struct Linker<'f, 'a> {
    functions: &'f Functions<'a>,
    steps: Vec<Step>,
    widths: Vec<u8>,
    local_bytes: u64,
    copied: &'f mut usize,
}

impl Linker<'_, '_> {
    /// What each of the body's registers becomes.
    fn new_registers(&mut self, body: &Body) -> Vec<Register> {
        let first = self.widths.len();
        self.widths.extend(&body.widths);
        (first..self.widths.len()).map(|number| Register(number as u32)).collect()
    }

    /// Appends `body`, with its local variables above the first `stack` bytes.
    fn copy(&mut self, body: &Body, registers: &[Register], stack: u64, depth: usize) -> Result<()> {
        let frame = stack.next_multiple_of(body.frame.alignment);
        let stack = frame + body.frame.bytes;
        self.local_bytes = self.local_bytes.max(stack);

        self.steps.extend(body.prologue.iter().map(|step| relocated(step, registers, frame)));
        let steps = match body.steps.split_last() {
            Some((Step { action: Action::Branch { target: RETURN, .. }, .. }, rest)) => rest,
            _ => &body.steps,
        };
        let (mut positions, mut branches) = (Vec::with_capacity(steps.len()), Vec::new());
        let mut calls = body.calls.iter().peekable();
        for (at, step) in steps.iter().enumerate() {
            positions.push(self.steps.len());
            if let Some(call) = calls.next_if(|call| call.at == at) {
                self.call(call, step.line, registers, stack, depth)?;
                continue;
            }
            if matches!(step.action, Action::Branch { target, .. } if target != EXIT) {
                branches.push(self.steps.len());
            }
            self.steps.push(relocated(step, registers, frame));
        }
        let end = self.steps.len();
        for at in branches {
            if let Action::Branch { target, .. } = &mut self.steps[at].action {
                *target = positions.get(*target).copied().unwrap_or(end);
            }
        }
        Ok(())
    }

    fn call(&mut self, call: &Call, line: u32, callers: &[Register], stack: u64, depth: usize) -> Result<()> {
        let name = call.callee;
        let Some(Some(callee)) = self.functions.get(name) else {
            let message = format!("`{name}` is called but not defined, and PTX has no library to supply it");
            return Err(Error::invalid(line, message));
        };
        let callee = callee.as_ref().map_err(Error::clone)?;
        *self.copied += 1 + callee.prologue.len() + callee.steps.len() + callee.widths.len();
        if depth == MAX_DEPTH {
            return Err(Error::unknown(line, format!("recursion, or calls nested more than {MAX_DEPTH} deep")));
        } else if *self.copied > MAX_SIZE {
            return Err(Error::unknown(line, "so many calls that their steps do not fit in memory"));
        }

        let mut registers = self.new_registers(callee);
        let (formal, actual) = (&callee.signature, &call.signature);
        for (formal, actual) in [(&formal.results, &actual.results), (&formal.parameters, &actual.parameters)] {
            if !formal.iter().map(|parameter| parameter.bytes).eq(actual.iter().map(|argument| argument.bytes)) {
                return Err(Error::invalid(line, format!("the call does not match the parameters of `{name}`")));
            }
            for (formal, actual) in formal.iter().zip(actual) {
                for (formal, actual) in formal.slots().zip(actual.slots()) {
                    registers[formal.index()] = callers[actual.index()];
                }
            }
        }
        self.copy(callee, &registers, stack, depth + 1)
    }
}

fn relocated(step: &Step, registers: &[Register], frame: u64) -> Step {
    let mut step = step.clone();
    for register in step.sources.iter_mut().chain(&mut step.result) {
        *register = registers[register.index()];
    }
    if let Action::LocalAddress(offset) = &mut step.action {
        *offset += frame;
    }
    step
}
