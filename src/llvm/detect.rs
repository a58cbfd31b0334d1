//! Asking a target's programs what they are, and choosing their arguments.

use std::{
    env,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use lowering::{LlvmProfile, Machine};
use reference::{Language, Llvm};
use runtime::{Capabilities, Command, Exit, Failure, Ptxas};
use strum::IntoEnumIterator;
use targets::{Gfx, PtxVersion, Sm};

use super::{Launcher, Tool, Toolchain, Validator};
use crate::{Error, Family, TargetSpec};

const DEFAULT_LEVEL: u8 = 2;

/// What a program is first given, so that a bad argument is an error and not a finding.
const PROBE: &[u8] = b"define void @probe() {\n  ret void\n}\n";

impl Toolchain {
    /// The programs of `spec`, if it has any, for a device with these capabilities or for a typical one.
    pub fn new(spec: &TargetSpec, capabilities: Option<Capabilities>) -> Result<Option<Self>, Error> {
        Self::ask(spec, capabilities, &mut Command::run)
    }

    pub(crate) fn ask(spec: &TargetSpec, known: Option<Capabilities>, launch: Launcher) -> Result<Option<Self>, Error> {
        let mut inquiry = Inquiry { spec, known, launch };
        let opt = spec.opt.as_deref().map(|program| inquiry.release("opt", program)).transpose()?;
        let found = if spec.llc.is_none() && spec.has_llc() { Some(inquiry.newest_llc()?) } else { None };
        let llc =
            spec.llc.as_deref().or(found.as_deref()).map(|program| inquiry.release("llc", program)).transpose()?;
        let Some((first, last)) = opt.as_ref().or(llc.as_ref()).zip(llc.as_ref().or(opt.as_ref())) else {
            return Ok(None);
        };
        if first.major > last.major {
            return Err(Error::Usage(format!("{} may not read what the newer {} writes", last.name, first.name)));
        }
        let (machine, validator) = llc.as_ref().map_or(Ok((Machine::Any, None)), |llc| inquiry.machine(llc))?;
        let driver = if let Capabilities::Vulkan(features) = spec.capabilities(known) { Some(features) } else { None };
        let language = Language::Llvm(Llvm { oldest: first.major, newest: last.major, driver });
        let profile = LlvmProfile { version: first.major, machine };

        let level = format!("-O{}", spec.optimisation.unwrap_or(DEFAULT_LEVEL));
        let names_passes = spec.opt_args.iter().any(|arg| {
            let name = arg.trim_start_matches('-').split('=').next().unwrap_or_default();
            matches!(name, "passes" | "p" | "O0" | "O1" | "O2" | "O3" | "Os" | "Oz")
        });
        let opt_args = machine.options().into_iter().take(1).chain(["-S".to_owned()]);
        let opt_args = opt_args.chain((!names_passes).then(|| level.clone())).chain(spec.opt_args.clone());
        let llc_args = machine.options().into_iter().chain([level]).chain(spec.llc_args.clone());
        let opt = opt.map(|opt| inquiry.tool(opt, opt_args)).transpose()?;
        let llc = llc.map(|llc| inquiry.tool(llc, llc_args)).transpose()?;
        Ok(Some(Self { opt, llc, validator, profile, language }))
    }
}

/// The programs on the `PATH` that are named `role`, or that and a version as in `llc-22`. The highest comes last.
pub fn installed(role: &str) -> Vec<PathBuf> {
    let folders = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect_vec();
    let names = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versioned = names.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let version = match name.strip_prefix(role)? {
            "" => None,
            suffix => Some(suffix.strip_prefix('-')?.parse::<u32>().ok()?),
        };
        Some((version, name))
    });
    versioned.sorted().dedup().map(|(_, name)| name.into()).collect()
}

/// A program of some version of LLVM.
struct Release<'a> {
    program: &'a Path,
    name: String,
    major: u32,
}

