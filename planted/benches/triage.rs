//! What reduction and grouping make of the planted faults, one at a time and ten at once.
//!
//! `cargo bench -p ulpfuzz-planted --bench triage -- [--ten] [WORD]`. `--ten` leaves out the single faults. A word keeps
//! only the faults that have it in their title, and leaves out the ten.

use std::{
    collections::BTreeMap,
    path::Path,
    slice,
    time::{Duration, Instant},
};

use cpu_time::ProcessTime;
use ulpfuzz::{Baseline, FindingStatus, Summary};
use ulpfuzz_planted::{Fault, Inputs, Lab, Plan, TEN};

/// A fault is looked at in this many failing kernels, among this many in all.
const FAILURES: usize = 60;
const KERNELS: u64 = 25_000;

fn singly(lab: &Lab, faults: &[&'static Fault]) {
    let (mut findings, mut failures, mut times) =
        (vec![BTreeMap::new(); faults.len()], vec![0; faults.len()], Vec::new());
    lab.failures(faults, Inputs::Hard, 0, KERNELS, |at, _, case| {
        lab.triage(&[faults[at]], |triage| {
            let (outcomes, started) = (triage.tester().test(slice::from_ref(case)).unwrap(), Instant::now());
            let hits = triage
                .examine(slice::from_ref(case), &outcomes, |hit| !findings[at].contains_key(&hit.signature.title));
            for hit in hits {
                times.extend(hit.finding.map(|_| started.elapsed()));
                findings[at].entry(hit.signature.title).or_insert((0, hit.ops.len(), hit.variant)).0 += 1;
            }
        });
        failures[at] += 1;
        failures[at] == FAILURES
    });
    for (fault, findings) in faults.iter().zip(&findings) {
        println!("{}", fault.name);
        findings.iter().for_each(|(title, (hits, _, variant))| println!("  {hits:3} {title}: {variant}"));
    }
    let counts: Vec<_> = findings.iter().map(BTreeMap::len).collect();
    let lengths: Vec<_> = findings.iter().flat_map(BTreeMap::values).map(|finding| finding.1).collect();
    times.sort();
    let faults_with = |count| counts.iter().filter(|&&findings| findings.min(3) == count).count();
    println!("Faults with no, one, two and more findings: {:?}", [0, 1, 2, 3].map(faults_with));
    println!(
        "Findings of at most 3 operations: {} of {}",
        lengths.iter().filter(|&&length| length <= 3).count(),
        lengths.len()
    );
    println!(
        "Reduction, with its write-up: median {:.1?}, worst {:.1?}",
        times[times.len() / 2],
        times[times.len() - 1]
    );
}

fn bytes_in(folder: &Path) -> u64 {
    let size = |path: &Path| if path.is_dir() { bytes_in(path) } else { path.metadata().unwrap().len() };
    folder.read_dir().unwrap().map(|entry| size(&entry.unwrap().path())).sum()
}

/// A campaign's kernels for each second of this process's processor time, which other load changes little.
fn rate_of(campaign: impl FnOnce() -> Summary) -> (f64, Summary) {
    let (started, summary) = (ProcessTime::now(), campaign());
    (summary.targets[0].kernels as f64 / started.elapsed().as_secs_f64(), summary)
}

fn ten_at_once(lab: &Lab) {
    let (faults, out) = (TEN.map(Fault::named), tempfile::tempdir().unwrap());
    let plan = |seed, seconds, baseline: &Baseline| Plan {
        seed,
        time: Some(Duration::from_secs(seconds)),
        jobs: 2,
        baseline: baseline.clone(),
        ..Plan::default()
    };
    println!("Ten at once, for two minutes:");
    for finding in lab.campaign(&faults, &plan(1, 120, &Baseline::default()), out.path(), |_| false).findings {
        println!("  {:6} {:5.1} s  {}", finding.hits, finding.first_seen_seconds, finding.title);
    }
    let baseline = Baseline::read(&out.path().join("baseline.toml")).unwrap();
    for (seed, seconds) in [(2, 10), (3, 30)] {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (clean_rate, _) =
            rate_of(|| lab.campaign(&[], &plan(seed, seconds, &Baseline::default()), folders[0].path(), |_| false));
        let (rate, known) =
            rate_of(|| lab.campaign(&faults, &plan(seed, seconds, &baseline), folders[1].path(), |_| false));
        let (new, kilobytes) = (known.count(FindingStatus::New), bytes_in(folders[1].path()) / 1_000);
        println!(
            "Known, for {seconds} s: {rate:.0} kernels a processor second, {:.0}% of clean; {new} new; {kilobytes} kB",
            100.0 * rate / clean_rate
        );
    }
}

fn main() {
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let is_wanted = |fault: &&Fault| words.iter().all(|word| fault.kind.contains(word) || fault.name.contains(word));
    let (lab, faults) = (Lab::default(), Fault::all().iter().filter(is_wanted).collect::<Vec<_>>());
    if !flags.iter().any(|flag| flag == "--ten") {
        singly(&lab, &faults);
    }
    if words.is_empty() {
        ten_at_once(&lab);
    }
}
