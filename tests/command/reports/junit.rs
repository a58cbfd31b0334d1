//! `junit.xml`, as an XML parser reads it.

use roxmltree::Document;
use ulpfuzz::{FindingStatus, Summary, report};

use super::{SPELLED, clean, doubtful, finding, hostile, wrong};
use crate::running::Desk;

/// Each case as `suite/name: result`.
fn cases(xml: &str) -> Vec<String> {
    let document = Document::parse(xml).unwrap();
    let describe = |case: roxmltree::Node| {
        let mut tags = case.children().map(|child| child.tag_name().name());
        let result = tags.find(|tag| ["failure", "error", "skipped"].contains(tag)).unwrap_or("pass");
        format!("{}/{}: {result}", case.parent().unwrap().attribute("name").unwrap(), case.attribute("name").unwrap())
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(describe).collect()
}

#[test]
fn a_run_writes_both_reports() {
    let desk = Desk::new();
    desk.expect(1, "run --target ptx-sim --seed 1 --kernels 16 --ops add --types f32 --length 1 --deny nan-bits");
    let summary = Summary::read(&desk.path("ulpfuzz.out")).unwrap();
    let (id, xml) = (&summary.findings[0].id, desk.read("ulpfuzz.out/junit.xml"));
    assert!(cases(&xml).contains(&format!("ptx-sim/{id}: failure")) && xml.contains("Obtained: 0x7fffffff"), "{xml}");
    let page = desk.read("ulpfuzz.out/report.html");
    assert!(page.contains("<mark>") && page.contains(&format!("href=\"findings/{id}/report.md\"")));
}

#[test]
fn only_a_new_finding_is_a_failure() {
    let findings = [("a", FindingStatus::New), ("b", FindingStatus::Known), ("c", FindingStatus::Fixed)];
    let summary = Summary { findings: findings.map(|(id, status)| finding(id, status)).into(), ..clean() };
    let xml = report::junit(&summary, &[("findings/a".into(), wrong("f16", "0x0000", "0x8000"))].into()).unwrap();
    assert_eq!(cases(&xml), ["ptx-sim/campaign: pass", "ptx-sim/a: failure", "ptx-sim/b: skipped", "ptx-sim/c: pass"]);
    assert!(xml.contains("Required: 0x0000\nObtained: 0x8000"), "{xml}");
}

#[test]
fn a_doubtful_run_has_an_error() {
    for summary in doubtful() {
        let cases = cases(&report::junit(&summary, &Default::default()).unwrap());
        assert!(cases.last().unwrap().ends_with("/campaign: error"), "{cases:?}");
    }
}

#[test]
fn hostile_text_stays_text() {
    let (summary, records) = hostile();
    let xml = report::junit(&summary, &records).unwrap();
    assert_eq!(cases(&xml)[1], format!("{SPELLED}/{SPELLED}: failure"));
    let document = Document::parse(&xml).unwrap();
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.attribute("message"), Some(SPELLED));
    assert!(failure.text().unwrap().ends_with(&format!("\n\n{SPELLED}\n\n{SPELLED}")));
}
