//! `ulpfuzz completions`.

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use ulpfuzz::{Error, Status};

use crate::{Arguments, console::print};

pub fn completions(shell: Shell) -> Result<Status, Error> {
    // clap_complete offers hidden commands too.
    let all = Arguments::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = Command::new("ulpfuzz").version(ulpfuzz::VERSION).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "ulpfuzz", &mut script);
    print(String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}
