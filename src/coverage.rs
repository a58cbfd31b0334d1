//! Semantic coverage: which classes of value each operation, by each of its lowerings, passed on to a judged result.

use std::collections::BTreeMap;

use enumset::EnumSet;
use generator::Filter;
use itertools::Itertools;
use kernels::{Columns, Form, Kernel, Modifier, Op, Scalar, Type, Via};
use lowering::{Engine, Lowered};
use reference::{Oracle, REACH_LANES, Reach, Rules, ValueClass};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Target;

/// The names of the places of a [`Reach`].
const PLACES: [&str; 4] = ["result", "a", "b", "c"];

/// What one instruction met, under one of the rules that lowered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// The instruction.
    pub form: Form,
    /// The rule.
    pub rule: Via,
    /// The classes of its result and operands.
    pub reach: Reach,
}

impl Sighting {
    /// The sightings of a kernel, given the `reach` of each instruction.
    pub fn all<'a>(kernel: &'a Kernel, lowered: &'a Lowered, reach: &'a [Reach]) -> impl Iterator<Item = Self> + 'a {
        kernel.body.iter().zip(&lowered.fired).zip(reach).flat_map(|((instruction, fired), &reach)| {
            let rules = fired.iter().copied().collect::<EnumSet<_>>() - Via::Loaded - Via::FRAMES;
            let rules = if rules.is_empty() { Via::Instruction.into() } else { rules };
            rules.iter().map(move |rule| Self { form: instruction.form, rule, reach })
        })
    }
}

/// The coverage of one target. It is a union, so the order of the sightings does not matter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Coverage {
    rows: FxHashMap<(Form, Via), Row>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Row {
    possible: Reach,
    reached: Reach,
}

/// The form that stands for all that differ from `form` only in length, rounding, flushing or clamping.
fn plain(form: Form) -> Form {
    form.with_len(1).without(!Modifier::LOOSE)
}

impl Coverage {
    /// Nothing reached yet, of what `target` supports and `filter` admits.
    pub fn new(target: &Target, filter: &Filter) -> Self {
        let mut engine = Engine::new(target.profile);
        let (mut rows, mut probes) = (FxHashMap::default(), FxHashMap::default());
        for scalar in Form::all_scalar().filter(|&form| is_drawn(form) && filter.admits_op(form)) {
            // Modifiers add no rule for vectors, and planning them all would be slow.
            let longest = if scalar == plain(scalar) { Type::MAX_LEN } else { 1 };
            for form in (1..=longest).map(|len| scalar.with_len(len)).filter(|&form| filter.admits_types(form)) {
                for rule in engine.lowerings(form) {
                    rows.entry((plain(form), rule)).or_insert_with(|| {
                        let possible = *probes.entry(scalar).or_insert_with(|| possible(scalar, target.rules));
                        Row { possible, ..Row::default() }
                    });
                }
            }
        }
        rows.retain(|_, row| row.possible != Reach::default());
        Self { rows }
    }

    /// How many cells were reached, and how many there are.
    pub fn cells(&self) -> (usize, usize) {
        let count = |of: fn(&Row) -> Reach| self.rows.values().flat_map(of).map(|classes| classes.len()).sum();
        (count(|row| row.reached), count(|row| row.possible))
    }

    /// Each scalar form under each of its rules, with how many of its cells were reached, and how many there are.
    pub fn by_form(&self) -> impl Iterator<Item = (Form, usize, usize)> {
        let count = |reach: Reach| reach.iter().map(EnumSet::len).sum();
        self.rows.iter().map(move |((form, _), row)| (*form, count(row.reached), count(row.possible)))
    }

    /// Adds what another shard has reached.
    pub fn join(&mut self, other: &Self) {
        self.extend(other.rows.iter().map(|(&(form, rule), row)| Sighting { form, rule, reach: row.reached }));
    }

    /// For each operation with cells that were never reached, a line that lists them rule by rule.
    pub fn never_reached(&self) -> BTreeMap<String, String> {
        let open = self.rows.iter().filter(|(_, row)| row.reached != row.possible).sorted_by_key(|(key, _)| **key);
        let by_form = open.map(|((form, rule), row)| (form.to_string(), format!("{rule}: {}", row.missing())));
        by_form.into_group_map().into_iter().map(|(form, rules)| (form, rules.join("; "))).collect()
    }
}

impl Extend<Sighting> for Coverage {
    fn extend<I: IntoIterator<Item = Sighting>>(&mut self, sightings: I) {
        for Sighting { form, rule, reach } in sightings {
            if let Some(row) = self.rows.get_mut(&(plain(form), rule)) {
                row.reached = std::array::from_fn(|at| row.reached[at] | reach[at] & row.possible[at]);
            }
        }
    }
}

