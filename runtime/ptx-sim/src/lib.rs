//! A simulator that runs PTX text over columns of threads.
//!
//! [`Module::parse`] reads the text (`syntax`), turns each instruction into a few simple steps (`decode`), copies
//! functions into their callers (`link`), and gives each register a column (`allocate`). [`Module::launch`] runs the
//! steps on one tile of threads at a time (`execute`).
//!
//! ```
//! use ulpfuzz_ptx_sim::{Buffer, Module};
//!
//! let module = Module::parse(
//!     ".version 7.0
//!      .target sm_80
//!      .address_size 64
//!      .entry double(.param .u64 data) {
//!          .reg .u64 p;
//!          .reg .f32 x;
//!          ld.param.u64 p, [data];
//!          ld.global.f32 x, [p];
//!          add.rn.f32 x, x, x;
//!          st.global.f32 [p], x;
//!      }",
//! )?;
//! let mut data = [0x3f80_0000];
//! module.launch("double", 1, 1, &mut [Buffer::Writable(&mut data)])?;
//! assert_eq!(data, [0x4000_0000]);
//! # Ok::<(), ulpfuzz_ptx_sim::Error>(())
//! ```

#![forbid(unsafe_code)]

mod allocate;
mod body;
mod decode;
mod error;
mod execute;
mod forms;
mod link;
mod open;
mod parse;
mod program;
mod scopes;
mod syntax;

pub use error::{Error, Fault};
pub use execute::Buffer;
pub use forms::{Form, forms};
pub use open::{Choice, Point};

use execute::Grid;
use program::Program;
use rustc_hash::FxHashMap;

/// A PTX module, ready to run.
#[derive(Clone, Debug)]
pub struct Module {
    entries: FxHashMap<String, Program>,
}

impl Module {
    /// Reads PTX text. The error is [`Error::Invalid`] or [`Error::Unknown`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        Ok(Self { entries: parse::entries(text, None)? })
    }

    /// As [`Self::parse`], for a module that makes another choice at one point that the manual leaves open.
    pub fn parse_with(text: &str, choice: Choice) -> Result<Self, Error> {
        Ok(Self { entries: parse::entries(text, Some(choice))? })
    }

    /// Runs `entry` on a one-dimensional grid of `groups` blocks, each of `group_size` threads.
    ///
    /// The entry's parameters are the addresses of `buffers`, in order. After an error, writable buffers hold whatever
    /// had been stored by then.
    pub fn launch(
        &self,
        entry: &str,
        groups: usize,
        group_size: usize,
        buffers: &mut [Buffer<'_>],
    ) -> Result<(), Error> {
        let invalid = |message| Error::Invalid { line: None, message };
        let program = self.entries.get(entry).ok_or_else(|| invalid(format!("there is no entry `{entry}`")))?;
        if program.parameters != buffers.len() {
            let (wanted, given) = (program.parameters, buffers.len());
            return Err(invalid(format!("`{entry}` has {wanted} parameters, but was given {given} buffers")));
        }
        let grid = Grid::new(groups, group_size)
            .ok_or_else(|| invalid(format!("a grid of {groups} groups of {group_size} threads is too large")))?;
        execute::run(program, grid, buffers)
    }
}
