//! Every result that a target allows for a rule's output must be legal for its input.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::Mutex,
};

use enumset::EnumSet;
use generator::{Entropy, Mix, Stream, hard_inputs, random_kernel};
use kernels::{Columns, Form, Kernel, Modifier, Op, Via};
use rayon::prelude::*;
use reference::Language;
use ulpfuzz_lowering::{Engine, Lowered, Profile, PtxProfile};
use ulpfuzz_lowering_check::{
    check, check_drawn, menu,
    profiles::{self, each_lowering, language},
};

/// Runs `test` on each distinct lowering of `forms` on each profile, and returns the rules that fired.
fn for_each_lowering(
    forms: &[Form],
    test: impl Fn(&Kernel, &Lowered, Language) -> Result<(), String> + Sync,
) -> EnumSet<Via> {
    let (seen, hasher, faults) = (Mutex::new(HashSet::new()), RandomState::new(), Mutex::new(Vec::new()));
    let on_profile = |profile: Profile| {
        let (mut engine, language, mut fired) = (Engine::new(profile), language(&profile), EnumSet::new());
        for kernel in each_lowering(&mut engine, forms.iter().copied()) {
            let lowered = engine.lower(&kernel).unwrap();
            fired |= kernel.body[0].via;
            assert!(lowered.kernel.body.iter().all(|step| profile.has_instruction(step.form)), "{}", lowered.kernel);
            // Without float instructions, a lowering behaves alike everywhere, and PTX's rules are the strictest.
            let has_floats = lowered.kernel.body.iter().any(|step| step.form.is_arithmetic())
                || kernel.body[0].form.has(Modifier::LOOSE);
            let language = if has_floats { language } else { Language::Ptx };
            let key = hasher.hash_one((format!("{language:?}"), kernel.body[0].form, &lowered.kernel));
            if !lowered.fired[0].is_empty() && seen.lock().unwrap().insert(key) {
                let fault = test(&kernel, &lowered, language).err();
                faults.lock().unwrap().extend(fault);
            }
        }
        fired
    };
    let fired = profiles::all().into_par_iter().with_max_len(1).map(on_profile).reduce(EnumSet::new, |a, b| a | b);
    let mut faults = faults.into_inner().unwrap();
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} faults, the shortest:\n{}", faults.len(), faults[..faults.len().min(6)].join("\n"));
    println!("{} distinct lowerings", seen.into_inner().unwrap().len());
    fired
}

fn on_hard_inputs(lanes: usize, thorough: usize) -> EnumSet<Via> {
    for_each_lowering(&profiles::forms().collect::<Vec<_>>(), |kernel, lowered, language| {
        let seed = rustc_hash::FxBuildHasher.hash_one(&lowered.kernel);
        let inputs = hard_inputs(kernel, lanes, &mut Entropy::seeded(seed, Stream::Inputs, 0));
        // The executions of a vector's elements multiply, and show nothing that a scalar's do not.
        check(kernel, lowered, language, &inputs, if kernel.body[0].form.ty.is_vector() { 0 } else { thorough })
    })
}

#[test]
fn every_rule_fires_and_is_right_on_hard_inputs() {
    let never = !on_hard_inputs(256, 8) - Via::Loaded - Via::LLVM;
    assert!(never.is_empty(), "rules that never fire: {never:?}");
}

#[test]
#[ignore = "long: 64 times the inputs of the quick test"]
fn exhaustive_rules_on_many_hard_inputs() {
    on_hard_inputs(16_384, 512);
}

/// Checks the scalar forms that are `wanted` and whose operands come to `bits` bits, on all inputs.
fn on_all_inputs(bits: std::ops::RangeInclusive<u32>, wanted: impl Fn(&Form) -> bool) {
    const CHUNK: u64 = 1 << 12;
    let width = |form: &Form| form.operand_types().iter().map(|ty| ty.bits()).sum::<u32>();
    let forms: Vec<_> = Form::all_scalar().filter(|form| bits.contains(&width(form)) && wanted(form)).collect();
    assert!(!forms.is_empty());
    for_each_lowering(&forms, |kernel, lowered, language| {
        let total = 1u64 << width(&kernel.body[0].form);
        (0..total.div_ceil(CHUNK)).into_par_iter().try_for_each(|chunk| {
            let numbers = chunk * CHUNK..total.min((chunk + 1) * CHUNK);
            let columns = kernel.params.iter().scan(0, |next, ty| {
                let shift = std::mem::replace(next, *next + ty.bits());
                Some(numbers.clone().map(|number| number >> shift & ty.scalar.mask()).collect())
            });
            check(kernel, lowered, language, &Columns::new(numbers.clone().count(), columns.collect()), 0)
        })
    });
}

