//! Faults as rewrites of PTX text.

use std::{collections::HashMap, sync::LazyLock};

/// The registers that replacements may use.
const SCRATCH: &str = "\n{\n  .reg .b16 h<4>;\n  .reg .b32 s<4>;\n  .reg .b64 d<4>;\n  .reg .pred p<4>;\n";

/// One entry of `faults.txt`.
#[derive(Debug)]
pub struct Fault {
    /// The kind of real bug that it is modelled on.
    pub kind: &'static str,
    /// What goes wrong.
    pub name: &'static str,
    /// The instruction to replace, and then those that must have computed its operands.
    patterns: Vec<Vec<&'static str>>,
    replacement: Vec<&'static str>,
}

/// The opcode and operands of an instruction.
fn words(line: &str) -> Vec<&str> {
    line.split([' ', ',', ';']).filter(|word| !word.is_empty()).collect()
}

/// What the variables of a pattern, `A` to `Z`, stand for.
type Bindings<'a> = [Option<&'a str>; 26];

fn variable(word: &str) -> Option<usize> {
    if let [letter @ b'A'..=b'Z'] = word.as_bytes() { Some(usize::from(letter - b'A')) } else { None }
}

fn bind<'a>(pattern: &[&str], instruction: &[&'a str], bindings: &mut Bindings<'a>) -> bool {
    let agrees = |(wanted, word): (&&str, &&'a str)| match variable(wanted) {
        Some(at) => bindings[at].get_or_insert(word) == word,
        None => wanted.eq_ignore_ascii_case(word),
    };
    pattern.len() == instruction.len() && pattern.iter().zip(instruction).all(agrees)
}

impl Fault {
    /// Every fault.
    pub fn all() -> &'static [Self] {
        static FAULTS: LazyLock<Vec<Fault>> = LazyLock::new(|| {
            let entries = include_str!("faults.txt").split("\n\n");
            entries.filter(|entry| !entry.starts_with('#')).map(Fault::parse).collect()
        });
        &FAULTS
    }

    /// The fault of one entry.
    pub fn parse(entry: &'static str) -> Self {
        let mut lines = entry.lines();
        let (kind, name) = lines.next().and_then(|title| title.split_once(": ")).expect("a fault has a title");
        let patterns = lines.next().expect("a fault has a pattern").split(" after ").map(words).collect();
        let replacement = lines.flat_map(|line| line.trim().trim_start_matches("=> ").split("; ")).collect();
        Self { kind, name, patterns, replacement }
    }

    /// The fault with this name.
    pub fn named(name: &str) -> &'static Self {
        Self::all().iter().find(|fault| fault.name == name).unwrap_or_else(|| panic!("no fault is named `{name}`"))
    }

    /// The module as a compiler with these `faults` would have it, unless none touches it. An instruction
    /// gets the first that matches it.
    pub fn plant(faults: &[&Self], ptx: &str) -> Option<String> {
        let faults: Vec<_> = faults.iter().filter(|fault| ptx.contains(fault.patterns[0][0])).collect();
        let opcodes: Vec<_> = faults.iter().flat_map(|fault| &fault.patterns).map(|pattern| pattern[0]).collect();
        if faults.is_empty() {
            return None;
        }
        let (mut planted, mut is_touched) = (String::with_capacity(ptx.len()), false);
        let mut definitions = HashMap::new();
        for line in ptx.lines() {
            let is_relevant = opcodes.iter().any(|opcode| line.trim_start().starts_with(opcode));
            let instruction = if is_relevant { words(line) } else { Vec::new() };
            let mut matching = faults.iter().filter(|_| is_relevant);
            match matching.find_map(|fault| Some((fault, fault.bindings(&instruction, &definitions)?))) {
                Some((fault, bindings)) => {
                    is_touched = true;
                    fault.replacement.iter().for_each(|step| substitute(step, &bindings, &mut planted));
                }
                None => planted.extend([line, "\n"]),
            }
            if let Some(&result) = instruction.get(1) {
                definitions.insert(result, instruction);
            }
        }
        is_touched.then(|| planted.replacen("\n{\n", SCRATCH, 1))
    }

    fn bindings<'a>(&self, instruction: &[&'a str], definitions: &HashMap<&str, Vec<&'a str>>) -> Option<Bindings<'a>> {
        let mut bindings = Bindings::default();
        bind(&self.patterns[0], instruction, &mut bindings).then_some(())?;
        for pattern in &self.patterns[1..] {
            let definition = definitions.get(bindings[variable(pattern[1])?]?)?;
            bind(pattern, definition, &mut bindings).then_some(())?;
        }
        Some(bindings)
    }
}

/// Appends one instruction of a replacement. Opcodes and scratch registers have no capitals.
fn substitute(step: &str, bindings: &Bindings, out: &mut String) {
    for piece in step.split_inclusive([' ', ',', '{', '}']) {
        let word = piece.trim_end_matches([' ', ',', '{', '}']);
        out.extend([variable(word).and_then(|at| bindings[at]).unwrap_or(word), &piece[word.len()..]]);
    }
    out.push_str(";\n");
}
