//! `report.html`, `junit.xml` and the schema of `summary.json`.

mod browser;
mod junit;
mod schema;

use std::sync::LazyLock;

use ulpfuzz::{
    EntrySummary, FindingStatus, FindingSummary, Record, Results, Summary, Variant, WrongElement, report::Records,
};

use crate::running::Desk;

const HOSTILE: &str = "</pre></title><img src=x onerror=alert(1)>\"'&amp;]]><!--\0\u{1b}[31m\u{202e}\u{ffff}é";
/// How it must read.
const SPELLED: &str = r#"</pre></title><img src=x onerror=alert(1)>"'&amp;]]><!--\u{0}\u{1b}[31m\u{202e}\u{ffff}é"#;

/// The summary of a real campaign that found nothing.
fn clean() -> Summary {
    static CLEAN: LazyLock<Summary> = LazyLock::new(|| {
        let desk = Desk::new();
        desk.expect(0, "run --target ptx-sim --seed 1 --kernels 200 --inputs 64");
        Summary::read(&desk.path("ulpfuzz.out")).unwrap()
    });
    CLEAN.clone()
}

fn finding(id: &str, status: FindingStatus) -> FindingSummary {
    let (id, folder) = (id.to_owned(), Some(format!("findings/{id}")));
    FindingSummary {
        title: format!("title of {id}"),
        id,
        target: "ptx-sim".into(),
        status,
        folder,
        hits: 1,
        ..Default::default()
    }
}

fn wrong(ty: &str, required: &str, obtained: &str) -> Record {
    let [r#type, required, obtained] = [ty, required, obtained].map(str::to_owned);
    Record { wrong: Some(WrongElement { r#type, required, obtained }), ..Record::default() }
}

/// Runs that have no new finding, but must not look clean.
fn doubtful() -> Vec<Summary> {
    let mut idle = clean().targets.remove(0);
    (idle.target, idle.counts.results) = ("vulkan".into(), Results { unjudged: 7, ..Results::default() });
    vec![
        Summary { complete: false, ..clean() },
        Summary { error: Some("the device is lost".into()), ..clean() },
        Summary { targets: vec![idle.clone()], ..clean() },
        Summary { targets: vec![clean().targets.remove(0), idle], ..clean() },
        Summary { targets: Vec::new(), ..clean() },
    ]
}

/// A run with `HOSTILE` in every text.
fn hostile() -> (Summary, Records) {
    let (text, mut summary) = (|| HOSTILE.to_owned(), clean());
    let target = &mut summary.targets[0];
    (target.target, target.device, target.driver) = (text(), text(), text());
    target.counts.allowed_by.insert(text(), 1);
    let entry = |link: String| EntrySummary { id: text(), reason: text(), link, reproducer_passed: false };
    let variants = [text(), text() + "2"].map(|kernel| Variant { kernel, hits: 1 }).to_vec();
    let base = FindingSummary { id: text(), title: text(), target: text(), variants, ..Default::default() };
    let script = "javascript:alert(1)".to_owned();
    summary.findings = [
        (FindingStatus::New, text(), format!("https://example.com/{HOSTILE}")),
        (FindingStatus::Known, script.clone(), script),
        (FindingStatus::Fixed, "//example.com".to_owned(), text()),
    ]
    .map(|(status, folder, link)| FindingSummary {
        status,
        folder: Some(folder),
        entry: Some(entry(link)),
        ..base.clone()
    })
    .into();
    let record = Record {
        kernel: text(),
        sentence: format!("`{HOSTILE}`"),
        log: text(),
        blame: vec![text()],
        explanation: Some(text()),
        rule: text(),
        ..wrong(HOSTILE, HOSTILE, HOSTILE)
    };
    (Summary { ulpfuzz: text(), error: Some(text()), ..summary }, [(text(), record)].into())
}
