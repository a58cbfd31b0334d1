//! Legal kernels to SPIR-V for Vulkan.

mod assembly;
mod body;
mod buffers;
mod frame;
mod link;
mod load;
mod module;
mod opcode;
mod read;
mod slot;

pub use assembly::text;
use frame::Frame;
pub use link::link;
pub use load::load;
use module::Module;
pub use read::read_spirv;
use rspirv::dr;
use targets::VulkanFeatures;

use crate::{
    Lowered,
    layout::{column_count, places},
};

/// The kernels share no value and no branch, so that the compiler treats each as it would alone. Sharing their loads, in
/// a loop round a switch, makes results depend on a kernel's neighbours.
pub fn module(features: &VulkanFeatures, kernels: &[&Lowered]) -> dr::Module {
    let mut module = Module::default();
    let mut frame = Frame::begin(&mut module, features, kernels);
    for Lowered { kernel, .. } in kernels {
        let inputs: Vec<_> =
            (0..column_count(&places(&kernel.params))).map(|_| frame.buffers.load(&mut module)).collect();
        for slot in body::kernel(&mut module, features, frame.glsl, kernel, &inputs) {
            frame.buffers.store(&mut module, slot);
        }
    }
    frame.finish(module, features)
}
