//! A logical device with its pipeline and buffers, for as long as nothing goes wrong.

use std::{
    fmt::Display,
    num::NonZeroU64,
    sync::{Arc, OnceLock},
};

use targets::{ENTRY_POINT, GROUP_SIZE};
use wgpu::{BufferUsages, hal};

use super::{adapter::Adapter, spirv};
use crate::{
    Failure, Unavailable,
    launch::{self, Launch, buffer_bytes},
};

/// How much SPIR-V one connection compiles. Lavapipe keeps memory for what it has compiled, some 50 MB over this many
/// words. Version 22.3 frees it with the logical device, and 26.2 only with the instance.
const WORD_BUDGET: usize = 1 << 20;

pub(super) struct Connection {
    pipeline: Option<wgpu::ComputePipeline>,
    inputs: Buffer,
    outputs: Buffer,
    readback: Buffer,
    pipeline_layout: wgpu::PipelineLayout,
    bindings: wgpu::BindGroupLayout,
    queue: wgpu::Queue,
    device: wgpu::Device,
    max_buffer_bytes: usize,
    words_compiled: usize,
    /// wgpu reports errors through callbacks. Later errors only follow from the first.
    first_error: Arc<OnceLock<String>>,
}

impl Connection {
    pub fn new(adapter: &Adapter) -> Result<Self, Unavailable> {
        let (device, queue) = adapter.open()?;
        let first_error = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&first_error), Arc::clone(&first_error));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(message));

        let entries = [(0, true), (1, false)].map(|(binding, read_only)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&bindings)],
            ..Default::default()
        });
        let limits = device.limits();
        Ok(Self {
            pipeline: None,
            inputs: Buffer::new(BufferUsages::STORAGE | BufferUsages::COPY_DST),
            outputs: Buffer::new(BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC),
            readback: Buffer::new(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            pipeline_layout,
            bindings,
            queue,
            device,
            max_buffer_bytes: limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) as usize,
            words_compiled: 0,
            first_error,
        })
    }

    /// Whether it is time for a new connection.
    pub fn is_spent(&self) -> bool {
        self.words_compiled >= WORD_BUDGET
    }

    pub fn unload(&mut self) {
        self.pipeline = None;
    }

    #[expect(unsafe_code, reason = "a driver call")]
    pub fn load(&mut self, module: spirv::Module<'_>) -> Result<(), Failure> {
        self.words_compiled += module.words().len();
        let entry_points =
            [wgpu::PassthroughShaderEntryPoint { name: ENTRY_POINT.into(), workgroup_size: (GROUP_SIZE as u32, 1, 1) }];
        // SAFETY: the driver is trusted with a module that has only been checked for shape. It is the thing under
        // test, and `Isolated` exists for when it fails.
        let module = unsafe {
            self.device.create_shader_module_passthrough(wgpu::ShaderModuleDescriptorPassthrough {
                entry_points: entry_points.as_slice().into(),
                spirv: Some(module.words().into()),
                ..Default::default()
            })
        };
        self.pipeline = Some(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.pipeline_layout),
            module: &module,
            entry_point: Some(ENTRY_POINT),
            compilation_options: Default::default(),
            cache: None,
        }));
        match self.first_error.get() {
            None => Ok(()),
            // wgpu's word for any Vulkan error but a lack of memory, and it keeps the code to itself.
            Some(error) if *error == hal::DeviceError::Unexpected.to_string() => {
                Err(Failure::Rejected("the driver could not create the pipeline".into()))
            }
            Some(error) => Err(crashed(error)),
        }
    }

    pub fn run(&mut self, launch: Launch, inputs: &[u64]) -> Result<Vec<u64>, Failure> {
        let launch = launch.within(self.max_buffer_bytes)?;
        let pipeline = self.pipeline.as_ref().ok_or_else(launch::no_module)?;
        let [input_bytes, output_bytes] = [launch.input_slots, launch.output_slots].map(|n| buffer_bytes(n) as u64);
        let limit = self.max_buffer_bytes as u64;
        let source = self.inputs.reserve(&self.device, input_bytes, limit);
        let sink = self.outputs.reserve(&self.device, output_bytes, limit);
        let readback = self.readback.reserve(&self.device, output_bytes, limit);

        // Only this launch's part is bound, so that a buffer's length does not depend on earlier launches.
        let entries = [(0, &source, input_bytes), (1, &sink, output_bytes)].map(|(binding, buffer, bytes)| {
            let part = wgpu::BufferBinding { buffer, offset: 0, size: NonZeroU64::new(bytes) };
            wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(part) }
        });
        let group = wgpu::BindGroupDescriptor { label: None, layout: &self.bindings, entries: &entries };
        let group = self.device.create_bind_group(&group);

        self.queue.write_buffer(&source, 0, bytemuck::cast_slice(inputs));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&sink, 0, Some(output_bytes));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(launch.groups, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&sink, 0, &readback, 0, output_bytes);
        self.queue.submit([encoder.finish()]);
        // If this fails, so does `get_mapped_range`.
        readback.map_async(wgpu::MapMode::Read, ..output_bytes, drop);
        self.wait()?;

        let mut outputs = bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..output_bytes).map_err(crashed)?);
        readback.unmap();
        outputs.truncate(launch.output_slots);
        Ok(outputs)
    }

    /// Waits for the queue. wgpu's `poll` panics on a lost device, so the driver is asked first.
    #[expect(unsafe_code, reason = "a driver call")]
    fn wait(&mut self) -> Result<(), Failure> {
        self.check()?;
        // SAFETY: no handle is destroyed, and `&mut self` keeps all others off the queue.
        unsafe {
            if let Some(device) = self.device.as_hal::<hal::api::Vulkan>() {
                device.raw_device().queue_wait_idle(device.raw_queue()).map_err(crashed)?;
            }
        }
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(crashed)?;
        self.check()
    }

    fn check(&self) -> Result<(), Failure> {
        self.first_error.get().map_or(Ok(()), |error| Err(crashed(error)))
    }
}

fn crashed(error: impl Display) -> Failure {
    Failure::Crashed(format!("the Vulkan device failed: {error}"))
}

/// A buffer that is kept between runs, and only grows.
struct Buffer {
    usage: BufferUsages,
    inner: Option<wgpu::Buffer>,
}

impl Buffer {
    fn new(usage: BufferUsages) -> Self {
        Self { usage, inner: None }
    }

    fn reserve(&mut self, device: &wgpu::Device, bytes: u64, limit: u64) -> wgpu::Buffer {
        self.inner.take_if(|buffer| buffer.size() < bytes);
        let size = bytes.next_power_of_two().min(limit);
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage: self.usage, mapped_at_creation: false };
        self.inner.get_or_insert_with(|| device.create_buffer(&descriptor)).clone()
    }
}
