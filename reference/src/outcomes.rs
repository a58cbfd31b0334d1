//! The set of legal results of one instruction, from the sets of its operands.

use arrayvec::ArrayVec;
use enumset::EnumSet;
use itertools::Itertools;
use kernels::{Form, Format, Modifier, Op};
use smallvec::{SmallVec, smallvec};
use softfloat::Tininess;

use crate::{
    Freedom, Rules,
    compute::{Choice, compute, unfused},
    free_bits,
    member::{Member, Members, Set},
    poison::{can_be_undefined, mark_undefined},
    trace::slices,
};

/// Past these sizes the answer is `unjudged`.
const MAX_MEMBERS: usize = 128;
const MAX_COMBINATIONS: usize = 1_024;
const MAX_DECIDING_BITS: u32 = 6;

/// The legal results of one form. Each use of a value chooses from its set anew.
pub fn step(form: Form, rules: &Rules, operands: &[Set]) -> Set {
    let freedoms = rules.freedoms(form);
    let mut members = Members::new();
    if form.op == Op::Select {
        for condition in decided(form, 0, operands[0].as_ref()?)? {
            let arm = operands[if condition.bits == 0 { 2 } else { 1 }].as_ref()?;
            members.extend(arm.iter().map(|member| member.needing(condition.needs)));
        }
    } else if form.is_arithmetic() {
        arithmetic(form, rules, freedoms, &combinations(form, rules, freedoms, operands)?, &mut members)?;
    } else {
        moved(form, rules, &combinations(form, rules, freedoms, operands)?, &mut members);
    }
    if form.has(Modifier::FLAGS) && !form.is_arithmetic() {
        keeps_flags(form, rules, operands, &members).then_some(())?;
    }
    if let Some(format) = form.ty.scalar.format() {
        for freedom in freedoms & Freedom::SIGNLESS_ZEROS {
            let zero = members.iter().filter(|member| format.is_zero(member.bits));
            members.extend(zero.flat_map(|member| zeros(format, member.needing(freedom))).collect_vec());
        }
    }
    if freedoms.contains(Freedom::MadUnfused) {
        let (mul, add) = unfused(form);
        let sum = step(add, rules, &[step(mul, rules, &operands[..2]), operands[2].clone()])?;
        members.extend(sum.into_iter().map(|member| member.needing(Freedom::MadUnfused)));
    }
    tidy(&mut members);
    (members.len() <= MAX_MEMBERS).then_some(members)
}

/// Whether a `select` or sign operation with these `results` is sure not to be poison by its flags.
fn keeps_flags(form: Form, rules: &Rules, operands: &[Set], results: &[Member]) -> bool {
    let operands = form.operand_types().into_iter().zip(operands.iter().map(Option::as_deref));
    let covered = operands.filter(|_| rules.language.flags_cover_operands(form)).chain([(form.ty, Some(results))]);
    let mut floats = covered.filter_map(|(ty, members)| Some((ty.scalar.format()?, members)));
    let keeps = |(format, members): (Format, Option<&[Member]>)| {
        members.is_some_and(|members| !members.iter().any(|member| member.breaks_flags(form, format)))
    };
    !form.has(Modifier::REWRITING) && (!form.has(Modifier::Nnan | Modifier::Ninf) || floats.all(keeps))
}

/// Keeps, of equal members, the one that needs least.
fn tidy(members: &mut Members) {
    members
        .sort_unstable_by_key(|member| (member.bits, member.free, member.signalling, member.needs.len(), member.needs));
    members.dedup_by_key(|member| (member.bits, member.free, member.signalling));
}

type Combination = ArrayVec<Member, 4>;
type Combinations = SmallVec<[Combination; 2]>;
/// A value for each combination.
type Column = SmallVec<[u64; 8]>;

