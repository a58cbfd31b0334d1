//! Targets as users ask for them.

mod text;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use lowering::{Profile, PtxProfile};
use runtime::{Backend, Capabilities, Selector};
use strum::{Display, EnumIter, EnumString};
use targets::{Gfx, PtxVersion, Sm, VulkanFeatures};

use crate::Error;

/// The chip that PTX is written for when no GPU decides it.
const DEFAULT_CHIP: Sm = Sm(90);

/// The name of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Family {
    /// An NVIDIA GPU, through the CUDA driver.
    Cuda,
    /// A Vulkan device.
    Vulkan,
    /// The built-in PTX simulator.
    PtxSim,
    /// The built-in AMDGPU simulator, which runs what `llc` emits.
    AmdgpuSim,
}

impl Family {
    /// Whether its device is a simulator of ulpfuzz's own.
    pub fn is_simulator(self) -> bool {
        match self {
            Self::Cuda | Self::Vulkan => false,
            Self::PtxSim | Self::AmdgpuSim => true,
        }
    }
}

/// `NAME[,key=value]*`, where a comma in a value is doubled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetSpec {
    /// The name.
    pub family: Family,
    /// `device=`.
    pub device: Option<Selector>,
    /// `ptxas=`.
    pub ptxas: Option<PathBuf>,
    /// `llc=`.
    pub llc: Option<PathBuf>,
    /// `opt=`.
    pub opt: Option<PathBuf>,
    /// Each `llc-arg=`. Like a program, an argument can run code and write files.
    pub llc_args: Vec<String>,
    /// Each `opt-arg=`.
    pub opt_args: Vec<String>,
    pub(crate) arch: Option<Sm>,
    pub(crate) gfx: Option<Gfx>,
    pub(crate) ptx: Option<PtxVersion>,
    pub(crate) optimisation: Option<u8>,
}

impl From<Family> for TargetSpec {
    fn from(family: Family) -> Self {
        Self {
            family,
            device: None,
            ptxas: None,
            llc: None,
            opt: None,
            llc_args: Vec::new(),
            opt_args: Vec::new(),
            arch: None,
            gfx: None,
            ptx: None,
            optimisation: None,
        }
    }
}

impl TargetSpec {
    /// Whether LLVM compiles or optimises its code.
    pub fn has_llvm(&self) -> bool {
        self.has_llc() || self.opt.is_some()
    }

    /// Whether `llc` compiles its code: the one that it names, or else the newest on the PATH.
    pub fn has_llc(&self) -> bool {
        self.llc.is_some() || self.family == Family::AmdgpuSim
    }

    fn has_levels(&self) -> bool {
        self.has_llvm() || self.family == Family::Cuda
    }

    /// The same target at `O=0`, if its compiler has levels and it is at another.
    pub fn unoptimised(&self) -> Option<Self> {
        (self.has_levels() && self.optimisation != Some(0)).then(|| Self { optimisation: Some(0), ..self.clone() })
    }

    /// Every outside program that it names.
    pub fn programs(&self) -> impl Iterator<Item = &Path> {
        [&self.ptxas, &self.opt, &self.llc].into_iter().filter_map(Option::as_deref)
    }

    /// The same, to change them.
    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.ptxas, &mut self.opt, &mut self.llc].into_iter().flatten()
    }

    /// What runs its code.
    pub fn backend(&self) -> Backend {
        let (device, ptxas) = (self.device.clone(), self.ptxas.clone());
        match self.family {
            Family::Cuda => {
                Backend::Cuda { device, ptxas, optimisation: self.optimisation.filter(|_| !self.has_llvm()) }
            }
            Family::Vulkan => Backend::Vulkan { device },
            // What llc writes is validated before it has an entry point.
            Family::PtxSim => Backend::PtxSim { ptxas: ptxas.filter(|_| self.llc.is_none()) },
            Family::AmdgpuSim => Backend::AmdgpuSim,
        }
    }

    /// The error for a device of this target that is missing or lost.
    pub fn missing(&self, cause: impl fmt::Display) -> Error {
        Error::Missing(self.to_string(), cause.to_string())
    }

    /// Whether its profile depends on the device.
    pub fn profile_needs_device(&self) -> bool {
        !self.family.is_simulator() && self.arch.is_none()
    }

    /// What its device takes: these capabilities, or those of a typical one.
    pub(crate) fn capabilities(&self, known: Option<Capabilities>) -> Capabilities {
        known.unwrap_or(match self.family {
            Family::Vulkan => Capabilities::Vulkan(VulkanFeatures::COMMON),
            Family::Cuda | Family::PtxSim => Capabilities::Ptx(Sm(u16::MAX), PtxVersion(u8::MAX, 0)),
            Family::AmdgpuSim => Capabilities::Amdgpu,
        })
    }

    /// Whether code may be written for `chip`: the one that is asked for, or else any up to the usual one.
    pub(crate) fn admits(&self, chip: Sm, known: Option<Capabilities>) -> bool {
        match (self.arch, known) {
            (Some(arch), _) => chip == arch,
            (None, Some(Capabilities::Ptx(own, _))) if self.family == Family::Cuda => chip <= own,
            (None, _) => chip <= DEFAULT_CHIP,
        }
    }

    /// The engine's profile on a device with these capabilities, or on a typical one.
    pub fn profile(&self, known: Option<Capabilities>) -> Result<Profile, Error> {
        let (newest_chip, newest_version) = match self.capabilities(known) {
            Capabilities::Vulkan(features) => return Ok(Profile::Vulkan(features)),
            Capabilities::Ptx(chip, version) => (chip, version),
            Capabilities::Amdgpu => return Err(Error::Usage(format!("only LLVM compiles for {}", self.family))),
        };
        let chips = PtxProfile::all().rev().filter(|profile| self.admits(profile.chip(), known));
        let mut profiles = chips.filter_map(|profile| {
            PtxProfile::new(profile.chip(), self.ptx.or(Some(profile.version().min(newest_version)))).ok()
        });
        let profile =
            profiles.next().filter(|profile| profile.chip() <= newest_chip && profile.version() <= newest_version);
        profile.map(Profile::Ptx).ok_or_else(|| self.too_new(newest_chip, newest_version))
    }

    pub(crate) fn too_new(&self, newest_chip: Sm, newest_version: PtxVersion) -> Error {
        self.missing(format!("it runs up to {newest_chip} and PTX {newest_version}"))
    }
}
