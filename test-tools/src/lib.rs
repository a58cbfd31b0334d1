//! Where the tests find the outside tools that `scripts/test` fetches.
//!
//! A test that calls one of these functions is marked `#[ignore = "needs ..."]`, so that plain `cargo test` passes on
//! a bare machine. Each function panics if its tool is missing: a test that was asked for never passes without running.

use std::{env, path::PathBuf};

/// NVIDIA's PTX assembler, version 13.0.
pub fn ptxas() -> PathBuf {
    find("ULPFUZZ_TEST_PTXAS", "ptxas 13.0")
}

/// The SPIR-V validator: conda-forge's where there is micromamba, else the system's.
///
/// Debian 12's knows neither `SPV_KHR_float_controls2` nor `SPV_KHR_fma`. A test that validates such modules has
/// `lavapipe_26` in its name, and so is skipped together with the other tests that need conda-forge.
pub fn spirv_val() -> PathBuf {
    find("ULPFUZZ_TEST_SPIRV_VAL", "spirv-val")
}

/// The major versions of LLVM that are tested.
pub const LLVM_VERSIONS: [u32; 4] = [14, 16, 19, 22];

/// The name on the `PATH` of `llc` or `opt`, as Debian installs a version of it.
pub fn llvm(program: &str, version: u32) -> String {
    let name = format!("{program}-{version}");
    let is_installed =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&name).is_file());
    assert!(is_installed, "this test needs {name}: run the tests with scripts/test, or install llvm-{version}");
    name
}

/// A build of Mesa's software Vulkan driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lavapipe {
    /// The system's `mesa-vulkan-drivers`: 22.3 on Debian 12.
    Debian,
    /// conda-forge's `mesa-lavapipe` 26.2. A test that needs it has `lavapipe_26` in its name.
    CondaForge,
}

impl Lavapipe {
    /// The driver's manifest, as a value for `VK_ICD_FILENAMES`.
    pub fn icd(self) -> PathBuf {
        match self {
            Self::Debian => find("ULPFUZZ_TEST_LAVAPIPE", "the system's lavapipe"),
            Self::CondaForge => find("ULPFUZZ_TEST_LAVAPIPE_26", "lavapipe 26.2"),
        }
    }
}

fn find(variable: &str, tool: &str) -> PathBuf {
    let advice = "run the tests with scripts/test, or `source scripts/tools.sh` first";
    let Some(path) = env::var_os(variable).map(PathBuf::from) else {
        panic!("this test needs {tool}, but {variable} is not set: {advice}")
    };
    assert!(path.is_file(), "this test needs {tool}, but {variable} names no file ({}): {advice}", path.display());
    path
}
