//! `ulpfuzz check`.

use std::{cell::RefCell, collections::HashSet, iter, path::PathBuf, sync::atomic::AtomicBool};

use clap::Args;
use itertools::Itertools;
use ulpfuzz::{
    Case, Error, Explanation, Finding, FindingStatus, FindingSummary, Hit, Kind, Known, Ledger, Mismatch, OutDir,
    Outcome, Scope, Status, Target, Tester, Triage,
};

use crate::{
    console::{note, print, print_finding, verdicts},
    novelty::Novelty,
    sources::{HardInputs, Source, plan},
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
    /// A folder for the reduced findings and the next baseline [default: none is written]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn check(Arguments { paths, targeting, novelty, hard, out }: &Arguments) -> Result<Status, Error> {
    let sources: Vec<_> = paths.iter().map(|path| Source::all_in(path)).flatten_ok().try_collect()?;
    let (baseline, plan) = (novelty.baseline()?, plan(&sources, targeting)?);
    let targets: Vec<_> = plan.iter().map(|((spec, denied), _)| targeting.open(spec.clone(), *denied)).try_collect()?;
    let (targets, runtimes): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
    baseline.check_devices(&targets)?;
    let (mut findings, mut out) = (Vec::new(), out.as_deref().map(OutDir::open).transpose()?);
    for (source, (name, cause)) in sources.iter().flat_map(|source| iter::repeat(source).zip(&source.unread)) {
        print(format_args!("{}: {name}: not run: {cause}\n", source.path.display()))?;
    }
    let is_triaged = novelty.baseline.is_some() || out.is_some();

    let (mut has_news, mut has_idle_target, interrupted) = (false, false, AtomicBool::new(false));
    for ((target, runtime), (_, sources)) in targets.iter().zip(runtimes).zip(plan) {
        note(target);
        let (old, old_runtime) =
            novelty.against(targeting).map(|spec| targeting.open(spec, target.rules.denied)).transpose()?.unzip();
        let old = old.as_ref().zip(old_runtime).map(|(old, runtime)| Tester::new(old, Box::new(runtime)));
        let open = |target: &Target| targeting.reopen(target);
        let mut triage = Triage::new(Tester::new(target, Box::new(runtime)), &interrupted).against(old).opening(&open);
        triage.check_old()?;
        let (written, mut judged, is_written) = (RefCell::new(HashSet::new()), 0, out.is_some());
        let is_wanted = |hit: &Hit| is_written && written.borrow_mut().insert(hit.signature.id.clone());
        let (known, replayed) = baseline.replay(&mut triage, is_wanted)?;
        let summary = |hit: &Hit, case| {
            FindingSummary::of_hit(hit, &target.spec.to_string(), case, known.entry(&hit.signature.id))
        };
        let mut ledger = out.as_mut().map(|out| Ledger { findings: &mut findings, out });
        let mut keep = |finding: FindingSummary, example: Option<&Finding>| {
            ledger.as_mut().map_or(Ok(()), |ledger| ledger.add(finding, example).map(drop))
        };
        let returned = replayed.iter().map(|hit| (summary(hit, None), hit.finding.as_ref()));
        for (finding, example) in known.fixed.iter().map(|fixed| (fixed.clone(), None)).chain(returned) {
            has_news |= finding.status == FindingStatus::New;
            if finding.status != FindingStatus::Known {
                print_finding(&finding, None)?;
            }
            keep(finding, example)?;
        }

        for (source, cases) in
            sources.iter().flat_map(|source| source.batches(target, hard).map(move |cases| (source, cases)))
        {
            let mut outcomes = triage.tester().test(&cases)?;
            let had_failed = outcomes.iter().map(Outcome::is_failure).collect_vec();
            triage.discount(&cases, &mut outcomes);
            let hits = if is_triaged { triage.examine(&cases, &outcomes, is_wanted) } else { Vec::new() };
            for (place, (case, outcome)) in cases.iter().zip(&outcomes).enumerate() {
                let own = hits.iter().filter(|hit| hit.place == place).collect_vec();
                has_news |= outcome.is_failure()
                    && (own.is_empty() || own.iter().any(|hit| known.entry(&hit.signature.id).is_none()));
                judged += if let Outcome::Ran(_, judgement) = outcome {
                    judgement.tally.judged()
                } else {
                    u64::from(had_failed[place])
                };
                let text = match had_failed[place] && !outcome.is_failure() {
                    true => "ok: it fails on the old target too".to_owned(),
                    false => describe(case, outcome, triage.tester())? + &names(&own, &known),
                };
                print(format_args!("{}: {} on {}: {text}\n", source.path.display(), case.kernel.name, target.spec))?;
            }
            hits.iter().try_for_each(|hit| keep(summary(hit, Some(0)), hit.finding.as_ref()))?;
            triage.take_error()?;
        }
        has_idle_target |= judged == 0;
    }
    if let Some(out) = &mut out {
        let (scopes, is_hardware) =
            (targets.iter().map(Scope::from).collect_vec(), targets.iter().any(|target| target.device.hardware));
        Ledger { findings: &mut findings, out }.close(&baseline, &scopes, is_hardware)?;
    }
    Ok(match () {
        () if has_news => Status::Finding,
        () if has_idle_target => Status::NothingJudged,
        () => Status::Clean,
    })
}

/// A line for each bug that a kernel met.
fn names(hits: &[&Hit], known: &Known) -> String {
    let status = |hit: &Hit| if known.entry(&hit.signature.id).is_some() { "known" } else { "new" };
    hits.iter().map(|hit| format!("\n  {}: {} ({})", status(hit), hit.signature.title, hit.signature.id)).collect()
}

fn describe(case: &Case, outcome: &Outcome, tester: &mut Tester) -> Result<String, Error> {
    let target = tester.target;
    // To run a hang again would cost the whole time limit.
    let is_explained = outcome.is_failure()
        && !matches!(outcome, Outcome::Failed(fault) if fault.kind == Kind::Hang)
        && (target.llvm.is_some() || target.spec.family.is_simulator());
    let mut explanation = if is_explained { tester.explain(case)? } else { Explanation::default() };
    let indented = |text: &str| text.lines().map(|line| format!("\n  {line}")).collect::<String>();
    let text = match outcome {
        Outcome::Ran(outputs, judgement) => match (judgement.wrong.first(), verdicts(&judgement.tally)) {
            (None, verdicts) if judgement.tally.judged() > 0 => format!("ok: {verdicts}"),
            (None, verdicts) => format!("nothing judged: {verdicts}"),
            (Some(&first), verdicts) => {
                // With --against, the result that was explained may be one that does not count.
                if explanation.place.is_some_and(|place| !judgement.wrong.contains(&place)) {
                    explanation = tester.explain(&case.on_lanes(first.lane..first.lane + 1))?;
                    explanation.place = None;
                }
                let mismatch = Mismatch::new(case, outputs, explanation.place.unwrap_or(first), target.rules);
                format!("wrong-result: {verdicts}{}", indented(&mismatch.to_string()))
            }
        },
        Outcome::Failed(fault) => format!("{}{}", fault.kind, indented(&fault.log)),
        Outcome::Unsupported(cause) => format!("not run: {cause}"),
        Outcome::Unsimulated(what) => format!("not run: beyond the simulator: {what}"),
        Outcome::Skipped => "not run".to_owned(),
    };
    let culprit = explanation.culprit.map(|culprit| format!("The fault is in {culprit}."));
    Ok(text + &indented(&culprit.into_iter().chain(explanation.notes).join("\n")))
}
