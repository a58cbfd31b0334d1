//! The calls into libcuda.
//!
//! They use cudarc's raw bindings: its safe layer has no JIT options or log, and panics when it prints a stub's error.
#![expect(unsafe_code, reason = "driver calls")]

use std::{
    ffi::{CStr, CString, c_void},
    fmt, ptr,
};

use cudarc::driver::sys::{self, CUdevice_attribute, CUjit_option, CUresult};
use targets::{ENTRY_POINT, GROUP_SIZE, Sm};

use crate::{
    Unavailable,
    launch::{Launch, buffer_bytes},
};

/// Every function that this file calls. cudarc panics at the first use of a missing one, so they are looked up first.
const FUNCTIONS: [&str; 21] = [
    "cuCtxSetCurrent",
    "cuCtxSynchronize",
    "cuDeviceGet",
    "cuDeviceGetAttribute",
    "cuDeviceGetCount",
    "cuDeviceGetName",
    "cuDevicePrimaryCtxRelease_v2",
    "cuDevicePrimaryCtxRetain",
    "cuDevicePrimaryCtxSetFlags_v2",
    "cuDriverGetVersion",
    "cuGetErrorName",
    "cuInit",
    "cuLaunchKernel",
    "cuMemAlloc_v2",
    "cuMemFree_v2",
    "cuMemcpyDtoH_v2",
    "cuMemcpyHtoD_v2",
    "cuMemsetD8_v2",
    "cuModuleGetFunction",
    "cuModuleLoadDataEx",
    "cuModuleUnload",
];

const LOG_BYTES: usize = 16 * 1024;

/// A failed call.
pub(super) struct Error {
    pub code: CUresult,
    function: &'static str,
    log: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed with error {}", self.function, self.code as u32)?;
        let mut name = ptr::null();
        // SAFETY: the driver writes one pointer, either null or to a static C string.
        unsafe {
            if sys::cuGetErrorName(self.code, &mut name) == CUresult::CUDA_SUCCESS && !name.is_null() {
                write!(f, ", {}", CStr::from_ptr(name).to_string_lossy())?;
            }
        }
        if !self.log.is_empty() {
            write!(f, "\n{}", self.log)?;
        }
        Ok(())
    }
}

/// Calls a function of the driver, and names it in the error.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        debug_assert!(FUNCTIONS.contains(&stringify!($function)));
        match sys::$function($($argument),*) {
            CUresult::CUDA_SUCCESS => Ok(()),
            code => Err(Error { code, function: stringify!($function), log: String::new() }),
        }
    }};
}

/// An initialised driver with at least one GPU.
pub(super) struct Driver {
    /// The newest CUDA release that it supports.
    pub release: (u8, u8),
    pub gpus: Vec<Gpu>,
}

impl Driver {
    pub fn load() -> Result<Self, Unavailable> {
        // SAFETY: libcuda's initialisers have no preconditions, and no symbol is called through this look-up.
        let missing = unsafe {
            if !sys::is_culib_present() {
                return Err(Unavailable::NoLibcuda);
            }
            FUNCTIONS.iter().find(|name| sys::culib().get::<*const c_void>(name.as_bytes()).is_err())
        };
        if let Some(name) = missing {
            return Err(Unavailable::CudaDriver(format!("libcuda lacks {name}")));
        }
        match Self::initialise() {
            Ok(driver) if driver.gpus.is_empty() => Err(Unavailable::NoCudaDevice),
            Ok(driver) => Ok(driver),
            Err(error) => Err(match error.code {
                CUresult::CUDA_ERROR_STUB_LIBRARY => Unavailable::StubLibcuda,
                CUresult::CUDA_ERROR_NO_DEVICE => Unavailable::NoCudaDevice,
                _ => Unavailable::CudaDriver(error.to_string()),
            }),
        }
    }

    fn initialise() -> Result<Self, Error> {
        let (mut version, mut count) = (0, 0);
        // SAFETY: each pointer is to a live integer.
        unsafe {
            call!(cuInit(0))?;
            call!(cuDriverGetVersion(&mut version))?;
            call!(cuDeviceGetCount(&mut count))?;
        }
        let release = ((version / 1000) as u8, (version % 1000 / 10) as u8);
        Ok(Self { release, gpus: (0..count).map(Gpu::new).collect::<Result<_, _>>()? })
    }
}

pub(super) struct Gpu {
    handle: sys::CUdevice,
    pub name: String,
    pub chip: Sm,
}

impl Gpu {
    fn new(ordinal: i32) -> Result<Self, Error> {
        use CUdevice_attribute::{
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR as MAJOR,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR as MINOR,
        };
        let (mut handle, mut major, mut minor) = (0, 0, 0);
        let mut name = [0u8; 256];
        // SAFETY: each pointer is to a live integer, or to a buffer whose length goes with it.
        unsafe {
            call!(cuDeviceGet(&mut handle, ordinal))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, handle))?;
            call!(cuDeviceGetAttribute(&mut major, MAJOR, handle))?;
            call!(cuDeviceGetAttribute(&mut minor, MINOR, handle))?;
        }
        Ok(Self { handle, name: text_until_nul(&name), chip: Sm((major * 10 + minor) as u16) })
    }
}

/// A GPU's primary context, with one module and two buffers in it.
pub(super) struct Context {
    gpu: sys::CUdevice,
    handle: sys::CUcontext,
    module: Option<Module>,
    inputs: Memory,
    outputs: Memory,
}

