//! The ways in which a device settles what is left open, and the search for those that explain its results.

use std::hint::select_unpredictable;

use arrayvec::ArrayVec;
use enumset::EnumSet;
use kernels::{Columns, Form, Kernel, Modifier, Op, Value, Via};
use softfloat::Tininess;

use crate::{
    Freedom, Oracle, Place, Rules, Verdict,
    compute::Choice,
    lanes::{update, update1},
    oracle::lanes_of,
    trace::{Run, Trace, float_operands},
};

/// The most changes to single instructions that are tried on a tile, and the most instructions that they run in all.
/// Each runs the whole kernel, and the longer that is, the less likely it is to explain anything.
const MAX_TOGGLES: usize = 16;
const MAX_TOGGLED_STEPS: usize = 2_048;

/// Which NaN a device makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NanHabit {
    /// The positive quiet one with no payload.
    #[default]
    Preferred,
    /// The positive one with every payload bit set, as NVIDIA's GPUs do.
    AllOnes,
    /// The first NaN operand, quieted, or else the negative quiet one, as x86 does.
    FirstOperand,
    /// The same with the last NaN operand, since a compiler may swap operands.
    LastOperand,
}

/// How a device settles what one instruction leaves open. The default gives the preferred result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Habit {
    pub choice: Choice,
    pub nan: NanHabit,
    /// Whether it flushes wherever it may.
    pub flushes: bool,
}

/// A change of habit, with the freedom that makes it legal.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Nan(NanHabit),
    Flush,
    Tininess(Tininess),
    /// Each `mad` that asks for all of these rules rounds its product.
    Unfuse(EnumSet<Via>),
    /// One instruction takes, or stops taking, one of its [`Freedom::ALTERNATIVES`].
    Toggle(usize, Freedom),
}

impl Change {
    /// The changes that can matter to a kernel, the likeliest first, given the rules of `each` instruction.
    pub fn all(kernel: &Kernel, each: &[Rules]) -> Vec<Self> {
        let freedoms: Vec<_> = kernel.body.iter().zip(each).map(|(step, rules)| rules.freedoms(step.form)).collect();
        let toggles = |wanted: fn(Freedom) -> bool| {
            freedoms.iter().enumerate().flat_map(move |(at, freedoms)| {
                let alternatives = (*freedoms & Freedom::ALTERNATIVES).iter().filter(move |&freedom| wanted(freedom));
                alternatives.map(move |freedom| Self::Toggle(at, freedom))
            })
        };
        let nans = [NanHabit::FirstOperand, NanHabit::AllOnes, NanHabit::LastOperand].map(Self::Nan);
        let rare = [Self::Flush, Self::Tininess(Tininess::AsStored), Self::Tininess(Tininess::BeforeRounding)];
        let is_hinted = kernel.body.iter().any(|step| step.via.contains(Via::Unfused));
        let together = is_hinted.then_some(Via::Unfused.into()).into_iter().chain([EnumSet::new()]).map(Self::Unfuse);
        let changes = together.chain(nans).chain(toggles(|freedom| freedom == Freedom::MadUnfused));
        let changes = changes.chain(toggles(|freedom| freedom != Freedom::MadUnfused)).chain(rare);
        let offered: EnumSet<_> = freedoms.iter().copied().sum();
        changes.filter(|change| offered.contains(change.freedom())).collect()
    }

    pub fn freedom(self) -> Freedom {
        match self {
            Self::Nan(_) => Freedom::NanBits,
            Self::Flush => Freedom::VulkanFlush,
            Self::Tininess(_) => Freedom::FtzTininess,
            Self::Unfuse(_) => Freedom::MadUnfused,
            Self::Toggle(_, freedom) => freedom,
        }
    }

    pub fn apply(self, kernel: &Kernel, habits: &mut [Habit]) {
        match self {
            Self::Unfuse(rules) => {
                for (step, habit) in kernel.body.iter().zip(habits) {
                    if step.form.op == Op::Mad && !step.form.has(Modifier::Native) && step.via.is_superset(rules) {
                        habit.choice.taken |= Freedom::MadUnfused;
                    }
                }
            }
            Self::Nan(nan) => habits.iter_mut().for_each(|habit| habit.nan = nan),
            Self::Flush => habits.iter_mut().for_each(|habit| habit.flushes = true),
            Self::Tininess(tininess) => habits.iter_mut().for_each(|habit| habit.choice.tininess = tininess),
            Self::Toggle(at, freedom) => habits[at].choice.taken ^= freedom,
        }
    }
}