/// Every choice of operands, each with its deciding bits known.
pub fn combinations(form: Form, rules: &Rules, freedoms: EnumSet<Freedom>, operands: &[Set]) -> Option<Combinations> {
    let types = form.operand_types();
    let may_flush = rules.optional_flushing(form).contains(Modifier::FtzIn) && !form.has(Modifier::FtzIn);
    let mut combinations: Combinations = smallvec![Combination::new()];
    for (at, set) in operands.iter().enumerate() {
        let mut members = decided(form, at, set.as_ref()?)?;
        if let Some(format) = types[at].scalar.format() {
            for member in members.clone() {
                let as_read = if form.has(Modifier::FtzIn) { format.flush(member.bits) } else { member.bits };
                if may_flush && format.is_subnormal(as_read) {
                    members.extend(zeros(format, member.needing(Freedom::VulkanFlush)));
                } else if format.is_zero(as_read) {
                    let signless = freedoms & Freedom::SIGNLESS_ZEROS;
                    members.extend(signless.iter().flat_map(|freedom| zeros(format, member.needing(freedom))));
                }
            }
        }
        tidy(&mut members);
        if combinations.len() * members.len() > MAX_COMBINATIONS {
            return None;
        }
        let extended = combinations.iter().cartesian_product(&members);
        combinations = extended.map(|(earlier, &member)| earlier.iter().copied().chain([member]).collect()).collect();
    }
    Some(combinations)
}

fn zeros(format: Format, member: Member) -> [Member; 2] {
    [member.with_bits(0), member.with_bits(format.sign_mask())]
}

/// The members of an operand, split until none has a free bit that decides more than a bit of the result.
fn decided(form: Form, operand: usize, members: &[Member]) -> Set {
    let deciding = free_bits::deciding(form, operand);
    let format = form.operand_types()[operand].scalar.format();
    let mut split = Members::new();
    for &member in members {
        let open = member.free & deciding;
        match format {
            // An operation that reads a NaN as a number sees only its kind.
            Some(format) if open != 0 && (member.signalling || format.is_nan(member.bits)) => {
                let nan = member.bits | if member.signalling { format.min_subnormal() } else { 0 };
                split.extend([member.with_bits(nan), member.with_bits(nan | member.free & format.quiet_bit())]);
            }
            // Bits that leave their float no longer show that they are no infinity: name the lowest bit that is set.
            Some(format) if member.signalling && !free_bits::keeps_magnitude(form) => {
                split.extend(bits_of(member.free & format.fraction_mask()).map(|lowest| {
                    let free = member.free & !(lowest | (lowest - 1));
                    Member { bits: member.bits | lowest, free, signalling: false, ..member }
                }));
            }
            _ if open.count_ones() > MAX_DECIDING_BITS => return None,
            _ => split.extend(subsets(open).map(|set| Member {
                bits: member.bits | set,
                free: member.free & !open,
                ..member
            })),
        }
    }
    Some(split)
}

fn bits_of(mask: u64) -> impl Iterator<Item = u64> + Clone {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest & rest.wrapping_neg())
}

fn subsets(mask: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(0), move |&set: &u64| (set != mask).then(|| set.wrapping_sub(mask) & mask))
}

/// A column for each operand, with a lane for each combination.
pub fn transposed(combinations: &[Combination], part: fn(&Member) -> u64) -> ArrayVec<Column, 4> {
    (0..combinations[0].len()).map(|at| combinations.iter().map(|operands| part(&operands[at])).collect()).collect()
}

fn column(combinations: &[Combination], fill: impl FnOnce(&mut [u64])) -> Column {
    let mut out = smallvec![0; combinations.len()];
    fill(&mut out);
    out
}

fn needs(operands: &Combination) -> EnumSet<Freedom> {
    operands.iter().flat_map(|member| member.needs).collect()
}

fn moved(form: Form, rules: &Rules, combinations: &[Combination], members: &mut Members) {
    let (bits, free) = (transposed(combinations, |member| member.bits), transposed(combinations, |member| member.free));
    let (bits, free) = (slices(&bits), slices(&free));
    let result = column(combinations, |out| compute(form, rules.language, Choice::default(), &bits, out));
    let result_free = column(combinations, |out| free_bits::spread(form, &bits, &free, out));
    members.extend(combinations.iter().zip(result).zip(result_free).map(|((operands, bits), free)| Member {
        bits: bits & !free,
        free,
        signalling: operands[0].signalling,
        needs: needs(operands),
    }));
}

