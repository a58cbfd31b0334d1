//! `junit.xml`: a suite for each target, with a case for its campaign and one for each finding.

use std::time::Duration;

use itertools::Itertools;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{
    Records,
    findings::facts,
    headline::{judged, unfinished},
    record_of,
    text::{counted, visible},
};
use crate::{Error, FindingStatus, FindingSummary, Summary, TargetSummary};

/// The text of `junit.xml`.
pub fn junit(summary: &Summary, records: &Records) -> Result<String, Error> {
    let mut report = Report::new("ulpfuzz");
    let time = Duration::try_from_secs_f64(summary.seconds).unwrap_or_default();
    report.set_time(time);
    let of_findings = summary.findings.iter().map(|finding| &finding.target);
    let mut names = summary
        .targets
        .iter()
        .map(|target| target.target.as_str())
        .chain(of_findings.map(String::as_str))
        .unique()
        .collect_vec();
    // With no case at all, a viewer would show a pass.
    names.extend(names.is_empty().then_some("ulpfuzz"));
    for name in names {
        let target = summary.targets.iter().find(|target| target.target == name);
        let mut suite = TestSuite::new(visible(name));
        suite.set_time(time).add_properties(
            properties(summary, target)
                .into_iter()
                .map(|(key, value)| quick_junit::Property::new(key, visible(&value))),
        );
        let findings = summary.findings.iter().filter(|finding| finding.target == name);
        for mut case in [campaign(summary, target)].into_iter().chain(findings.map(|finding| case(finding, records))) {
            case.set_classname(visible(name));
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string().map_err(|cause| Error::Internal(cause.to_string()))
}

fn properties(summary: &Summary, target: Option<&TargetSummary>) -> Vec<(&'static str, String)> {
    let mut properties = vec![("ulpfuzz", summary.ulpfuzz.clone()), ("seed", summary.seed.to_string())];
    properties.extend(summary.shard.map(|shard| ("shard", shard.to_string())));
    properties.extend(target.into_iter().flat_map(|target| {
        [
            ("device", target.device.clone()),
            ("driver", target.driver.clone()),
            ("hardware", target.hardware.to_string()),
        ]
    }));
    properties
}

/// The case that passes only if the run is whole, and judged something on this target.
fn campaign(summary: &Summary, target: Option<&TargetSummary>) -> TestCase {
    let (kernels, results) = target.map_or((0, 0), |target| (target.kernels, judged(target)));
    let idle = || (results == 0).then(|| ("nothing-judged", "Nothing was judged.".to_owned()));
    let mut status = TestCaseStatus::success();
    if let Some((kind, message)) = unfinished(summary).map(|message| ("incomplete", message)).or_else(idle) {
        status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type(kind).set_message(visible(&message));
    }
    let mut case = TestCase::new("campaign", status);
    case.set_system_out(format!("{}, {}", counted(kernels, "kernel"), counted(results, "judged result")));
    case
}

fn case(finding: &FindingSummary, records: &Records) -> TestCase {
    let (mut status, message) = match finding.status {
        FindingStatus::New => (TestCaseStatus::non_success(NonSuccessKind::Failure), finding.title.clone()),
        FindingStatus::Known => (TestCaseStatus::skipped(), format!("known: {}", finding.title)),
        FindingStatus::Fixed => (TestCaseStatus::success(), format!("fixed: {}", finding.title)),
    };
    let record = record_of(finding, records);
    let wrong = record.and_then(|record| record.wrong.as_ref());
    let results = wrong
        .into_iter()
        .flat_map(|wrong| [("Required", wrong.required.clone()), ("Obtained", wrong.obtained.clone())]);
    let places = [
        ("Link", finding.entry.iter().map(|entry| &entry.link).join("")),
        ("Folder", finding.folder.clone().unwrap_or_default()),
    ];
    let lines = results.chain(facts(finding, record)).chain(places).filter(|(_, text)| !text.is_empty());
    let lines = lines.map(|(label, text)| format!("{label}: {text}")).join("\n");
    let blocks = record.into_iter().flat_map(|record| [&record.kernel, &record.log]);
    let text = [&message, &lines].into_iter().chain(blocks).filter(|block| !block.is_empty()).join("\n\n");
    status.set_type(finding.kind.to_string()).set_message(visible(&message)).set_description(visible(&text));
    let mut case = TestCase::new(visible(&finding.id), status);
    if finding.status == FindingStatus::Fixed {
        case.set_system_out(visible(&text));
    }
    case
}
