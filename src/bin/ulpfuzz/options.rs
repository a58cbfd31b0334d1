//! The limits, defaults and parsers of options that several commands have.

use std::{ops::RangeInclusive, time::Duration};

use clap::builder::RangedU64ValueParser;

pub const DEFAULT_OUT: &str = "ulpfuzz.out";
pub const MAX_INPUTS: u64 = 1 << 20;
pub const JOBS: RangeInclusive<u64> = 1..=1_024;

pub fn count(range: RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

/// The jobs that were asked for, or else one for each core.
pub fn job_count(asked: Option<usize>) -> usize {
    asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// A positive time such as `30s` or `1h 30m`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let time =
        humantime::parse_duration(&if text.parse::<f64>().is_ok() { format!("{text}s") } else { text.to_owned() });
    time.map_err(|cause| cause.to_string())
        .and_then(|time| if time.is_zero() { Err("it must be above zero".to_owned()) } else { Ok(time) })
}