fn arithmetic(
    form: Form,
    rules: &Rules,
    mut freedoms: EnumSet<Freedom>,
    combinations: &[Combination],
    members: &mut Members,
) -> Option<()> {
    let language = rules.language;
    let columns = transposed(combinations, |member| member.bits);
    let columns = slices(&columns);
    let results = |form, choice| column(combinations, |out| compute(form, language, choice, &columns, out));
    if can_be_undefined(form, language) {
        let undefined = column(combinations, |out| mark_undefined(form, language, &columns, out));
        undefined.iter().all(|&undefined| undefined == 0).then_some(())?;
    }

    // These make twelve choices of one, and change nothing unless an operand or result is tiny.
    let of_flushing = Freedom::FtzTininess | Freedom::LlvmKeptSubnormal | Freedom::LlvmIdentity;
    if let (Some(to), Some(from)) = (form.ty.scalar.format(), form.source.scalar.format())
        && !freedoms.is_disjoint(of_flushing)
        && !columns.iter().copied().flatten().any(|&bits| from.is_subnormal(bits))
    {
        let unflushed = results(form.without(Modifier::CLAMPS | Modifier::FtzOut), Choice::default());
        if !unflushed.iter().any(|bits| (1..=to.min_normal()).contains(&(bits & to.magnitude_mask()))) {
            freedoms -= of_flushing;
        }
    }

    let alternatives = (freedoms & Freedom::ALTERNATIVES) - Freedom::MadUnfused - Freedom::Nsz;
    let tininess: &[_] = match freedoms.contains(Freedom::FtzTininess) {
        true => &[Tininess::AfterRounding, Tininess::BeforeRounding, Tininess::AsStored],
        false => &[Tininess::AfterRounding],
    };
    for (taken, &tininess) in subsets(alternatives.as_u64()).cartesian_product(tininess) {
        let choice = Choice { taken: EnumSet::from_u64_truncated(taken), tininess };
        let mut used = choice.taken;
        if tininess != Choice::default().tininess {
            used |= Freedom::FtzTininess;
        }
        for (operands, bits) in combinations.iter().zip(results(form, choice)) {
            let member = Member::known(bits).needing(needs(operands) | used);
            members.push(member);
            let Some(format) = form.ty.scalar.format() else { continue };
            if format.is_nan(bits) {
                members.extend(other_nans(form, format, freedoms, operands, member));
            } else if format.is_zero(bits) && used.contains(Freedom::VulkanLdexpZero) {
                members.extend(zeros(format, member));
            }
        }
    }

    let may_flush = rules.optional_flushing(form).contains(Modifier::FtzOut);
    if let Some(format) = form.ty.scalar.format().filter(|_| may_flush) {
        // A minimum or maximum may flush the subnormal that it chose by a flushed comparison.
        let tiny = members.iter().filter(|member| format.is_subnormal(member.bits));
        members.extend(tiny.flat_map(|member| zeros(format, member.needing(Freedom::VulkanFlush))).collect_vec());
        // The exact result lies between its roundings down and up.
        let exact = form.without(Modifier::DIRECTED | Modifier::CLAMPS | Modifier::FtzOut);
        let [down, up] = [Modifier::Rm, Modifier::Rp].map(|rounding| results(exact.with(rounding), Choice::default()));
        for ((operands, down), up) in combinations.iter().zip(down).zip(up) {
            let (down, up) = (down & format.magnitude_mask(), up & format.magnitude_mask());
            if down.min(up) < format.min_normal() && down.max(up) != 0 {
                members.extend(zeros(format, Member::known(0).needing(needs(operands) | Freedom::VulkanFlush)));
            }
        }
    }
    Some(())
}

/// The NaNs that may stand for the `preferred` one.
fn other_nans(
    form: Form,
    format: Format,
    freedoms: EnumSet<Freedom>,
    operands: &Combination,
    preferred: Member,
) -> Members {
    let mut nans = Members::new();
    if freedoms.contains(Freedom::NanBits) {
        let quiet = Member { free: free_bits::sign_and_payload(format), ..preferred.needing(Freedom::NanBits) };
        let signals = |(ty, operand): (kernels::Type, &Member)| {
            ty.scalar.format().is_some_and(|from| from.is_signalling(operand.bits))
        };
        nans.push(quiet);
        if format.has_infinity() && form.operand_types().into_iter().zip(operands).any(signals) {
            let passing = freedoms & (Freedom::SnanPasses | Freedom::CanonicalizeFolded);
            nans.extend(passing.iter().map(|freedom| Member {
                bits: format.infinity(),
                signalling: true,
                ..quiet.needing(freedom)
            }));
        }
    }
    nans
}
