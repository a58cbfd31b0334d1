//! Targets: as users write them, and once their device is known.

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use enumset::EnumSet;
use itertools::Itertools;
use kernels::text::UnknownName;
use lowering::{Profile, PtxProfile};
use reference::{Freedom, Language, Rules};
use runtime::{Backend, Capabilities, Device, Selector};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};
use targets::{PtxVersion, Sm, VulkanFeatures};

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
}

#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
enum Key {
    Device,
    Arch,
    Ptx,
    Ptxas,
    #[strum(serialize = "O")]
    Optimisation,
}

impl Family {
    fn keys(self) -> &'static [Key] {
        match self {
            Self::Cuda => &[Key::Device, Key::Arch, Key::Ptx, Key::Ptxas, Key::Optimisation],
            Self::Vulkan => &[Key::Device],
            Self::PtxSim => &[Key::Arch, Key::Ptx, Key::Ptxas],
        }
    }
}

/// `NAME[,key=value]*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetSpec {
    /// The name.
    pub family: Family,
    /// `device=`.
    pub device: Option<Selector>,
    /// `ptxas=`.
    pub ptxas: Option<PathBuf>,
    arch: Option<Sm>,
    ptx: Option<PtxVersion>,
    optimisation: Option<u8>,
}

impl From<Family> for TargetSpec {
    fn from(family: Family) -> Self {
        Self { family, device: None, ptxas: None, arch: None, ptx: None, optimisation: None }
    }
}

impl FromStr for TargetSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        fn set<T: FromStr<Err: fmt::Display>>(slot: &mut Option<T>, key: Key, value: &str) -> Result<(), String> {
            let value = value.parse().map_err(|cause| format!("bad `{key}={value}`: {cause}"))?;
            slot.replace(value).map_or(Ok(()), |_| Err(format!("`{key}=` is given twice")))
        }

        let mut parts = text.split(',').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let unknown = |_| {
            format!("{} (there are {})", UnknownName::new("target", name, Family::iter()), Family::iter().join(", "))
        };
        let mut spec = Self::from(name.parse::<Family>().map_err(unknown)?);
        let keys = spec.family.keys();
        for part in parts {
            let split = part.split_once('=').filter(|(_, value)| !value.is_empty());
            let (word, value) = split.ok_or_else(|| format!("expected `key=value`, found `{part}`"))?;
            let unknown =
                || format!("{} ({name} takes {})", UnknownName::new("option", word, keys), keys.iter().join(", "));
            match word.parse().ok().filter(|key| keys.contains(key)).ok_or_else(unknown)? {
                key @ Key::Device => set(&mut spec.device, key, value),
                key @ Key::Arch => set(&mut spec.arch, key, value),
                key @ Key::Ptx => set(&mut spec.ptx, key, value),
                key @ Key::Ptxas => set(&mut spec.ptxas, key, value),
                key @ Key::Optimisation => set(&mut spec.optimisation, key, value),
            }?;
        }
        if spec.optimisation.is_some_and(|level| level > 4) {
            return Err("`O=` is a level from 0 to 4".to_owned());
        }
        // The oldest chip takes every version, so that only the version itself is checked.
        PtxProfile::new(spec.arch.unwrap_or(Sm(10)), spec.ptx).map_err(|cause| cause.to_string())?;
        Ok(spec)
    }
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = [
            self.device.as_ref().map(ToString::to_string),
            self.arch.as_ref().map(ToString::to_string),
            self.ptx.as_ref().map(ToString::to_string),
            self.ptxas.as_deref().map(Path::display).as_ref().map(ToString::to_string),
            self.optimisation.as_ref().map(ToString::to_string),
        ];
        self.family.fmt(f)?;
        Family::Cuda
            .keys()
            .iter()
            .zip(values)
            .try_for_each(|(key, value)| value.map_or(Ok(()), |value| write!(f, ",{key}={value}")))
    }
}

impl TargetSpec {
    /// What runs its code.
    pub fn backend(&self) -> Backend {
        let (device, ptxas) = (self.device.clone(), self.ptxas.clone());
        match self.family {
            Family::Cuda => Backend::Cuda { device, ptxas, optimisation: self.optimisation },
            Family::Vulkan => Backend::Vulkan { device },
            Family::PtxSim => Backend::PtxSim { ptxas },
        }
    }

    /// The error for a device of this target that is missing or lost.
    pub fn missing(&self, cause: impl fmt::Display) -> Error {
        Error::Missing(self.to_string(), cause.to_string())
    }

    /// Whether its profile depends on the device.
    pub fn profile_needs_device(&self) -> bool {
        self.family != Family::PtxSim && self.arch.is_none()
    }

    /// Its profile on a device with these capabilities, or on a typical one.
    pub fn profile(&self, capabilities: Option<Capabilities>) -> Result<Profile, Error> {
        let (newest_chip, newest_version) = match capabilities {
            Some(Capabilities::Vulkan(features)) => return Ok(Profile::Vulkan(features)),
            None if self.family == Family::Vulkan => return Ok(Profile::Vulkan(VulkanFeatures::COMMON)),
            Some(Capabilities::Ptx(chip, version)) => (chip, version),
            None => (Sm(u16::MAX), PtxVersion(u8::MAX, 0)),
        };
        let wanted = if self.family == Family::Cuda && capabilities.is_some() { newest_chip } else { DEFAULT_CHIP };
        let chips = PtxProfile::all()
            .rev()
            .filter(|profile| self.arch.map_or(profile.chip() <= wanted, |arch| profile.chip() == arch));
        let mut profiles = chips.filter_map(|profile| {
            PtxProfile::new(profile.chip(), self.ptx.or(Some(profile.version().min(newest_version)))).ok()
        });
        let profile =
            profiles.next().filter(|profile| profile.chip() <= newest_chip && profile.version() <= newest_version);
        profile
            .map(Profile::Ptx)
            .ok_or_else(|| self.missing(format!("it runs up to {newest_chip} and PTX {newest_version}")))
    }
}

/// A target whose device is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// How it was asked for.
    pub spec: TargetSpec,
    /// What runs the code.
    pub device: Device,
    /// What code it gets.
    pub profile: Profile,
    /// What it may compute.
    pub rules: Rules,
}

impl Target {
    /// The target `spec` on `device`, less the freedoms that are `denied`.
    pub fn new(spec: TargetSpec, device: Device, denied: EnumSet<Freedom>) -> Result<Self, Error> {
        let profile = spec.profile(Some(device.capabilities))?;
        let language = match profile {
            Profile::Ptx(_) => Language::Ptx,
            Profile::Vulkan(features) => Language::Vulkan(features),
        };
        Ok(Self { spec, device, profile, rules: Rules { language, denied } })
    }

    /// How many kernels to put in a module. Compilers have a fixed cost for each module, and slow down on large ones.
    pub fn usual_batch(&self) -> usize {
        // Lavapipe 22.3, which has no float_controls2, slows down soonest.
        if matches!(self.profile, Profile::Vulkan(features) if !features.float_controls2) { 16 } else { 64 }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Device { name, driver, hardware, .. } = &self.device;
        write!(f, "{} on {name} ({driver}{})", self.spec, if *hardware { "" } else { "; not hardware" })
    }
}
