//! What a recording runs: every form that the simulator knows, and the questions.

use std::collections::BTreeMap;

use itertools::Itertools;
use targets::{GROUP_SIZE, PtxVersion, Sm};

use crate::{Group, Header, Probe, inputs};

/// The groups to run on a device that takes `header`.
pub fn plan(header: Header) -> Vec<Group> {
    let Header(Sm(chip), PtxVersion(major, minor)) = header;
    let names = |types: &[&str]| types.iter().map(ToString::to_string).collect_vec();
    let mut groups = BTreeMap::new();
    for form in ptx_sim::forms(chip.into(), (major.into(), minor.into())) {
        let group = groups.entry(inputs::model(&form)).or_insert_with_key(|model| Group {
            question: None,
            sources: names(&form.sources),
            inputs: inputs::columns(model),
            probes: Vec::new(),
        });
        group.probes.push(Probe { results: names(&form.results), text: form.text });
    }
    groups.into_values().chain(include_str!("../questions.txt").split("\n\n").skip(1).flat_map(question)).collect()
}

/// Reads a paragraph of `questions.txt`. Each probe gets a module, so that the compiler cannot mix it with another.
fn question(paragraph: &str) -> Vec<Group> {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect_vec();
    let mut lines = paragraph.lines();
    let (title, types) = lines.next_tuple().expect("a question starts with its title and types");
    let (sources, results) = types.split_once("->").expect("the types have an arrow");
    let (rows, probes): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with(' '));
    let rows = rows.into_iter().map(words).collect_vec();
    let column = |index: usize| {
        let value = move |row: &Vec<String>| u64::from_str_radix(&row[index], 16).expect("an input is in hex");
        rows.iter().map(value).cycle().take(GROUP_SIZE)
    };
    let group = |text: &str| Group {
        question: Some(title.into()),
        sources: words(sources),
        inputs: (0..words(sources).len()).flat_map(column).collect(),
        probes: vec![Probe { text: text.into(), results: words(results) }],
    };
    probes.into_iter().map(group).collect()
}
