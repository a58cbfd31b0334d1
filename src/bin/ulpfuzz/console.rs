//! Results on standard output, and progress on standard error.

use std::{
    fmt::Display,
    io::{self, ErrorKind, IsTerminal, Write},
    path::Path,
    time::{Duration, Instant},
};

use itertools::Itertools;
use reference::Tally;
use ulpfuzz::Error;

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
pub fn judged_share(tally: &Tally) -> String {
    format!("{:.1}% judged", 100.0 * tally.judged() as f64 / tally.total().max(1) as f64)
}

/// The count of each verdict, and of each freedom.
pub fn verdicts(tally: &Tally) -> String {
    let freedoms = tally.allowed_by().map(|(freedom, count)| format!("{freedom} {count}")).join(", ");
    let freedoms = if freedoms.is_empty() { freedoms } else { format!(" ({freedoms})") };
    format!(
        "{} exact, {} allowed{freedoms}, {} unjudged, {} wrong",
        tally.exact,
        tally.allowed(),
        tally.unjudged,
        tally.wrong
    )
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
