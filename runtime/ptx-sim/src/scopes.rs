//! The names of a function: the registers, variables and labels of each nested block.

use crate::body::Parameter;
use crate::error::{Error, Result};
use crate::program::{Action, Register, Step};
use crate::syntax::Type;
use rustc_hash::FxHashMap;

/// A look-up visits every open block, so the depth must be bounded.
const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct Scopes<'a> {
    blocks: Vec<Block<'a>>,
    /// Registers are numbered at their first use, by declaration and index, so `%r<4000000000>` costs nothing.
    numbers: FxHashMap<(u32, u32), Register>,
    declarations: u32,
    /// The bits of each register.
    pub widths: Vec<u8>,
}

/// A name for some bytes.
#[derive(Clone, Copy)]
pub enum Variable {
    Parameter(Parameter),
    /// At this offset in the frame.
    Local(u64),
}

#[derive(Default)]
struct Block<'a> {
    singles: FxHashMap<&'a str, Declaration>,
    families: FxHashMap<&'a str, Declaration>,
    variables: FxHashMap<&'a str, Variable>,
    labels: FxHashMap<&'a str, usize>,
    /// Branch steps, with the labels that they still wait for.
    branches: Vec<(usize, &'a str)>,
}

#[derive(Clone, Copy)]
struct Declaration {
    id: u32,
    ty: Type,
    count: u32,
}

impl<'a> Scopes<'a> {
    pub fn declare_parameter(&mut self, name: &'a str, bytes: u32, writable: bool, line: u32) -> Result<Parameter> {
        let parameter = Parameter { first: Register(self.widths.len() as u32), bytes, writable };
        self.widths.extend((0..bytes.div_ceil(8)).map(|index| parameter.slot(index).1 as u8));
        self.declare_variable(name, Variable::Parameter(parameter), line).map(|()| parameter)
    }

    pub fn declare_variable(&mut self, name: &'a str, variable: Variable, line: u32) -> Result<()> {
        first_of_its_name(self.innermost().variables.insert(name, variable), name, line)
    }

    pub fn variable(&self, name: &str) -> Option<Variable> {
        self.blocks.iter().rev().find_map(|block| block.variables.get(name)).copied()
    }

    pub fn is_open(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn open(&mut self, line: u32) -> Result<()> {
        if self.blocks.len() == MAX_DEPTH {
            return Err(Error::unknown(line, format!("blocks nested more than {MAX_DEPTH} deep")));
        }
        self.blocks.push(Block::default());
        Ok(())
    }

    /// Ends a block: points its branches at its labels, and leaves the others to the block outside.
    pub fn close(&mut self, steps: &mut [Step]) -> Result<()> {
        let block = self.blocks.pop().unwrap_or_default();
        for (at, label) in block.branches {
            match (block.labels.get(label), &mut steps[at].action, self.blocks.last_mut()) {
                (Some(&position), Action::Branch { target, .. }, _) => *target = position,
                (_, _, Some(outer)) => outer.branches.push((at, label)),
                _ => return Err(Error::invalid(steps[at].line, format!("there is no label `{label}`"))),
            }
        }
        Ok(())
    }

    pub fn declare_label(&mut self, name: &'a str, position: usize, line: u32) -> Result<()> {
        first_of_its_name(self.innermost().labels.insert(name, position), name, line)
    }

    /// Notes that the branch at step `at` goes to `label`, which may be further on.
    pub fn use_label(&mut self, label: &'a str, at: usize) {
        self.innermost().branches.push((at, label));
    }

    /// Declares `name`, or with a count, `name0` and those after it.
    pub fn declare_register(&mut self, name: &'a str, count: Option<u32>, ty: Type, line: u32) -> Result<()> {
        if count.is_some() && name.ends_with(|c: char| c.is_ascii_digit()) {
            return Err(Error::unknown(line, format!("the register prefix `{name}`, which ends in a digit")));
        }
        self.declarations += 1;
        let declaration = Declaration { id: self.declarations, ty, count: count.unwrap_or(1) };
        let block = self.innermost();
        let names = if count.is_some() { &mut block.families } else { &mut block.singles };
        first_of_its_name(names.insert(name, declaration), name, line)
    }

    /// The register that `name` means here, and its declared type.
    pub fn register(&mut self, name: &str) -> Option<(Register, Type)> {
        let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
        let (prefix, index) = name.split_at(name.len() - digits);
        let index = index.parse::<u32>().ok();
        let (declaration, index) = self.blocks.iter().rev().find_map(|block| {
            let member = block.families.get(prefix).zip(index).filter(|(family, index)| *index < family.count);
            member.or_else(|| Some((block.singles.get(name)?, 0)))
        })?;
        let register = self
            .numbers
            .entry((declaration.id, index))
            .or_insert_with(|| next(&mut self.widths, declaration.ty.bits()));
        Some((*register, declaration.ty))
    }

    /// A new register with no name.
    pub fn temporary(&mut self) -> Register {
        next(&mut self.widths, 64)
    }

    fn innermost(&mut self) -> &mut Block<'a> {
        self.blocks.last_mut().expect("statements are read only while a block is open")
    }
}

fn next(widths: &mut Vec<u8>, bits: u32) -> Register {
    widths.push(bits as u8);
    Register(widths.len() as u32 - 1)
}

fn first_of_its_name<T>(earlier: Option<T>, name: &str, line: u32) -> Result<()> {
    match earlier {
        Some(_) => Err(Error::declared_twice(line, name)),
        None => Ok(()),
    }
}
