//! `ulpfuzz reduce`.

use std::{
    cell::RefCell,
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    slice,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use arbitrary::Unstructured;
use clap::Args;
use itertools::Itertools;
use ulpfuzz::{
    Case, Cases, Error, Hit, OutDir, Settings, Status, Target, Tester, Triage, fuzzed_case, fuzzed_denial, fuzzed_spec,
    reduce_while,
};

use crate::{
    batch::{HardInputs, batches},
    console::{note, print},
    interruption::interruption,
    options::DEFAULT_OUT,
    plan::plan,
    sources::{Source, holds_kernels},
    targeting::Targeting,
};

/// A kernel that no test should find interesting.
const EMPTY: &str = "kernel empty(x: f32) {\n  return x\n}\nrun 1.0\n";
/// libFuzzer's inputs are a few thousand bytes.
const MAX_ARTIFACT_MIB: u64 = 16;

#[derive(Args)]
pub struct Arguments {
    /// A .ulp or .ll file, a finding's folder, or any other file as an artifact of the `differential` fuzz target
    path: PathBuf,
    #[command(flatten)]
    targeting: Targeting,
    #[command(flatten)]
    hard: HardInputs,
    /// A program that is given the path of a .ulp file, and exits 0 if it is still interesting. No target is opened
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
    /// The folder for what is left
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

pub fn reduce(arguments: &Arguments) -> Result<Status, Error> {
    let Arguments { path, targeting, hard, test, out } = arguments;
    let interrupted = interruption()?;
    let source = (path.is_dir() || holds_kernels(path)).then(|| Source::read(path, "original.ulp")).transpose()?;
    if let Some(source) = &source {
        source.excuses().for_each(note);
        if source.cases.is_empty() {
            return Err(Error::Usage(format!("{} has no function that can be run", path.display())));
        }
    }
    let mut found = 0;
    match (source, test) {
        (source, Some(script)) => {
            let cases =
                source.map_or_else(|| Ok::<_, Error>(vec![artifact(path, targeting)?.1]), |source| Ok(source.cases))?;
            return by_script(cases, script, &OutDir::open(out)?, interrupted);
        }
        (Some(source), None) => {
            for ((spec, denied), _) in plan(slice::from_ref(&source), targeting)? {
                let target = targeting.open(spec, denied)?.0;
                let batches = batches(&[&source], &target, hard).into_iter().map(|batch| batch.cases(hard));
                found += on_target(arguments, &target, batches, interrupted)?;
            }
        }
        (None, None) => {
            let (target, case) = artifact(path, targeting)?;
            found += on_target(arguments, &target, [vec![case]], interrupted)?;
        }
    }
    if found == 0 {
        let reading = if path.is_dir() || holds_kernels(path) { "" } else { ", read as a libFuzzer artifact," };
        return Err(Error::Usage(format!("{}{reading} does not fail: check --target and --deny", path.display())));
    }
    Ok(Status::Clean)
}

/// Writes and prints a finding for each bug that the kernels meet, and returns how many there are.
fn on_target(
    arguments: &Arguments,
    target: &Target,
    batches: impl IntoIterator<Item = Vec<Case>>,
    interrupted: &AtomicBool,
) -> Result<usize, Error> {
    note(target);
    let (open, written) = (|target: &Target| arguments.targeting.reopen(target), RefCell::new(HashSet::new()));
    let (mut triage, mut out) =
        (Triage::new(Tester::new(target, open(target)?), interrupted).opening(&open), OutDir::open(&arguments.out)?);
    for cases in batches {
        let outcomes = triage.tester().test(&cases)?;
        let is_wanted = |hit: &Hit| written.borrow_mut().insert(hit.signature.id.clone());
        for finding in triage.examine(&cases, &outcomes, is_wanted).iter().filter_map(|hit| hit.finding.as_ref()) {
            note(format_args!(
                "{}\n  {}",
                finding.record.title,
                arguments.out.join(out.write_finding(finding, true)?).display()
            ));
            print(finding.reduced())?;
        }
        triage.take_error()?;
        if interrupted.load(Relaxed) {
            note("interrupted: this is the best so far");
            break;
        }
    }
    Ok(written.into_inner().len())
}

/// The case that an artifact stands for. That depends on the target, which is by default the fuzz target's own.
fn artifact(path: &Path, targeting: &Targeting) -> Result<(Target, Case), Error> {
    let spec = if targeting.specs.is_empty() { fuzzed_spec()? } else { targeting.specs()?.swap_remove(0) };
    let denied = targeting.denied() | fuzzed_denial()?;
    if fs::metadata(path).map_err(Error::at(path))?.len() > MAX_ARTIFACT_MIB << 20 {
        return Err(Error::Usage(format!("{}: an artifact has at most {MAX_ARTIFACT_MIB} MiB", path.display())));
    }
    let bytes = fs::read(path).map_err(Error::at(path))?;
    let target = targeting.open(spec, denied)?.0;
    let cases = Cases::new(Settings::default(), slice::from_ref(&target))?;
    let case =
        fuzzed_case(&mut Unstructured::new(&bytes), &cases.menus()[0], &mut lowering::Engine::new(target.profile));
    Ok((target, case.map_err(|cause| Error::Usage(format!("{}: {cause}", path.display())))?))
}

fn by_script(cases: Vec<Case>, script: &Path, out: &OutDir, interrupted: &AtomicBool) -> Result<Status, Error> {
    // A name with no slash would be looked for on the PATH alone.
    let program = script.canonicalize().unwrap_or_else(|_| script.to_owned());
    let scratch = tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?;
    let file = scratch.path().join("candidate.ulp");
    let accepts = |text: &str| {
        fs::write(&file, text).map_err(Error::at(&file))?;
        let status =
            Command::new(&program).arg(&file).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        Ok::<_, Error>(status.map_err(Error::at(script))?.success())
    };
    let original = cases.iter().join("\n");
    let refuse = |cause| {
        Err(Error::Usage(format!(
            "{} {cause}; it is given a .ulp file's path, and exits 0 if that is interesting",
            script.display()
        )))
    };
    if !accepts(&original)? {
        return refuse("does not accept the kernel as it is");
    }
    if accepts(EMPTY)? {
        return refuse("accepts even an empty kernel");
    }

    let name =
        format!("reduction-{}", &blake3::hash(format!("{}\n{original}", program.display()).as_bytes()).to_hex()[..8]);
    out.write(name.as_ref(), &[("original.ulp", original.clone()), ("reduced.ulp", original)])?;
    let best = reduce_while(cases, |text| {
        let verdict = (!interrupted.load(Relaxed)).then(|| accepts(text)).transpose()?;
        if verdict == Some(true) {
            out.write(name.as_ref(), &[("reduced.ulp", text.to_owned())])?;
        }
        Ok(verdict)
    })?;
    let ending = if interrupted.load(Relaxed) { "interrupted: the best so far is in " } else { "" };
    note(format_args!("{ending}{}", out.path().join(name).join("reduced.ulp").display()));
    print(best).map(|()| Status::Clean)
}
