//! NVIDIA GPUs, through the CUDA driver.

mod driver;

use std::{ffi::CString, path::Path};

use cudarc::driver::sys::CUresult;
use targets::{Code, Sm};

use self::driver::{Context, Driver, Error, Gpu};
use crate::{
    Capabilities, Device, Failure, Runtime, Selector, Unavailable,
    launch::{self, Launch},
    ptxas::{self, Ptxas},
    selector::select,
};

pub(crate) const MAX_OPTIMISATION: u8 = 4;

pub(crate) fn devices(ptxas: Option<&Path>) -> Result<Vec<Device>, Unavailable> {
    let driver = Driver::load()?;
    let ptxas = ptxas.map(Ptxas::open).transpose()?;
    Ok(describe(&driver, ptxas.as_ref()))
}

fn describe(driver: &Driver, ptxas: Option<&Ptxas>) -> Vec<Device> {
    let (major, minor) = driver.release;
    let (compiler, newest_ptx) = match ptxas {
        Some(ptxas) => (ptxas.name.as_str(), ptxas.newest_ptx),
        None => ("JIT", ptxas::newest_ptx(major, minor)),
    };
    let describe = |gpu: &Gpu| Device {
        name: gpu.name.clone(),
        driver: format!("CUDA {major}.{minor}, {compiler}"),
        hardware: true,
        capabilities: Capabilities::Ptx(gpu.chip, newest_ptx),
    };
    driver.gpus.iter().map(describe).collect()
}

pub(crate) struct Cuda {
    device: Device,
    chip: Sm,
    ptxas: Option<Ptxas>,
    optimisation: Option<u8>,
    context: Context,
}

impl Cuda {
    pub fn open(
        selector: Option<&Selector>,
        ptxas: Option<&Path>,
        optimisation: Option<u8>,
    ) -> Result<Self, Unavailable> {
        if let Some(level) = optimisation.filter(|&level| level > MAX_OPTIMISATION) {
            return Err(Unavailable::Optimisation(level));
        }
        let driver = Driver::load()?;
        let ptxas = ptxas.map(Ptxas::open).transpose()?;
        let mut devices = describe(&driver, ptxas.as_ref());
        let index = select(selector, &devices)?;
        let gpu = &driver.gpus[index];
        if let Some(ptxas) = &ptxas {
            ptxas.require(gpu.chip)?;
        }
        let context = Context::new(gpu)
            .map_err(|error| Unavailable::Refused { name: gpu.name.clone(), reason: error.to_string() })?;
        Ok(Self { device: devices.swap_remove(index), chip: gpu.chip, ptxas, optimisation, context })
    }
}

impl Runtime for Cuda {
    fn device(&self) -> &Device {
        &self.device
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        // After a kernel's fault, every call fails until the process ends. That is not the next module's doing.
        self.context.unload().map_err(|error| Failure::Lost(format!("{error}, left by an earlier module")))?;
        let text = launch::ptx(code)?;
        let loaded = match &self.ptxas {
            Some(ptxas) => self.context.load_cubin(&ptxas.assemble(text, &self.chip.to_string(), self.optimisation)?),
            None => self.context.load_ptx(&CString::new(text).unwrap_or_default(), self.optimisation),
        };
        loaded.map_err(failure)
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        let launch = Launch::new(lanes, inputs, output_columns)?;
        self.context.run(launch, inputs).ok_or_else(launch::no_module)?.map_err(failure)
    }
}

fn failure(error: Error) -> Failure {
    let message = error.to_string();
    match error.code {
        CUresult::CUDA_ERROR_INVALID_PTX
        | CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        | CUresult::CUDA_ERROR_INVALID_IMAGE
        | CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU
        | CUresult::CUDA_ERROR_NOT_FOUND => ptxas::refusal(message),
        CUresult::CUDA_ERROR_LAUNCH_TIMEOUT => Failure::Hung,
        // Faults of the machine, for which no module should be blamed.
        CUresult::CUDA_ERROR_OUT_OF_MEMORY
        | CUresult::CUDA_ERROR_NOT_INITIALIZED
        | CUresult::CUDA_ERROR_DEINITIALIZED
        | CUresult::CUDA_ERROR_DEVICE_UNAVAILABLE
        | CUresult::CUDA_ERROR_NO_DEVICE
        | CUresult::CUDA_ERROR_DEVICE_NOT_LICENSED
        | CUresult::CUDA_ERROR_ECC_UNCORRECTABLE
        | CUresult::CUDA_ERROR_NVLINK_UNCORRECTABLE
        | CUresult::CUDA_ERROR_JIT_COMPILER_NOT_FOUND
        | CUresult::CUDA_ERROR_JIT_COMPILATION_DISABLED
        | CUresult::CUDA_ERROR_SYSTEM_NOT_READY
        | CUresult::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => Failure::Lost(message),
        _ => Failure::Crashed(message),
    }
}