impl Context {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut handle = ptr::null_mut();
        // SAFETY: the device is one that the driver listed, and the pointer is to a live handle.
        unsafe {
            // By default a wait spins, on a core that could be compiling. Failing to change that is harmless.
            let sleep = sys::CUctx_flags::CU_CTX_SCHED_BLOCKING_SYNC as u32;
            let _ = call!(cuDevicePrimaryCtxSetFlags_v2(gpu.handle, sleep));
            call!(cuDevicePrimaryCtxRetain(&mut handle, gpu.handle))?;
        }
        Ok(Self { gpu: gpu.handle, handle, module: None, inputs: Memory::default(), outputs: Memory::default() })
    }

    /// Makes this the thread's context, since the thread may also use another GPU.
    fn enter(&self) -> Result<(), Error> {
        // SAFETY: the context is retained for as long as `self` lives.
        unsafe { call!(cuCtxSetCurrent(self.handle)) }
    }

    /// Drops the module, and fails if the context is no longer usable.
    pub fn unload(&mut self) -> Result<(), Error> {
        let entered = self.enter();
        self.module = None;
        // SAFETY: the call has no preconditions.
        entered.and_then(|()| unsafe { call!(cuCtxSynchronize()) })
    }

    pub fn load_ptx(&mut self, ptx: &CStr, optimisation: Option<u8>) -> Result<(), Error> {
        self.load(ptx.to_bytes_with_nul(), optimisation)
    }

    pub fn load_cubin(&mut self, cubin: &[u8]) -> Result<(), Error> {
        // The driver is given no length, and reads anything that is not an ELF file as a C string.
        self.load(&[cubin, b"\0"].concat(), None)
    }

    fn load(&mut self, image: &[u8], optimisation: Option<u8>) -> Result<(), Error> {
        self.enter()?;
        let mut log = vec![0u8; LOG_BYTES];
        // An integer goes in the pointer's own slot.
        let mut options = vec![CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = vec![log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES)];
        if let Some(level) = optimisation {
            options.push(CUjit_option::CU_JIT_OPTIMIZATION_LEVEL);
            values.push(ptr::without_provenance_mut(level.into()));
        }
        let (image, count) = (image.as_ptr().cast(), options.len() as u32);
        let mut handle = ptr::null_mut();
        // SAFETY: the image ends in a NUL, both arrays have `count` elements, and the log has the size that they state.
        unsafe { call!(cuModuleLoadDataEx(&mut handle, image, count, options.as_mut_ptr(), values.as_mut_ptr())) }
            .map_err(|error| Error { log: text_until_nul(&log), ..error })?;

        let mut module = Module { handle, entry: ptr::null_mut() };
        let name = CString::new(ENTRY_POINT).unwrap_or_default();
        // SAFETY: the module is loaded, and the name is a C string.
        unsafe { call!(cuModuleGetFunction(&mut module.entry, module.handle, name.as_ptr())) }?;
        self.module = Some(module);
        Ok(())
    }

    /// Runs the module, if one is loaded.
    pub fn run(&mut self, launch: Launch, inputs: &[u64]) -> Option<Result<Vec<u64>, Error>> {
        let entry = self.module.as_ref()?.entry;
        Some(self.launch(entry, launch, inputs))
    }

    fn launch(&mut self, entry: sys::CUfunction, launch: Launch, inputs: &[u64]) -> Result<Vec<u64>, Error> {
        self.enter()?;
        let mut outputs = vec![0u64; launch.output_slots];
        let output_bytes = size_of_val(outputs.as_slice());
        let mut source = self.inputs.reserve(buffer_bytes(inputs.len()))?;
        let mut sink = self.outputs.reserve(buffer_bytes(outputs.len()))?;
        let mut parameters: [*mut c_void; 2] = [(&raw mut source).cast(), (&raw mut sink).cast()];
        let (parameters, group) = (parameters.as_mut_ptr(), GROUP_SIZE as u32);
        let (stream, no_extra) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: each device buffer is at least as large as the slice that it is copied from or to. The entry point
        // belongs to the loaded module, and by the calling convention takes these two parameters.
        unsafe {
            call!(cuMemcpyHtoD_v2(source, inputs.as_ptr().cast(), size_of_val(inputs)))?;
            call!(cuMemsetD8_v2(sink, 0, output_bytes))?;
            call!(cuLaunchKernel(entry, launch.groups, 1, 1, group, 1, 1, 0, stream, parameters, no_extra))?;
            call!(cuCtxSynchronize())?;
            call!(cuMemcpyDtoH_v2(outputs.as_mut_ptr().cast(), sink, output_bytes))?;
        }
        Ok(outputs)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = self.unload();
        (self.inputs, self.outputs) = Default::default();
        // SAFETY: this pairs with the retain in `new`, and nothing of ours is left in the context.
        let _ = unsafe { call!(cuDevicePrimaryCtxRelease_v2(self.gpu)) };
    }
}

struct Module {
    handle: sys::CUmodule,
    entry: sys::CUfunction,
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is loaded, and its entry point goes with `self`.
        let _ = unsafe { call!(cuModuleUnload(self.handle)) };
    }
}

/// Device memory that is kept between runs, and only grows.
#[derive(Default)]
struct Memory {
    address: sys::CUdeviceptr,
    bytes: usize,
}

impl Memory {
    fn reserve(&mut self, bytes: usize) -> Result<sys::CUdeviceptr, Error> {
        if bytes > self.bytes {
            *self = Self::default();
            let bytes = bytes.next_power_of_two();
            // SAFETY: the pointer is to a live address.
            unsafe { call!(cuMemAlloc_v2(&mut self.address, bytes)) }?;
            self.bytes = bytes;
        }
        Ok(self.address)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.bytes > 0 {
            // SAFETY: the address came from `cuMemAlloc`, and goes with `self`.
            let _ = unsafe { call!(cuMemFree_v2(self.address)) };
        }
    }
}

fn text_until_nul(buffer: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(buffer).map_or(buffer, CStr::to_bytes);
    String::from_utf8_lossy(text).trim().to_owned()
}
