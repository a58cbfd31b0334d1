//! Verdicts, and counts of them.

use std::ops::AddAssign;

use enumset::EnumSet;
use strum::EnumCount;

use crate::{Freedom, Rules};

/// What the oracle says of one element of one result in one lane. The order is from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It is the preferred result.
    Exact,
    /// It is another legal result, by this freedom.
    Allowed(Freedom),
    /// It is poison, has no stated bound, follows from an estimate, or has too many legal values to list.
    Unjudged,
    /// No rule allows it.
    Wrong,
}

impl Verdict {
    pub(crate) fn needing(freedoms: EnumSet<Freedom>) -> Self {
        freedoms.iter().next_back().map_or(Self::Exact, Self::Allowed)
    }

    /// The verdict on an estimate, from that of its bound (`self`) and that of its correctly rounded value (`listed`).
    pub(crate) fn of_estimate(self, listed: Self, rules: &Rules) -> Self {
        match self {
            Self::Unjudged => self,
            // A specification's special case may be far from the rounded value.
            Self::Allowed(_) if !rules.denied.contains(Freedom::ApproxBound) => self.min(listed),
            _ => listed,
        }
    }
}

/// How many results got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Results that were [`Verdict::Exact`].
    pub exact: u64,
    allowed: [u64; Freedom::COUNT],
    /// Results that were [`Verdict::Unjudged`].
    pub unjudged: u64,
    /// Results that were [`Verdict::Wrong`].
    pub wrong: u64,
    /// Lanes: pairs of a kernel and an input.
    pub lanes: u64,
    /// Lanes that the fast path left to the exact judge.
    pub slow_lanes: u64,
}

impl Tally {
    pub(crate) fn count(&mut self, verdict: Verdict, results: u64) {
        *match verdict {
            Verdict::Exact => &mut self.exact,
            Verdict::Allowed(freedom) => &mut self.allowed[freedom as usize],
            Verdict::Unjudged => &mut self.unjudged,
            Verdict::Wrong => &mut self.wrong,
        } += results;
    }

    /// Results that were [`Verdict::Allowed`].
    pub fn allowed(&self) -> u64 {
        self.allowed.iter().sum()
    }

    /// Each freedom that was used, with the number of results that it allowed.
    pub fn allowed_by(&self) -> impl Iterator<Item = (Freedom, u64)> {
        EnumSet::all().iter().zip(self.allowed).filter(|&(_, count)| count > 0)
    }

    /// Results that were not unjudged.
    pub fn judged(&self) -> u64 {
        self.exact + self.allowed() + self.wrong
    }

    /// All results.
    pub fn total(&self) -> u64 {
        self.judged() + self.unjudged
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.exact += other.exact;
        self.allowed.iter_mut().zip(other.allowed).for_each(|(count, more)| *count += more);
        self.unjudged += other.unjudged;
        self.wrong += other.wrong;
        self.lanes += other.lanes;
        self.slow_lanes += other.slow_lanes;
    }
}
