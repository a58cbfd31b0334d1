//! What a sweep has seen, by the classes of the operands.

use std::{collections::BTreeMap, fmt};

use itertools::Itertools;
use reference::{Tally, ValueClass};

use crate::Mismatch;

/// The results of a sweep so far. It prints as a table of the classes of input in which any was not exact.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SweepTable {
    /// The results for each combination of the operands' classes.
    pub rows: BTreeMap<Vec<ValueClass>, SweepRow>,
}

/// The results for some inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SweepRow {
    /// How many got each verdict.
    pub tally: Tally,
    /// The largest error of a judged result, unless there was none.
    pub worst: Option<Worst>,
    /// The wrong result with the lowest input.
    pub wrong: Option<Box<Mismatch>>,
}

/// How far a result is from the correctly rounded one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worst {
    /// The steps from one to the other.
    pub ulps: u64,
    /// The bits of the lowest input that is so far off.
    pub input: Vec<u64>,
}

impl SweepRow {
    /// Adds the results of other inputs. The order of additions does not matter.
    pub fn absorb(&mut self, other: Self) {
        self.tally += other.tally;
        let worst = self.worst.take().into_iter().chain(other.worst);
        self.worst = worst.min_by(|a, b| (b.ulps, &a.input).cmp(&(a.ulps, &b.input)));
        let wrong = self.wrong.take().into_iter().chain(other.wrong);
        self.wrong = wrong.min_by_key(|wrong| wrong.inputs.iter().map(|input| input.elements()[0]).collect_vec());
    }

    fn cells(&self, label: String) -> [String; 7] {
        let Self { tally, worst, .. } = self;
        let ulps = worst.as_ref().map_or(0, |worst| worst.ulps);
        let [a, b, c, d, e, f] =
            [tally.total(), tally.exact, tally.allowed(), tally.unjudged, tally.wrong, ulps].map(|n| n.to_string());
        [label, a, b, c, d, e, f]
    }
}

impl SweepTable {
    /// All rows together.
    pub fn total(&self) -> SweepRow {
        let mut total = SweepRow::default();
        self.rows.values().for_each(|row| total.absorb(row.clone()));
        total
    }
}

impl fmt::Display for SweepTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = ["operands", "inputs", "exact", "allowed", "unjudged", "wrong", "ulps"].map(String::from);
        let differing = self.rows.iter().filter(|(_, row)| row.tally.exact < row.tally.total());
        let differing = differing.map(|(classes, row)| row.cells(classes.iter().join(", ")));
        let lines = [heading].into_iter().chain(differing).chain([self.total().cells("all".to_owned())]).collect_vec();
        let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
        let widths: [usize; 7] = std::array::from_fn(width);
        for line in &lines {
            write!(f, "{:1$}", line[0], widths[0])?;
            line.iter().zip(widths).skip(1).try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