/// Coverage as `summary.json` has it.
#[derive(Serialize, Deserialize)]
struct Stored {
    cells: usize,
    reached: usize,
    never_reached: BTreeMap<String, String>,
    /// For each operation, `RULE POSSIBLE REACHED` for each rule, with the classes as bits in hex.
    rows: BTreeMap<String, String>,
}

impl From<Coverage> for Stored {
    fn from(coverage: Coverage) -> Self {
        let hex = |reach: Reach| reach.iter().fold(0, |bits, classes| bits << u16::BITS | classes.as_u64());
        let rows = coverage.rows.iter().sorted_by_key(|(key, _)| **key);
        let rows = rows.map(|((form, rule), row)| {
            (form.to_string(), format!("{rule} {:x} {:x}", hex(row.possible), hex(row.reached)))
        });
        let rows = rows.into_group_map().into_iter().map(|(form, rules)| (form, rules.join(", "))).collect();
        let (reached, cells) = coverage.cells();
        Self { cells, reached, never_reached: coverage.never_reached(), rows }
    }
}

impl TryFrom<Stored> for Coverage {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let reach = |hex| {
            let bits = u64::from_str_radix(hex, 16).ok()?;
            Some([3, 2, 1, 0].map(|place| EnumSet::from_u16_truncated((bits >> (place * u16::BITS)) as u16)))
        };
        let row = |form: &str, text| {
            let (rule, possible, reached) = str::split(text, ' ').collect_tuple()?;
            Some((
                (form.parse().ok()?, rule.parse().ok()?),
                Row { possible: reach(possible)?, reached: reach(reached)? },
            ))
        };
        let rows = stored.rows.iter().flat_map(|(form, rules)| rules.split(", ").map(move |text| (form, text)));
        let rows = rows.map(|(form, text)| row(form, text).ok_or_else(|| format!("bad coverage of `{form}`")));
        Ok(Self { rows: rows.try_collect()? })
    }
}

impl Row {
    fn missing(&self) -> String {
        if self.reached == Reach::default() {
            return "all".to_owned();
        }
        let missing = PLACES.iter().enumerate().map(|(at, place)| (place, self.possible[at] - self.reached[at]));
        let missing = missing.filter(|(_, classes)| !classes.is_empty());
        missing.map(|(place, classes)| format!("{place}={}", classes.iter().format("|"))).join(" ")
    }
}

/// Whether a kernel can spell `form`, and it is more than a copy.
fn is_drawn(form: Form) -> bool {
    let is_copy = form.ty == form.source && matches!(form.op, Op::Bitcast | Op::Cvt) && !form.is_arithmetic();
    !is_copy && (!form.has(Modifier::FTZ) || form.with(Modifier::FTZ) == form)
}

/// The classes that a scalar form has in judged results, on every combination of a few values of each class.
fn possible(form: Form, rules: Rules) -> Reach {
    let kernel = form.kernel();
    let samples = kernel.input_scalars().into_iter().map(|scalar| samples(scalar, kernel.params.len())).collect_vec();
    let lanes = samples.iter().map(Vec::len).product();
    let columns = samples.iter().scan(1, |period, values| {
        let run = std::mem::replace(period, *period * values.len());
        Some(values.iter().flat_map(|&bits| std::iter::repeat_n(bits, run)).cycle().take(lanes).collect())
    });
    let (inputs, oracle) = (Columns::new(lanes, columns.collect()), Oracle::new(&kernel, rules));
    let parts = (0..lanes).step_by(REACH_LANES).map(|start| inputs.slice(start..lanes.min(start + REACH_LANES)));
    let reaches = parts.flat_map(|inputs| oracle.judge_with_reach(&inputs, &oracle.evaluate(&inputs)).1);
    reaches.fold(Reach::default(), |all, more| std::array::from_fn(|at| all[at] | more[at]))
}

/// The ends of each class, and one. An operation of three operands gets fewer.
fn samples(scalar: Scalar, operands: usize) -> Vec<u64> {
    let ends = ValueClass::ranges(scalar).into_iter().flat_map(|(_, range)| [*range.start(), *range.end()]);
    let ones = scalar.format().into_iter().flat_map(|format| [format.one(), format.one() | format.sign_mask()]);
    let is_kept = |bits: &u64| operands < 3 || *bits <= scalar.top_bit();
    ends.chain(ones).filter(is_kept).dedup().collect()
}
