//! Joining the shards of one campaign into what a single run would have written.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use super::{Shard, Summary};
use crate::{Baseline, Error, Finding, Ledger, OutDir};

/// Joins the output `folders` of all the shards of a campaign into `out`. If one is incomplete, so is the whole.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Summary, Error> {
    let mut shards: Vec<_> =
        folders.iter().map(|folder| Ok::<_, Error>((folder, Summary::read(folder)?))).try_collect()?;
    shards.sort_by_key(|(_, summary)| shard(summary).index);
    check(&shards)?;
    if let Some(folder) = out
        .canonicalize()
        .ok()
        .and_then(|out| folders.iter().find(|folder| folder.canonicalize().is_ok_and(|folder| folder == out)))
    {
        return Err(Error::Usage(format!("{} is one of the shards; choose another --out", folder.display())));
    }
    let unfinished = shards.iter().filter(|(_, summary)| !summary.complete).map(|(_, summary)| {
        format!(
            "shard {} did not finish{}",
            shard(summary),
            summary.error.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default()
        )
    });
    let error = Some(unfinished.format("; ").to_string()).filter(|error| !error.is_empty());
    // Each shard's next baseline has all of the user's comments. A killed shard wrote none.
    let mut baselines = shards
        .iter()
        .map(|(folder, summary)| (folder.join("baseline.toml"), summary.complete))
        .filter(|(path, _)| path.exists())
        .sorted_by_key(|(_, is_complete)| !is_complete);
    let baseline = baselines.next().map(|(path, _)| Baseline::read(&path)).transpose()?.unwrap_or_default();

    let mut whole =
        Summary { complete: error.is_none(), error, shard: None, findings: Vec::new(), ..shards[0].1.clone() };
    for (_, summary) in &shards[1..] {
        whole.seconds = whole.seconds.max(summary.seconds);
        whole.targets.iter_mut().zip(&summary.targets).for_each(|(target, more)| *target += more);
    }
    for (at, target) in whole.targets.iter_mut().enumerate() {
        target.done = shards
            .iter()
            .flat_map(|(_, summary)| {
                summary.targets[at].done.iter().flat_map(|done| shard(summary).cases(done.clone()))
            })
            .collect();
    }

    let (mut out, scopes, is_hardware) =
        (OutDir::open(out)?, whole.scopes(), whole.targets.iter().any(|target| target.hardware));
    let mut ledger = Ledger { findings: &mut whole.findings, out: &mut out };
    let all =
        shards.iter().flat_map(|(folder, summary)| summary.findings.iter().map(move |finding| (*folder, finding)));
    let mut copied = std::collections::HashSet::new();
    for (root, finding) in all.sorted_by_cached_key(|(_, finding)| finding.rank()) {
        let folder = finding.folder.as_deref().filter(|_| copied.insert((&finding.id, &finding.target)));
        ledger.add(finding.clone(), folder.map(|folder| read_example(root, folder.as_ref())).transpose()?.as_ref())?;
    }
    ledger.close(&baseline, &scopes, is_hardware)?;
    out.write_reports(&whole).map(|()| whole)
}

fn shard(summary: &Summary) -> Shard {
    summary.shard.unwrap_or(Shard::WHOLE)
}

fn read_example(root: &Path, folder: &Path) -> Result<Finding, Error> {
    match folder.components().all(|part| matches!(part, Component::Normal(_))) {
        true => Finding::read(&root.join(folder)),
        false => Err(Error::Usage(format!("{}: the finding in {} is outside it", root.display(), folder.display()))),
    }
}

/// Checks that the sorted `shards` are of one campaign, and are all of it.
fn check(shards: &[(&PathBuf, Summary)]) -> Result<(), Error> {
    let refuse = |cause: String| Err(Error::Usage(format!("cannot merge: {cause}")));
    let Some((first_folder, first)) = shards.first() else { return refuse("there are no shards".to_owned()) };
    for ((earlier_folder, earlier), (folder, summary)) in shards.iter().tuple_windows() {
        let limits = |summary: &Summary| {
            let settings = &summary.settings;
            let (kernels, time) =
                (settings.kernels.map(|kernels| kernels.to_string()), settings.time.map(|time| format!("{time}s")));
            [
                ("the number of shards", Some(shard(summary).count.to_string())),
                ("--kernels", kernels),
                ("--time", time),
                ("the baseline's hash", settings.baseline.clone()),
            ]
        };
        let limit = limits(first).into_iter().zip(limits(summary)).find(|(a, b)| a != b);
        let limit = limit.map(|(a, b)| (a.0, a.1.unwrap_or_default(), b.1.unwrap_or_default()));
        if let Some((what, a, b)) = first.difference(summary).or(limit) {
            return refuse(format!("{what} is `{a}` in {}, and `{b}` in {}", first_folder.display(), folder.display()));
        }
        if shard(earlier) == shard(summary) {
            return refuse(format!(
                "{} and {} are both shard {}",
                earlier_folder.display(),
                folder.display(),
                shard(summary)
            ));
        }
    }
    let count = shard(first).count;
    let missing =
        (0..count).filter(|index| shards.binary_search_by_key(index, |(_, summary)| shard(summary).index).is_err());
    match missing.take(10).map(|index| Shard { index, count }).join(", ") {
        named if named.is_empty() => Ok(()),
        named => refuse(format!("{} of {count} shards are missing: {named}", count - shards.len() as u64)),
    }
}
