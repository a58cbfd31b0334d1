//! Vulkan devices, through wgpu. SPIR-V goes to the driver untouched: naga would drop its float controls.

mod adapter;
mod features;
mod session;
mod spirv;

use targets::Code;

use self::{adapter::Adapter, session::Session};
use crate::{
    Device, Failure, Runtime, Selector, Unavailable,
    launch::{self, Launch},
    selector::{same_device, select},
};

pub(crate) fn devices() -> Result<Vec<Device>, Unavailable> {
    Ok(Adapter::all()?.into_iter().map(|adapter| adapter.description).collect())
}

pub(crate) struct Vulkan {
    selector: Option<Selector>,
    device: Device,
    /// Absent after a failure, since wgpu gives up a device at any error of the driver, even a refused pipeline.
    session: Option<Session>,
}

impl Vulkan {
    pub fn open(selector: Option<&Selector>) -> Result<Self, Unavailable> {
        let (session, device) = connect(selector)?;
        Ok(Self { selector: selector.cloned(), device, session: Some(session) })
    }
}

/// Opens the device in a Vulkan instance that ends with the session.
fn connect(selector: Option<&Selector>) -> Result<(Session, Device), Unavailable> {
    let mut adapters = Adapter::all()?;
    let devices: Vec<_> = adapters.iter().map(|adapter| adapter.description.clone()).collect();
    let adapter = adapters.swap_remove(select(selector, &devices)?);
    Ok((Session::new(&adapter)?, adapter.description))
}

impl Runtime for Vulkan {
    fn device(&self) -> &Device {
        &self.device
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        let session = match self.session.take().filter(|session| !session.is_spent()) {
            Some(session) => session,
            None => same_device(&self.device, connect(self.selector.as_ref()))?,
        };
        let session = self.session.insert(session);
        session.unload();
        let module = spirv::Module::new(launch::spirv(code)?)?;
        session.load(module).inspect_err(|_| self.session = None)
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        let launch = Launch::new(lanes, inputs, output_columns)?;
        let outputs = self.session.as_mut().ok_or_else(launch::no_module)?.run(launch, inputs);
        if let Err(Failure::Crashed(_)) = outputs {
            self.session = None;
        }
        outputs
    }
}
