//! `report.html` and `junit.xml`, as functions of a summary and its findings' records.

mod bits;
mod findings;
mod freedoms;
mod headline;
mod heat_map;
mod junit;
mod page;
mod text;

use std::collections::BTreeMap;

pub use junit::junit;
pub use page::html;
pub use text::share;

use crate::{FindingSummary, Record};

/// The findings' records, by the folders that the summary names. A finding without one is shown by its title.
pub type Records = BTreeMap<String, Record>;

fn record_of<'a>(finding: &FindingSummary, records: &'a Records) -> Option<&'a Record> {
    records.get(finding.folder.as_ref()?)
}
