//! What reduction and grouping make of the planted faults, one at a time and ten at once.
//!
//! `cargo bench -p ulpfuzz-planted --bench triage -- [--ten] [WORD]`. `--ten` leaves out the single faults. A word keeps
//! only the faults that have it in their title, and leaves out the ten.

use std::{
    path::Path,
    slice,
    time::{Duration, Instant},
};

use ulpfuzz::{Baseline, Event, FindingStatus, Summary};
use ulpfuzz_planted::{Fault, Lab, Plan, TEN};

/// A fault's campaign ends after this many hits, or else after this many kernels.
const HITS: u64 = 100;
const KERNELS: u64 = 30_000;

/// The time that it takes to reduce and write up the case with this number.
fn reduction_time(lab: &Lab, fault: &'static Fault, number: u64) -> Duration {
    lab.triage(&[fault], |triage, cases| {
        let mut case = cases.range(number..number + 1).remove(0);
        cases.draw_lowerings(number, &mut case.kernel, &mut triage.tester().engine);
        let (outcomes, started) = (triage.tester().test(slice::from_ref(&case)).unwrap(), Instant::now());
        assert!(!triage.examine(&[case], &outcomes, |_| true).is_empty());
        started.elapsed()
    })
}

fn singly(lab: &Lab, faults: &[&'static Fault]) {
    let (mut lengths, mut times, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    for &fault in faults {
        let (plan, out) = (Plan { kernels: Some(KERNELS), jobs: 1, ..Plan::default() }, tempfile::tempdir().unwrap());
        let hits = |summary: &Summary| summary.findings.iter().map(|finding| finding.hits).sum::<u64>();
        let summary = lab.campaign(
            &[fault],
            &plan,
            out.path(),
            |event| matches!(event, Event::Tick(summary) if hits(summary) >= HITS),
        );
        println!("{}", fault.name);
        for finding in &summary.findings {
            println!("  {:4} {} ({})", finding.hits, finding.title, finding.ops.join(", "));
            lengths.push(finding.ops.len());
            times.extend(finding.first_case.map(|number| reduction_time(lab, fault, number)));
        }
        counts.push(summary.findings.len());
    }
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
    for (seed, seconds) in [(2, 5), (3, 10), (4, 20)] {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let clean = lab.campaign(&[], &plan(seed, seconds, &Baseline::default()), folders[0].path(), |_| false);
        let known = lab.campaign(&faults, &plan(seed, seconds, &baseline), folders[1].path(), |_| false);
        let [clean_rate, rate] = [&clean, &known].map(|summary| summary.targets[0].kernels as f64 / summary.seconds);
        let (new, kilobytes) = (known.count(FindingStatus::New), bytes_in(folders[1].path()) / 1_000);
        println!(
            "Known, for {seconds} s: {rate:.0} kernels a second, {:.0}% of clean; {new} new; {kilobytes} kB",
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
