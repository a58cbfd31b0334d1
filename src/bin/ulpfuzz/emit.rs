//! `ulpfuzz emit`.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use lowering::{Engine, Profile, emit_text};
use runtime::Runtime;
use ulpfuzz::{Error, Status, TargetSpec, Toolchain};

use crate::{
    console::{note, print},
    sources::read_ulp,
    targeting::{Passed, TIMEOUT},
    workers::isolated,
};

#[derive(Args)]
pub struct Arguments {
    /// The .ulp file
    file: PathBuf,
    /// Whose code to print, as NAME[,key=value]*. With llc= or opt=, that is LLVM IR. May be repeated
    #[arg(long = "target", value_name = "TARGET", default_value = "ptx-sim")]
    specs: Vec<TargetSpec>,
    #[command(flatten)]
    passed: Passed,
}

pub fn emit(arguments: &Arguments) -> Result<Status, Error> {
    let tests = read_ulp(&arguments.file)?;
    for spec in &arguments.passed.to_all(&arguments.specs)? {
        let capabilities = match spec.profile_needs_device().then(|| isolated(spec, TIMEOUT)) {
            Some(Ok(runtime)) => Some(runtime.device().capabilities),
            Some(Err(missing)) if spec.device.is_some() => return Err(missing),
            Some(Err(_)) => {
                note(format_args!("note: there is no {} device, so this is the code for a typical one", spec.family));
                None
            }
            None => None,
        };
        let llvm = Toolchain::new(spec, capabilities)?;
        let mut engine = Engine::new(
            llvm.as_ref().map_or_else(|| spec.profile(capabilities), |llvm| Ok(Profile::Llvm(llvm.profile)))?,
        );
        let mut lower = |kernel: &kernels::Kernel| {
            engine
                .lower(kernel)
                .map_err(|cause| Error::Usage(format!("{}: kernel {}: {cause}", arguments.file.display(), kernel.name)))
        };
        let lowered: Vec<_> = tests.iter().map(|test| lower(&test.kernel)).try_collect()?;
        let kernels = tests.iter().map(|test| &test.kernel).zip(&lowered).collect_vec();
        let text = emit_text(engine.profile(), &kernels);
        print(llvm.map(|llvm| llvm.annotated("module.ll", false, "", &text)).unwrap_or(text))?;
    }
    Ok(Status::Clean)
}
