//! The instructions, read from `instructions.txt`, which explains its own notation.

pub mod formula;

use std::sync::LazyLock;

use formula::{Formula, Reader, Type};
use rustc_hash::FxHashMap;
use softfloat::Format;
use strum::EnumString;
use targets::Generation;

static TABLE: LazyLock<FxHashMap<String, Vec<Row>>> = LazyLock::new(|| read(include_str!("instructions.txt")));

#[derive(Debug, Default)]
pub struct Row {
    /// Those that are printed, in order, and then those that are implied.
    pub operands: Vec<Slot>,
    pub printed: usize,
    /// The operands that are written, by their places.
    pub effects: Vec<(usize, Formula)>,
    pub traits: Vec<Trait>,
    generations: Vec<Generation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Trait {
    Packed,
    Keeps,
    High,
}

/// What an instruction takes in one position.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value that takes `neg` and `abs`.
    Signed,
    /// A value that does not.
    Plain,
    Mask,
    Mix,
    Label,
    Implied(Implied),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Implied {
    Vcc,
    Scc,
    Exec,
    Mode,
    End,
}

/// The row for an instruction that is printed with so many operands.
pub fn find(name: &str, operands: usize, generation: Generation) -> Option<&'static Row> {
    let fits =
        |row: &&Row| row.printed == operands && (row.generations.is_empty() || row.generations.contains(&generation));
    TABLE.get(name)?.iter().find(fits)
}

impl Row {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn writes(&self, operand: usize) -> bool {
        self.effects.iter().any(|&(target, _)| target == operand)
    }

    fn read(declarations: &str, effects: &str, choices: &mut u64) -> Option<Self> {
        let (mut row, mut names, mut current) = (Self::default(), Vec::new(), None);
        for word in declarations.split_whitespace() {
            if let Ok(generation) = word.parse() {
                row.generations.push(generation);
            } else if let Ok(found) = word.parse() {
                row.traits.push(found);
            } else if let Some(slot) = Slot::named(word) {
                current = Some(slot);
            } else {
                names.push(word.to_owned());
                row.operands.push(current?);
            }
        }
        row.printed = names.len();
        let mut operand = |name: &str| {
            if !names.iter().any(|known| known == name) {
                let implied = name.parse().ok()?;
                let ty = Type::unsigned(if implied == Implied::Scc { 1 } else { 64 });
                names.push(name.to_owned());
                row.operands.push(Slot { ty, role: Role::Implied(implied) });
            }
            names.iter().position(|known| known == name).map(|at| (at, row.operands[at].ty))
        };
        for effect in effects.split(';') {
            let (name, text) = effect.split_once('=')?;
            let (target, _) = operand(name.trim())?;
            let mut reader = Reader { text, operand: &mut operand, choices };
            row.effects.push((target, reader.formula()?.0));
            reader.text.trim().is_empty().then_some(())?;
        }
        Some(row)
    }
}

impl Slot {
    fn named(word: &str) -> Option<Self> {
        let (ty, role) = match word {
            "mask" => (Type::unsigned(1), Role::Mask),
            "label" => (Type::unsigned(1), Role::Label),
            "mix" => (Type::Float(Format::F32), Role::Mix),
            _ => (word.parse().ok()?, if word.starts_with(['f', 'b']) { Role::Signed } else { Role::Plain }),
        };
        Some(Self { ty, role })
    }
}

fn read(text: &str) -> FxHashMap<String, Vec<Row>> {
    let (mut table, mut choices) = (FxHashMap::<_, Vec<_>>::default(), 0);
    let text = text.replace("\r\n", "\n").replace("\n ", " ");
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        for line in expand(line, 1) {
            let mut parts = line.split('|');
            let mut part = || parts.next().unwrap_or_default();
            let name = part().trim().to_owned();
            let row =
                Row::read(part(), part(), &mut choices).unwrap_or_else(|| panic!("a bad row in the table: {line}"));
            table.entry(name).or_default().push(row);
        }
    }
    table
}

/// A line for each choice in each pair of braces, the first of which has this number.
fn expand(line: &str, number: u32) -> Vec<String> {
    let Some((before, (choices, after))) =
        line.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![line.to_owned()];
    };
    let with = |choice| format!("{before}{choice}{}", after.replace(&format!("${number}"), choice));
    choices.split(',').flat_map(|choice| expand(&with(choice), number + 1)).collect()
}
