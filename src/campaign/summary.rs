//! `summary.json`. `docs/output.md` describes each field.
#![expect(missing_docs, reason = "the file format is documented once")]

use std::collections::BTreeMap;

use generator::Filter;
use reference::Tally;
use serde::{Serialize, Serializer};

use crate::{Coverage, Kind, Outcome, Status, Target};

/// What a campaign has done so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub format: u32,
    pub seed: u64,
    pub seconds: f64,
    pub complete: bool,
    pub targets: Vec<TargetSummary>,
    pub findings: Vec<FindingSummary>,
}

/// The counts of one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TargetSummary {
    pub target: String,
    pub device: String,
    pub driver: String,
    pub hardware: bool,
    pub kernels: u64,
    pub failed: u64,
    pub unsupported: u64,
    pub unsimulated: u64,
    #[serde(flatten, serialize_with = "tally_fields")]
    pub tally: Tally,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingStatus {
    New,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FindingSummary {
    pub id: String,
    pub title: String,
    pub target: String,
    pub kind: Kind,
    pub status: FindingStatus,
    pub ops: Vec<String>,
    pub hits: u64,
    pub first_case: u64,
    pub first_seen_seconds: f64,
}

impl Summary {
    /// The exit status of the campaign. A target on which nothing was judged must not look clean.
    pub fn status(&self) -> Status {
        match () {
            () if !self.findings.is_empty() => Status::Finding,
            () if self.targets.iter().any(|target| target.tally.judged() == 0) => Status::NothingJudged,
            () => Status::Clean,
        }
    }
}

impl TargetSummary {
    pub(super) fn new(target: &Target, filter: &Filter) -> Self {
        let runtime::Device { name: device, driver, hardware, .. } = target.device.clone();
        let tally = Tally::default();
        Self {
            target: target.spec.to_string(),
            device,
            driver,
            hardware,
            kernels: 0,
            failed: 0,
            unsupported: 0,
            unsimulated: 0,
            tally,
            coverage: Coverage::new(target, filter),
        }
    }

    pub(super) fn count(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Ran(_, judgement) => {
                self.kernels += 1;
                self.tally += judgement.tally;
            }
            Outcome::Failed(_) => self.failed += 1,
            Outcome::Unsupported(_) => self.unsupported += 1,
            Outcome::Unsimulated(_) => self.unsimulated += 1,
            Outcome::Skipped => {}
        }
    }
}

fn tally_fields<S: Serializer>(tally: &Tally, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Results {
        exact: u64,
        allowed: u64,
        unjudged: u64,
        wrong: u64,
    }
    #[derive(Serialize)]
    struct Fields {
        results: Results,
        allowed_by: BTreeMap<String, u64>,
        lanes: u64,
        exact_judge_lanes: u64,
    }
    let Tally { exact, unjudged, wrong, lanes, slow_lanes, .. } = *tally;
    let allowed_by = tally.allowed_by().map(|(freedom, count)| (freedom.to_string(), count)).collect();
    let results = Results { exact, allowed: tally.allowed(), unjudged, wrong };
    Fields { results, allowed_by, lanes, exact_judge_lanes: slow_lanes }.serialize(serializer)
}
