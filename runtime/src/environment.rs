//! The settings that drivers take only from environment variables.

use std::{env, fs};

pub(crate) const DRIVER_VARIABLES: [(&str, &str); 5] = [
    // No module comes twice, so a disk cache only costs time and space. It would also hide a flaky compiler on a rerun.
    ("CUDA_CACHE_DISABLE", "1"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    // These two keep Mesa quiet. Its device-selection layer looks for a display, and complains if there is none.
    ("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true"),
    ("NODEVICE_SELECT", "1"),
];

/// Turns off the drivers' disk caches and warnings in this process, and returns whether they are now off.
///
/// The environment can be changed safely only while a process has one thread, so after that this changes nothing.
/// [`Backend::open`](crate::Backend::open) tries it, but a fuzz target must call it earlier, in its `init:` block.
/// Workers need no call: they are started with the right environment.
#[expect(unsafe_code, reason = "the environment is the drivers' only interface for these settings")]
pub fn prepare_environment() -> bool {
    if fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1) {
        for (name, value) in DRIVER_VARIABLES {
            // SAFETY: this is the only thread, so nothing else reads the environment or can start a thread that does.
            unsafe { env::set_var(name, value) };
        }
    }
    DRIVER_VARIABLES.iter().all(|(name, value)| env::var_os(name).is_some_and(|set| set == *value))
}
