//! Emitted LLVM IR against the reader, and against each version of LLVM itself.

use std::{
    io::{Seek, Write},
    process::Command,
};

use generator::{Entropy, Mix, Stream, hard_inputs, random_kernel};
use itertools::Itertools;
use kernels::{Form, Kernel, Modifier, Via, ll, text::parse};
use reference::Oracle;
use targets::{PtxVersion, Sm};
use ulpfuzz_lowering::{Engine, IrModule, LlvmProfile, Lowered, Machine, Profile, Unsupported};
use ulpfuzz_lowering_check::{menu, profiles::language};

const NVPTX: Machine = Machine::Nvptx(Sm(80), PtxVersion(7, 0));

fn drawn(profile: LlvmProfile, count: u64) -> Vec<(Kernel, Lowered)> {
    let mut engine = Engine::new(Profile::Llvm(profile));
    let menu = menu(&mut engine).unwrap();
    let draw = |case| {
        let mut entropy = Entropy::seeded(1, Stream::Kernel, case);
        let mut kernel = random_kernel(&Mix::new(&menu, &mut entropy), Some(1 + case as usize % 12), &mut entropy);
        engine.draw_lowerings(&mut kernel, |end| entropy.below(end));
        let lowered = engine.lower(&kernel).unwrap();
        (kernel, lowered)
    };
    (0..count).map(draw).collect()
}

#[test]
fn random_kernels_read_back_as_what_they_compute() {
    for profile in [LlvmProfile { version: 14, machine: NVPTX }, LlvmProfile { version: 23, machine: Machine::Any }] {
        let (kernels, language) = (drawn(profile, 400), language(&Profile::Llvm(profile)));
        let text = IrModule::new(&profile, &kernels.iter().map(|kernel| &kernel.1).collect_vec()).text;
        for ((kernel, lowered), function) in kernels.iter().zip_eq(ll::parse(&text).unwrap().functions) {
            let read = function.reading.unwrap_or_else(|cause| panic!("{kernel}{cause}")).kernel;
            let inputs = hard_inputs(kernel, 64, &mut Entropy::seeded(1, Stream::Inputs, 0));
            let outputs = Oracle::new(&read, language).evaluate(&lowered.inputs(&inputs));
            assert_eq!(Oracle::new(kernel, language).judge(&inputs, &outputs).wrong, [], "{kernel}{read}");
        }
        let is_drawn = |rule| kernels.iter().any(|kernel| kernel.1.takes(rule));
        assert!(is_drawn(Via::ContractPair) && is_drawn(Via::Memory) == (profile.machine == NVPTX));
    }
}

#[test]
fn only_whole_kernels_flush() {
    let mut engine = Engine::new(Profile::Llvm(LlvmProfile { version: 22, machine: NVPTX }));
    let mut lower = |head: &str, form: &str| {
        let text = format!("kernel k(x: {}) {head} {{\n r = {form} x, x\n return r\n}}", &form[form.len() - 3..]);
        engine.lower(&parse(&text).unwrap()[0].kernel).map(drop)
    };
    assert_eq!(lower("ftz(f32)", "add.f32"), Ok(()));
    assert!(matches!(lower("", "add.ftz.f32"), Err(Unsupported::Flushing { .. })));
    assert!(matches!(lower("ftz(f64)", "add.f64"), Err(Unsupported::Form { .. })));
}

#[test]
#[ignore = "needs LLVM"]
fn each_version_knows_every_form_that_it_is_given() {
    for version in test_tools::LLVM_VERSIONS {
        let profile = LlvmProfile { version, machine: NVPTX };
        let mut engine = Engine::new(Profile::Llvm(profile));
        let flagged = |form: Form| if form.takes_flags() { form.with(Modifier::FLAGS) } else { form };
        let forms = Form::all_scalar().flat_map(|form| [form, flagged(form).with_len(3)]);
        let mut kernels = forms.filter_map(|form| engine.lower(&form.kernel()).ok()).collect_vec();
        kernels.extend(drawn(profile, 100).into_iter().map(|kernel| kernel.1));

        let mut file = tempfile::tempfile().unwrap();
        file.write_all(IrModule::new(&profile, &kernels.iter().collect_vec()).text.as_bytes()).unwrap();
        file.rewind().unwrap();
        let ended = Command::new(test_tools::llvm("opt", version)).arg("-S").stdin(file).output().unwrap();
        assert!(ended.status.success(), "LLVM {version}: {}", String::from_utf8_lossy(&ended.stderr));
        // An intrinsic that LLVM knows is given attributes. Any other compiles to a call.
        let printed = String::from_utf8(ended.stdout).unwrap();
        assert_eq!(
            printed.lines().find(|line| line.starts_with("declare") && line.ends_with(')')),
            None,
            "LLVM {version}"
        );
    }
}
