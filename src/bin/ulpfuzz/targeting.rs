//! The options that say where to run and how to judge.

use std::time::Duration;

use clap::Args;
use enumset::EnumSet;
use itertools::Itertools;
use reference::Freedom;
use runtime::{Isolated, Runtime};
use strum::IntoEnumIterator;
use ulpfuzz::{Error, Family, Target, TargetSpec, freedoms};

use crate::{
    options::duration,
    workers::{isolated, worker},
};

/// How long a compiler or device may take to answer, by default.
pub const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct Targeting {
    /// Where to run, as NAME[,key=value]*: cuda, vulkan, ptx-sim or amdgpu-sim, with llc= or opt= to test LLVM. May be repeated [default: every device, else ptx-sim]
    #[arg(long = "target", value_name = "TARGET")]
    pub specs: Vec<TargetSpec>,
    #[command(flatten)]
    pub passed: Passed,
    /// Freedoms to withdraw, such as nan-bits or vulkan-flush, or `all`
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = freedoms)]
    deny: Vec<EnumSet<Freedom>>,
    /// How long a compiler or device may take to answer before it counts as hung
    #[arg(long, value_name = "TIME", default_value = humantime::format_duration(TIMEOUT).to_string(), value_parser = duration)]
    timeout: Duration,
    /// The memory that a worker may take, with its compiler, before it is replaced
    #[arg(long, value_name = "MIB", default_value_t = Isolated::MEMORY_MIB, value_parser = clap::value_parser!(u64).range(1..))]
    memory: u64,
}

/// The flags for LLVM's programs.
#[derive(Args)]
pub struct Passed {
    /// A flag for every llc=, such as --nvptx-no-f16-math. May be repeated
    #[arg(long = "llc-arg", value_name = "FLAG", allow_hyphen_values = true)]
    llc: Vec<String>,
    /// A flag for every opt=, such as -passes=instcombine. May be repeated
    #[arg(long = "opt-arg", value_name = "FLAG", allow_hyphen_values = true)]
    opt: Vec<String>,
}

impl Passed {
    /// The target with those of the flags that it has a program for.
    pub fn to(&self, mut spec: TargetSpec) -> TargetSpec {
        let has_llc = spec.has_llc();
        spec.llc_args.extend(self.llc.iter().filter(|_| has_llc).cloned());
        spec.opt_args.extend(self.opt.iter().filter(|_| spec.opt.is_some()).cloned());
        spec
    }

    /// The same for several targets. Each flag must reach one of them.
    pub fn to_all(&self, specs: &[TargetSpec]) -> Result<Vec<TargetSpec>, Error> {
        let idle = |name: &str| Err(Error::Usage(format!("--{name}-arg needs a --target with `{name}=`")));
        match () {
            () if !self.llc.is_empty() && specs.iter().all(|spec| !spec.has_llc()) => idle("llc"),
            () if !self.opt.is_empty() && specs.iter().all(|spec| spec.opt.is_none()) => idle("opt"),
            () => Ok(specs.iter().map(|spec| self.to(spec.clone())).collect()),
        }
    }
}

/// The spec of the device at `index`, among `count` of its family.
pub fn device_spec(family: Family, index: usize, count: usize) -> TargetSpec {
    let mut spec = TargetSpec::from(family);
    spec.device = (count > 1).then_some(runtime::Selector::Index(index));
    spec
}

impl Targeting {
    pub fn denied(&self) -> EnumSet<Freedom> {
        self.deny.iter().copied().flatten().collect()
    }

    /// The targets that were asked for, or else every device, or else the simulator.
    pub fn specs(&self) -> Result<Vec<TargetSpec>, Error> {
        let mut specs = self.passed.to_all(&self.specs)?;
        for family in Family::iter().filter(|family| self.specs.is_empty() && !family.is_simulator()) {
            let count = worker()?.devices(&TargetSpec::from(family).backend()).map_or(0, |devices| devices.len());
            specs.extend((0..count).map(|index| device_spec(family, index, count)));
        }
        specs.extend(specs.is_empty().then(|| Family::PtxSim.into()));
        Ok(specs.into_iter().unique_by(ToString::to_string).collect())
    }

    /// Opens a target's device, and learns what it is.
    pub fn open(&self, spec: TargetSpec, denied: EnumSet<Freedom>) -> Result<(Target, Isolated), Error> {
        let mut runtime = isolated(&spec, self.timeout)?.with_memory_mib(self.memory);
        Ok((Target::on(spec, &mut runtime, denied)?, runtime))
    }

    /// Opens the same device again. When a GPU's driver dies, Vulkan would offer a software one in its place.
    pub fn reopen(&self, target: &Target) -> Result<Box<dyn Runtime>, Error> {
        let runtime = isolated(&target.spec, self.timeout)?.with_memory_mib(self.memory);
        match *runtime.device() == target.device {
            true => Ok(Box::new(runtime)),
            false => Err(target.spec.missing(format!("{} is gone", target.device.name))),
        }
    }
}
