//! The page's findings: a card for each, the new ones first.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{Markup, html};

use super::{
    Records, bits, record_of,
    text::{counted, prose, time, visible},
};
use crate::{FindingStatus, FindingSummary, Record, Summary};

/// With more open, the list of findings could not be taken in.
const OPEN_CARDS: usize = 3;

pub(super) fn section(summary: &Summary, records: &Records) -> Markup {
    html! {
        @if !summary.findings.is_empty() {
            section #findings {
                h2 { "Findings" }
                @for status in [FindingStatus::New, FindingStatus::Fixed, FindingStatus::Known] {
                    @for (at, entries) in by_id(summary, status).iter().enumerate() {
                        (card(entries, records, status == FindingStatus::New && at < OPEN_CARDS))
                    }
                }
            }
        }
    }
}

/// The entries of each finding, one for each target that has it. The commonest finding comes first.
fn by_id(summary: &Summary, status: FindingStatus) -> Vec<Vec<&FindingSummary>> {
    let entries = summary.findings.iter().filter(|finding| finding.status == status);
    let groups = entries.into_group_map_by(|finding| &finding.id).into_values();
    groups.sorted_by_key(|entries| (Reverse(hits(entries)), &entries[0].id)).collect()
}

fn hits(entries: &[&FindingSummary]) -> u64 {
    entries.iter().map(|entry| entry.hits).sum()
}

/// What is known of a finding, in words, under labels.
pub(super) fn facts(finding: &FindingSummary, record: Option<&Record>) -> Vec<(&'static str, String)> {
    let mut facts = vec![("Baseline", finding.entry.iter().map(|entry| &entry.reason).join(""))];
    if let Some(record) = record {
        facts.extend([
            ("Blame", record.blame.join(" ")),
            ("Theory", record.explanation.clone().unwrap_or_default()),
            ("Rule", record.rule.clone()),
        ]);
        facts.extend(
            (record.reruns.of > 0)
                .then(|| ("Reruns", format!("{} of {} failed", record.reruns.failed, record.reruns.of))),
        );
    }
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

fn card(entries: &[&FindingSummary], records: &Records, is_open: bool) -> Markup {
    let finding = entries[0];
    let record = entries.iter().find_map(|entry| record_of(entry, records));
    let hits = hits(entries);
    let variants =
        entries.iter().flat_map(|entry| &entry.variants).map(|variant| &variant.kernel).unique().collect_vec();
    html! {
        details class={ "finding " (finding.status) } open[is_open] {
            summary {
                span.status { (finding.status) }
                span.title { (visible(&finding.title)) }
                span.aside { (finding.kind) @if hits > 0 { " · " (counted(hits, "hit")) } }
            }
            div.body {
                @if let Some(record) = record.filter(|record| !record.sentence.is_empty()) { p { (prose(&record.sentence)) } }
                @if let Some(wrong) = record.and_then(|record| record.wrong.as_ref()) {
                    (bits::table(&wrong.r#type, &wrong.required, &wrong.obtained))
                }
                @if let Some(record) = record.filter(|record| !record.log.is_empty()) { pre.log { (visible(&record.log)) } }
                div.columns {
                    dl {
                        @for (label, text) in facts(finding, record) { dt { (label) } dd { (prose(&text)) } }
                        @if let Some(entry) = finding.entry.as_ref().filter(|entry| !entry.link.is_empty()) {
                            dt { "Link" } dd { (web_link(&entry.link)) }
                        }
                        dt { "Target" }
                        dd { @for entry in entries { (sighting(entry)) } }
                        dt { "Id" } dd { code { (visible(&finding.id)) } }
                    }
                    @if let Some(record) = record.filter(|record| !record.kernel.is_empty()) { pre { (visible(&record.kernel)) } }
                }
                @if variants.len() > 1 {
                    details.variants {
                        summary { (counted(variants.len() as u64, "variant")) }
                        pre { (visible(&variants.iter().join("\n"))) }
                    }
                }
            }
        }
    }
}

fn sighting(entry: &FindingSummary) -> Markup {
    let is_plain = |folder: &&String| {
        folder
            .split('/')
            .all(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)))
    };
    html! {
        div {
            code { (visible(&entry.target)) }
            @if entry.hits > 0 { ", first after " (time(entry.first_seen_seconds)) }
            @if let Some(folder) = entry.folder.as_ref().filter(is_plain) { " · " a href={ (folder) "/report.md" } { "report.md" } }
        }
    }
}

/// A link if it leads to the web, and otherwise text: an address can be a script.
fn web_link(address: &str) -> Markup {
    let text = visible(address);
    match ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme)) {
        true => html! { a href=(text) rel="noreferrer" { (text) } },
        false => html! { (text) },
    }
}
