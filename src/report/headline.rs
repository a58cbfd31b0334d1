//! Whether a run was clean. Both reports take that from here.

use strum::Display;

use super::text::counted;
use crate::{FindingStatus, Summary, TargetSummary};

/// How a run went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Night {
    Clean,
    /// Nothing is new, but the run cannot vouch for that.
    Doubtful,
    Failed,
}

pub(super) fn headline(summary: &Summary) -> (Night, String) {
    match summary.count(FindingStatus::New) as u64 {
        new @ 1.. => (Night::Failed, counted(new, "new finding")),
        _ if unfinished(summary).is_some() => (Night::Doubtful, "Incomplete".to_owned()),
        _ if summary.targets.iter().all(|target| judged(target) == 0) => {
            (Night::Doubtful, "Nothing was judged".to_owned())
        }
        _ => match summary.targets.iter().filter(|target| judged(target) == 0).count() as u64 {
            0 => (Night::Clean, "Nothing new".to_owned()),
            idle => (Night::Doubtful, format!("Nothing was judged on {}", counted(idle, "target"))),
        },
    }
}

/// Why the run is not whole, if it is not.
pub(super) fn unfinished(summary: &Summary) -> Option<String> {
    match &summary.error {
        Some(error) => Some(format!("The run stopped: {error}")),
        None => (!summary.complete).then(|| "The run was interrupted, or is still going.".to_owned()),
    }
}

pub(super) fn judged(target: &TargetSummary) -> u64 {
    target.counts.results.judged()
}
