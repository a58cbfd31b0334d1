//! Comparing a device's outputs with one execution, a column at a time.

use kernels::{Columns, Format, Op, Value};

use crate::{
    Freedom, Verdict, bounds,
    lanes::{fold2, update1, update2},
    leeway::Leeway,
    trace::{Run, Trace},
};

/// What one execution says of a lane. Each has its own field of a word, so that a sum of marks counts them all.
const FIELD_BITS: u32 = 12;
const EXACT: u64 = 1;
const NAN_BITS: u64 = 1 << FIELD_BITS;
const SIGNALS: u64 = 1 << (2 * FIELD_BITS);
const UNJUDGED: u64 = 1 << (3 * FIELD_BITS);
const UNEXPLAINED: u64 = 1 << (4 * FIELD_BITS);

/// The most lanes that can be compared at once.
pub const MAX_LANES: usize = (1 << FIELD_BITS) - 1;

/// The verdicts on one output column. [`Verdict::Wrong`] means only that this execution does not explain the lane.
pub enum Comparison {
    /// Every lane is exact.
    Equal,
    /// A mark for each lane, and the freedom that lets a signalling NaN through.
    Marked(Vec<u64>, Freedom),
    /// A verdict for each lane.
    Listed(Vec<Verdict>),
}

impl Comparison {
    pub fn verdict(&self, lane: usize) -> Verdict {
        match self {
            Self::Equal => Verdict::Exact,
            Self::Listed(verdicts) => verdicts[lane],
            Self::Marked(marks, passing) => match marks[lane] {
                EXACT => Verdict::Exact,
                NAN_BITS => Verdict::Allowed(Freedom::NanBits),
                SIGNALS => Verdict::Allowed(*passing),
                UNJUDGED => Verdict::Unjudged,
                _ => Verdict::Wrong,
            },
        }
    }

    /// Gives `count` the number of lanes with each everyday verdict, and returns the other lanes.
    pub fn count_everyday(&self, lanes: usize, mut count: impl FnMut(Verdict, u64)) -> Vec<usize> {
        match self {
            Self::Equal => {
                count(Verdict::Exact, lanes as u64);
                Vec::new()
            }
            Self::Listed(_) => (0..lanes).collect(),
            Self::Marked(marks, passing) => {
                let sum = fold2(marks, marks, move |sum, mark, _| sum.wrapping_add(mark));
                let number = |mark: u64| (sum / mark) & MAX_LANES as u64;
                count(Verdict::Exact, number(EXACT));
                count(Verdict::Allowed(Freedom::NanBits), number(NAN_BITS));
                count(Verdict::Allowed(*passing), number(SIGNALS));
                if sum < UNJUDGED { Vec::new() } else { (0..lanes).filter(|&lane| marks[lane] >= UNJUDGED).collect() }
            }
        }
    }
}

impl Run<'_> {
    /// Compares each column of `outputs` with this execution.
    pub fn compare(self, outputs: &Columns) -> Vec<Comparison> {
        let note = |trace: &Trace, value, earlier: &[Leeway], is_read: bool| Leeway {
            unjudged: trace.unjudged(value, earlier),
            // Those of a result are wanted only if it differs.
            free: is_read.then(|| trace.free_bits(value, earlier)).flatten(),
        };
        self.stream(note, |trace, result, leeway, column| trace.compare(result, leeway, &outputs[column]))
    }
}

impl Trace<'_> {
    fn compare(&self, result: Value, leeway: &[Leeway], obtained: &[u64]) -> Comparison {
        let Run { kernel, rules, .. } = self.run;
        let (expected, unjudged) = (self.bits(result), leeway[result.0].unjudged.as_deref());
        let (format, definition) = (kernel.type_of(result).scalar.format(), kernel.definition(result));
        let estimated = definition.filter(|source| rules.language.is_estimate(source.form));
        let mut marks = match (expected[..] == obtained[..], unjudged, estimated) {
            (true, None, None) => return Comparison::Equal,
            (true, ..) => vec![EXACT; obtained.len()],
            (false, ..) => {
                let free = self.free_bits(result, leeway).unwrap_or_else(|| vec![0; obtained.len()]);
                mark(format, &expected, obtained, free)
            }
        };
        if let Some(unjudged) = unjudged {
            update1(&mut marks, unjudged, move |mark, unjudged| if unjudged != 0 { UNJUDGED } else { mark });
        }
        let passing = match definition {
            Some(source) if source.form.op == Op::Canonicalize => Freedom::CanonicalizeFolded,
            _ => Freedom::SnanPasses,
        };
        let marked = Comparison::Marked(marks, passing);
        let Some(source) = estimated else { return marked };
        let bounded = self.with_operands(source, |operands| bounds::judge(source.form, rules, operands, obtained));
        let verdict = |(lane, bounded): (usize, &Verdict)| match marked.verdict(lane) {
            Verdict::Unjudged => Verdict::Unjudged,
            listed => bounded.of_estimate(listed, rules),
        };
        Comparison::Listed(bounded.iter().enumerate().map(verdict).collect())
    }
}

/// Marks each lane by whether it differs from what is `expected` only in bits that are `free`.
fn mark(format: Option<Format>, expected: &[u64], obtained: &[u64], mut free: Vec<u64>) -> Vec<u64> {
    // Plain masks, since a loop that asks the format is not vectorised. These let no value be infinite or signal.
    let (magnitude_mask, infinity, quiet_bit) = match format.filter(|format| format.has_infinity()) {
        Some(format) => (format.magnitude_mask(), format.infinity(), format.quiet_bit()),
        None => (0, 1, 0),
    };
    update2(&mut free, expected, obtained, move |free, expected, bits| {
        let (difference, magnitude) = (bits ^ expected, bits & magnitude_mask);
        let signals = (magnitude > infinity) & (!bits & difference & quiet_bit != 0);
        match () {
            () if difference == 0 => EXACT,
            () if (difference & !free != 0) | (magnitude == infinity) => UNEXPLAINED,
            () if signals => SIGNALS,
            () => NAN_BITS,
        }
    });
    free
}
