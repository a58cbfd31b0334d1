//! `ulpfuzz check`.

mod describe;
mod in_order;
mod job;

use std::{collections::HashSet, path::PathBuf, sync::atomic::AtomicBool};

use clap::Args;
use in_order::in_order;
use itertools::Itertools;
use job::{Job, Reducing, Report};
use runtime::Runtime;
use ulpfuzz::{
    Baseline, Error, Finding, FindingStatus, FindingSummary, Hit, Ledger, OutDir, Scope, Status, Target, Tester, Triage,
};

use crate::{
    batch::{HardInputs, batches},
    console::{note, print, print_finding},
    novelty::Novelty,
    options::{JOBS, count, job_count},
    plan::plan,
    sources::Source,
    targeting::Targeting,
};

#[derive(Args)]
pub struct Arguments {
    /// .ulp files, .ll files, findings, or folders that hold them. With no --target, a finding runs where it was found
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    targeting: Targeting,
    #[command(flatten)]
    novelty: Novelty,
    #[command(flatten)]
    hard: HardInputs,
    /// The worker processes for each target, where there are modules enough [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count(JOBS))]
    jobs: Option<usize>,
    /// A folder for the reduced findings and the next baseline [default: none is written]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// What has been found so far, on all targets.
struct Books {
    findings: Vec<FindingSummary>,
    out: Option<OutDir>,
    has_news: bool,
    has_idle_target: bool,
}

impl Books {
    fn keep(&mut self, finding: FindingSummary, example: Option<&Finding>) -> Result<(), Error> {
        let Some(out) = &mut self.out else { return Ok(()) };
        Ledger { findings: &mut self.findings, out }.add(finding, example).map(drop)
    }
}

pub fn check(arguments: &Arguments) -> Result<Status, Error> {
    let Arguments { paths, targeting, novelty, out, .. } = arguments;
    let sources: Vec<_> = paths.iter().map(|path| Source::all_in(path)).flatten_ok().try_collect()?;
    let (baseline, plan) = (novelty.baseline()?, plan(&sources, targeting)?);
    let targets: Vec<_> = plan.iter().map(|((spec, denied), _)| targeting.open(spec.clone(), *denied)).try_collect()?;
    let (targets, runtimes): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
    baseline.check_devices(&targets)?;
    let out = out.as_deref().map(OutDir::open).transpose()?;
    sources.iter().flat_map(Source::excuses).try_for_each(|line| print(line + "\n"))?;

    let mut books = Books { findings: Vec::new(), out, has_news: false, has_idle_target: false };
    for ((target, runtime), (_, sources)) in targets.iter().zip(runtimes).zip(plan) {
        on_target(arguments, &baseline, target, Box::new(runtime), &sources, &mut books)?;
    }
    if let Some(out) = &mut books.out {
        let (scopes, is_hardware) =
            (targets.iter().map(Scope::from).collect_vec(), targets.iter().any(|target| target.device.hardware));
        Ledger { findings: &mut books.findings, out }.close(&baseline, &scopes, is_hardware)?;
    }
    Ok(match books {
        Books { has_news: true, .. } => Status::Finding,
        Books { has_idle_target: true, .. } => Status::NothingJudged,
        _ => Status::Clean,
    })
}

fn on_target(
    Arguments { targeting, novelty, hard, jobs, out, .. }: &Arguments,
    baseline: &Baseline,
    target: &Target,
    runtime: Box<dyn Runtime>,
    sources: &[&Source],
    books: &mut Books,
) -> Result<(), Error> {
    note(target);
    let (old, old_runtime) =
        novelty.against(targeting).map(|spec| targeting.open(spec, target.rules.denied)).transpose()?.unzip();
    let (open, interrupted) = (|target: &Target| targeting.reopen(target), AtomicBool::new(false));
    let triage = |runtime, old_runtime: Option<Box<dyn Runtime>>| {
        let old = old.as_ref().zip(old_runtime).map(|(old, runtime)| Tester::new(old, runtime));
        Triage::new(Tester::new(target, runtime), &interrupted).against(old).opening(&open)
    };
    let mut first = triage(runtime, old_runtime.map(|runtime| Box::new(runtime) as _));
    first.check_old()?;

    let (known, replayed) = baseline.replay(&mut first, |_| out.is_some())?;
    let summary =
        |hit: &Hit, case| FindingSummary::of_hit(hit, &target.spec.to_string(), case, known.entry(&hit.signature.id));
    let returned = replayed.iter().map(|hit| (summary(hit, None), hit.finding.as_ref()));
    for (finding, example) in known.fixed.iter().map(|fixed| (fixed.clone(), None)).chain(returned) {
        books.has_news |= finding.status == FindingStatus::New;
        if finding.status != FindingStatus::Known {
            print_finding(&finding, None)?;
        }
        books.keep(finding, example)?;
    }

    let reducing = match (out, &novelty.baseline) {
        (Some(_), _) => Reducing::ToWrite,
        (None, Some(_)) => Reducing::ToName,
        (None, None) => Reducing::Nothing,
    };
    let replayed: HashSet<_> = replayed.into_iter().map(|hit| hit.signature.id).collect();
    let job = |triage| Job { triage, hard, known: &known, reducing, written: replayed.clone().into() };
    // A job that cannot have its devices leaves the work to the others.
    let helper = || Some(job(triage(open(target).ok()?, old.as_ref().map(open).transpose().ok()?)));
    let (mut written, mut has_judged) = (replayed.clone(), false);
    let deliver = |report: Result<Report, Error>| {
        let report = report?;
        print(report.text)?;
        books.has_news |= report.has_news;
        has_judged |= report.has_judged;
        for hit in &report.hits {
            // Each job writes up the first that it meets, and the first of all is kept.
            let example = hit.finding.as_ref().filter(|_| written.insert(hit.signature.id.clone()));
            books.keep(summary(hit, Some(0)), example)?;
        }
        report.ending
    };
    in_order(&batches(sources, target, hard), job_count(*jobs), job(first), helper, Job::check, deliver)?;
    books.has_idle_target |= !has_judged;
    Ok(())
}
