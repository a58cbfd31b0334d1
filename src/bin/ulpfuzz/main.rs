//! The `ulpfuzz` command.

mod batch;
mod check;
mod completions;
mod console;
mod devices;
mod emit;
mod eval;
mod fleet;
mod interruption;
mod merge;
mod novelty;
mod options;
mod plan;
mod reduce;
mod run;
mod sources;
mod sweep;
mod targeting;
mod workers;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use console::note;
use ulpfuzz::{Error, Status};

/// A differential fuzzer for floating point on GPUs.
#[derive(Parser)]
#[command(version = ulpfuzz::VERSION, after_help = EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "Exit status: 0 nothing new; 1 a new finding; 2 bad usage or input; \
3 a device or tool is missing or lost; 4 nothing was judged; 70 a fault of ulpfuzz; 130 a campaign was interrupted.";

#[derive(Subcommand)]
enum Command {
    /// List what can run here, and why the rest cannot
    Devices,
    /// Run a campaign of random kernels
    Run(run::Arguments),
    /// Run .ulp files, .ll files or findings on their run lines and on hard inputs
    Check(check::Arguments),
    /// Print the reference's results for each run line of a .ulp file
    Eval {
        /// The .ulp file
        file: PathBuf,
    },
    /// Print the code that a target would get for a .ulp file
    Emit(emit::Arguments),
    /// Shrink a failing kernel and its input, and write the reproducers
    Reduce(reduce::Arguments),
    /// Join the output folders of a campaign's shards
    Merge(merge::Arguments),
    /// Run one operation on every input, up to 2^32
    Sweep(sweep::Arguments),
    /// Print a shell's completions for this command
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Keep a device for the process that started this one
    #[command(hide = true)]
    Worker,
}

fn main() -> ExitCode {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        std::process::exit(Status::Internal as i32);
    }));
    let status = match Arguments::parse().command {
        Command::Devices => devices::list(),
        Command::Run(arguments) => run::run(arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Eval { file } => eval::eval(&file),
        Command::Emit(arguments) => emit::emit(&arguments),
        Command::Reduce(arguments) => reduce::reduce(&arguments),
        Command::Merge(arguments) => merge::merge(&arguments),
        Command::Sweep(arguments) => sweep::sweep(&arguments),
        Command::Completions { shell } => completions::completions(shell),
        Command::Worker => runtime::serve().map(|()| Status::Clean).map_err(|cause| Error::Internal(cause.to_string())),
    };
    let status = status.unwrap_or_else(|error| {
        note(format_args!("error: {error}"));
        error.status()
    });
    status.into()
}
