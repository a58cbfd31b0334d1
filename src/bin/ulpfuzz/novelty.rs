//! The options that say which failures are old news.

use std::path::PathBuf;

use clap::Args;
use ulpfuzz::{Baseline, Error, TargetSpec};

use crate::targeting::Targeting;

#[derive(Args)]
pub struct Novelty {
    /// The findings that are known: a baseline.toml from an earlier run
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// The old compiler, as a target. A failure counts only if its kernel and input pass there
    #[arg(long, value_name = "TARGET")]
    against: Option<TargetSpec>,
}

impl Novelty {
    pub fn baseline(&self) -> Result<Baseline, Error> {
        self.baseline.as_deref().map_or_else(|| Ok(Baseline::default()), Baseline::read)
    }

    /// The old target, which gets the same flags as the new.
    pub fn against(&self, targeting: &Targeting) -> Option<TargetSpec> {
        self.against.clone().map(|spec| targeting.passed.to(spec))
    }
}
