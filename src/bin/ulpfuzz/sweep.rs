//! `ulpfuzz sweep`.

use std::time::{Duration, Instant};

use clap::Args;
use enumset::EnumSet;
use itertools::Itertools;
use kernels::{
    Constant, Form, Via,
    text::{Glossed, UnknownName},
};
use runtime::Failure;
use ulpfuzz::{Error, Family, Status, Sweep, SweepError, SweepPlan, SweepRow, SweepTable, Target};

use crate::{
    console::{LiveLine, note, print, verdicts},
    fleet::Fleet,
    interruption::interruption,
    options::{JOBS, count, job_count},
    targeting::Targeting,
};

#[derive(Args)]
pub struct Arguments {
    /// The operation, such as add.f16 or cvt.rz.bf16.f32. Its operands have at most 32 bits in all
    #[arg(value_name = "OP")]
    form: Form,
    #[command(flatten)]
    targeting: Targeting,
    /// Lowering rules to prefer, such as promote [default: the first lowering]
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = rule)]
    via: Vec<Via>,
    /// The threads, each with the device open [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count(JOBS))]
    jobs: Option<usize>,
}

fn rule(name: &str) -> Result<Via, UnknownName> {
    name.parse().map_err(|_| UnknownName::new("lowering rule", name, EnumSet::<Via>::all()))
}

pub fn sweep(arguments: &Arguments) -> Result<Status, Error> {
    let Arguments { form, targeting, via, jobs } = arguments;
    let sweep = Sweep::new(*form, via.iter().copied().collect())?;
    if targeting.specs.iter().any(|spec| spec.opt.is_some() && !spec.has_llc()) {
        return Err(Error::Usage("a sweep takes no `opt=` without `llc=`".to_owned()));
    }
    let open = |spec| Ok(targeting.open(spec, targeting.denied())?.0);
    let targets: Vec<_> = targeting.specs()?.into_iter().map(open).try_collect::<_, _, Error>()?;
    let (interrupted, mut statuses) = (interruption()?, Vec::new());
    let fleet = Fleet::new(targeting, targets.iter())?;
    let open = |target: &Target, job| match target.spec.family {
        // The simulator is safe code with a step limit, and a worker's socket would cost more than it does.
        Family::PtxSim if target.spec.programs().next().is_none() => {
            target.spec.backend().open().map_err(|cause| target.spec.missing(cause))
        }
        _ => fleet.open(target, job),
    };
    for target in &targets {
        statuses.push(on_target(
            &sweep,
            *form,
            SweepPlan { target, jobs: job_count(*jobs), open: &open, interrupted },
        )?);
    }
    Ok([Status::Finding, Status::NothingJudged].into_iter().find(|bad| statuses.contains(bad)).unwrap_or(Status::Clean))
}

fn on_target(sweep: &Sweep, form: Form, plan: SweepPlan) -> Result<Status, Error> {
    note(plan.target);
    let (started, mut line, mut table) = (Instant::now(), LiveLine::new(), SweepTable::default());
    let ending = sweep.run(plan, &mut table, |table| line.show(progress(&table.total(), sweep, started.elapsed())));
    line.clear();

    let (total, spec) = (table.total(), &plan.target.spec);
    let rules = sweep.lower(plan.target).map(|lowered| lowered.fired.concat()).unwrap_or_default();
    let via = if rules.is_empty() { String::new() } else { format!(" via {}", rules.iter().join(", ")) };
    let (done, all, seconds) = (total.tally.total(), sweep.inputs(), started.elapsed().as_secs_f64());
    let extent = if done == all { format!("all {all}") } else { format!("incomplete, {done} of {all}") };
    print(format_args!("{form}{via} on {spec}: {extent} inputs in {seconds:.1} s\n"))?;
    if done > 0 {
        print(format_args!("{table}{}\n{}", verdicts(&total.tally), errors(form, &total)))?;
    }
    let has_failed = match ending {
        Ok(()) => false,
        Err(SweepError::Other(error)) => return Err(error),
        Err(SweepError::Failed(Failure::Lost(cause))) => return Err(spec.missing(cause)),
        Err(SweepError::Failed(Failure::Misuse(cause))) => return Err(Error::Internal(cause)),
        Err(cause @ (SweepError::Unsupported(_) | SweepError::Failed(Failure::Unsimulated(_)))) => {
            print(format_args!("not run: {cause}\n")).map(|()| false)?
        }
        Err(SweepError::Failed(failure)) => print(format_args!("{failure}\n")).map(|()| true)?,
    };
    Ok(match () {
        () if has_failed || total.tally.wrong > 0 => Status::Finding,
        () if total.tally.judged() == 0 => Status::NothingJudged,
        () => Status::Clean,
    })
}

/// The largest error, and the first wrong result as a test.
fn errors(form: Form, total: &SweepRow) -> String {
    let largest = total.worst.as_ref().map_or("0 ulps".to_owned(), |worst| {
        let input = form.operand_types().into_iter().zip(&worst.input).map(|(ty, &bits)| Constant::splat(ty, bits));
        let input = input.map(Glossed).join(", ");
        format!("{} ulp{}, at {input}", worst.ulps, if worst.ulps == 1 { "" } else { "s" })
    });
    let wrong = total.wrong.iter().map(|wrong| format!("\nfirst wrong result:\n{wrong}\n{}", wrong.test())).join("");
    format!("largest error: {largest}\n{wrong}")
}

fn progress(total: &SweepRow, sweep: &Sweep, elapsed: Duration) -> String {
    const WIDTH: usize = 30;
    let (done, seconds) = (total.tally.total() as f64, elapsed.as_secs_f64());
    let share = done / sweep.inputs() as f64;
    let left = if done > 0.0 { format!(", {:.0} s left", seconds / share - seconds) } else { String::new() };
    format!(
        "[{:WIDTH$}] {:.1}%, {:.0} M a second{left}, {} wrong",
        "#".repeat((share * WIDTH as f64) as usize),
        100.0 * share,
        done / seconds / 1e6,
        total.tally.wrong
    )
}
