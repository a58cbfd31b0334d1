//! `report.html`, as Chromium renders it.

use std::process::Command;

use serde::Deserialize;
use ulpfuzz::{FindingStatus, Summary, report};

use super::{SPELLED, clean, doubtful, finding, hostile, wrong};
use crate::running::Desk;

/// What `inspect.js` says of a page.
#[derive(Debug, Deserialize)]
struct Seen {
    title: String,
    hue: String,
    is_dark: bool,
    least_contrast: f64,
    overflows: bool,
    text: String,
    active: usize,
    links: Vec<String>,
    marks: Vec<Vec<usize>>,
    differing: Vec<String>,
    squares: Vec<String>,
    freedoms: Vec<String>,
}

/// Renders each page as wide as a telephone, all in one start of the browser.
fn render(pages: &[String], is_dark: bool) -> Vec<Seen> {
    let desk = Desk::new();
    let mut frames = format!("<!DOCTYPE html><script>{}</script>", include_str!("inspect.js"));
    for (at, page) in pages.iter().enumerate() {
        desk.write(&format!("{at}.html"), page);
        frames += &format!("<iframe width=380 src={at}.html></iframe>");
    }
    desk.write("frames.html", frames);
    let mut chromium = Command::new("chromium");
    // The sandbox refuses to start as root. No name resolves, so the browser cannot call home.
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    chromium.args([
        "--disable-background-networking",
        "--no-proxy-server",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    chromium.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)));
    chromium.arg(format!("--user-data-dir={}", desk.path("profile").display()));
    let output = chromium.arg(desk.path("frames.html")).output().unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    body.and_then(|(json, _)| serde_json::from_str(json).ok())
        .unwrap_or_else(|| panic!("{dom}\n{}", String::from_utf8_lossy(&output.stderr)))
}

/// A finding of each status, on two targets of which only one takes some freedom.
fn eventful() -> String {
    let rows = [
        ("a", FindingStatus::New, wrong("f32", "0x00000000", "0x80000000")),
        ("b", FindingStatus::New, wrong("f64", "0x3ff0000000000000", "0x3fe0000000000007")),
        ("c", FindingStatus::Fixed, wrong("tf32", "0x3f800000", "0x3f802001")),
        ("d", FindingStatus::Known, wrong("i8", "0x7f", "0x80")),
    ];
    let mut summary = Summary { findings: rows.iter().map(|row| finding(row.0, row.1)).collect(), ..clean() };
    summary.targets.push(summary.targets[0].clone());
    for (target, flushed) in summary.targets.iter_mut().zip([0, 50]) {
        target.counts.results = ulpfuzz::Results { exact: 850, allowed: 150, unjudged: 9, wrong: 0 };
        target.counts.allowed_by = [("nan-bits".into(), 150 - flushed), ("vulkan-flush".into(), flushed)].into();
    }
    report::html(&summary, &rows.into_iter().map(|(id, _, record)| (format!("findings/{id}"), record)).collect())
}

fn check(is_dark: bool) {
    let known = Summary { findings: vec![finding("a", FindingStatus::Known)], ..clean() };
    let plain =
        [clean(), known].into_iter().chain(doubtful()).map(|summary| report::html(&summary, &Default::default()));
    let (summary, records) = hostile();
    let pages: Vec<_> = [eventful(), report::html(&summary, &records)].into_iter().chain(plain).collect();
    let seen = render(&pages, is_dark);

    let banners: Vec<_> =
        seen.iter().map(|page| format!("{} {}", page.hue, page.title.replace(" · ulpfuzz", ""))).collect();
    let expected = [
        "red 2 new findings",
        "red 1 new finding",
        "green Nothing new",
        "green Nothing new",
        "amber Incomplete",
        "amber Incomplete",
        "amber Nothing was judged",
        "amber Nothing was judged on 1 target",
        "amber Nothing was judged",
    ];
    assert_eq!(banners, expected);
    for page in &seen {
        assert_eq!((page.is_dark, page.overflows, page.active), (is_dark, false, 0), "{}", page.title);
        // WCAG's least for small text.
        assert!(page.least_contrast >= 4.5, "{}: {}", page.title, page.least_contrast);
        assert_eq!(page.text.contains("No hardware was tested"), page.text.contains("Targets"));
    }

    let (eventful, hostile) = (&seen[0], &seen[1]);
    assert_eq!(eventful.marks, [vec![1, 0, 0], vec![0, 1, 3], vec![0, 0, 1, 1], vec![8]]);
    assert_eq!(eventful.differing, ["sign", "exponent fraction", "fraction padding", "bits"]);
    assert_eq!(eventful.freedoms, ["vulkan-flush targets differ|never|5.0%", "nan-bits|15.0%|10.0%"]);
    assert_eq!(hostile.links, ["https://example.com/"]);
    assert_eq!(hostile.text.matches(SPELLED).count(), hostile.text.matches("onerror").count());
    assert!(hostile.text.matches(SPELLED).count() > 30, "{}", hostile.text);

    let numbers = |title: &String| title.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<usize>>();
    let sums =
        seen[2].squares.iter().map(numbers).fold((0, 0), |sums, square| (sums.0 + square[0], sums.1 + square[1]));
    assert_eq!(sums, clean().targets[0].coverage.cells());
    assert!(seen[2].squares.iter().any(|title| title.starts_with("cmp.f16: ")));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_is_true_and_legible_in_light() {
    check(false);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_is_true_and_legible_in_dark() {
    check(true);
}