impl Oracle<'_> {
    /// Reports, and takes from the sorted places that are `open`, those that some one legal execution explains.
    ///
    /// A device settles each freedom the same way in most lanes. So this starts from the preferred execution, tries one
    /// change of habit after another on the lanes that are left, and keeps each change that explains something.
    pub(crate) fn settle_by_habit(
        &self,
        inputs: &Columns,
        outputs: &Columns,
        open: &mut Vec<Place>,
        mut report: impl FnMut(Place, Verdict),
    ) {
        if open.is_empty() {
            return;
        }
        let (mut habits, mut changes) =
            (self.preferred.clone(), Change::all(&self.scalar.kernel, &self.each).into_iter());
        let mut toggles = MAX_TOGGLES.min(MAX_TOGGLED_STEPS / habits.len().max(1));
        while !open.is_empty() && changes.len() > 0 {
            let (before, lanes) = (open.len(), lanes_of(open));
            let (inputs, outputs) = (inputs.gather(lanes.iter().copied()), outputs.gather(lanes.iter().copied()));
            let mut pivotal = None;
            for change in changes.by_ref() {
                // Most change nothing in these lanes, which that one instruction shows.
                if let Change::Toggle(at, freedom) = change {
                    let find = || self.pivotal(self.run(&habits, &inputs));
                    if toggles == 0 || !pivotal.get_or_insert_with(find)[at].contains(freedom) {
                        continue;
                    }
                    toggles -= 1;
                }
                let mut changed = habits.clone();
                change.apply(&self.scalar.kernel, &mut changed);
                let (comparisons, mut row) = (self.run(&changed, &inputs).compare(&outputs), 0);
                open.retain(|&place| {
                    row += usize::from(lanes[row] != place.lane);
                    let verdict = comparisons[place.column].verdict(row);
                    if verdict != Verdict::Wrong {
                        report(place, verdict.max(Verdict::Allowed(change.freedom())));
                    }
                    verdict == Verdict::Wrong
                });
                if open.len() < before {
                    habits = changed;
                    break;
                }
            }
        }
    }

    /// For each instruction, the alternatives that would change its result in this `run`.
    fn pivotal(&self, run: Run) -> Vec<EnumSet<Freedom>> {
        let mut pivotal = Vec::new();
        let note = |trace: &Trace, value: Value, _: &[()], _| {
            if let Some(instruction) = run.kernel.definition(value) {
                let at = pivotal.len();
                let offered = self.each[at].freedoms(instruction.form) & Freedom::ALTERNATIVES;
                pivotal.push(offered.iter().filter(|&freedom| trace.depends_on(at, freedom)).collect());
            }
        };
        run.stream(note, |_, _, _, _| ());
        pivotal
    }
}

pub fn rewrite_nans(form: Form, habit: NanHabit, operands: &[&[u64]], out: &mut [u64]) {
    let Some(to) = form.ty.scalar.format() else { return };
    let made = if habit == NanHabit::AllOnes { to.magnitude_mask() } else { to.quiet_nan() | to.sign_mask() };
    update(out, move |bits| if to.is_nan(bits) { made } else { bits });
    // The operand that is copied last wins.
    let order: ArrayVec<_, 4> = match habit {
        NanHabit::FirstOperand => float_operands(form).rev().collect(),
        NanHabit::LastOperand => float_operands(form).collect(),
        NanHabit::Preferred | NanHabit::AllOnes => return,
    };
    for (from, at) in order {
        let (up, down) = (64 - from.exponent_shift(), 64 - to.exponent_shift());
        let (sign, quiet, fraction) = (to.sign_mask(), to.quiet_nan(), to.fraction_mask());
        update1(
            out,
            operands[at],
            #[inline(always)]
            move |bits, operand| {
                let copied = (u64::from(from.is_negative(operand)) * sign) | quiet | (operand << up >> down & fraction);
                select_unpredictable(to.is_nan(bits) & from.is_nan(operand), copied, bits)
            },
        );
    }
}
