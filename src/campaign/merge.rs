//! Joining the shards of one campaign into what a single run would have written.

use std::{
    collections::HashSet,
    path::{Component, Path, PathBuf},
};

use itertools::Itertools;

use super::{Shard, Summary};
use crate::{Baseline, Error, Finding, Ledger, OutDir};

/// How many missing shards are named.
const MOST_NAMED: usize = 10;

/// The output of one shard.
struct Part<'a> {
    folder: &'a Path,
    shard: Shard,
    summary: Summary,
}

/// Joins the output `folders` of all the shards of a campaign into `out`. If one is incomplete, so is the whole.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Summary, Error> {
    let is_out =
        |folder: &&PathBuf| folder.canonicalize().is_ok_and(|folder| out.canonicalize().is_ok_and(|out| out == folder));
    if let Some(folder) = folders.iter().find(is_out) {
        return Err(Error::Usage(format!("{} is one of the shards; choose another --out", folder.display())));
    }
    let parts = read(folders).inspect_err(|error| {
        if out.join("summary.json").exists() {
            // The refusal is the error to tell of.
            _ = OutDir::write_failure(out, &Summary::unstarted(0, None, error));
        }
    })?;
    let (mut whole, baseline, mut out) = (sum(&parts), baseline(&parts)?, OutDir::open(out)?);
    if whole.has_started() {
        let (scopes, is_hardware) = (whole.scopes(), whole.targets.iter().any(|target| target.hardware));
        let (mut ledger, mut copied) = (Ledger { findings: &mut whole.findings, out: &mut out }, HashSet::new());
        let all = parts.iter().flat_map(|part| part.summary.findings.iter().map(|finding| (part.folder, finding)));
        for (root, finding) in all.sorted_by_cached_key(|(_, finding)| finding.rank()) {
            let folder = finding.folder.as_deref().filter(|_| copied.insert((&finding.id, &finding.target)));
            let example = folder.map(|folder| read_example(root, folder.as_ref())).transpose()?;
            ledger.add(finding.clone(), example.as_ref())?;
        }
        ledger.close(&baseline, &scopes, is_hardware)?;
    }
    out.write_reports(&whole).map(|()| whole)
}

/// The shards in order, if they are of one campaign and are all of it. There is at least one.
fn read(folders: &[PathBuf]) -> Result<Vec<Part<'_>>, Error> {
    let part = |folder| {
        Summary::read(folder).map(|summary| Part { folder, shard: summary.shard.unwrap_or(Shard::WHOLE), summary })
    };
    let mut parts: Vec<_> = folders.iter().map(PathBuf::as_path).map(part).try_collect()?;
    parts.sort_by_key(|part| part.shard.index);
    match difference(&parts).or_else(|| gap(&parts)) {
        Some(cause) => Err(Error::Usage(format!("cannot merge: {cause}"))),
        None => Ok(parts),
    }
}

/// The first setting in which two shards differ. One that did not start has only its number.
fn difference(parts: &[Part]) -> Option<String> {
    let first = parts.iter().find(|part| part.summary.has_started()).or(parts.first())?;
    let limits = |Summary { settings, .. }: &Summary| {
        [
            ("--kernels", settings.kernels.map(|kernels| kernels.to_string())),
            ("--time", settings.time.map(|time| format!("{time}s"))),
            ("the baseline's hash", settings.baseline.clone()),
        ]
    };
    parts.iter().find_map(|part| {
        let counts = ("the number of shards", first.shard.count.to_string(), part.shard.count.to_string());
        let limit = limits(&first.summary).into_iter().zip(limits(&part.summary)).find(|(a, b)| a != b);
        let limit = limit.map(|(a, b)| (a.0, a.1.unwrap_or_default(), b.1.unwrap_or_default()));
        let setting = first.summary.difference(&part.summary).or(limit).filter(|_| part.summary.has_started());
        let (what, a, b) = Some(counts).filter(|(_, a, b)| a != b).or(setting)?;
        Some(format!("{what} is `{a}` in {}, and `{b}` in {}", first.folder.display(), part.folder.display()))
    })
}

/// What keeps the sorted `parts` from holding each shard once.
fn gap(parts: &[Part]) -> Option<String> {
    let Some(count) = parts.first().map(|part| part.shard.count) else { return Some("there are no shards".to_owned()) };
    if let Some((a, b)) = parts.iter().tuple_windows().find(|(a, b)| a.shard == b.shard) {
        return Some(format!("{} and {} are both shard {}", a.folder.display(), b.folder.display(), a.shard));
    }
    let missing = (0..count).filter(|index| parts.binary_search_by_key(index, |part| part.shard.index).is_err());
    let named = missing.take(MOST_NAMED).map(|index| Shard { index, count }).join(", ");
    (!named.is_empty()).then(|| format!("{} of {count} shards are missing: {named}", count - parts.len() as u64))
}

/// The whole, but for its findings.
fn sum(parts: &[Part]) -> Summary {
    let unfinished = parts.iter().filter(|part| !part.summary.complete).map(|part| {
        let cause = part.summary.error.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        format!("shard {} did not finish{cause}", part.shard)
    });
    let error = Some(unfinished.format("; ").to_string()).filter(|error| !error.is_empty());
    let started = parts.iter().filter(|part| part.summary.has_started()).collect_vec();
    let first = started.first().map_or(&parts[0], |part| part).summary.clone();
    let mut whole = Summary { complete: error.is_none(), error, shard: None, findings: Vec::new(), ..first };
    for Part { summary, .. } in started.iter().skip(1) {
        whole.seconds = whole.seconds.max(summary.seconds);
        whole.targets.iter_mut().zip(&summary.targets).for_each(|(target, more)| *target += more);
    }
    for (at, target) in whole.targets.iter_mut().enumerate() {
        let done = |part: &&Part| {
            let own = part.summary.targets.get(at).into_iter().flat_map(|target| target.done.iter());
            own.flat_map(|positions| part.shard.cases(positions.clone())).collect_vec()
        };
        target.done = started.iter().flat_map(done).collect();
    }
    whole
}

/// Each shard's next baseline has all of the user's comments. A killed shard wrote none, but may hold an older one.
fn baseline(parts: &[Part]) -> Result<Baseline, Error> {
    let started = parts.iter().filter(|part| part.summary.has_started());
    let mut paths = started.sorted_by_key(|part| !part.summary.complete).map(|part| part.folder.join("baseline.toml"));
    paths.find(|path| path.exists()).map_or_else(|| Ok(Baseline::default()), |path| Baseline::read(&path))
}

fn read_example(root: &Path, folder: &Path) -> Result<Finding, Error> {
    match folder.components().all(|part| matches!(part, Component::Normal(_))) {
        true => Finding::read(&root.join(folder)),
        false => Err(Error::Usage(format!("{}: the finding in {} is outside it", root.display(), folder.display()))),
    }
}
