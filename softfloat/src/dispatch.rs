//! The run-time choice of vector instructions.

use std::cell::Cell;

/// The vector instructions that column loops are compiled for. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstructionSet {
    /// Whatever the compilation target guarantees.
    Portable,
    /// x86-64 with AVX2, BMI1, BMI2 and LZCNT.
    Avx2,
    /// That, and AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

thread_local! {
    /// Only ever holds an available set, which is what makes `dispatch` sound.
    static CURRENT: Cell<Option<InstructionSet>> = const { Cell::new(None) };
}

impl InstructionSet {
    /// The sets that this host can run, slowest first.
    pub fn available() -> Vec<Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|set| set.is_available()).collect()
    }

    /// Whether this host can run the set.
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => x86::has_avx2(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => x86::has_avx512(),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
        }
    }

    /// The set in use on this thread: the best available, except inside [`InstructionSet::force`].
    #[inline]
    pub fn current() -> Self {
        CURRENT.get().unwrap_or_else(Self::detect)
    }

    /// Runs `f` with this set in use on this thread. Returns `None`, without running it, if the host lacks the set.
    pub fn force<R>(self, f: impl FnOnce() -> R) -> Option<R> {
        struct Restore(Option<InstructionSet>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }

        self.is_available().then(|| {
            let _restore = Restore(CURRENT.replace(Some(self)));
            f()
        })
    }

    #[cold]
    fn detect() -> Self {
        let best = Self::available().pop().unwrap_or(Self::Portable);
        CURRENT.set(Some(best));
        best
    }
}

/// Runs `f` compiled for the [current](InstructionSet::current) instruction set.
///
/// Only code that is inlined into the call gains, so mark the closure `#[inline(always)]`.
///
/// ```
/// let mut column = [1u64, 2, 3];
/// ulpfuzz_softfloat::vectorised(
///     #[inline(always)]
///     || column.iter_mut().for_each(|lane| *lane ^= 0x8000),
/// );
/// assert_eq!(column, [0x8001, 0x8002, 0x8003]);
/// ```
#[inline]
pub fn vectorised<R>(f: impl FnOnce() -> R) -> R {
    dispatch(
        #[inline(always)]
        |_| f(),
    )
}

/// As [`vectorised`], telling `f` which set it is compiled for. That is a constant in each copy.
#[inline]
#[allow(unsafe_code)]
pub(crate) fn dispatch<R>(f: impl FnOnce(InstructionSet) -> R) -> R {
    match InstructionSet::current() {
        // SAFETY: the current set is an available one, so `has_avx2` has seen every feature that `avx2` enables.
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2 => unsafe { x86::avx2(f) },
        // SAFETY: likewise for `has_avx512` and `avx512`.
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512 => unsafe { x86::avx512(f) },
        _ => portable(f),
    }
}

// Out of line, so that a call which takes another set does not pay for this one's stack frame.
#[inline(never)]
fn portable<R>(f: impl FnOnce(InstructionSet) -> R) -> R {
    f(InstructionSet::Portable)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::InstructionSet;

    /// Aligns the stack frame that holds it. Otherwise spilled vectors straddle cache lines, depending on the caller.
    #[repr(align(64))]
    struct CacheLine(#[allow(dead_code)] u8);

    /// Defines a test for some features and a function compiled with them, from one list so that they cannot differ.
    macro_rules! instruction_set {
        ($set:ident, $detect:ident, $run:ident, $($feature:tt),+) => {
            pub fn $detect() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub fn $run<R>(f: impl FnOnce(InstructionSet) -> R) -> R {
                std::hint::black_box(&mut CacheLine(0));
                f(InstructionSet::$set)
            }
        };
    }

    instruction_set! { Avx2, has_avx2, avx2, "avx2", "bmi1", "bmi2", "lzcnt" }
    instruction_set! {
        Avx512, has_avx512, avx512, "avx2", "bmi1", "bmi2", "lzcnt", "fma", "f16c",
        "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"
    }
}
