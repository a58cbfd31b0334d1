//! The backends under test, and the environment that each needs.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use test_tools::Lavapipe;
use ulpfuzz_runtime::Backend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Setting {
    Sim,
    SimPtxas,
    SimFakePtxas,
    /// `mock_libcuda.c`, which checks how it is called. It shows nothing about a real driver.
    MockCuda,
    MockCudaFakePtxas,
    /// A libcuda that lacks a function.
    MockOldCuda,
    Lavapipe,
    #[strum(to_string = "lavapipe_26")]
    Lavapipe26,
    GpuCuda,
    GpuCudaPtxas,
    GpuVulkan,
}

impl Setting {
    /// What a bare machine lacks for this.
    pub fn needs(self) -> Option<&'static str> {
        match self {
            Self::Sim | Self::SimFakePtxas | Self::MockCuda | Self::MockCudaFakePtxas | Self::MockOldCuda => None,
            Self::SimPtxas => Some("ptxas"),
            Self::Lavapipe => Some("lavapipe"),
            Self::Lavapipe26 => Some("lavapipe 26.2"),
            Self::GpuCuda | Self::GpuCudaPtxas | Self::GpuVulkan => Some("an NVIDIA GPU"),
        }
    }

    pub fn backend(self) -> Backend {
        let cuda = |ptxas| Backend::Cuda { device: None, ptxas, optimisation: None };
        match self {
            Self::Sim => Backend::PtxSim { ptxas: None },
            Self::SimPtxas => Backend::PtxSim { ptxas: Some(test_tools::ptxas()) },
            Self::SimFakePtxas => Backend::PtxSim { ptxas: Some(fake_ptxas()) },
            Self::MockCuda | Self::MockOldCuda | Self::GpuCuda => cuda(None),
            Self::MockCudaFakePtxas => cuda(Some(fake_ptxas())),
            Self::GpuCudaPtxas => cuda(Some(test_tools::ptxas())),
            Self::Lavapipe | Self::Lavapipe26 => Backend::Vulkan { device: None },
            Self::GpuVulkan => Backend::Vulkan { device: Some("nvidia".parse().unwrap()) },
        }
    }

    pub fn environment(self) -> Option<(&'static str, OsString)> {
        static MOCK: OnceLock<PathBuf> = OnceLock::new();
        static OLD_MOCK: OnceLock<PathBuf> = OnceLock::new();
        Some(match self {
            Self::MockCuda | Self::MockCudaFakePtxas => {
                ("LD_LIBRARY_PATH", MOCK.get_or_init(|| build_mock("NEW_DRIVER")).into())
            }
            Self::MockOldCuda => ("LD_LIBRARY_PATH", OLD_MOCK.get_or_init(|| build_mock("OLD_DRIVER")).into()),
            Self::Lavapipe => ("VK_ICD_FILENAMES", Lavapipe::Debian.icd().into()),
            Self::Lavapipe26 => ("VK_ICD_FILENAMES", Lavapipe::CondaForge.icd().into()),
            _ => return None,
        })
    }
}

pub fn fake_ptxas() -> PathBuf {
    beside_this_file("fake-ptxas")
}

fn beside_this_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runtimes").join(name)
}

/// Returns a folder that holds `libcuda.so`. Any machine that links Rust has `cc`.
fn build_mock(variant: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mock-libcuda-{variant}"));
    fs::create_dir_all(&folder).unwrap();
    // Another run of the tests may be using the library, so it is replaced in one step.
    let library = tempfile::NamedTempFile::new_in(&folder).unwrap().into_temp_path();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-D", variant, "-o"]).arg(&library).arg(beside_this_file("mock_libcuda.c"));
    assert!(cc.status().unwrap().success());
    library.persist(folder.join("libcuda.so")).unwrap();
    folder
}
