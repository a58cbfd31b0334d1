//! `repro.sh`, and the same steps for those who would rather type them.

use itertools::Itertools;
use lowering::Profile;
use targets::Sm;

use super::optimisation;
use crate::{Family, Target};

/// The oldest chip that every ptxas from CUDA 10 to 13 knows.
const OLDEST_CHIP: Sm = Sm(75);

pub(super) fn module_file(profile: &Profile) -> &'static str {
    match profile {
        Profile::Ptx(_) => "repro.ptx",
        Profile::Vulkan(_) => "repro.spvasm",
        Profile::Llvm(_) => "reduced.ll",
    }
}

/// The tools and files between the module's text and the device.
struct Build {
    /// The assembler, and its arguments but for the files.
    assembler: Option<(&'static str, String)>,
    /// What the driver is given, if that is not the module's text.
    binary: &'static str,
    library: &'static str,
}

impl Build {
    fn new(target: &Target) -> Self {
        match (&target.profile, target.device.capabilities) {
            (Profile::Vulkan(_) | Profile::Llvm(_), _) => Self {
                assembler: Some(("spirv-as", "--target-env vulkan1.1 --preserve-numeric-ids".to_owned())),
                binary: "repro.spv",
                library: "-lvulkan",
            },
            (Profile::Ptx(profile), capabilities) => {
                let chip = match capabilities {
                    runtime::Capabilities::Ptx(chip, _) if target.spec.family == Family::Cuda => chip,
                    _ => profile.chip().max(OLDEST_CHIP),
                };
                let level = optimisation(target).map(|level| format!(" -O{level}")).unwrap_or_default();
                let assembler = target.spec.ptxas.as_ref().map(|_| ("ptxas", format!("-arch={chip}{level}")));
                Self { assembler, binary: "repro.cubin", library: "-ldl" }
            }
        }
    }
}

pub(super) fn by_hand(target: &Target) -> String {
    let (Build { assembler, binary, library }, text) = (Build::new(target), module_file(&target.profile));
    let assemble = assembler.map(|(program, flags)| format!("{program} {flags} -o {binary} {text}"));
    let run = format!("./repro {} [DEVICE]", if assemble.is_some() { binary } else { text });
    assemble.into_iter().chain([format!("cc -o repro repro.c {library}"), run]).join("\n")
}

/// `checks_result` is false where the bug is that the module crashes, hangs or is refused.
pub(super) fn script(target: &Target, checks_result: bool) -> String {
    let (Build { assembler, binary, library }, text) = (Build::new(target), module_file(&target.profile));
    let mut script = include_str!("head.sh").to_owned();
    let mut module = text.to_owned();
    let no_result = if checks_result { 125 } else { 1 };
    match (assembler, &target.spec.ptxas) {
        // Beside the simulator, ptxas compiles nothing that runs.
        (Some(_), Some(_)) if checks_result && target.spec.family == Family::PtxSim => {}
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
    script
        + &format!(
            "${{CC:-cc}} -DLIMIT=\"$LIMIT\" -o \"$work/repro\" repro.c {library} || exit 125\n\
             \"$work/repro\" {module} \"$@\"\n\
             case $? in\n\
             0) exit 0 ;;\n\
             1) exit 1 ;;\n\
             125 | 126 | 127) exit 125 ;;\n\
             *) exit {no_result} ;;\n\
             esac\n"
        )
}
