//! `ulpfuzz check`.

use std::path::{Path, PathBuf};

use clap::Args;
use enumset::EnumSet;
use generator::{Entropy, Stream, hard_inputs};
use itertools::Itertools;
use reference::Freedom;
use ulpfuzz::{Case, Error, Mismatch, Outcome, Record, Settings, Status, TargetSpec, Tester, read_tests};
use walkdir::WalkDir;

use crate::{
    console::{note, print, verdicts},
    run::{MAX_INPUTS, count},
    targeting::{Targeting, freedoms},
};

#[derive(Args)]
pub struct Arguments {
    /// .ulp files, findings, or folders that hold either. With no --target, a finding runs where it was found
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    targeting: Targeting,
    /// The hard inputs to add to each kernel's run lines
    #[arg(long, value_name = "N", default_value_t = Settings::default().inputs, value_parser = count(0..=MAX_INPUTS))]
    inputs: usize,
    /// The seed of those inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// A target, and the freedoms that it is denied.
type Setting = (TargetSpec, EnumSet<Freedom>);

/// A file to check.
struct Source {
    path: PathBuf,
    tests: Vec<kernels::text::Test>,
    /// The finding that it belongs to.
    record: Option<Record>,
}

pub fn check(arguments: &Arguments) -> Result<Status, Error> {
    let targeting = &arguments.targeting;
    let sources: Vec<_> = arguments.paths.iter().map(|path| sources(path)).flatten_ok().try_collect()?;
    let has_own_target = |source: &Source| source.record.is_some() && targeting.specs.is_empty();
    let usual = if sources.iter().all(has_own_target) { Vec::new() } else { targeting.specs()? };

    // Each target is opened once, for all the files that it runs.
    let mut plan: Vec<(Setting, Vec<&Source>)> = Vec::new();
    for source in &sources {
        let bad_record =
            |cause| Error::Usage(format!("{}: {cause}", source.path.with_file_name("finding.json").display()));
        let mut recorded = source.record.iter().flat_map(|record| &record.deny).map(|name| freedoms(name));
        let denied = recorded.fold_ok(targeting.denied(), |all, more| all | more).map_err(bad_record)?;
        let specs = match source.record.as_ref().filter(|_| has_own_target(source)) {
            Some(record) => vec![recorded_target(record, &source.path).map_err(bad_record)?],
            None => usual.clone(),
        };
        for key in specs.into_iter().map(|spec| (spec, denied)) {
            match plan.iter_mut().find(|entry| entry.0 == key) {
                Some(entry) => entry.1.push(source),
                None => plan.push((key, vec![source])),
            }
        }
    }

    let (mut failures, mut has_idle_target) = (0, false);
    for ((spec, denied), sources) in plan {
        let (target, runtime) = targeting.open(spec, denied)?;
        note(&target);
        let (mut tester, mut judged) = (Tester::new(&target, Box::new(runtime)), 0);
        for source in sources {
            // A finding may need all of its kernels in one module.
            let batch = if source.record.is_some() { source.tests.len() } else { target.usual_batch() };
            for tests in source.tests.chunks(batch) {
                let case = |test: &kernels::text::Test| {
                    let mut inputs = test.inputs.clone();
                    inputs.append(hard_inputs(
                        &test.kernel,
                        arguments.inputs,
                        &mut Entropy::seeded(arguments.seed, Stream::Inputs, 0),
                    ));
                    Case::new(test.kernel.clone(), inputs)
                };
                let cases = tests.iter().map(case).collect_vec();
                for (case, outcome) in cases.iter().zip(tester.test(&cases)?) {
                    let (has_failed, text) = describe(case, &outcome, &tester);
                    failures += u64::from(has_failed);
                    judged += if let Outcome::Ran(_, judgement) = &outcome { judgement.tally.judged() } else { 0 };
                    print(format_args!(
                        "{}: {} on {}: {text}\n",
                        source.path.display(),
                        case.kernel.name,
                        target.spec
                    ))?;
                }
            }
        }
        has_idle_target |= judged == 0;
    }
    Ok(match () {
        () if failures > 0 => Status::Finding,
        () if has_idle_target => Status::NothingJudged,
        () => Status::Clean,
    })
}

/// The file itself, or the findings and `.ulp` files in and below a folder.
fn sources(root: &Path) -> Result<Vec<Source>, Error> {
    let mut sources = Vec::new();
    let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|cause| {
            Error::File(
                cause.path().unwrap_or(root).to_owned(),
                cause.into_io_error().unwrap_or_else(|| std::io::Error::other("links go round in a circle")),
            )
        })?;
        let (path, record) = match entry.path() {
            folder if folder.join("finding.json").is_file() => {
                entries.skip_current_dir();
                (folder.join("reduced.ulp"), Some(Record::read(folder)?))
            }
            _ if entry.file_type().is_dir() => continue,
            file if entry.depth() == 0
                || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ulp")) =>
            {
                (file.to_owned(), None)
            }
            _ => continue,
        };
        sources.push(Source { tests: read_tests(&path)?, path, record });
    }
    if sources.is_empty() {
        Err(Error::Usage(format!("{} holds no .ulp file and no finding", root.display())))
    } else {
        Ok(sources)
    }
}

/// The target that a finding names. A finding may come from anyone, so it cannot have a program of its own run.
fn recorded_target(record: &Record, file: &Path) -> Result<TargetSpec, String> {
    let spec: TargetSpec = record.target.parse()?;
    let folder = file.canonicalize().map_err(|cause| cause.to_string())?.with_file_name("");
    let is_installed = |program: &PathBuf| {
        program.components().count() == 1
            || program
                .canonicalize()
                .map_or(program.is_absolute(), |real| real == *program && !real.starts_with(&folder))
    };
    match spec.ptxas.as_ref().is_none_or(is_installed) {
        true => Ok(spec),
        false => Err(format!(
            "the target `{spec}` names a program that may have come with the finding; if you trust it, pass that as --target"
        )),
    }
}

/// Whether the outcome is a failure, and what to say of it.
fn describe(case: &Case, outcome: &Outcome, tester: &Tester) -> (bool, String) {
    let indented = |text: &str| text.lines().map(|line| format!("\n  {line}")).collect::<String>();
    match outcome {
        Outcome::Ran(outputs, judgement) => match judgement.wrong.first() {
            None => (
                false,
                format!(
                    "{}: {}",
                    if judgement.tally.judged() > 0 { "ok" } else { "nothing judged" },
                    verdicts(&judgement.tally)
                ),
            ),
            Some(&place) => {
                let mismatch = Mismatch::new(case, outputs, place, tester.target.rules);
                (true, format!("wrong-result: {}{}", verdicts(&judgement.tally), indented(&mismatch.to_string())))
            }
        },
        Outcome::Failed(fault) => (true, format!("{}{}", fault.kind, indented(&fault.log))),
        Outcome::Unsupported(cause) => (false, format!("not run: {cause}")),
        Outcome::Unsimulated(what) => (false, format!("not run: beyond the simulator: {what}")),
        Outcome::Skipped => (false, "not run".to_owned()),
    }
}
