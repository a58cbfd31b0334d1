//! Where devices legally differ: the freedoms that each one took.

use itertools::Itertools;
use maud::{Markup, html};
use reference::Freedom;
use strum::EnumMessage;

use super::{
    headline::judged,
    text::{counted, prose, share, visible},
};
use crate::TargetSummary;

pub(super) fn section(targets: &[TargetSummary]) -> Markup {
    let targets = targets.iter().filter(|target| judged(target) > 0).collect_vec();
    let names = targets.iter().flat_map(|target| target.counts.allowed_by.keys()).unique();
    let rows = names.map(|name| {
        let counts =
            targets.iter().map(|target| target.counts.allowed_by.get(name).copied().unwrap_or(0)).collect_vec();
        (counts.contains(&0), name, counts)
    });
    let rows = rows.sorted_by_key(|&(differs, name, _)| (!differs, name)).collect_vec();
    html! {
        @if !rows.is_empty() {
            section #freedoms {
                h2 { "Legal differences" }
                p.lead {
                    "The share of each target's judged results that differ from the reference's, by the freedom that "
                    "allows it. These are not bugs, but code that needs the same bits everywhere must avoid them."
                }
                div.scroll { table {
                    thead { tr { th { "Freedom" } @for target in &targets { th.target { code { (visible(&target.target)) } } } } }
                    tbody { @for (differs, name, counts) in rows {
                        tr {
                            th scope="row" {
                                code { (visible(name)) }
                                @if differs { " " span.tag.differs { "targets differ" } }
                                small { (meaning(name)) }
                            }
                            @for (target, count) in targets.iter().zip(counts) {
                                @if count == 0 { td.number.never { "never" } } @else {
                                    td.number.taken[differs] title=(counted(count, "result")) { (share(count, judged(target))) }
                                }
                            }
                        }
                    } }
                } }
            }
        }
    }
}

/// A freedom's documentation, less the source at its end.
fn meaning(name: &str) -> Markup {
    let text = name.parse().ok().and_then(|freedom: Freedom| freedom.get_documentation()).unwrap_or_default();
    let text = text.split_whitespace().join(" ");
    prose(text.split(". (").next().unwrap_or_default())
}
