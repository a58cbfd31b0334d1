//! `report.html`: one file, with no script and nothing to fetch.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    Records, findings, freedoms,
    headline::{Night, headline, judged, unfinished},
    heat_map,
    text::{counted, grouped, share, time, visible},
};
use crate::{FindingStatus, Summary, TargetSummary};

/// The text of `report.html`.
pub fn html(summary: &Summary, records: &Records) -> String {
    let (night, headline) = headline(summary);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (headline) " · ulpfuzz" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (banner(summary, night, &headline))
                main {
                    (findings::section(summary, records))
                    @if summary.has_started() { (targets(summary)) }
                    (heat_map::section(&summary.targets))
                    (freedoms::section(&summary.targets))
                }
                footer { "ulpfuzz " (visible(&summary.ulpfuzz)) }
            }
        }
    };
    page.into_string() + "\n"
}

fn banner(summary: &Summary, night: Night, headline: &str) -> Markup {
    let total = |of: fn(&TargetSummary) -> u64| summary.targets.iter().map(of).sum::<u64>();
    let sign = match night {
        Night::Clean => "✓",
        Night::Doubtful => "!",
        Night::Failed => "✕",
    };
    let figures = [
        ("known", grouped(summary.count(FindingStatus::Known) as u64)),
        ("fixed", grouped(summary.count(FindingStatus::Fixed) as u64)),
        ("kernels", grouped(total(|target| target.kernels))),
        ("results judged", grouped(total(judged))),
        ("time", time(summary.seconds)),
        ("seed", summary.seed.to_string()),
    ];
    html! {
        header class=(night) {
            h1 { span.sign aria-hidden="true" { (sign) } (headline) }
            @if let Some(cause) = unfinished(summary) { p.caveat { (visible(&cause)) } }
            @if let Some(shard) = summary.shard { p.caveat { "This is only shard " (shard) " of a campaign." } }
            @for target in summary.targets.iter().filter(|target| summary.complete && judged(target) == 0) {
                p.caveat { "Nothing was judged on " code { (visible(&target.target)) } "." }
            }
            @if summary.has_started() && !summary.targets.iter().any(|target| target.hardware) {
                p.caveat { "No hardware was tested, only simulators or software drivers." }
            }
            @if summary.has_started() {
                dl.figures { @for (label, figure) in figures { div { dt { (label) } dd { (figure) } } } }
            }
        }
    }
}

fn targets(summary: &Summary) -> Markup {
    html! {
        section #targets {
            h2 { "Targets" }
            div.scroll { table {
                thead { tr {
                    th { "Target" }
                    @for heading in ["Kernels", "Exact", "Allowed", "Unjudged", "Wrong"] { th.number { (heading) } }
                } }
                tbody { @for target in &summary.targets { (target_row(target)) } }
            } }
        }
    }
}

fn target_row(target: &TargetSummary) -> Markup {
    let results = &target.counts.results;
    let all = judged(target) + results.unjudged;
    html! {
        tr {
            th scope="row" {
                code { (visible(&target.target)) }
                @if !target.hardware { " " span.tag { "not hardware" } }
                small { (visible(&target.device)) " · " (visible(&target.driver)) }
            }
            td.number {
                (grouped(target.kernels))
                @for (count, why) in target.asides() { small { (grouped(count)) " " (why) } }
            }
            @for count in [results.exact, results.allowed, results.unjudged] {
                td.number title=(counted(count, "result")) { (share(count, all)) }
            }
            td.number { (grouped(results.wrong)) }
        }
    }
}