struct Inquiry<'a> {
    spec: &'a TargetSpec,
    known: Option<Capabilities>,
    launch: Launcher<'a>,
}

impl Inquiry<'_> {
    fn run(&mut self, program: &Path, args: &[&str]) -> Result<Exit, Error> {
        (self.launch)(&Command::new(program, args.iter().copied()), b"").map_err(|failure| match failure {
            Failure::Lost(cause) => self.spec.missing(format!("{cause}; Debian's llvm-22 has llc-22 and opt-22")),
            other => self.spec.missing(format!("`{} {}` {other}", program.display(), args.join(" "))),
        })
    }

    fn release<'p>(&mut self, role: &str, program: &'p Path) -> Result<Release<'p>, Error> {
        let exit = self.run(program, &["--version"])?;
        let banner = String::from_utf8_lossy(&exit.output);
        let version = banner.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next());
        let release = version.and_then(|version| {
            Some(Release {
                program,
                name: format!("{role} {version}"),
                major: version.split('.').next()?.parse().ok()?,
            })
        });
        release.ok_or_else(|| self.spec.missing(format!("`{} --version` names no version of LLVM", program.display())))
    }

    /// The newest `llc` on the `PATH`. The one with no version in its name may be of any.
    fn newest_llc(&mut self) -> Result<PathBuf, Error> {
        let (all, spec) = (installed("llc"), self.spec);
        let candidates = all.last().into_iter().chain(all.first());
        let newest = candidates.filter_map(|program| self.release("llc", program).ok()).max_by_key(|llc| llc.major);
        let advice =
            "no llc is on the PATH: install Debian's llvm-22 or conda-forge's llvm-tools, or name one with `llc=`";
        newest.map(|llc| llc.program.to_owned()).ok_or_else(|| spec.missing(advice))
    }

    /// The tool with these arguments, once it has taken them.
    fn tool(&mut self, release: Release, args: impl Iterator<Item = String>) -> Result<Tool, Error> {
        let tool = Tool { name: release.name, command: Command::new(release.program, args) };
        // A program that crashes or hangs even on this will do so again, and that is a finding.
        let Ok(exit) = (self.launch)(&tool.command, PROBE) else { return Ok(tool) };
        // Of a chip or feature that it does not know, llc only warns.
        let warning = exit.log.lines().find(|line| line.contains("is not a recognized"));
        match warning.or(exit.log.lines().next().filter(|_| exit.status().code() == Some(1))) {
            None => Ok(tool),
            Some(line) if line.contains("unable to get target") => Err(self.lacks_back_end(&tool.name)),
            Some(line) => Err(Error::Usage(format!("{} refuses `{}`: {line}", tool.name, tool.command.args.join(" ")))),
        }
    }

    fn lacks_back_end(&self, name: &str) -> Error {
        self.spec.missing(format!("{name} was built without the back end for {}", self.spec.family))
    }

    /// What `llc` is to compile for, and what checks its output.
    fn machine(&mut self, llc: &Release) -> Result<(Machine, Option<Validator>), Error> {
        match self.spec.capabilities(self.known) {
            Capabilities::Vulkan(features) => Ok((Machine::Spirv(features), self.spirv_val())),
            Capabilities::Ptx(chip, version) => self.nvptx(llc, chip, version),
            Capabilities::Amdgpu => self.amdgpu(llc),
        }
    }

    /// The names of the chips and features that `llc` has for a triple.
    fn names(&mut self, llc: &Release, triple: &str) -> Result<Vec<String>, Error> {
        let exit = self.run(llc.program, &[&format!("-mtriple={triple}"), "-mcpu=help"])?;
        let listed = exit.log.lines().filter(|line| line.starts_with("  "));
        let names = listed.filter_map(|line| line.split_whitespace().next()).unique().map(str::to_owned).collect_vec();
        if names.is_empty() { Err(self.lacks_back_end(&llc.name)) } else { Ok(names) }
    }

    fn amdgpu(&mut self, llc: &Release) -> Result<(Machine, Option<Validator>), Error> {
        let (chip, names) = (self.spec.gfx.unwrap_or(Gfx::Gfx900), self.names(llc, "amdgcn-amd-amdhsa")?);
        let known = Gfx::iter().filter(|chip| names.contains(&chip.to_string())).collect_vec();
        if !known.contains(&chip) {
            return Err(Error::Usage(format!(
                "{} does not know {chip}; it knows {}",
                llc.name,
                known.iter().join(", ")
            )));
        }
        Ok((Machine::Amdgpu(chip), None))
    }

    /// The newest chip and PTX that were asked for and that every program takes.
    fn nvptx(
        &mut self,
        llc: &Release,
        newest_chip: Sm,
        newest_ptx: PtxVersion,
    ) -> Result<(Machine, Option<Validator>), Error> {
        let (spec, names) = (self.spec, self.names(llc, "nvptx64-nvidia-cuda")?);
        let chips = names.iter().filter_map(|name| name.parse::<Sm>().ok()).sorted().collect_vec();
        let chip = chips.iter().copied().rfind(|&chip| spec.admits(chip, self.known)).ok_or_else(|| {
            let wanted = spec.arch.unwrap_or(newest_chip);
            Error::Usage(format!("{} does not know {wanted}; it knows {}", llc.name, chips.iter().join(", ")))
        })?;

        let ptxas = match (spec.family, &spec.ptxas) {
            (Family::PtxSim, Some(named)) => {
                Some((named.as_path(), Ptxas::open(named).map_err(|cause| spec.missing(cause))?))
            }
            (Family::PtxSim, None) => Ptxas::open("ptxas".as_ref()).ok().map(|found| ("ptxas".as_ref(), found)),
            // The GPU's own compiler sees every module.
            _ => None,
        };
        let can_check = |(_, ptxas): &(&Path, Ptxas)| {
            spec.ptxas.is_some() || ptxas.chip_for(chip).is_some() && spec.ptx.is_none_or(|ptx| ptx <= ptxas.newest_ptx)
        };
        let ptxas = ptxas.filter(can_check);
        let newest_chip = ptxas.iter().filter_map(|(_, ptxas)| ptxas.chips.last().copied()).fold(newest_chip, Sm::min);
        let newest_ptx = ptxas.iter().map(|(_, ptxas)| ptxas.newest_ptx).fold(newest_ptx, PtxVersion::min);
        let numbers = names.iter().filter_map(|name| name.strip_prefix("ptx")?.parse::<u8>().ok());
        let versions = numbers.map(|number| PtxVersion(number / 10, number % 10));
        let version = spec.ptx.or(versions.filter(|&version| version <= newest_ptx).max());
        let version = version.filter(|&version| version <= newest_ptx && chip <= newest_chip);
        let version = version.ok_or_else(|| spec.too_new(newest_chip, newest_ptx))?;

        let validator = ptxas.map(|(program, ptxas)| {
            let arch = format!("-arch={}", ptxas.chip_for(chip).unwrap_or(chip));
            let command = Command::new(program, [&arch, "-O0", "-c", "-o", "/dev/null", "/dev/stdin"]);
            Validator { tool: Tool { name: ptxas.name, command }, is_screened: spec.ptxas.is_none() }
        });
        Ok((Machine::Nvptx(chip, version), validator))
    }

    fn spirv_val(&mut self) -> Option<Validator> {
        let program = Path::new("spirv-val");
        let exit = self.run(program, &["--version"]).ok()?;
        // Older releases do not know SPIR-V 1.6, and would refuse every module.
        let banner = String::from_utf8_lossy(&exit.output);
        let version = banner.split_whitespace().nth(1).filter(|_| banner.contains("SPIR-V 1.6"))?;
        let tool = Tool {
            name: format!("spirv-val {}", version.trim_start_matches('v')),
            command: Command::new(program, ["-"]),
        };
        Some(Validator { tool, is_screened: false })
    }
}
