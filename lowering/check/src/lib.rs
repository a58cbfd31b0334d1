//! Checks a lowering against the reference, with no device, for the engine's tests and its fuzz target.
//!
//! Every result that a target allows for the lowered kernel must be legal for the original.

pub mod profiles;

use generator::{Filter, Menu, Offer};
use kernels::{Columns, Kernel};
use lowering::{Engine, Lowered};
use reference::{Language, Oracle, Verdict};

/// Every form that `engine` can lower.
pub fn menu(engine: &mut Engine) -> Option<Menu> {
    let language = profiles::language(engine.profile());
    Menu::new(Filter::default(), |form| {
        Some(Offer { cost: engine.cost(form)?, is_leaf: language.clouds_its_uses(form) })
    })
}

/// Checks all lanes under each habit that a device may have, and the first `thorough` under every mix of freedoms.
pub fn check(
    original: &Kernel,
    lowered: &Lowered,
    language: Language,
    inputs: &Columns,
    thorough: usize,
) -> Result<(), String> {
    let (judge, device) = (Oracle::new(original, language), Oracle::new(&lowered.kernel, language));
    let device_inputs = lowered.inputs(inputs);
    let fault = |lane, what: String| {
        Err(format!("{language:?}\n{original}on {:x?} {what}, as\n{}", inputs.row(lane), lowered.kernel))
    };
    for outputs in device.habitual_outputs(&device_inputs) {
        if let Some(place) = judge.judge(inputs, &outputs).wrong.first() {
            return fault(place.lane, format!("may give {:x?}", outputs.row(place.lane)));
        }
    }
    let has_freedom = lowered.kernel.body.iter().any(|instruction| instruction.form.is_arithmetic());
    for lane in (0..thorough).filter(|_| has_freedom) {
        let executions = device.executions(&device_inputs.row(lane));
        if executions.converts_out_of_range && language != Language::Ptx {
            return fault(lane, "converts a value that does not fit".to_owned());
        }
        for outputs in executions.outputs {
            let verdicts =
                judge.verdicts(&inputs.row(lane), &outputs.iter().map(|bits| bits.unwrap_or(0)).collect::<Vec<_>>());
            let is_legal = |(verdict, bits): (Verdict, &Option<u64>)| {
                verdict == Verdict::Unjudged || verdict != Verdict::Wrong && bits.is_some()
            };
            if !verdicts.into_iter().zip(&outputs).all(is_legal) {
                return fault(lane, format!("may give {outputs:x?}"));
            }
        }
    }
    Ok(())
}

/// Checks a random kernel. Its executions multiply, so only a small one is tried under every mix of freedoms.
pub fn check_drawn(original: &Kernel, lowered: &Lowered, language: Language, inputs: &Columns) -> Result<(), String> {
    let is_small = lowered.kernel.body.len() <= 8 && original.output_scalars().len() <= 2;
    check(original, lowered, language, inputs, if is_small { inputs.lanes().min(8) } else { 0 })
}
