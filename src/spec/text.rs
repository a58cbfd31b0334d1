//! Reading and writing `NAME[,key=value]*`.

use std::{fmt, path::PathBuf, str::FromStr};

use itertools::Itertools;
use kernels::text::UnknownName;
use lowering::{PtxProfile, PtxProfileError};
use strum::{Display, EnumString, IntoEnumIterator};
use targets::{Gfx, Sm};

use super::{Family, TargetSpec};

#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
enum Key {
    Device,
    Arch,
    Ptx,
    Ptxas,
    Llc,
    Opt,
    #[strum(serialize = "O")]
    Optimisation,
    LlcArg,
    OptArg,
}

impl Family {
    fn keys(self) -> Vec<Key> {
        let own: &[Key] = match self {
            Self::Cuda => &[Key::Device, Key::Arch, Key::Ptx, Key::Ptxas],
            Self::Vulkan => &[Key::Device],
            Self::PtxSim => &[Key::Arch, Key::Ptx, Key::Ptxas],
            Self::AmdgpuSim => &[Key::Arch],
        };
        [own, &[Key::Llc, Key::Opt, Key::Optimisation, Key::LlcArg, Key::OptArg]].concat()
    }
}

impl FromStr for TargetSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        fn set<T: FromStr<Err: fmt::Display>>(slot: &mut Option<T>, key: Key, value: &str) -> Result<(), String> {
            let value = value.parse().map_err(|cause| format!("bad `{key}={value}`: {cause}"))?;
            slot.replace(value).map_or(Ok(()), |_| Err(format!("`{key}=` is given twice")))
        }

        // No argument of a program can hold a NUL.
        let marked = text.replace(",,", "\0");
        let mut parts = marked.split(',').map(|part| part.trim().replace('\0', ","));
        let name = parts.next().unwrap_or_default();
        let unknown = |_| {
            format!("{} (there are {})", UnknownName::new("target", &name, Family::iter()), Family::iter().join(", "))
        };
        let mut spec = Self::from(name.parse::<Family>().map_err(unknown)?);
        let keys = spec.family.keys();
        for part in parts {
            let split = part.split_once('=').filter(|(_, value)| !value.is_empty());
            let (word, value) = split.ok_or_else(|| format!("expected `key=value`, found `{part}`"))?;
            let unknown =
                || format!("{} ({name} takes {})", UnknownName::new("option", word, &keys), keys.iter().join(", "));
            match word.parse().ok().filter(|key| keys.contains(key)).ok_or_else(unknown)? {
                key @ Key::Device => set(&mut spec.device, key, value)?,
                key @ Key::Arch if spec.family == Family::AmdgpuSim => {
                    let unknown = |_| {
                        format!(
                            "{} (there are {})",
                            UnknownName::new("chip", value, Gfx::iter()),
                            Gfx::iter().join(", ")
                        )
                    };
                    value.parse::<Gfx>().map_err(unknown).and_then(|_| set(&mut spec.gfx, key, value))?;
                }
                key @ Key::Arch => set(&mut spec.arch, key, value)?,
                key @ Key::Ptx => set(&mut spec.ptx, key, value)?,
                key @ Key::Ptxas => set(&mut spec.ptxas, key, value)?,
                key @ Key::Llc => set(&mut spec.llc, key, value)?,
                key @ Key::Opt => set(&mut spec.opt, key, value)?,
                key @ Key::Optimisation => set(&mut spec.optimisation, key, value)?,
                Key::LlcArg => spec.llc_args.push(value.to_owned()),
                Key::OptArg => spec.opt_args.push(value.to_owned()),
            }
        }
        spec.check().map(|()| spec)
    }
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.family.fmt(f)?;
        self.options().try_for_each(|(key, value)| write!(f, ",{key}={}", value.replace(',', ",,")))
    }
}

impl TargetSpec {
    /// Whether `other` has this name, these options and the same kinds of compiler. Devices and the paths of programs
    /// are not compared, since a path says which version it is.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let is_met = |option: (Key, String)| match option.0 {
            Key::Device | Key::Llc | Key::Opt => true,
            Key::Ptxas => other.ptxas.is_some(),
            _ => other.options().contains(&option),
        };
        let kind = |spec: &Self| (spec.family, spec.has_llc(), spec.opt.is_some());
        kind(self) == kind(other) && self.options().all(is_met)
    }

    fn options(&self) -> impl Iterator<Item = (Key, String)> {
        let path = |path: &Option<PathBuf>| path.as_deref().map(|path| path.display().to_string());
        let once = [
            (Key::Device, self.device.as_ref().map(ToString::to_string)),
            (Key::Arch, self.arch.as_ref().map(ToString::to_string)),
            (Key::Arch, self.gfx.as_ref().map(ToString::to_string)),
            (Key::Ptx, self.ptx.as_ref().map(ToString::to_string)),
            (Key::Ptxas, path(&self.ptxas)),
            (Key::Opt, path(&self.opt)),
            (Key::Llc, path(&self.llc)),
            (Key::Optimisation, self.optimisation.as_ref().map(ToString::to_string)),
        ];
        let repeated = [(Key::OptArg, &self.opt_args), (Key::LlcArg, &self.llc_args)];
        let repeated =
            repeated.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, value.clone())));
        once.into_iter().filter_map(|(key, value)| Some((key, value?))).chain(repeated)
    }

    fn check(&self) -> Result<(), String> {
        let refuse = |cause: &str| Err(cause.to_owned());
        match self.optimisation {
            Some(4..) if self.has_llvm() => return refuse("with `llc=` or `opt=`, `O=` is a level from 0 to 3"),
            Some(_) if !self.has_levels() => return refuse("on this target, `O=` needs `llc=` or `opt=`"),
            Some(5..) => return refuse("`O=` is a level from 0 to 4"),
            _ if !self.has_llc() && !self.llc_args.is_empty() => return refuse("`llc-arg=` needs `llc=`"),
            _ if self.opt.is_none() && !self.opt_args.is_empty() => return refuse("`opt-arg=` needs `opt=`"),
            _ => {}
        }
        // The oldest chip takes every version, so that only the version itself is checked.
        match PtxProfile::new(self.arch.unwrap_or(Sm(10)), self.ptx) {
            // It is for llc to say which chips there are.
            Err(PtxProfileError::UnknownChip(_)) if self.llc.is_some() => Ok(()),
            checked => checked.map(drop).map_err(|cause| cause.to_string()),
        }
    }
}
