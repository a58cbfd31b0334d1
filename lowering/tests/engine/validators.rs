//! Emitted code against ptxas and spirv-val.

use std::{collections::HashSet, fs, process::Command};

use generator::{Entropy, Filter, Menu, Mix, Offer, Stream, random_kernel};
use kernels::{Constant, Kernel, Op};
use rayon::prelude::*;
use targets::{Code, Sm};
use ulpfuzz_lowering::{Engine, Lowered, Profile, emit};
use ulpfuzz_lowering_check::profiles::{self, each_lowering};

const RANDOM_KERNELS: u64 = 256;

/// Random kernels, and every legal form with registers and with a literal in each position.
fn kernels(profile: Profile, seed: u64) -> Vec<Lowered> {
    let mut engine = Engine::new(profile);
    let menu = Menu::new(Filter::default(), |form| Some(Offer { cost: engine.cost(form)?, is_leaf: false })).unwrap();
    let mut kernels: Vec<Kernel> = Vec::new();
    for case in 0..RANDOM_KERNELS {
        let mut entropy = Entropy::seeded(seed, Stream::Kernel, case);
        let mut kernel = random_kernel(&Mix::new(&menu, &mut entropy), Some(1 + case as usize % 12), &mut entropy);
        engine.draw_lowerings(&mut kernel, |end| entropy.below(end));
        kernels.push(kernel);
    }
    let forms = kernels::Form::all_scalar().flat_map(|form| (1..=4).map(move |len| form.with_len(len)));
    let legal = forms.filter(|&form| profile.has_instruction(form) && form.op != Op::Bitcast).collect::<Vec<_>>();
    let mut seen = HashSet::new();
    for kernel in each_lowering(&mut engine, legal.into_iter()) {
        let (form, rule) = (kernel.body[0].form, kernel.body[0].via);
        if engine.lower(&kernel).unwrap().kernel.body.len() > 1 && form.op != Op::Cvt
            || !rule.contains(engine.lowerings(form)[0]) && form.op == Op::Cvt
        {
            continue;
        }
        for (position, ty) in form
            .operand_types()
            .into_iter()
            .enumerate()
            .filter(|&(at, _)| seen.insert((form.without(form.modifiers), rule, at)))
        {
            let mut with_literal = kernel.clone();
            with_literal.body[0].operands[position] = Constant::splat(ty, ty.scalar.top_bit()).into();
            kernels.push(with_literal);
        }
        kernels.push(kernel);
    }
    kernels.iter().map(|kernel| engine.lower(kernel).unwrap()).collect()
}

fn validate(profiles: Vec<Profile>) {
    profiles.into_par_iter().enumerate().with_max_len(1).for_each(|(seed, profile)| {
        for module in kernels(profile, seed as u64).chunks(128) {
            validate_module(profile, &emit(&profile, &module.iter().collect::<Vec<_>>()), "vulkan1.1");
        }
    });
}

/// Has the validator of `profile` check a module. `environment` is spirv-val's.
pub fn validate_module(profile: Profile, code: &Code, environment: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("module");
    let mut validator = match (profile, code) {
        (Profile::Ptx(ptx), Code::Ptx(text)) => {
            fs::write(&path, text).unwrap();
            // ptxas checks the code against its `.target`, whatever chip it then compiles for.
            let mut ptxas = Command::new(test_tools::ptxas());
            ptxas.args(["-O0", "-arch", &ptx.chip().max(Sm(75)).to_string(), "-o"]).arg(folder.path().join("cubin"));
            ptxas
        }
        (_, Code::Spirv(words)) => {
            fs::write(&path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
            let mut spirv_val = Command::new(test_tools::spirv_val());
            spirv_val.args(["--target-env", environment]);
            spirv_val
        }
        _ => panic!("PTX for a Vulkan profile"),
    };
    let output = validator.arg(&path).output().unwrap();
    if !output.status.success() {
        panic!("{profile:?}, kept in {}:\n{}", folder.keep().display(), String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_profiles_code() {
    validate(profiles::ptx());
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_the_code() {
    validate(profiles::plain_vulkan());
}

#[test]
#[ignore = "needs the spirv-val that comes with lavapipe 26.2"]
fn spirv_val_of_lavapipe_26_accepts_the_code_with_float_controls2() {
    validate(profiles::strict_vulkan());
}
