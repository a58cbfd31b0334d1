//! Text from outside, and numbers, made fit to read.

use itertools::Itertools;
use maud::{Markup, html};

/// The text with each character that XML forbids, or that hides or reorders others, spelled as an escape.
pub(super) fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        let reorders =
            matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        c.is_control() && !matches!(c, '\n' | '\t') || reorders || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// Sentences in which code stands between backquotes.
pub(super) fn prose(text: &str) -> Markup {
    let text = visible(text);
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! { @for (at, part) in text.split('`').enumerate() { @if at % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// 1,234,567.
pub(super) fn grouped(number: u64) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// "1 kernel" or "2 kernels".
pub(super) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A percentage that is 0 or 100 only when it is exactly that.
pub fn share(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        _ if part == 0 => "0%".to_owned(),
        _ if part >= whole => "100%".to_owned(),
        ..0.01 => "<0.01%".to_owned(),
        percent @ ..1.0 => format!("{percent:.2}%"),
        percent => format!("{:.1}%", percent.min(99.9)),
    }
}

/// A time such as `1h 2m 3s`, or `0.4s`.
pub(super) fn time(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.1}s"),
        _ => humantime::format_duration(std::time::Duration::from_secs(seconds as u64)).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        let shares = [(0, 0), (1, 1_000_000), (5, 1_000), (1, 3), (999_999, 1_000_000), (7, 7)];
        assert_eq!(shares.map(|(part, whole)| share(part, whole)), ["0%", "<0.01%", "0.50%", "33.3%", "99.9%", "100%"]);
    }

    #[test]
    fn digits_are_grouped_from_the_right() {
        assert_eq!([0, 999, 1_000, 12_345_678].map(grouped), ["0", "999", "1,000", "12,345,678"]);
    }
}
