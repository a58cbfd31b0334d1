//! Finding physical devices, and opening one with the float features that wgpu does not know.
#![expect(unsafe_code, reason = "driver calls")]

use ash::{ext, khr, vk};
use targets::VulkanFeatures;
use wgpu::hal::{OpenDevice, api::Vulkan, vulkan as hal};

use super::features::{Report, SHADER_FMA, ShaderFmaFeatures, TYPES};
use crate::{Capabilities, Device, Unavailable};

pub(super) struct Adapter {
    inner: wgpu::Adapter,
    features: VulkanFeatures,
    pub description: Device,
}

impl Adapter {
    /// Every device that takes SPIR-V 1.3, in the loader's order. There is at least one.
    pub fn all() -> Result<Vec<Self>, Unavailable> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            // No validation layers, even in a debug build. A driver that is not yet conformant is worth testing.
            flags: wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER | wgpu::InstanceFlags::DISCARD_HAL_LABELS,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
        let adapters: Vec<_> = adapters.into_iter().filter_map(Self::new).collect();
        if !adapters.is_empty() {
            return Ok(adapters);
        }
        // SAFETY: the loader's initialisers have no preconditions, and none of its functions is called.
        Err(match unsafe { ash::Entry::load() } {
            Ok(_) => Unavailable::NoVulkanDriver,
            Err(_) => Unavailable::NoVulkanLoader,
        })
    }

    fn new(inner: wgpu::Adapter) -> Option<Self> {
        let info = inner.get_info();
        // SAFETY: the handle is only read, and not destroyed.
        let report = query(&*unsafe { inner.as_hal::<Vulkan>() }?, inner.features())?;
        let features = report.features(info.device_type == wgpu::DeviceType::Cpu);
        let description = Device {
            name: info.name,
            driver: format!("{} {}", info.driver, info.driver_info),
            hardware: !features.software,
            capabilities: Capabilities::Vulkan(features),
        };
        Some(Self { inner, features, description })
    }

    /// Creates a logical device that has every feature of the description.
    pub fn open(&self) -> Result<(wgpu::Device, wgpu::Queue), Unavailable> {
        let refused = |reason| Unavailable::Refused { name: self.description.name.clone(), reason };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: (self.inner.features() & TYPES) | wgpu::Features::PASSTHROUGH_SHADERS,
            required_limits: self.inner.limits(),
            // Many workers share a GPU, and each needs only a few buffers.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        // SAFETY: the handle is not destroyed.
        let adapter = unsafe { self.inner.as_hal::<Vulkan>() }.ok_or_else(|| refused("not a Vulkan device".into()))?;

        let device = create_device(&adapter, &descriptor, self.features).map_err(refused)?;
        // SAFETY: the device was made from this adapter, with this descriptor's features.
        unsafe { self.inner.create_device_from_hal(device, &descriptor) }.map_err(|error| refused(error.to_string()))
    }
}

/// Creates the device that wgpu would, with the float extensions added and robust buffer access taken away.
///
/// wgpu's `open_with_callback` could add the one, but not remove the other. Only shaders that naga made rely on it, and
/// it makes lavapipe 26.2 take a fifth longer over a module of 32 kernels.
fn create_device(
    adapter: &hal::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
    wanted: VulkanFeatures,
) -> Result<OpenDevice<Vulkan>, String> {
    let wgpu::DeviceDescriptor { required_features: types, required_limits: limits, memory_hints, .. } = descriptor;
    let mut extensions = adapter.required_device_extensions(*types);
    // wgpu needs the extension to stay enabled, but turns on its features only if it sees it here.
    let without_robustness: Vec<_> =
        extensions.iter().copied().filter(|&name| name != ext::robustness2::NAME).collect();
    let mut features = adapter.physical_device_features(&without_robustness, *types);
    let core = features.get_core().robust_buffer_access(false);
    let mut info = features.add_to_device_create(Default::default()).enabled_features(&core);

    if adapter.physical_device_capabilities().supports_extension(khr::shader_float_controls::NAME) {
        extensions.push(khr::shader_float_controls::NAME);
    }
    let mut controls2 = vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::default().shader_float_controls2(true);
    if wanted.float_controls2 {
        extensions.push(khr::shader_float_controls2::NAME);
        info = info.push_next(&mut controls2);
    }
    let fma_widths = [wanted.f16.fma, wanted.f32.fma, wanted.f64.fma];
    let mut fma = ShaderFmaFeatures::new(fma_widths);
    if fma_widths.contains(&true) {
        extensions.push(SHADER_FMA);
        info = info.push_next(&mut fma);
    }

    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    // wgpu lists only adapters whose first queue family suits it.
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(0).queue_priorities(&[1.0])];
    let info = info.enabled_extension_names(&names).queue_create_infos(&queues);
    let instance = adapter.shared_instance().raw_instance();
    // SAFETY: the driver reported every extension and feature that is asked for. The device has all that wgpu would
    // give it except robustness, and runs no shader of naga's. wgpu becomes its only owner.
    unsafe {
        let raw =
            instance.create_device(adapter.raw_physical_device(), &info, None).map_err(|error| error.to_string())?;
        let device = adapter.device_from_raw(raw, None, &extensions, *types, limits, memory_hints, 0, 0);
        device.map_err(|error| error.to_string())
    }
}

/// Asks the driver about its arithmetic, unless it is older than Vulkan 1.1.
fn query(adapter: &hal::Adapter, types: wgpu::Features) -> Option<Report> {
    let instance = adapter.shared_instance();
    let device = adapter.physical_device_capabilities();
    let version = device.properties().api_version.min(instance.instance_api_version());
    if version < vk::API_VERSION_1_1 {
        return None;
    }
    let in_vulkan_1_2 = |extension| version >= vk::API_VERSION_1_2 || device.supports_extension(extension);

    let mut report = Report::new(types);
    let mut properties = vk::PhysicalDeviceProperties2::default();
    let mut features = vk::PhysicalDeviceFeatures2::default();
    if in_vulkan_1_2(khr::shader_float_controls::NAME) {
        properties = properties.push_next(&mut report.controls);
    }
    if in_vulkan_1_2(khr::shader_float16_int8::NAME) {
        features = features.push_next(&mut report.small_types);
    }
    if device.supports_extension(khr::shader_float_controls2::NAME) {
        features = features.push_next(&mut report.controls2);
    }
    if device.supports_extension(SHADER_FMA) {
        features = features.push_next(&mut report.fma);
    }
    // SAFETY: both functions are in Vulkan 1.1, and the chains hold only structures that this device knows.
    unsafe {
        instance.raw_instance().get_physical_device_properties2(adapter.raw_physical_device(), &mut properties);
        instance.raw_instance().get_physical_device_features2(adapter.raw_physical_device(), &mut features);
    }
    Some(report)
}
