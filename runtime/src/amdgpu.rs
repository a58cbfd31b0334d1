//! The AMDGPU simulator as a runtime.

use amdgpu_sim::{Error, Module, Reading};
use targets::Code;

use crate::{
    Alternative, Capabilities, Device, Failure, Runtime,
    launch::{self, Launch},
};

pub(crate) struct AmdgpuSimulator {
    device: Device,
    module: Option<Module>,
}

impl AmdgpuSimulator {
    pub fn new() -> Self {
        let driver = format!("ulpfuzz {}", env!("CARGO_PKG_VERSION"));
        let device =
            Device { name: "AMDGPU simulator".into(), driver, hardware: false, capabilities: Capabilities::Amdgpu };
        Self { device, module: None }
    }

    fn run_as(
        &self,
        reading: Reading,
        lanes: usize,
        inputs: &[u64],
        output_columns: usize,
    ) -> Result<Vec<u64>, Failure> {
        Launch::new(lanes, inputs, output_columns)?;
        self.module.as_ref().ok_or_else(launch::no_module)?.run(reading, lanes, inputs, output_columns).map_err(failure)
    }
}

impl Runtime for AmdgpuSimulator {
    fn device(&self) -> &Device {
        &self.device
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        self.module = None;
        let Code::Amdgpu(code) = code else {
            return Err(Failure::Misuse("the AMDGPU simulator takes only AMDGPU assembly".into()));
        };
        self.module = Some(Module::parse(code).map_err(failure)?);
        Ok(())
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        self.run_as(Reading::USUAL, lanes, inputs, output_columns)
    }

    fn run_otherwise(
        &mut self,
        lanes: usize,
        inputs: &[u64],
        output_columns: usize,
    ) -> Result<Vec<Alternative>, Failure> {
        let (usual, mut others) = (self.run(lanes, inputs, output_columns)?, Vec::<Alternative>::new());
        for (number, reading) in (1..).zip(Reading::others()) {
            let outputs = self.run_as(reading, lanes, inputs, output_columns)?;
            if outputs != usual && others.iter().all(|other| other.outputs != outputs) {
                let point = "what AMD's manuals leave open".to_owned();
                others.push(Alternative { point, choice: format!("reading {number} holds"), outputs });
            }
        }
        Ok(others)
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Missing(_) | Error::Unknown { .. } => Failure::Unsimulated(error.to_string()),
        Error::StepLimit(_) => Failure::Hung,
        Error::BadLink(_) => Failure::Misuse(error.to_string()),
    }
}
