//! A module of IR as a file that says how to compile it.

use itertools::Itertools;
use lowering::Machine;

use super::{Tool, Toolchain};

impl Toolchain {
    /// The shell command that takes `file` through `opt` and `llc`, and if `validates`, through the validator too.
    pub fn command_line(&self, file: &str, validates: bool) -> String {
        let count = self.opt.iter().chain(&self.llc).count() + usize::from(validates);
        let mut stages = self.tools().take(count).map(Tool::command_line).collect_vec();
        if let Some(first) = stages.first_mut() {
            *first += &format!(" < {}", quoted(file));
        }
        // SPIR-V is binary.
        let shows = stages.len() == count && !validates && matches!(self.profile.machine, Machine::Spirv(_));
        stages.extend(shows.then(|| "spirv-dis".to_owned()));
        stages.join(" | ")
    }

    /// `ir` under comments that give its command, the programs' versions, and then `remarks`.
    pub fn annotated(&self, file: &str, validates: bool, remarks: &str, ir: &str) -> String {
        let (command, versions) = (self.command_line(file, validates), self.tools().map(|tool| &tool.name).join(", "));
        let head = format!("Command:  {command}\nPrograms: {versions}\n{remarks}");
        format!(
            "{}\n\n{ir}",
            head.split(['\n', '\r']).filter(|line| !line.is_empty()).map(|line| format!("; {line}")).format("\n")
        )
    }
}

impl Tool {
    fn command_line(&self) -> String {
        // The command is run in another folder. A bare name is looked for on the PATH.
        let given = &self.command.program;
        let absolute = std::path::absolute(given).ok().filter(|_| given.components().count() > 1);
        let program = absolute.as_ref().unwrap_or(given).to_string_lossy();
        [program.as_ref()].into_iter().chain(self.command.args.iter().map(String::as_str)).map(quoted).join(" ")
    }
}

/// `shlex` would also quote the `=` and `+` of every option.
fn quoted(word: &str) -> String {
    let is_plain = word.starts_with('-') && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+.,/".contains(c));
    if is_plain { word.to_owned() } else { shlex::try_quote(word).map_or_else(|_| word.replace('\0', ""), Into::into) }
}
