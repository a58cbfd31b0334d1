//! The recorder's command.

use std::{error::Error, path::PathBuf, process::ExitCode, time::Duration};

use clap::Parser;
use runtime::{Backend, Isolated, Worker};
use ulpfuzz_recordings::{Recording, replay};

/// The longest that one module may take to compile or run.
const TIMEOUT: Duration = Duration::from_secs(20);

/// Records what a GPU computes for each PTX instruction, and replays that against the simulator.
#[derive(Parser)]
enum Command {
    /// Runs every probe on the first CUDA device, and writes FILE
    Record {
        file: PathBuf,
        /// The compiler's optimisation level, from 0 to 4
        #[arg(short = 'O')]
        optimisation: Option<u8>,
        /// An assembler to use in place of the driver's JIT
        #[arg(long)]
        ptxas: Option<PathBuf>,
        /// Records the simulator instead, as a rehearsal
        #[arg(long)]
        simulator: bool,
    },
    /// Compares FILE with the simulator. The exit status is 1 if it departs from the manual
    Replay { file: PathBuf },
    #[command(hide = true)]
    Worker,
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode, Box<dyn Error>> {
    match command {
        Command::Record { file, optimisation, ptxas, simulator } => {
            let backend = match simulator {
                true => Backend::PtxSim { ptxas },
                false => Backend::Cuda { device: None, ptxas, optimisation },
            };
            let worker = Worker { program: std::env::current_exe()?, args: vec!["worker".into()] };
            let recording = Recording::make(&mut Isolated::open(&worker, &backend, TIMEOUT)?, optimisation)?;
            recording.save(&file).map_err(|error| format!("{}: {error}", file.display()))?;
        }
        Command::Replay { file } => {
            let report = replay(&Recording::open(&file).map_err(|error| format!("{}: {error}", file.display()))?);
            print!("{report}");
            return Ok(ExitCode::from(u8::from(!report.departures.is_empty())));
        }
        Command::Worker => runtime::serve()?,
    }
    Ok(ExitCode::SUCCESS)
}