#[test]
fn unmodified_forms_of_up_to_16_bits_are_right_on_all_inputs() {
    on_all_inputs(1..=16, |form| form.modifiers.is_empty() && form.source.scalar.is_float());
}

#[test]
#[ignore = "long: every form of up to 16 bits on all inputs"]
fn exhaustive_rules_up_to_16_bits() {
    on_all_inputs(1..=16, |_| true);
}

/// All of them take weeks of processor time, so `ULPFUZZ_TEST_FORMS=add.bf16,cvt.f16.f32` picks some.
#[test]
#[ignore = "long: 2^32 inputs for each lowering"]
fn exhaustive_rules_up_to_32_bits() {
    let listed = std::env::var("ULPFUZZ_TEST_FORMS").ok();
    let listed: Option<Vec<Form>> = listed.map(|list| list.split(',').map(|form| form.parse().unwrap()).collect());
    on_all_inputs(17..=32, |form| listed.as_ref().is_none_or(|listed| listed.contains(form)));
}

/// Covers what one instruction cannot: literals, loaded constants, nested choices, regrouping and the peepholes.
#[test]
fn random_kernels_with_drawn_lowerings_are_right() {
    let fired = profiles::all().into_par_iter().enumerate().map(|(seed, profile)| {
        let (mut engine, language, mut fired) = (Engine::new(profile), language(&profile), EnumSet::<Via>::new());
        let menu = menu(&mut engine).unwrap();
        for case in 0..400 {
            let entropy = |stream| Entropy::seeded(seed as u64, stream, case);
            let mut kernel =
                random_kernel(&Mix::new(&menu, &mut entropy(Stream::Mix)), None, &mut entropy(Stream::Kernel));
            let mut choices = entropy(Stream::Lowering);
            engine.draw_lowerings(&mut kernel, |end| choices.below(end));
            let lowered = engine.lower(&kernel).unwrap();
            fired.extend(lowered.fired.iter().flatten());
            let inputs = hard_inputs(&kernel, 128, &mut entropy(Stream::Inputs));
            check_drawn(&kernel, &lowered, language, &inputs).unwrap_or_else(|fault| panic!("{fault}"));
        }
        fired
    });
    let never = !fired.reduce(EnumSet::new, |a, b| a | b) - Via::Instruction - Via::LLVM;
    assert!(never.is_empty(), "rules that campaigns never draw: {never:?}");
}

#[test]
fn the_check_catches_a_lowering_that_leans_on_what_a_target_does_not_promise() {
    let caught = |original: &str, lowering: &str, language| {
        let [original, kernel] = [original, lowering].map(|text| kernels::text::parse(text).unwrap().remove(0).kernel);
        let inputs = hard_inputs(&original, 2_048, &mut Entropy::seeded(1, Stream::Inputs, 0));
        check(&original, &Lowered { kernel, constants: Vec::new(), fired: Vec::new() }, language, &inputs, 256).is_err()
    };
    let vulkan = Language::Vulkan(targets::VulkanFeatures::COMMON);
    let unary = |body: &str| format!("kernel k(a: f32) {{ {body}\n return r }}");
    assert!(caught(&unary("r = neg.f32 a"), &unary("r = neg.native.f32 a"), Language::Ptx));
    assert!(caught(&unary("r = canonicalize.f32 a"), &unary("r = mul.f32 a, 1.0"), Language::Ptx));
    assert!(caught(&unary("r = floor.f32 a"), &unary("r = floor.native.f32 a"), vulkan));
    assert!(caught(&unary("r = cvt.inrange.i32 a"), &unary("r = cvt.inrange.i32 a"), vulkan));

    let binary = |body: &str| format!("kernel k(a: f32, b: f32) {{ {body}\n return r }}");
    let by_float = binary("r = cmp.oeq.f32 a, 0.0");
    assert!(!caught(&binary("r = iszero.f32 a"), &by_float, Language::Ptx));
    assert!(caught(&binary("r = iszero.f32 a"), &by_float, vulkan));
}

#[test]
fn a_chip_that_always_flushes_has_f32_arithmetic_only_under_ftz() {
    for profile in PtxProfile::all().take(2) {
        let mut engine = Engine::new(Profile::Ptx(profile));
        let add = Form::new(Op::Add, kernels::Format::F32);
        assert_eq!(engine.cost(add), None);
        assert_eq!(engine.lowerings(add.with(Modifier::FTZ))[0], Via::Instruction);
        assert!(
            engine
                .lower(&add.kernel())
                .unwrap_err()
                .to_string()
                .ends_with("the nearest supported form is `add.ftz.f32`")
        );
    }
}
