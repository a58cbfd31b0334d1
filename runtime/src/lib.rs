//! Code and inputs to bits: CUDA, Vulkan and the simulators. Knows nothing of right or wrong.
//!
//! A [`Backend`] says what to run on. [`Backend::open`] gives a [`Runtime`] in this process. [`Isolated::open`] gives
//! one in a worker process, where a driver's crash or hang is only a [`Failure`].

mod backend;
mod command;
mod cuda;
mod environment;
mod isolation;
mod launch;
mod ptxas;
mod selector;
mod simulators;
mod vulkan;

pub use amdgpu_sim::{Output, Possible};
pub use backend::{Backend, Unavailable};
pub use command::{Command, Exit};
pub use environment::prepare_environment;
pub use isolation::{Isolated, Worker, serve};
pub use ptxas::{Ptxas, refusal};
pub use selector::{EmptySelector, Selector};

use std::time::Duration;

use serde::{Deserialize, Serialize};
use targets::{Code, PtxVersion, Sm, VulkanFeatures};

/// A device that compiles and runs one module at a time, by the calling convention of [`targets`].
pub trait Runtime {
    /// What the code runs on.
    fn device(&self) -> &Device;

    /// Compiles `code`, in place of the module that was loaded before. If that fails, no module is loaded.
    fn load(&mut self, code: &Code) -> Result<(), Failure>;

    /// Runs the loaded module on `lanes` lanes, and returns its `output_columns` columns.
    ///
    /// `lanes` is a positive multiple of [`targets::GROUP_SIZE`], up to [`targets::MAX_LANES`], and `inputs` holds
    /// whole columns. Every device takes buffers of 128 MiB. After a crash or a hang, load the module again.
    /// Only the simulator checks that the module stays within its columns.
    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure>;

    /// As [`Self::run`], once for each other choice that the PTX simulator can make where the manual leaves a result
    /// open. One point is changed at a time, and only the runs whose outputs differ are returned. Other devices have none.
    fn run_otherwise(
        &mut self,
        _lanes: usize,
        _inputs: &[u64],
        _output_columns: usize,
    ) -> Result<Vec<Alternative>, Failure> {
        Ok(Vec::new())
    }

    /// Every value that each of `wanted` can have in a [`Self::run`] on the AMDGPU simulator, by what the manuals leave
    /// open. Other devices return an empty list.
    fn possible(
        &mut self,
        _lanes: usize,
        _inputs: &[u64],
        _output_columns: usize,
        _wanted: &[Output],
    ) -> Result<Vec<Possible>, Failure> {
        Ok(Vec::new())
    }

    /// Runs an outside compiler on `input`, under the same time limit as `load`. After a hang, no module is loaded.
    fn execute(&mut self, command: &Command, input: &[u8]) -> Result<Exit, Failure> {
        command.run(input)
    }

    /// Sets how long each `load` and `run` may take, and returns the limit before. A runtime in this process has none.
    fn set_timeout(&mut self, _timeout: Duration) -> Option<Duration> {
        None
    }
}

/// What a simulator gives with one of its other choices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alternative {
    /// What the specification leaves open, as a phrase for a report: "the sign and payload of a NaN result".
    pub point: String,
    /// What was chosen this time, as a clause: "it is the positive quiet NaN".
    pub choice: String,
    /// The output columns.
    pub outputs: Vec<u64>,
}

/// A GPU, a software driver or a simulator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    /// The name that the driver gives it.
    pub name: String,
    /// The driver and its version, and those of any outside compiler.
    pub driver: String,
    /// False for a simulator or a software driver.
    pub hardware: bool,
    /// The code that it takes.
    pub capabilities: Capabilities,
}

/// The code that a device takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Capabilities {
    /// PTX for this chip or an older one, in this version or an older one.
    Ptx(Sm, PtxVersion),
    /// SPIR-V 1.3 that keeps to these features.
    Vulkan(VulkanFeatures),
    /// AMDGPU assembly for any [`targets::Gfx`].
    Amdgpu,
}

/// Why a module gave no bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    /// The compiler refused the code, with this log.
    #[error("the compiler rejected the code: {0}")]
    Rejected(String),
    /// The compiler, the driver or the kernel crashed.
    #[error("crashed: {0}")]
    Crashed(String),
    /// There was no answer in time.
    #[error("hung")]
    Hung,
    /// The simulator does not know this construct: a gap in ulpfuzz, never a bug in the code.
    #[error("beyond the simulator: {0}")]
    Unsimulated(String),
    /// The device or tool is gone and could not be opened again.
    #[error("the device is lost: {0}")]
    Lost(String),
    /// The caller broke this interface's contract.
    #[error("misuse of a runtime: {0}")]
    Misuse(String),
}
