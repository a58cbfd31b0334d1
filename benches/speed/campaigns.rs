//! `ulpfuzz run`: on each target, and beside what it should keep up with.

use std::time::Duration;

use ulpfuzz::{Family, Summary, TargetSpec};

use crate::{
    Bench, LLC_ON_SIMULATOR, Result, SIMULATOR, TARGETS, bare,
    command::OUT,
    cost::Cost,
    inputs::Load,
    report::{Goal, code, number, percent, row, table, time, times},
};

/// The share of a perfect speed-up that more jobs should give.
const SCALING: f64 = 0.9;

/// A campaign that has ended.
struct Timed {
    /// Of the whole command, for each kernel that was judged.
    each: Cost,
    /// The cases that it tried, judged or not.
    cases: u64,
    findings: usize,
    /// The share of lanes that the fast path left open.
    exact_judge: f64,
}

impl Timed {
    fn rate(&self) -> String {
        number(1.0 / self.each.clock)
    }
}

impl Bench {
    /// The command line of a campaign, but for its limits.
    pub fn campaign_line(&self, spec: &TargetSpec, load: Load) -> String {
        format!("run --target {spec} --seed {} --out {OUT} {}", self.seed, load.options())
    }

    /// How long to run a campaign. LLVM has many bugs, and the first seconds go on writing them up.
    pub fn campaign_time(&self, spec: &TargetSpec, load: Load) -> Duration {
        self.options.time * if spec.has_llc() && load != Load::Arithmetic { 6 } else { 2 }
    }

    fn campaign(&self, spec: &TargetSpec, load: Load, limits: &str) -> Result<Timed> {
        let cost = self.ulpfuzz(&format!("{} {limits}", self.campaign_line(spec, load)))?.cost;
        let Summary { targets, findings, .. } = Summary::read(&self.path(OUT))?;
        let cases = targets[0].done.iter().map(|range| range.end - range.start).sum();
        let exact_judge = targets[0].counts.exact_judge_lanes as f64 / targets[0].counts.lanes as f64;
        Ok(Timed { each: cost.each(targets[0].kernels), cases, findings: findings.len(), exact_judge })
    }
}

fn until(time: Duration) -> String {
    format!("--time {}ms", time.as_millis())
}

pub fn each_target(bench: &Bench) -> Result {
    let figures = ["16 kernels", "Standard load, kernels a second", "Findings", "Default load", "Findings"];
    table("`run`, on every core", &["Target", "Device"], &figures);
    for spec in bench.targets(&TARGETS)? {
        let short = bench.median(&(bench.campaign_line(&spec, Load::Standard) + " --kernels 16"))?;
        let [standard, default] = Load::USUAL.map(|load| bench.campaign(&spec, load, &until(bench.options.time)));
        let (standard, default, device) = (standard?, default?, bare::target(&spec)?.device);
        let device = format!("{} ({})", device.name, device.driver);
        let (short, rates) = (time(short.clock), [standard.rate(), default.rate()]);
        row(&[&code(&spec), &device, &short, &rates[0], &standard.findings, &rates[1], &default.findings]);
    }
    Ok(())
}

pub fn beside_the_compiler(bench: &Bench) -> Result {
    let jobs = format!("{} jobs", bench.options.jobs);
    let figures = ["Findings", "One job", "Cores busy", "Its modules alone", "First tries alone", "`--batch 1`", &jobs];
    table("Kernels a second", &["Target", "Load"], &figures);
    for spec in bench.targets(&["vulkan", LLC_ON_SIMULATOR, SIMULATOR])? {
        compare(bench, &spec, Load::Standard)?;
        if spec.has_llc() {
            compare(bench, &spec, Load::Arithmetic)?;
        }
    }
    Ok(())
}

fn compare(bench: &Bench, spec: &TargetSpec, load: Load) -> Result {
    let (jobs, limit) = (bench.options.jobs, until(bench.campaign_time(spec, load)));
    let one = bench.campaign(spec, load, &format!("--jobs 1 --kernels {} {limit}", bare::MOST_KEPT))?;
    let alone = bare::compile_and_run(&bare::target(spec)?, load.settings(bench.seed)?, one.cases)?;
    let single = bench.campaign(spec, load, &format!("--jobs 1 --batch 1 {}", until(bench.options.time)))?;
    let many = bench.campaign(spec, load, &format!("--jobs {jobs} {limit}"))?;
    let (cores, bare) = (number(one.each.cores()), [alone.all, alone.first_tries].map(|cost| number(1.0 / cost.clock)));
    row(&[&code(spec), &load, &one.findings, &one.rate(), &cores, &bare[0], &bare[1], &single.rate(), &many.rate()]);

    let note = |what: &str, figure, goal, unit| {
        bench.goals.note(format!("`{spec}`, {load} load: {what}"), figure, goal, unit);
    };
    // The engine on the simulator has no compiler to wait for.
    if spec.has_llc() || !spec.family.is_simulator() {
        for (what, cost) in [("its modules", alone.all), ("its first tries", alone.first_tries)] {
            note(&format!("against {what} alone"), cost.clock / one.each.clock, Goal::AtLeast(0.8), percent);
        }
    }
    if spec.family == Family::Vulkan {
        note("against `--batch 1`", single.each.clock / one.each.clock, Goal::AtLeast(4.0), times);
        note("lanes left to the exact judge", one.exact_judge, Goal::AtMost(0.01), percent);
    }
    let goal = Goal::AtLeast(SCALING * jobs as f64);
    note(&format!("{jobs} jobs against one"), one.each.clock / many.each.clock, goal, times);
    Ok(())
}

pub fn beside_starting_llc(bench: &Bench) -> Result {
    table("Processor time for a kernel", &["Target", "Load"], &["In a campaign", "Starting `llc` for it"]);
    for spec in bench.targets(&[LLC_ON_SIMULATOR])?.iter().filter(|spec| spec.has_llc()) {
        for load in Load::USUAL {
            let ours = bench.campaign(spec, load, &until(bench.campaign_time(spec, load)))?;
            let theirs = bare::start_llc(&bare::target(spec)?, load.settings(bench.seed)?, ours.cases)?;
            row(&[&code(spec), &load, &time(ours.each.processor), &time(theirs.processor)]);
            let measure = format!("`{spec}`, {load} load: against starting `llc` for each kernel");
            bench.goals.note(measure, theirs.processor / ours.each.processor, Goal::AtLeast(10.0), times);
        }
    }
    Ok(())
}
