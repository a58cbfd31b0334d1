//! Counting hits under their findings, and keeping the best example of each in the output folder.
//!
//! Every choice is a minimum or a sum, so the order in which hits come, and how they are divided among shards, changes
//! nothing.

use std::path::Path;

use itertools::Itertools;

use crate::{
    Baseline, EntrySummary, Error, Finding, FindingStatus, FindingSummary, Hit, OutDir, Record, Scope, Variant,
    triage::example_rank,
};

/// The variants that are listed of a finding. The shortest are kept, so that a bug with endless constants ends.
const MOST_VARIANTS: usize = 40;

/// How good an example is. The lowest is the best, and a baseline's reproducer has no case.
pub(crate) type Rank = ((usize, bool), Option<u64>);

impl FindingSummary {
    /// The finding of one hit on `target`, by the case with this number.
    pub fn of_hit(hit: &Hit, target: &str, case: Option<u64>, entry: Option<&EntrySummary>) -> Self {
        let hits = u64::from(case.is_some());
        Self {
            id: hit.signature.id.clone(),
            title: hit.signature.title.clone(),
            target: target.to_owned(),
            kind: hit.kind,
            status: if entry.is_some() { FindingStatus::Known } else { FindingStatus::New },
            ops: hit.ops.clone(),
            hits,
            first_case: case,
            example_case: case,
            entry: entry.cloned(),
            variants: vec![Variant { kernel: hit.variant.clone(), hits }],
            ..Self::default()
        }
    }

    pub(crate) fn rank(&self) -> Rank {
        (example_rank(&self.ops), self.example_case)
    }

    fn join(&mut self, other: Self) {
        self.hits += other.hits;
        self.first_case = self.first_case.into_iter().chain(other.first_case).min();
        self.first_seen_seconds = self.first_seen_seconds.min(other.first_seen_seconds);
        if other.status < self.status {
            (self.status, self.entry) = (other.status, other.entry);
        }
        for variant in other.variants {
            match self
                .variants
                .binary_search_by_key(&(variant.kernel.len(), &variant.kernel), |own| (own.kernel.len(), &own.kernel))
            {
                Ok(at) => self.variants[at].hits += variant.hits,
                Err(at) => self.variants.insert(at, variant),
            }
        }
        self.variants.truncate(MOST_VARIANTS);
    }
}

/// The findings of a run, in the order of their ids and targets, and the folder that holds their examples.
pub struct Ledger<'a> {
    /// The findings.
    pub findings: &'a mut Vec<FindingSummary>,
    /// The folder.
    pub out: &'a mut OutDir,
}

impl Ledger<'_> {
    /// Adds more hits of a finding, and writes their `example` if it is the best so far. If the finding had no folder
    /// before, it is returned.
    pub fn add(&mut self, more: FindingSummary, example: Option<&Finding>) -> Result<Option<&FindingSummary>, Error> {
        let place = self.findings.binary_search_by_key(&(&more.id, &more.target), |own| (&own.id, &own.target));
        let best = place.ok().map(|at| &self.findings[at]).filter(|own| own.folder.is_some());
        let is_first = best.is_none();
        let example = example.filter(|_| best.is_none_or(|best| more.rank() < best.rank()));
        let folder =
            example.map(|example| self.out.write_finding(example, more.status == FindingStatus::New)).transpose()?;
        let at = place.unwrap_or_else(|at| {
            self.findings.insert(at, FindingSummary { hits: 0, variants: Vec::new(), folder: None, ..more.clone() });
            at
        });
        let own = &mut self.findings[at];
        if let Some(folder) = &folder {
            (own.ops, own.example_case, own.folder) =
                (more.ops.clone(), more.example_case, Some(folder.display().to_string()));
        }
        own.join(more);
        Ok(Some(&*own).filter(|_| is_first && folder.is_some()))
    }

    /// Lists each finding's variants in its folder, and writes the baseline that follows `baseline`.
    pub fn close(&mut self, baseline: &Baseline, scopes: &[Scope], is_hardware: bool) -> Result<(), Error> {
        // An entry is not mended while any of its ids is still found.
        let found = self.findings.iter().filter(|finding| finding.status != FindingStatus::Fixed);
        let alive = found
            .filter_map(|finding| Some((finding.entry.as_ref()?.id.clone(), finding.target.clone())))
            .collect_vec();
        self.findings.retain(|finding| {
            finding.status != FindingStatus::Fixed || !alive.contains(&(finding.id.clone(), finding.target.clone()))
        });

        let mut next = baseline.clone();
        next.note_devices(is_hardware);
        for finding in self.findings.iter().sorted_by_key(|finding| finding.status != FindingStatus::Fixed) {
            let Some(scope) = scopes.iter().find(|scope| scope.target == finding.target) else { continue };
            match finding.folder.as_deref().map(Path::new) {
                Some(folder) => {
                    self.out.write_variants(folder, &finding.variants)?;
                    next.note_found(scope, finding, &Record::read(&self.out.path().join(folder))?);
                }
                None if finding.status == FindingStatus::Fixed => next.note_fixed(scope, finding),
                None => {}
            }
        }
        self.out.write_baseline(&next, baseline)
    }
}
