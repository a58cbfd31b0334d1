//! The checks that every runtime makes of its caller.

use targets::{Code, GROUP_SIZE, MAX_LANES};

use crate::Failure;

/// Far above real use, so that a wild size is an error and not a failed allocation.
const MAX_BUFFER_BYTES: usize = 1 << 31;

/// The size of a launch that keeps to the calling convention.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    pub groups: u32,
    pub input_slots: usize,
    pub output_slots: usize,
}

impl Launch {
    pub fn new(lanes: usize, inputs: &[u64], output_columns: usize) -> Result<Self, Failure> {
        if lanes == 0 || lanes > MAX_LANES || !lanes.is_multiple_of(GROUP_SIZE) {
            return Err(Failure::Misuse(format!(
                "{lanes} lanes: expected a positive multiple of {GROUP_SIZE}, up to {MAX_LANES}"
            )));
        }
        if !inputs.len().is_multiple_of(lanes) {
            return Err(Failure::Misuse(format!("{} inputs are not whole columns of {lanes} lanes", inputs.len())));
        }
        let output_slots = lanes.saturating_mul(output_columns);
        Self { groups: (lanes / GROUP_SIZE) as u32, input_slots: inputs.len(), output_slots }.within(MAX_BUFFER_BYTES)
    }

    /// Checks that neither buffer has more than `limit` bytes.
    pub fn within(self, limit: usize) -> Result<Self, Failure> {
        let bytes = self.input_slots.max(self.output_slots).saturating_mul(size_of::<u64>());
        if bytes > limit {
            return Err(Failure::Misuse(format!("a buffer of {bytes} bytes is past the limit of {limit}")));
        }
        Ok(self)
    }
}

/// The size of a device buffer for `slots` slots. Drivers refuse empty ones.
pub(crate) fn buffer_bytes(slots: usize) -> usize {
    slots.max(1) * size_of::<u64>()
}

pub(crate) fn no_module() -> Failure {
    Failure::Misuse("no module is loaded".into())
}

pub(crate) fn ptx(code: &Code) -> Result<&str, Failure> {
    match code {
        // NVIDIA's compilers would stop reading there, and compile only part of the module.
        Code::Ptx(text) if text.contains('\0') => Err(Failure::Rejected("the PTX contains a NUL byte".into())),
        Code::Ptx(text) => Ok(text),
        _ => Err(Failure::Misuse("other code was given to a device that takes PTX".into())),
    }
}

pub(crate) fn spirv(code: &Code) -> Result<&[u32], Failure> {
    match code {
        Code::Spirv(words) => Ok(words),
        _ => Err(Failure::Misuse("other code was given to a device that takes SPIR-V".into())),
    }
}
