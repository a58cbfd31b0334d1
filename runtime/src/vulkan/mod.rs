//! Vulkan devices, through wgpu. SPIR-V goes to the driver untouched: naga would drop its float controls.

mod adapter;
mod connection;
mod features;
mod spirv;

use targets::Code;

use self::{adapter::Adapter, connection::Connection};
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
    connection: Option<Connection>,
}

impl Vulkan {
    pub fn open(selector: Option<&Selector>) -> Result<Self, Unavailable> {
        let (connection, device) = connect(selector)?;
        Ok(Self { selector: selector.cloned(), device, connection: Some(connection) })
    }
}

/// Opens the device in a Vulkan instance that ends with the connection.
fn connect(selector: Option<&Selector>) -> Result<(Connection, Device), Unavailable> {
    let mut adapters = Adapter::all()?;
    let devices: Vec<_> = adapters.iter().map(|adapter| adapter.description.clone()).collect();
    let adapter = adapters.swap_remove(select(selector, &devices)?);
    Ok((Connection::new(&adapter)?, adapter.description))
}

impl Runtime for Vulkan {
    fn device(&self) -> &Device {
        &self.device
    }

    fn load(&mut self, code: &Code) -> Result<(), Failure> {
        let connection = match self.connection.take().filter(|connection| !connection.is_spent()) {
            Some(connection) => connection,
            None => same_device(&self.device, connect(self.selector.as_ref()))?,
        };
        let connection = self.connection.insert(connection);
        connection.unload();
        let module = spirv::Module::new(launch::spirv(code)?)?;
        connection.load(module).inspect_err(|_| self.connection = None)
    }

    fn run(&mut self, lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Vec<u64>, Failure> {
        let launch = Launch::new(lanes, inputs, output_columns)?;
        let outputs = self.connection.as_mut().ok_or_else(launch::no_module)?.run(launch, inputs);
        if let Err(Failure::Crashed(_)) = outputs {
            self.connection = None;
        }
        outputs
    }
}
