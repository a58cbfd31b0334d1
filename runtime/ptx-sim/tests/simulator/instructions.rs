//! Runs the tables in `cases/`.
//!
//! A row is `instruction: inputs -> results`, in hex. Registers are `p` (predicate), `h` (16 bits), `r` (32) and `d`
//! (64). The inputs go to those numbered 1 to 4, in the order in which they first appear; the results come from those
//! numbered 0. Rows after the first of an instruction leave its text out. A line that starts with `.` is a header.

use crate::{MODERN, module, run};

/// The threads that run each row: enough for both the vector part of a loop and its tail.
const THREADS: usize = 67;

pub const TABLES: [&str; 5] = [
    include_str!("cases/arithmetic.txt"),
    include_str!("cases/compare.txt"),
    include_str!("cases/convert.txt"),
    include_str!("cases/integer.txt"),
    include_str!("cases/legacy.txt"),
];

pub struct Case {
    pub text: String,
    row: String,
    inputs: Vec<u64>,
    pub expected: Vec<u64>,
}

impl Case {
    pub fn input_columns(&self) -> Vec<u64> {
        columns(&self.inputs)
    }
}

fn columns(values: &[u64]) -> Vec<u64> {
    values.iter().flat_map(|&value| [value; THREADS]).collect()
}

pub fn cases(table: &str) -> Vec<Case> {
    let hex = |list: &str| list.split_whitespace().map(|word| u64::from_str_radix(word, 16).unwrap()).collect();
    let (mut header, mut instruction, mut cases) = (MODERN, "", Vec::new());
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('.') {
            header = line;
            continue;
        }
        let values;
        (instruction, values) = line.split_once(':').unwrap_or((instruction, line));
        let (inputs, expected) = values.split_once("->").unwrap();
        let text = module(header, &body(instruction));
        cases.push(Case {
            text,
            row: format!("{instruction}: {values}"),
            inputs: hex(inputs),
            expected: hex(expected),
        });
    }
    cases
}

/// The instruction, between the loads of its inputs and the stores of its results.
fn body(instruction: &str) -> String {
    let mut registers = Vec::new();
    for word in instruction.split([' ', ',', '{', '}', '|', '!', ';', '@']) {
        if matches!(word.as_bytes(), [b'p' | b'h' | b'r' | b'd', b'0'..=b'4']) && !registers.contains(&word) {
            registers.push(word);
        }
    }
    let (results, inputs): (Vec<_>, Vec<_>) = registers.into_iter().partition(|name| name.ends_with('0'));
    let bits = |name: &str| {
        if name < "h" {
            64
        } else if name < "r" {
            16
        } else {
            32
        }
    };
    let mut body = String::from("{ .reg .b16 flag;");
    for (name, offset) in inputs.into_iter().zip((0..).step_by(8 * THREADS)) {
        body += &match name.starts_with('p') {
            true => format!("ld.global.b16 flag, [in+{offset}]; setp.ne.b16 {name}, flag, 0;"),
            false => format!("ld.global.b{} {name}, [in+{offset}];", bits(name)),
        };
    }
    body += &format!("{instruction};");
    for (name, offset) in results.into_iter().zip((0..).step_by(8 * THREADS)) {
        body += &match name.starts_with('p') {
            true => format!("selp.b16 flag, 1, 0, {name}; st.global.b16 [out+{offset}], flag;"),
            false => format!("st.global.b{} [out+{offset}], {name};", bits(name)),
        };
    }
    body + "}"
}

#[test]
fn every_row_gives_its_results() {
    let mut failures = Vec::new();
    for case in TABLES.into_iter().flat_map(cases) {
        match run(&case.text, 1, THREADS, &case.input_columns(), case.expected.len()) {
            Ok(outputs) if outputs == columns(&case.expected) => {}
            Ok(outputs) => {
                let first: Vec<_> = outputs.into_iter().step_by(THREADS).collect();
                failures.push(format!("{} gave {first:x?}", case.row));
            }
            Err(error) => failures.push(format!("{}: {error}", case.row)),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
