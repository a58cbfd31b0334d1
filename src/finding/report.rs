//! `report.md`. Whatever a compiler, a driver or a user wrote stands in a block, and so stays text.

use itertools::Itertools;

use super::Record;
use crate::Standalone;

/// An indented block, which no text inside can close.
fn block(text: &str) -> String {
    let visible = text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}");
    visible.trim_matches('\n').lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
}

fn paragraphs<'a>(sentences: impl IntoIterator<Item = &'a String>) -> String {
    sentences.into_iter().filter(|sentence| !sentence.is_empty()).map(|sentence| format!("{sentence}\n")).join("\n")
}

impl Record {
    /// The finding as Markdown.
    pub fn report(&self) -> String {
        let (heading, evidence) = match self.calculation.is_empty() {
            true => ("What it said", self.log.replace("\r\n", "\n")),
            false => ("Calculation", self.calculation.join("\n")),
        };
        let reruns =
            (self.reruns.of > 0).then(|| format!("It failed in {} of {} reruns.", self.reruns.failed, self.reruns.of));
        let variants =
            self.variants.iter().map(|variant| format!("{:>7}  {}", variant.hits, variant.kernel)).join("\n");
        let sections = [
            (heading, block(&evidence)),
            ("Rule", paragraphs([&self.rule])),
            ("Cause", paragraphs(self.explanation.iter().chain(&self.blame).chain(&reruns))),
            (if self.alone { "Kernel" } else { "Kernels of the module" }, block(&self.kernel)),
            ("Where", block(&self.facts())),
            ("To repeat it", self.commands()),
            ("Variants, with their hits", block(&variants)),
        ];
        let sections = sections
            .iter()
            .filter(|section| !section.1.is_empty())
            .map(|(heading, text)| format!("\n## {heading}\n\n{text}"));
        format!("# {}\n\n{}.\n{}", self.title, self.sentence, sections.format(""))
    }

    fn facts(&self) -> String {
        let case = self.seed.zip(self.case).map(|(seed, case)| format!("case {case} of seed {seed}"));
        let facts = [
            ("target", self.target.clone()),
            ("device", format!("{}{}", self.device, if self.hardware { "" } else { " (not hardware)" })),
            ("driver", self.driver.clone()),
            ("lowering", self.lowerings.join(", ")),
            ("denied", self.deny.join(", ")),
            ("found by", [format!("ulpfuzz {}", self.ulpfuzz)].into_iter().chain(case).join(", ")),
            ("id", self.id.clone()),
        ];
        facts
            .iter()
            .filter(|fact| !fact.1.is_empty())
            .map(|(label, fact)| format!("{:9} {fact}", format!("{label}:")))
            .join("\n")
    }

    fn commands(&self) -> String {
        let check = format!("In this file's folder:\n\n{}", block("ulpfuzz check ."));
        let (ir, others): (Vec<_>, Vec<_>) = self.reproducers.iter().partition(|name| name.ends_with(".ll"));
        let by_llvm = ir.first().map(|name| format!("\nOr with LLVM alone, by the command at the head of `{name}`.\n"));
        let by_host = (!others.is_empty()).then(|| {
            let files = others.iter().map(|name| format!("`{name}`")).join(", ");
            let promise = if ir.is_empty() {
                "This exits 1 while the bug is there"
            } else {
                "This runs the code that LLVM wrote then, and exits 1 if that fails"
            };
            format!("\nOr without ulpfuzz, from {files} alone. {promise}:\n\n{}", block(Standalone::COMMAND))
        });
        [Some(check), by_llvm, by_host].into_iter().flatten().collect()
    }
}
