//! `repro.sh`, and the same steps for those who would rather type them.

use itertools::Itertools;
use targets::Sm;

use super::{Api, Launch, optimisation};
use crate::{Family, Target};

/// The oldest chip that every ptxas from CUDA 10 to 13 knows.
const OLDEST_CHIP: Sm = Sm(75);

/// The tools and files between the module's text and the device.
struct Build {
    /// The assembler, and its arguments but for the files.
    assembler: Option<(&'static str, String)>,
    /// What the driver is given, if that is not the module's text.
    binary: &'static str,
    library: &'static str,
}

impl Build {
    fn new(target: &Target, api: Api) -> Self {
        match (api, target.device.capabilities) {
            (Api::Vulkan(_), _) => Self {
                assembler: Some(("spirv-as", "--target-env vulkan1.1 --preserve-numeric-ids".to_owned())),
                binary: "repro.spv",
                library: "-lvulkan",
            },
            (Api::Cuda(written_for), capabilities) => {
                let chip = match capabilities {
                    runtime::Capabilities::Ptx(chip, _) if target.spec.family == Family::Cuda => chip,
                    _ => written_for.max(OLDEST_CHIP),
                };
                let level = optimisation(target).map(|level| format!(" -O{level}")).unwrap_or_default();
                let assembler = target.spec.ptxas.as_ref().map(|_| ("ptxas", format!("-arch={chip}{level}")));
                Self { assembler, binary: "repro.cubin", library: "-ldl" }
            }
        }
    }
}

pub(super) fn by_hand(target: &Target, api: Api) -> String {
    let (Build { assembler, binary, library }, text) = (Build::new(target, api), api.module_file());
    let assemble = assembler.map(|(program, flags)| format!("{program} {flags} -o {binary} {text}"));
    let run = format!("./repro {} [DEVICE]", if assemble.is_some() { binary } else { text });
    assemble.into_iter().chain([format!("cc -o repro repro.c {library}"), run]).join("\n")
}

pub(super) fn script(target: &Target, launch: &Launch) -> String {
    let (Build { assembler, binary, library }, text) = (Build::new(target, launch.api), launch.api.module_file());
    let checks_result = launch.check.is_some();
    let mut script = include_str!("head.sh").to_owned();
    let mut module = text.to_owned();
    let no_result = if checks_result { 125 } else { 1 };
    match (assembler, &target.spec.ptxas) {
        // Beside the simulator, ptxas only validates. Code that ran, or that came through LLVM's tools, has passed it.
        (Some(_), Some(_)) if (checks_result || target.llvm.is_some()) && target.spec.family == Family::PtxSim => {}
        (Some((_, flags)), Some(path)) => {
            module = format!("\"$work/{binary}\"");
            let path = shlex::try_quote(&path.to_string_lossy()).map_or("ptxas".into(), |path| path.into_owned());
            script += &format!(
                "# PTXAS names another release.\n\
                 [ \"$PTXAS\" ] || PTXAS={path}\n\
                 \"$PTXAS\" --version || exit 125\n\
                 timeout \"$LIMIT\" \"$PTXAS\" {flags} -o {module} {text} || exit {no_result}\n"
            );
            if target.spec.family == Family::PtxSim {
                return script + "echo 'ptxas took the module'\n";
            }
        }
        (Some((program, flags)), None) => {
            module = format!("\"$work/{binary}\"");
            script += &format!("{program} {flags} -o {module} {text} || exit 125\n");
        }
        (None, _) => {}
    }
    let others = if checks_result { "1) exit 1" } else { "125 | 126 | 127) exit 125" };
    script
        + &format!(
            "${{CC:-cc}} -DLIMIT=\"$LIMIT\" -o \"$work/repro\" repro.c {library} || exit 125\n\
             \"$work/repro\" {module} \"$@\"\n\
             case $? in 0) exit 0 ;; {others} ;; *) exit {no_result} ;; esac\n"
        )
}
