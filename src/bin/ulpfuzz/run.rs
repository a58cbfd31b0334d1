//! `ulpfuzz run`.

use std::{
    hash::{BuildHasher, RandomState},
    path::PathBuf,
    time::Duration,
};

use clap::Args;
use generator::{Filter, OpPattern};
use itertools::Itertools;
use kernels::Type;
use ulpfuzz::{Campaign, Cases, Counts, Error, Event, Limits, OutDir, Settings, Shard, Status, Summary};

use crate::{
    console::{LiveLine, findings, judged_share, note, print_finding, print_summary},
    fleet::Fleet,
    interruption::interruption,
    novelty::Novelty,
    options::{DEFAULT_OUT, JOBS, MAX_INPUTS, count, duration, job_count},
    targeting::Targeting,
};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    targeting: Targeting,
    #[command(flatten)]
    novelty: Novelty,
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
    /// The worker processes for each target [default: one for each core, or for each GPU if they are more]
    #[arg(long, value_name = "N", value_parser = count(JOBS))]
    jobs: Option<usize>,
    /// The kernels in each module [default: as many as prove fastest]
    #[arg(long, value_name = "N", value_parser = count(1..=Limits::LARGEST_BATCH as u64))]
    batch: Option<usize>,
    /// Try only part K of N, counted from 0. `merge` joins the parts
    #[arg(long, value_name = "K/N", requires = "seed")]
    shard: Option<Shard>,
    /// Go on with the campaign in --out, if there is one. Its seed and limits are the defaults
    #[arg(long)]
    resume: bool,
    /// The folder for the reports and the findings
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let (out, seed, shard) = (arguments.out.clone(), arguments.seed.unwrap_or(0), arguments.shard);
    // An earlier run's reports must not pass for this one's, and `merge` must learn what became of a shard.
    let owes_reports = if out.join("summary.json").exists() { !arguments.resume } else { shard.is_some() };
    run_campaign(arguments).inspect_err(|error| {
        if error.status() == Status::Missing && owes_reports {
            // The missing device is the error to tell of.
            _ = OutDir::write_failure(&out, &Summary::unstarted(seed, shard, error));
        }
    })
}

fn run_campaign(arguments: Arguments) -> Result<Status, Error> {
    let Arguments {
        targeting,
        novelty,
        time,
        kernels,
        seed,
        ops,
        types,
        length,
        inputs,
        jobs,
        batch,
        shard,
        resume,
        out,
    } = arguments;
    let (interrupted, baseline) = (interruption()?, novelty.baseline()?);
    let open = |spec| Ok::<_, Error>(targeting.open(spec, targeting.denied())?.0);
    let targets: Vec<_> = targeting.specs()?.into_iter().map(open).try_collect()?;
    let against = novelty.against(&targeting).map(open).transpose()?;
    baseline.check_devices(&targets)?;

    let stored = || (resume && out.join("summary.json").exists()).then(|| Summary::read(&out)).transpose();
    let earlier = || stored().map(|summary| summary.filter(Summary::has_started));
    // Small enough to type, and for any reader of JSON to hold.
    let seed = seed.or(earlier()?.map(|earlier| earlier.seed)).unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let cases = Cases::new(Settings { seed, filter: Filter { ops, types }, length, inputs }, &targets)?;
    let (mut out_dir, earlier) = (OutDir::open(&out)?, earlier()?);
    let (time, kernels) = match (time, kernels, &earlier) {
        (None, None, Some(Summary { settings, .. })) => {
            (settings.time.and_then(|time| Duration::try_from_secs_f64(time).ok()), settings.kernels)
        }
        (None, None, None) => (Some(DEFAULT_TIME), None),
        _ => (time, kernels),
    };
    note(format_args!("seed {seed}\n{}", targets.iter().format("\n")));
    against.iter().for_each(|old| note(format_args!("against {old}")));
    cases
        .idle_ops()
        .for_each(|op| note(format_args!("note: `{op}` is not tested: no target supports it at these types")));

    let fleet = Fleet::new(&targeting, targets.iter().chain(&against))?;
    let limits =
        Limits { time, kernels, shard, jobs: jobs.unwrap_or_else(|| job_count(None).max(fleet.most_devices())), batch };
    let open = |target: &_, job| fleet.open(target, job);
    let campaign = Campaign {
        targets: &targets,
        against: against.as_ref(),
        cases: &cases,
        baseline: &baseline,
        limits,
        open: &open,
        interrupted,
    };
    let mut line = LiveLine::new();
    let mut show = |event: Event| match event {
        Event::Tick(summary) => line.show(progress(summary)),
        Event::Found(finding, folder) => {
            line.clear();
            // If the output is broken, the closing lines will say so.
            _ = print_finding(finding, Some(folder));
        }
    };
    let summary = match earlier {
        Some(earlier) => campaign.resume(earlier, &mut out_dir, &mut show),
        None => campaign.run(&mut out_dir, &mut show),
    };
    line.clear();
    let summary = summary?;
    print_summary(&summary, &out).map(|()| summary.status())
}

fn progress(summary: &Summary) -> String {
    let (mut counts, mut kernels) = (Counts::default(), 0);
    for target in &summary.targets {
        counts += &target.counts;
        kernels += target.kernels;
    }
    let (seconds, rate) = (summary.seconds, kernels as f64 / summary.seconds);
    format!("{seconds:.0} s: {kernels} kernels, {rate:.0} a second, {}, {}", judged_share(&counts), findings(summary))
}
