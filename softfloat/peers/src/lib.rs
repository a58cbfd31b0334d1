//! Other implementations of IEEE 754 behind one interface, to check and time `ulpfuzz-softfloat` against.

mod apfloat;
#[cfg(feature = "berkeley")]
mod berkeley;
mod call;
pub mod calls;
mod cases;
mod host;

pub use call::{Arithmetic, Call, Columns};
pub use cases::Cases;
use softfloat::InstructionSet;

/// An independent implementation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Peer {
    /// `rustc_apfloat`, with an integer square root added. It has every call.
    Apfloat,
    /// Berkeley SoftFloat 3, in f16, f32 and f64. Without the `berkeley` feature it has no calls.
    Berkeley,
    /// The host's own f32 and f64, in their default mode.
    Host,
}

impl Peer {
    /// Evaluates `call` on each row of `inputs`. Returns false if this peer does not have the call.
    #[must_use]
    pub fn run(self, call: Call, inputs: &Columns, out: &mut [u64]) -> bool {
        let has_call = self.run_native(call, inputs, out);
        #[cfg(feature = "berkeley")]
        if self == Self::Berkeley {
            berkeley::adopt_conventions(call, inputs, out);
        }
        has_call
    }

    /// As [`Peer::run`], but NaNs and out-of-range integers may be left as the peer gives them. For timing.
    #[must_use]
    pub fn run_native(self, call: Call, inputs: &Columns, out: &mut [u64]) -> bool {
        match self {
            Self::Apfloat => apfloat::run(call, inputs, out),
            #[cfg(feature = "berkeley")]
            Self::Berkeley => berkeley::run(call, inputs, out),
            #[cfg(not(feature = "berkeley"))]
            Self::Berkeley => None,
            Self::Host => host::run(call, inputs, out),
        }
        .is_some()
    }

    /// Compares this peer with our results under every instruction set, bit for bit, and returns how many rows it
    /// compared: none if it does not have the call. An error describes the first difference.
    pub fn check(self, call: Call, inputs: &Columns) -> Result<usize, String> {
        let mut expected = vec![0; inputs[0].len()];
        if !self.run(call, inputs, &mut expected) {
            return Ok(0);
        }
        for set in InstructionSet::available() {
            let mut ours = vec![u64::MAX; expected.len()];
            set.force(|| call.run(inputs, &mut ours));
            if let Some(i) = ours.iter().zip(&expected).position(|(ours, expected)| ours != expected) {
                let row = inputs.each_ref().map(|column| column[i]);
                return Err(format!("{call:?} of {row:x?}: {set:?} gives {:x}, {self:?} {:x}", ours[i], expected[i]));
            }
        }
        Ok(expected.len())
    }
}

/// Fills `out` with `f` of each row.
#[inline(always)]
fn each_row([a, b, c]: &Columns, out: &mut [u64], f: impl Fn(u64, u64, u64) -> u64) {
    for (((out, &a), &b), &c) in out.iter_mut().zip(a).zip(b).zip(c) {
        *out = f(a, b, c);
    }
}
