//! Outside programs that read standard input and write standard output, and so leave no file behind.

use std::{
    io::{self, Write},
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{self, ExitStatus, Stdio},
    thread,
};

use serde::{Deserialize, Serialize};

use crate::Failure;

/// A program and its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// A path, or a name on the `PATH`.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
}

/// How a program ended, and what it wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    wait_status: i32,
    /// Its standard output.
    pub output: Vec<u8>,
    /// Its standard error.
    pub log: String,
}

impl Exit {
    /// Its exit status or signal.
    pub fn status(&self) -> ExitStatus {
        ExitStatus::from_raw(self.wait_status)
    }
}

impl Command {
    /// The command that starts `program` with `args`.
    pub fn new(program: impl Into<PathBuf>, args: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { program: program.into(), args: args.into_iter().map(Into::into).collect() }
    }

    /// Runs it on `input` as a child of this process, with no time limit. One that cannot start is [`Failure::Lost`].
    pub fn run(&self, input: &[u8]) -> Result<Exit, Failure> {
        let lost =
            |cause: &dyn std::fmt::Display| Failure::Lost(format!("cannot run `{}`: {cause}", self.program.display()));
        let exit = self.exchange(input).map_err(|cause| lost(&cause))?;
        match exit.status().code() {
            // A wrapper script could not start the program.
            Some(126 | 127) => Err(lost(&exit.log.trim())),
            _ => Ok(exit),
        }
    }

    fn exchange(&self, input: &[u8]) -> io::Result<Exit> {
        let mut child = process::Command::new(&self.program)
            .args(&self.args)
            // Looking up line numbers after a crash takes LLVM a hundred times as long as compiling.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let stdin = child.stdin.take();
        let ended = thread::scope(|scope| {
            // A program that stops reading says why by its status.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        })?;
        let log = String::from_utf8_lossy(&ended.stderr).into_owned();
        Ok(Exit { wait_status: ended.status.into_raw(), output: ended.stdout, log })
    }
}
