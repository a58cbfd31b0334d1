//! Compares a recording with the simulator.
//!
//! A result is open if one of the simulator's other choices changes it, or if it is an estimate. Any other must be
//! equal to the last bit.

use std::iter;

use itertools::Itertools;
use kernels::Type;
use ptx_sim::{Buffer, Choice, Module, Point};
use targets::{ENTRY_POINT, GROUP_SIZE};

use crate::{Group, Header, Outcome, Probe, Recording, Report, probe::kernel_type};

/// Runs each probe of `recording` in the simulator, under every choice.
pub fn replay(recording: &Recording) -> Report {
    let mut report = Report::new(recording);
    for (group, outcomes) in &recording.groups {
        for (probe, outcome) in group.probes.iter().zip(outcomes) {
            let simulated = simulate(recording.header, group, probe);
            if let Some(question) = &group.question {
                report.answer(question, answer(group, probe, outcome, &simulated));
            }
            match (outcome, &simulated) {
                (Ok(recorded), Ok(runs)) => compare(group, probe, recorded, runs, &mut report),
                // Some questions are about forms that only ptxas knows, or that not every chip has.
                (_, Err(_)) if group.question.is_some() => {}
                (Err(reason), _) => report.depart(probe, || format!("the device gave no result: {reason}")),
                (_, Err(reason)) => report.depart(probe, || reason.to_string()),
            }
        }
    }
    report
}

/// The simulator's outputs with its usual choices, and then with each other.
type Runs = Vec<(Option<Choice>, Vec<u64>)>;

fn simulate(header: Header, group: &Group, probe: &Probe) -> Result<Runs, ptx_sim::Error> {
    let text = group.module(header, std::slice::from_ref(probe));
    let run = |choice: Option<Choice>| {
        let module = choice.map_or_else(|| Module::parse(&text), |choice| Module::parse_with(&text, choice))?;
        let mut outputs = vec![0; probe.results.len() * group.lanes()];
        let buffers = &mut [Buffer::ReadOnly(&group.inputs), Buffer::Writable(&mut outputs)];
        module.launch(ENTRY_POINT, group.lanes() / GROUP_SIZE, GROUP_SIZE, buffers)?;
        Ok((choice, outputs))
    };
    iter::once(None).chain(Choice::ALL.iter().copied().map(Some)).map(run).collect()
}

fn compare(group: &Group, probe: &Probe, recorded: &[u64], runs: &Runs, report: &mut Report) {
    let is_estimate = [".approx", ".full"].iter().any(|modifier| probe.text.contains(modifier));
    let usual = &runs[0].1;
    let others = runs.iter().filter(|(_, outputs)| outputs != usual).collect_vec();
    let types = probe.results.iter().map(|name| kernel_type(name)).collect_vec();
    for (slot, (&whole, &expected)) in recorded.iter().zip(usual).enumerate() {
        let (ty, lane) = (types[slot / group.lanes()], slot % group.lanes());
        if whole == expected && !is_estimate && others.iter().all(|(_, outputs)| outputs[slot] == expected) {
            report.exact += ty.elements();
            continue;
        }
        let example = || format!("{} gives {whole:x}, and {expected:x} in the simulator", row(group, lane));
        for index in 0..ty.len {
            let part = |bits| element(ty, index, bits);
            let (got, expected) = (part(whole), part(expected));
            let changing = others.iter().filter(|(_, outputs)| part(outputs[slot]) != expected);
            let is_nan = |bits| ty.scalar.format().is_some_and(|format| format.is_nan(bits));
            let is_loose = is_estimate && !is_nan(expected) && !is_tabulated(group, ty, index, lane);
            let point = changing.filter_map(|(choice, _)| *choice).map(Choice::point).min();
            let Some(point) = is_loose.then_some(Point::Estimate).or(point) else {
                match got == expected {
                    true => report.exact += 1,
                    false => report.depart(probe, example),
                }
                continue;
            };
            let agreeing = |choice| runs.iter().any(|run| run.0 == choice && part(run.1[slot]) == got);
            let is_legal = runs.iter().any(|(_, outputs)| part(outputs[slot]) == got)
                || match point {
                    Point::SignOfNan | Point::NanBits => is_nan(got),
                    Point::Estimate => !is_nan(got),
                    Point::Undefined => true,
                    Point::Contraction | Point::Tininess | Point::ClampedZero => false,
                };
            match is_legal {
                true => report.observe(point, probe, agreeing, example),
                false => report.depart(probe, example),
            }
        }
    }
}

/// One element of a value. The last takes all the bits above it too, where there must be none.
fn element(ty: Type, index: u8, bits: u64) -> u64 {
    let shifted = bits >> (u32::from(index) * ty.scalar.bits());
    if index + 1 < ty.len { shifted & ty.scalar.mask() } else { shifted }
}

/// Whether this is a function of a zero or an infinity, whose result the manual gives.
fn is_tabulated(group: &Group, ty: Type, index: u8, lane: usize) -> bool {
    let operand = element(ty, index, group.inputs[lane]);
    group.sources.len() == 1
        && ty.scalar.format().is_some_and(|format| format.is_zero(operand) || format.is_infinite(operand))
}

fn row(group: &Group, lane: usize) -> String {
    group.row(lane).map(|bits| format!("{bits:x}")).join(" ")
}

/// The lines of the report for one probe of a question.
fn answer(group: &Group, probe: &Probe, outcome: &Outcome, simulated: &Result<Runs, ptx_sim::Error>) -> String {
    let recorded = match outcome {
        Ok(recorded) => recorded,
        Err(reason) => return format!("  {}\n    {}\n", probe.text, reason.split_whitespace().join(" ")),
    };
    let results = |outputs: &[u64], lane| {
        outputs.iter().skip(lane).step_by(group.lanes()).map(|bits| format!("{bits:x}")).join(" ")
    };
    let line = |lane| {
        let got = results(recorded, lane);
        let remark = match simulated.as_ref().map(|runs| results(&runs[0].1, lane)) {
            Ok(usual) if usual == got => String::new(),
            Ok(usual) => format!(" (the simulator gives {usual})"),
            Err(_) => " (not simulated)".into(),
        };
        format!("    {} -> {got}{remark}\n", row(group, lane))
    };
    format!("  {}\n{}", probe.text, (0..group.lanes()).map(line).unique().join(""))
}
