//! No text may make the simulator panic.

use crate::calls::sample;
use crate::instructions::{TABLES, cases};
use crate::{Random, run};

const INSERTS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "(",
    ",",
    ";",
    ".",
    "|",
    "!",
    "@",
    "-",
    "+",
    "_",
    "\"",
    "/*",
    "//",
    "\n",
    "é",
    "\0",
    "0f",
    "0x",
    "1e",
    "99999999999999999999",
    "L:",
    "@p1 bra M;",
    "M:",
    "ret;",
    ".v2",
    ".v4",
    ".reg .b8 r1;",
    "%tid.x",
];

#[test]
fn mutants_of_valid_modules_never_panic() {
    let mut texts: Vec<String> = TABLES.into_iter().flat_map(cases).map(|case| case.text).collect();
    assert!(run(&sample(), 1, 3, &[], 1).is_ok());
    texts.extend(vec![sample(); 100]);
    let pieces: Vec<Vec<&str>> =
        texts.iter().map(|text| text.split_inclusive([' ', '.', ',', ';']).collect()).collect();
    let mut random = Random(7);
    let inputs: Vec<u64> = (0..300).map(|_| random.below(usize::MAX) as u64).collect();
    let (mut ran, mut refused) = (0, 0);
    for round in 0..60_000 {
        let mut mutant = pieces[random.below(pieces.len())].clone();
        for _ in 0..=random.below(2) {
            // The modules differ only near their ends, so most changes go there.
            let reach = if round % 4 == 0 { usize::MAX } else { 24 };
            let position = |random: &mut Random, length: usize| length - 1 - random.below(length.min(reach));
            let at = position(&mut random, mutant.len());
            let donor = &pieces[random.below(pieces.len())];
            let piece = donor[position(&mut random, donor.len())];
            match random.below(8) {
                0 => mutant[at] = "",
                1 => mutant.truncate(at + 1),
                2 => mutant.insert(at, INSERTS[random.below(INSERTS.len())]),
                3 => mutant.insert(at, piece),
                _ => mutant[at] = piece,
            }
        }
        match run(&mutant.concat(), 1, 3, &inputs, 100) {
            Ok(_) => ran += 1,
            Err(_) => refused += 1,
        }
    }
    assert!(ran > 1000 && refused > 1000, "{ran} ran, and {refused} were refused");
}
