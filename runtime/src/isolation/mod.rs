//! Keeping a backend in a worker process, so that the parent opens no device and outlives any driver.

mod process;
mod protocol;
mod server;

use std::{borrow::Cow, ffi::OsString, path::PathBuf, time::Duration};

use serde::de::DeserializeOwned;
pub use server::serve;
use targets::Code;

use self::{
    process::Process,
    protocol::{Request, Task},
};
use crate::{
    Alternative, Backend, Command, Device, Exit, Failure, Runtime, Unavailable,
    launch::{self, Launch},
    selector::same_device,
};

/// The least time allowed for opening a device, since a cold GPU takes far longer than any module.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// How to start a worker: a command whose process calls [`serve`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worker {
    /// The executable. It must be built from the same version of this crate.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<OsString>,
}

impl Worker {
    /// As [`Backend::devices`], but asked of a worker.
    pub fn devices(&self, backend: &Backend) -> Result<Vec<Device>, Unavailable> {
        Ok(self.start(&Task::List(backend.clone()), START_TIMEOUT)?.1)
    }

    fn start<T: DeserializeOwned>(&self, task: &Task, timeout: Duration) -> Result<(Process, T), Unavailable> {
        let mut process = Process::spawn(self)
            .map_err(|error| Unavailable::Worker(format!("could not start {}: {error}", self.program.display())))?;
        let answer: Result<T, Unavailable> = process
            .exchange(timeout, |socket| {
                protocol::send(socket, task)?;
                protocol::receive(socket)
            })
            .map_err(|failure| Unavailable::Worker(failure.to_string()))?;
        Ok((process, answer?))
    }
}

/// A runtime in a worker process.
///
/// After a crash or a hang, the next `load` starts a fresh worker. The worker ends with this value or with this
/// process, however that ends, and does not get the terminal's Ctrl-C.
#[derive(Debug)]
pub struct Isolated {
    worker: Worker,
    task: Task,
    timeout: Duration,
    device: Device,
    process: Option<Process>,
}

impl Isolated {
    /// Starts a worker and opens the backend in it. Each `load` and each `run` may take up to `timeout`.
    pub fn open(worker: &Worker, backend: &Backend, timeout: Duration) -> Result<Self, Unavailable> {
        let task = Task::Open(backend.clone());
        let (process, device) = worker.start(&task, timeout.max(START_TIMEOUT))?;
        Ok(Self { worker: worker.clone(), task, timeout, device, process: Some(process) })
    }

    /// The process id of the worker, while there is one.
    pub fn worker_id(&self) -> Option<u32> {
        self.process.as_ref().map(Process::id)
    }

    fn restart(&self) -> Result<Process, Failure> {
        same_device(&self.device, self.worker.start(&self.task, self.timeout.max(START_TIMEOUT)))
    }

    /// Makes a request that needs no loaded module, and so can be made of a fresh worker.
    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, Failure> {
        // A worker that was killed while idle is not this module's doing.
        let mut process = self.process.take().filter(Process::is_alive).map_or_else(|| self.restart(), Ok)?;
        process.forget_output();
        let outcome = process.exchange(self.timeout, |socket| {
            protocol::send(socket, request)?;
            protocol::receive(socket)
        });
        self.settle(process, outcome)
    }

    /// Keeps the worker, unless the outcome may have left its driver in a bad state.
    fn settle<T>(&mut self, process: Process, outcome: Result<Result<T, Failure>, Failure>) -> Result<T, Failure> {
        let outcome = outcome.flatten();
        if !matches!(outcome, Err(Failure::Crashed(_) | Failure::Hung | Failure::Lost(_))) {
            self.process = Some(process);
        }
        outcome
    }
}

impl Runtime for Isolated {
    fn device(&self) -> &Device {
        &self.device
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        self.ask(&Request::Load(Cow::Borrowed(code)))
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        let Launch { input_slots, output_slots, .. } = Launch::new(lanes, inputs, output_columns)?;
        let mut process = self.process.take().ok_or_else(launch::no_module)?;
        let outcome = process.exchange(self.timeout, |socket| {
            protocol::send(socket, &Request::Run { lanes, input_slots, output_columns })?;
            protocol::send_columns(socket, inputs)?;
            if let Err(failure) = protocol::receive::<Result<(), Failure>>(socket)? {
                return Ok(Err(failure));
            }
            let mut outputs = vec![0; output_slots];
            protocol::receive_columns(socket, &mut outputs)?;
            Ok(Ok(outputs))
        });
        self.settle(process, outcome)
    }

    fn run_otherwise(
        &mut self,
        lanes: usize,
        inputs: &[u64],
        output_columns: usize,
    ) -> Result<Vec<Alternative>, Failure> {
        let mut process = self.process.take().ok_or_else(launch::no_module)?;
        let outcome = process.exchange(self.timeout, |socket| {
            protocol::send(socket, &Request::RunOtherwise { lanes, inputs: Cow::Borrowed(inputs), output_columns })?;
            protocol::receive(socket)
        });
        self.settle(process, outcome)
    }

    fn execute(&mut self, command: &Command, input: &[u8]) -> Result<Exit, Failure> {
        self.ask(&Request::Execute(Cow::Borrowed(command), Cow::Borrowed(input)))
    }

    fn set_timeout(&mut self, timeout: Duration) -> Option<Duration> {
        Some(std::mem::replace(&mut self.timeout, timeout))
    }
}
