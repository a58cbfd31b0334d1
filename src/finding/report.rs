//! `report.md`.

use itertools::Itertools;

use super::Finding;

/// An indented block, which no text inside can close.
fn block(text: &str) -> String {
    text.split(['\n', '\r']).filter(|line| !line.is_empty()).map(|line| format!("    {line}\n")).collect()
}

impl Finding {
    /// The finding as Markdown.
    pub fn report(&self) -> String {
        let record = &self.record;
        let mut facts = vec![
            format!("target:   {}", record.target),
            format!("device:   {}{}", record.device, if record.hardware { "" } else { " (not hardware)" }),
            format!("driver:   {}", record.driver),
            format!("ulpfuzz:  {}", record.ulpfuzz),
        ];
        let lists = [("lowering:", &record.lowerings), ("denied:  ", &record.deny)];
        facts.extend(
            lists
                .iter()
                .filter(|list| !list.1.is_empty())
                .map(|(label, items)| format!("{label} {}", items.join(", "))),
        );
        let evidence = self.mismatch.as_ref().map_or_else(|| record.log.clone(), ToString::to_string);
        let company = if record.alone {
            ""
        } else {
            "It failed only in a module with these other kernels, and may not fail every time.\n\n"
        };
        let sections = [("Result", evidence), ("Kernel", self.reduced.clone()), ("Where", facts.join("\n"))];
        let sections = sections.iter().map(|(heading, text)| format!("## {heading}\n\n{}\n", block(text))).join("");
        format!(
            "# {}\n\n{company}{sections}## To repeat it\n\nIn this file's folder:\n\n    ulpfuzz check .\n",
            record.title
        )
    }
}
