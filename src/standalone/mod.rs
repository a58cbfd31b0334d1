//! Reproducers that need nothing of ulpfuzz: a module, a C program that runs and judges it, and a script for both.

mod host;
mod script;

use itertools::Itertools;
use kernels::{Columns, Constant, Kernel, shrink::Example};
use lowering::{Engine, Lowered, Machine, Profile};
use reference::{Oracle, Span};
use targets::{Sm, VulkanFeatures};

use crate::Target;

/// The files of a reproducer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standalone {
    /// Each file's name and text.
    pub files: Vec<(&'static str, String)>,
}

/// Which result of a module is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongAt {
    /// The kernel, by its place in the module.
    pub kernel: usize,
    /// The element, counted through all of that kernel's results.
    pub column: usize,
}

/// The code of a module, as text, and the kernels whose columns it reads and writes.
pub(crate) struct Compiled {
    pub text: String,
    pub lowered: Vec<Lowered>,
    /// As in [`lowering::Linked`].
    pub spare_columns: usize,
}

/// The driver that runs a reproducer.
#[derive(Clone, Copy)]
enum Api {
    /// With the chip that the PTX was written for.
    Cuda(Sm),
    Vulkan(VulkanFeatures),
}

/// A module with one lane of inputs, by the calling convention.
struct Launch {
    api: Api,
    /// PTX, or SPIR-V assembly.
    code: String,
    inputs: Vec<u64>,
    output_columns: usize,
    check: Option<Check>,
}

/// Where the wrong element lies in the outputs, and what it may be.
struct Check {
    name: String,
    column: usize,
    shift: usize,
    preferred: Constant,
    legal: Vec<Span>,
}

impl Standalone {
    /// Builds and runs the files, in their folder. It exits 1 while the bug is there, 0 once it is mended, and 125 if
    /// it cannot tell.
    pub const COMMAND: &str = "sh repro.sh";

    /// The reproducer of the kernels of one `module` on `target`. With no result that is `wrong`, the bug is that the
    /// module crashes, hangs or is refused. There is none if a kernel cannot be lowered, or if the code comes from
    /// LLVM, which only [`Tester::standalone`](crate::Tester::standalone) can run.
    pub fn new(target: &Target, title: &str, module: &[Example], wrong: Option<WrongAt>) -> Option<Self> {
        if target.llvm.is_some() {
            return None;
        }
        let mut engine = Engine::new(target.profile);
        let lowered: Vec<_> = module.iter().map(|example| engine.lower(&example.kernel)).try_collect().ok()?;
        let kernels = module.iter().map(|example| &example.kernel).zip(&lowered).collect_vec();
        let code = Compiled { text: lowering::emit_text(&target.profile, &kernels), lowered, spare_columns: 0 };
        Self::of_code(target, title, module, code, wrong)
    }

    pub(crate) fn of_code(
        target: &Target,
        title: &str,
        module: &[Example],
        code: Compiled,
        wrong: Option<WrongAt>,
    ) -> Option<Self> {
        let launch = Launch::new(target, module, code, wrong)?;
        let (program, script) = (host::program(target, title, module, &launch), script::script(target, &launch));
        Some(Self { files: vec![(launch.api.module_file(), launch.code), ("repro.c", program), ("repro.sh", script)] })
    }
}

impl Api {
    fn of(profile: &Profile) -> Option<Self> {
        match profile {
            Profile::Ptx(profile) => Some(Self::Cuda(profile.chip())),
            Profile::Vulkan(features) => Some(Self::Vulkan(*features)),
            Profile::Llvm(profile) => match profile.machine {
                Machine::Nvptx(chip, _) => Some(Self::Cuda(chip)),
                Machine::Spirv(features) => Some(Self::Vulkan(features)),
                _ => None,
            },
        }
    }

    fn module_file(self) -> &'static str {
        match self {
            Self::Cuda(_) => "repro.ptx",
            Self::Vulkan(_) => "repro.spvasm",
        }
    }
}

impl Launch {
    fn new(target: &Target, module: &[Example], code: Compiled, wrong: Option<WrongAt>) -> Option<Self> {
        let Compiled { text, lowered, spare_columns } = code;
        let mut inputs = Vec::new();
        for (example, lowered) in module.iter().zip(&lowered) {
            lowered.write_inputs(&Columns::single(&example.inputs), 0..1, 1, &mut inputs);
        }
        let columns = |kernels: &[Lowered]| kernels.iter().map(Lowered::output_columns).sum::<usize>();
        let check = match wrong {
            Some(WrongAt { kernel, column }) => {
                let check = Check::new(target, module.get(kernel)?, &lowered[kernel], column)?;
                Some(Check { column: columns(&lowered[..kernel]) + check.column, ..check })
            }
            None => None,
        };
        let output_columns = columns(&lowered) + spare_columns;
        Some(Self { api: Api::of(&target.profile)?, code: text, inputs, output_columns, check })
    }
}

impl Check {
    fn new(target: &Target, example: &Example, lowered: &Lowered, element: usize) -> Option<Self> {
        let (kernel, inputs) = (&example.kernel, Columns::single(&example.inputs));
        let (column, shift) = lowered.output_place(element)?;
        let oracle = Oracle::new(kernel, target.rules);
        let preferred = Constant::splat(kernel.output_scalars()[element], oracle.evaluate(&inputs)[element][0]);
        let mut legal = oracle.legal(&inputs.row(0), element);
        // The lowered code may itself take a denied freedom, for which the device is not to blame.
        if !target.rules.denied.is_empty() {
            let as_given = Oracle::new(&lowered.kernel, target.rules).legal(&lowered.inputs(&inputs).row(0), element);
            legal.extend(as_given.into_iter().filter(|span| span.mask != 0));
            legal.sort_unstable();
            legal.dedup();
        }
        Some(Self { name: element_names(kernel).nth(element)?, column, shift, preferred, legal })
    }
}

/// `r`, or `r[0]` and `r[1]` for a pair.
fn element_names(kernel: &Kernel) -> impl Iterator<Item = String> {
    kernel.results.iter().flat_map(|&result| {
        let (name, ty) = (kernel.name_of(result).to_string(), kernel.type_of(result));
        (0..ty.elements()).map(move |at| if ty.is_vector() { format!("{name}[{at}]") } else { name.clone() })
    })
}

/// The level that NVIDIA's compiler was given.
fn optimisation(target: &Target) -> Option<u8> {
    if let runtime::Backend::Cuda { optimisation, .. } = target.spec.backend() { optimisation } else { None }
}
