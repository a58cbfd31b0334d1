//! `summary.json`. `docs/output.md` describes each field. It holds all that `--resume` and `merge` need.
#![expect(missing_docs, reason = "the file format is documented once")]

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Shard, TargetSummary};
use crate::{
    Error, Kind, Scope, Status, Variant,
    finding::{FORMAT, read_stored},
};

/// What a campaign has done so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub ulpfuzz: String,
    pub seed: u64,
    pub seconds: f64,
    pub complete: bool,
    pub error: Option<String>,
    pub settings: SettingsSummary,
    pub shard: Option<Shard>,
    pub targets: Vec<TargetSummary>,
    pub findings: Vec<FindingSummary>,
}

/// The options that decide what a campaign tries, and what it makes of a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SettingsSummary {
    pub ops: Vec<String>,
    pub types: Vec<String>,
    pub length: Option<usize>,
    pub inputs: usize,
    pub deny: Vec<String>,
    pub against: Option<String>,
    pub baseline: Option<String>,
    pub kernels: Option<u64>,
    pub time: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FindingStatus {
    #[default]
    New,
    Known,
    Fixed,
}

/// One finding on one target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FindingSummary {
    pub id: String,
    pub title: String,
    pub target: String,
    pub kind: Kind,
    pub status: FindingStatus,
    pub ops: Vec<String>,
    pub hits: u64,
    pub first_case: Option<u64>,
    pub first_seen_seconds: f64,
    pub example_case: Option<u64>,
    pub folder: Option<String>,
    pub entry: Option<EntrySummary>,
    pub variants: Vec<Variant>,
}

/// The baseline's entry for a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntrySummary {
    pub id: String,
    pub reason: String,
    pub link: String,
    pub reproducer_passed: bool,
}

impl Summary {
    /// Reads the summary in an output folder, to go on with it or to merge it.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Maker {
            ulpfuzz: Option<String>,
        }
        let path = folder.join("summary.json");
        match read_stored::<Maker>(&path)?.ulpfuzz {
            Some(_) => read_stored(&path),
            None => Err(Error::Usage(format!(
                "{} does not say which cases were tried: it is from a release without --resume and merge",
                path.display()
            ))),
        }
    }

    /// The summary of a run that `error` kept from starting. It has no targets.
    pub fn unstarted(seed: u64, shard: Option<Shard>, error: &Error) -> Self {
        Self {
            format: FORMAT,
            ulpfuzz: crate::VERSION.to_owned(),
            seed,
            seconds: 0.0,
            complete: false,
            error: Some(error.to_string()),
            settings: SettingsSummary::default(),
            shard,
            targets: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// Whether its devices were there when it began.
    pub fn has_started(&self) -> bool {
        !self.targets.is_empty()
    }

    /// The exit status of the campaign. A target on which nothing was judged must not look clean.
    pub fn status(&self) -> Status {
        match () {
            () if self.count(FindingStatus::New) > 0 => Status::Finding,
            () if self.error.is_some() => Status::Missing,
            () if !self.complete => Status::Interrupted,
            () if self.targets.iter().any(|target| target.counts.results.judged() == 0) => Status::NothingJudged,
            () => Status::Clean,
        }
    }

    /// How many findings have this status, each counted once however many targets have it.
    pub fn count(&self, status: FindingStatus) -> usize {
        self.findings.iter().filter(|finding| finding.status == status).unique_by(|finding| &finding.id).count()
    }

    /// What each target ran on.
    pub fn scopes(&self) -> Vec<Scope> {
        let scope = |TargetSummary { target, device, driver, .. }: &TargetSummary| Scope {
            target: target.clone(),
            device: device.clone(),
            driver: driver.clone(),
            deny: self.settings.deny.clone(),
        };
        self.targets.iter().map(scope).collect()
    }

    /// The first thing, other than its limits, shard and baseline, that makes `other` another campaign: its name, and its
    /// value in each.
    pub(super) fn difference(&self, other: &Self) -> Option<(&'static str, String, String)> {
        let facts = |Self { ulpfuzz, seed, settings, targets, .. }: &Self| {
            let of_targets = |fact: fn(&TargetSummary) -> &str| targets.iter().map(fact).collect::<Vec<_>>().join("; ");
            [
                ("the version of ulpfuzz", ulpfuzz.clone()),
                ("--seed", seed.to_string()),
                ("--target", of_targets(|target| &target.target)),
                ("the device", of_targets(|target| &target.device)),
                ("the driver", of_targets(|target| &target.driver)),
                ("--ops", settings.ops.join(",")),
                ("--types", settings.types.join(",")),
                ("--length", settings.length.map(|length| length.to_string()).unwrap_or_default()),
                ("--inputs", settings.inputs.to_string()),
                ("--deny", settings.deny.join(",")),
                ("--against", settings.against.clone().unwrap_or_default()),
            ]
        };
        facts(self)
            .into_iter()
            .zip(facts(other))
            .find(|(own, other)| own != other)
            .map(|(own, other)| (own.0, own.1, other.1))
    }
}
