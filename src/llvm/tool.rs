//! One outside program of a toolchain: running it, and reading what it says when it fails.

use itertools::Itertools;
use runtime::{Command, Exit, Failure, Runtime, refusal};

/// The most lines of a program's own words that a log keeps, and the most characters of each.
const MESSAGE_LINES: usize = 12;
const LINE_LENGTH: usize = 300;

/// The most stack frames that a log keeps.
const FRAMES: usize = 6;

/// A program, with the arguments that make it read standard input and write standard output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    /// Its usual name and its version: `llc 22.1.8`.
    pub name: String,
    /// How it is run.
    pub command: Command,
}

/// Why a module gave no bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setback {
    /// The device failed, or the compiler in its driver.
    Device(Failure),
    /// The program of this name failed, or wrote something invalid.
    Tool(String, Failure),
    /// The first program cannot read the IR, for this reason.
    Unread(String),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Device(failure)
    }
}

/// For callers whose IR ulpfuzz wrote itself.
impl From<Setback> for Failure {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Device(failure) | Setback::Tool(_, failure) => failure,
            Setback::Unread(cause) => Self::Misuse(cause),
        }
    }
}

impl Tool {
    /// What it makes of some IR.
    pub(super) fn compile(&self, runtime: &mut dyn Runtime, ir: &[u8]) -> Result<Vec<u8>, Setback> {
        let exit = self.execute(runtime, ir)?;
        match exit.log.lines().find(|line| refuses_input(line)) {
            _ if exit.status().success() => Ok(exit.output),
            Some(line) => Err(Setback::Unread(format!("{} cannot read it: {}", self.name, without_place(line)))),
            None => Err(self.setback(Failure::Crashed(self.crash_log(&exit)))),
        }
    }

    /// Has it check what `author` wrote.
    pub(super) fn validate(&self, runtime: &mut dyn Runtime, code: &[u8], author: &Self) -> Result<(), Setback> {
        let exit = self.execute(runtime, code)?;
        match exit.status().code() {
            Some(0) => Ok(()),
            // ptxas refuses with 255. A wrapper script reports a signal as 128 and its number.
            Some(128..255) | None => Err(self.setback(Failure::Crashed(self.crash_log(&exit)))),
            Some(_) => Err(match refusal(message(&exit.log).join("\n")) {
                rejection @ Failure::Rejected(_) => author.setback(rejection),
                own => self.setback(own),
            }),
        }
    }

    pub(super) fn setback(&self, failure: Failure) -> Setback {
        Setback::Tool(self.name.clone(), failure)
    }

    fn execute(&self, runtime: &mut dyn Runtime, input: &[u8]) -> Result<Exit, Setback> {
        runtime.execute(&self.command, input).map_err(|failure| self.setback(failure))
    }

    /// The program's own message, then how and in which pass it ended, then where if it gave no reason.
    fn crash_log(&self, exit: &Exit) -> String {
        let pass = exit.log.lines().filter_map(|line| line.split_once("Running pass ")).next_back();
        let place = pass.map(|(_, pass)| format!(", running pass {pass}")).unwrap_or_default();
        let program = self.name.split(' ').next().unwrap_or_default();
        let mut lines = message(&exit.log);
        let frames = exit.log.lines().filter_map(frame).take(if lines.is_empty() { FRAMES } else { 0 });
        lines.push(format!("{program} ended with {}{place}", exit.status()));
        lines.into_iter().chain(frames).join("\n")
    }
}

/// Whether a line of a log is from LLVM's parser, or from the verifier before any pass has run.
fn refuses_input(line: &str) -> bool {
    let is_located =
        line.split_once("<stdin>:").is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_located && line.contains("error:") || line.contains("error:") && line.contains("input module")
}

fn without_place(line: &str) -> &str {
    line.rsplit("error:").next().unwrap_or(line).trim()
}

/// The lines of a log from its first that is no warning to the start of the crash report.
fn message(log: &str) -> Vec<String> {
    let is_report = |line: &&str| line.starts_with("PLEASE submit") || line.starts_with("Stack dump");
    let lines = log.lines().take_while(|line| !is_report(line)).filter(|line| !line.trim().is_empty()).collect_vec();
    let is_fatal = |line: &&str| ["error", "ERROR", "fatal", "Assertion"].iter().any(|word| line.contains(word));
    let start = lines.iter().position(is_fatal).unwrap_or(0);
    lines[start..].iter().take(MESSAGE_LINES).map(|line| line.chars().take(LINE_LENGTH).collect()).collect()
}

/// The function in a line such as `7  libLLVM.so.19.1 0x00007fbc7f40bc24 llvm::f(int) + 436`, unless it handles signals.
fn frame(line: &str) -> Option<String> {
    let (_, function) = line.split_once(" 0x")?.1.split_once(' ')?;
    let name =
        function.split('(').next().filter(|name| name.starts_with("llvm::") && !name.starts_with("llvm::sys::"))?;
    Some(format!("  in {name}"))
}

/// The names that a log gives as those of functions. LLVM and the simulators say which one they failed in.
pub(crate) fn named_functions(log: &str) -> impl Iterator<Item = &str> {
    log.split("function").skip(1).filter_map(|rest| {
        let name = rest.trim_start_matches([' ', ':', '\'', '`', '"', '@']);
        name.split(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c)).next()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_function_in_each_kind_of_message() {
        let logs = [
            "LLVM ERROR: Cannot select: t1: f32 = fsin t2\nIn function: k12",
            "LLVM ERROR: cannot select: %7:id(s64) = G_FCOPYSIGN %0:fid (in function: k12)",
            "llc ended with signal: 11, running pass 'Machine Sinking' on function '@k12'",
            "error: <unknown>:0:0: in function k12 float (float): no libcall available",
            "line 9, in function `k12`: unknown instruction",
        ];
        logs.iter().for_each(|log| assert_eq!(named_functions(log).next(), Some("k12"), "{log}"));
    }

    #[test]
    fn tells_bad_input_from_a_failure_to_compile() {
        assert!(refuses_input("llc-14: error: llc-14: <stdin>:1:16: error: expected type"));
        assert!(refuses_input("llc: error: '<stdin>': input module cannot be verified"));
        assert!(!refuses_input("error: <unknown>:0:0: in function f float (float): no libcall available for flog2"));
    }
}
