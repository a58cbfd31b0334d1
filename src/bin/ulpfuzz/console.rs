//! Results on standard output, and progress on standard error.

use std::{
    fmt::Display,
    io::{self, ErrorKind, IsTerminal, Write},
    path::Path,
    time::{Duration, Instant},
};

use itertools::Itertools;
use ulpfuzz::{Counts, Error, FindingStatus, FindingSummary, Results, Summary, report::share};

/// Prints results. A reader that has left, such as `head`, is no error: the exit status must still be the job's.
pub fn print(text: impl Display) -> Result<(), Error> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::at(Path::new("standard output"))(cause)),
        _ => Ok(()),
    }
}

/// Prints a line on standard error, if that can be done.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// The share of results that were judged.
pub fn judged_share(Counts { results, .. }: &Counts) -> String {
    format!("{} judged", share(results.judged(), results.judged() + results.unjudged))
}

/// The count of each verdict, and of each freedom.
pub fn verdicts(counts: impl Into<Counts>) -> String {
    let Counts { results: Results { exact, allowed, unjudged, wrong }, allowed_by, .. } = counts.into();
    let freedoms = allowed_by.iter().map(|(freedom, count)| format!("{freedom} {count}")).join(", ");
    let freedoms = if freedoms.is_empty() { freedoms } else { format!(" ({freedoms})") };
    format!("{exact} exact, {allowed} allowed{freedoms}, {unjudged} unjudged, {wrong} wrong")
}

/// How many findings there are of each status.
pub fn findings(summary: &Summary) -> String {
    let new = summary.count(FindingStatus::New);
    let others = [FindingStatus::Known, FindingStatus::Fixed].map(|status| (summary.count(status), status));
    let others =
        others.iter().filter(|other| other.0 > 0).map(|(count, status)| format!(", {count} {status}")).join("");
    format!("{new} new finding{}{others}", if new == 1 { "" } else { "s" })
}

/// Prints the line of a finding, and under it the folder that it has.
pub fn print_finding(finding: &FindingSummary, folder: Option<&Path>) -> Result<(), Error> {
    let place = folder.map_or_else(|| finding.id.clone(), |folder| folder.display().to_string());
    print(format_args!("{} {}: {}\n  {place}\n", finding.status, finding.kind, finding.title))
}

/// Prints how a campaign ended.
pub fn print_summary(summary: &Summary, out: &Path) -> Result<(), Error> {
    let fixed = summary.findings.iter().filter(|finding| finding.status == FindingStatus::Fixed);
    fixed.into_iter().try_for_each(|finding| print_finding(finding, None))?;
    for target in &summary.targets {
        let others = target.asides().map(|(count, what)| format!(", {count} {what}")).join("");
        let (share, verdicts) = (judged_share(&target.counts), verdicts(target.counts.clone()));
        print(format_args!("{}: {} kernels{others}; {share}: {verdicts}\n", target.target, target.kernels))?;
        target.gaps.iter().try_for_each(|what| print(format_args!("  ulpfuzz's gap: {what}\n")))?;
    }
    let (Summary { seconds, seed, .. }, ending) = (summary, if summary.complete { "" } else { ", incomplete" });
    print(format_args!(
        "{} in {seconds:.1} s with seed {seed}{ending}; see {}\n",
        findings(summary),
        out.join("summary.json").display()
    ))
}

/// One line that is rewritten in place on a terminal, and printed now and then elsewhere.
pub struct LiveLine {
    is_terminal: bool,
    last_printed: Instant,
}

impl LiveLine {
    const LOG_INTERVAL: Duration = Duration::from_secs(5);

    pub fn new() -> Self {
        Self { is_terminal: io::stderr().is_terminal(), last_printed: Instant::now() }
    }

    pub fn show(&mut self, text: impl Display) {
        if self.is_terminal {
            // Wrapping is off meanwhile, since a line that wrapped could not be taken back.
            _ = write!(io::stderr(), "\r\x1b[?7l{text}\x1b[K\x1b[?7h");
        } else if self.last_printed.elapsed() >= Self::LOG_INTERVAL {
            self.last_printed = Instant::now();
            note(text);
        }
    }

    pub fn clear(&self) {
        if self.is_terminal {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
