//! `ulpfuzz run`.

use std::{
    hash::{BuildHasher, RandomState},
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use clap::{Args, builder::RangedU64ValueParser};
use generator::{Filter, OpPattern};
use itertools::Itertools;
use kernels::Type;
use reference::Tally;
use ulpfuzz::{Campaign, Cases, Error, Event, Limits, OutDir, Settings, Status, Summary};

use crate::{
    console::{LiveLine, judged_share, note, print, verdicts},
    targeting::{Targeting, duration},
};

const DEFAULT_TIME: Duration = Duration::from_secs(30);
pub const MAX_INPUTS: u64 = 1 << 20;

pub fn count(range: std::ops::RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

/// The jobs that were asked for, or else one for each core.
pub fn job_count(asked: Option<usize>) -> usize {
    asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// A flag that Ctrl-C and SIGTERM set from now on, in place of ending the process.
pub fn interruption() -> Result<&'static AtomicBool, Error> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let handled = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    handled.map(|()| &INTERRUPTED).map_err(|cause| Error::Internal(cause.to_string()))
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    targeting: Targeting,
    /// How long to run, such as 30s or 2h [default: 30s, unless --kernels is given]
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// How many kernels to try
    #[arg(long, value_name = "N")]
    kernels: Option<u64>,
    /// The seed [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The operations to draw, such as add,cmp,div.approx [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ops: Vec<OpPattern>,
    /// The types to draw, such as f32,f16x2,i32 [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |text: &str| text.trim().parse::<Type>())]
    types: Vec<Type>,
    /// The instructions in each kernel [default: 1 to 100]
    #[arg(long, value_name = "N", value_parser = count(1..=1_000))]
    length: Option<usize>,
    /// The inputs of each kernel
    #[arg(long, value_name = "N", default_value_t = Settings::default().inputs, value_parser = count(1..=MAX_INPUTS))]
    inputs: usize,
    /// The worker processes for each target [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count(1..=1_024))]
    jobs: Option<usize>,
    /// The kernels in each module [default: what suits the compiler]
    #[arg(long, value_name = "N", value_parser = count(1..=4_096))]
    batch: Option<usize>,
    /// The folder for summary.json and the findings
    #[arg(long, value_name = "DIR", default_value = "ulpfuzz.out")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let Arguments { targeting, time, kernels, seed, ops, types, length, inputs, jobs, batch, out } = arguments;
    let targets: Vec<_> = targeting
        .specs()?
        .into_iter()
        .map(|spec| Ok(targeting.open(spec, targeting.denied())?.0))
        .try_collect::<_, _, Error>()?;
    // Small enough to type, and for any reader of JSON to hold.
    let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let cases = Cases::new(Settings { seed, filter: Filter { ops, types }, length, inputs }, &targets)?;
    let mut out_dir = OutDir::open(&out)?;
    let interrupted = interruption()?;
    note(format_args!("seed {seed}\n{}", targets.iter().format("\n")));
    cases
        .idle_ops()
        .for_each(|op| note(format_args!("note: `{op}` is not tested: no target supports it at these types")));

    let jobs = job_count(jobs);
    let limits = Limits { time: time.or(kernels.is_none().then_some(DEFAULT_TIME)), kernels, jobs, batch };
    let campaign =
        Campaign { targets: &targets, cases: &cases, limits, open: &|target| targeting.reopen(target), interrupted };
    let mut line = LiveLine::new();
    let summary = campaign.run(&mut out_dir, &mut |event| match event {
        Event::Tick(summary) => line.show(progress(summary)),
        Event::Found(record, folder) => {
            line.clear();
            // If the output is broken, the closing lines will say so.
            _ = print(format_args!("{}: {}\n  {}\n", record.kind, record.title, folder.display()));
        }
    });
    line.clear();
    let summary = summary?;
    for target in &summary.targets {
        let others = [
            (target.failed, "failed"),
            (target.unsupported, "unsupported"),
            (target.unsimulated, "beyond the simulator"),
        ];
        let others: String =
            others.iter().filter(|other| other.0 > 0).map(|(count, what)| format!(", {count} {what}")).collect();
        print(format_args!(
            "{}: {} kernels{others}; {}: {}\n",
            target.target,
            target.kernels,
            judged_share(&target.tally),
            verdicts(&target.tally)
        ))?;
    }
    let ending = if summary.complete { "" } else { ", interrupted" };
    print(format_args!(
        "{} in {:.1} s with seed {seed}{ending}; see {}\n",
        findings(&summary),
        summary.seconds,
        out.join("summary.json").display()
    ))?;
    Ok(summary.status())
}

fn findings(summary: &Summary) -> String {
    format!("{} finding{}", summary.findings.len(), if summary.findings.len() == 1 { "" } else { "s" })
}

fn progress(summary: &Summary) -> String {
    let (mut tally, mut kernels) = (Tally::default(), 0);
    for target in &summary.targets {
        tally += target.tally;
        kernels += target.kernels;
    }
    let (seconds, rate) = (summary.seconds, kernels as f64 / summary.seconds);
    format!("{seconds:.0} s: {kernels} kernels, {rate:.0} a second, {}, {}", judged_share(&tally), findings(summary))
}
