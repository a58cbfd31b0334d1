//! The simplest input on which a kernel still fails.

use itertools::Itertools;
use kernels::{Columns, Constant, Scalar, shrink::Effect};

use super::{
    bench::{Bench, Trial},
    specimen::Specimen,
    symptom::Symptom,
};
use crate::Case;

/// Each round costs a module, and changes one element, or two.
const MOST_ROUNDS: usize = 12;

/// The failure on the simplest input that was found, with the same symptom if it `keeps_symptom`.
pub async fn simplify(bench: &Bench<'_>, mut best: Specimen, keeps_symptom: bool) -> Specimen {
    let (kernel, rules) = (best.case.kernel.clone(), bench.target.rules);
    let Some(symptom) = best.mismatch().map(crate::Mismatch::symptom) else {
        let zeros = kernel.params.iter().map(|&ty| Constant::splat(ty, 0)).collect_vec();
        let case = Case { inputs: Columns::single(&zeros), ..best.case.clone() };
        let is_wanted = best.kind() != crate::Kind::Hang && !bench.is_interrupted();
        return is_wanted
            .then(|| best.recurring(Effect::Same, &case, &bench.alone(&case), rules))
            .flatten()
            .unwrap_or(best);
    };
    for _ in 0..MOST_ROUNDS {
        let case = Case { inputs: simpler_inputs(&best.case), ..best.case.clone() };
        let Some(Trial::Ran(outputs, wrong)) =
            bench.shared(Vec::from_iter((case.inputs.lanes() > 0).then(|| case.clone()))).await.pop()
        else {
            break;
        };
        let Some(at) = Symptom::of_each(&case, &outputs, &wrong, rules)
            .iter()
            .position(|&other| other == symptom || !keeps_symptom)
        else {
            break;
        };
        best = Specimen::at(&case, &outputs, wrong[at], rules);
    }
    best
}

/// Inputs that are simpler than the one of `case`, the simplest first.
pub fn simpler_inputs(case: &Case) -> Columns {
    let (row, scalars) = (case.inputs.row(0), case.kernel.input_scalars());
    let weight = |row: &[u64]| row.iter().zip(&scalars).map(|(&bits, &scalar)| weight(scalar, bits)).sum::<u32>();
    let rows = simpler_rows(&row, &scalars).filter(|other| weight(other) < weight(&row));
    let rows = rows.unique().sorted_by_cached_key(|other| weight(other)).collect_vec();
    Columns::new(rows.len(), (0..row.len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect())
}

/// The rows with one element changed, and those with two changed to plain values.
fn simpler_rows<'a>(row: &'a [u64], scalars: &'a [Scalar]) -> impl Iterator<Item = Vec<u64>> + 'a {
    const MOST_PAIRED: usize = 4;
    let with = move |changes: &[(usize, u64)]| {
        let mut row = row.to_vec();
        changes.iter().for_each(|&(at, bits)| row[at] = bits);
        row
    };
    let plain = move |at: usize| plain_values(scalars[at]).into_iter().map(move |bits| (at, bits));
    let singly =
        (0..row.len()).flat_map(move |at| plain(at).chain(trimmed(scalars[at], row[at]).map(move |bits| (at, bits))));
    let paired = (0..row.len().min(MOST_PAIRED))
        .tuple_combinations()
        .flat_map(move |(a, b)| plain(a).cartesian_product(plain(b)));
    singly.map(move |change| with(&[change])).chain(paired.map(move |(a, b)| with(&[a, b])))
}

fn plain_values(scalar: Scalar) -> Vec<u64> {
    let Some(format) = scalar.format() else { return vec![0, 1, scalar.top_bit(), scalar.mask()] };
    let magnitudes = [
        0,
        format.one(),
        format.one() + format.min_normal(),
        format.min_subnormal(),
        format.min_normal(),
        format.infinity(),
        format.quiet_nan(),
    ];
    magnitudes.into_iter().flat_map(|bits| [bits, bits | format.sign_mask()]).collect()
}

/// `bits` with a run of bits cleared, or with its exponent nearer to that of one.
fn trimmed(scalar: Scalar, bits: u64) -> impl Iterator<Item = u64> {
    let (width, exponent, one) = scalar
        .format()
        .map_or((scalar.bits(), 0, 0), |format| (format.exponent_shift(), format.exponent_mask(), format.one()));
    let runs = kernels::shrink::spans(0..width as usize)
        .chain((1..=width as usize).flat_map(move |end| [0..end, end - 1..width as usize]));
    let cleared = runs.map(move |run| bits & !(u64::MAX >> (64 - run.len()) << run.start));
    let exponents = [one, u64::midpoint(one, bits & exponent) & exponent].map(|nearer| bits & !exponent | nearer);
    cleared.chain(exponents).chain([bits & !scalar.top_bit()])
}

/// How hard a value is to read.
fn weight(scalar: Scalar, bits: u64) -> u32 {
    let Some(format) = scalar.format() else { return 2 * bits.count_ones() + u32::from(bits > 1) };
    let distance = (bits & format.exponent_mask()).abs_diff(format.one()) >> format.exponent_shift();
    let magnitude = match () {
        () if format.is_zero(bits) => 0,
        () => 2 + (u64::BITS - distance.leading_zeros()) + 4 * (bits & format.fraction_mask()).count_ones(),
    };
    magnitude + u32::from(format.is_negative(bits))
}
