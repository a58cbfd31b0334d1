//! The operations that round within one format. Each is a function of one lane, compiled here for each format.

mod product;
mod quotient;
mod remainder;
mod sum;

use crate::columns::map;
use crate::dispatch::dispatch;
use crate::layout::Layout;
use crate::round::{Rounder, Unrounded};
use crate::wide::{Pair, Wide};
use crate::word::{W32, W64, Word};
use crate::{Format, InstructionSet, Mode, Overflow, Rounding};

/// `a + b`.
pub fn add(format: Format, mode: Mode, a: &[u64], b: &[u64], out: &mut [u64]) {
    apply(sum::Add { subtract: false }, format, mode, [a, b], out);
}

/// `a - b`.
pub fn sub(format: Format, mode: Mode, a: &[u64], b: &[u64], out: &mut [u64]) {
    apply(sum::Add { subtract: true }, format, mode, [a, b], out);
}

/// `a * b`.
pub fn mul(format: Format, mode: Mode, a: &[u64], b: &[u64], out: &mut [u64]) {
    apply(product::Mul, format, mode, [a, b], out);
}

/// `a / b`.
pub fn div(format: Format, mode: Mode, a: &[u64], b: &[u64], out: &mut [u64]) {
    apply(quotient::Div, format, mode, [a, b], out);
}

/// `a * b + c`, rounded once. The product is never flushed.
pub fn fma(format: Format, mode: Mode, a: &[u64], b: &[u64], c: &[u64], out: &mut [u64]) {
    apply(sum::Fma, format, mode, [a, b, c], out);
}

/// The square root of `a`.
pub fn sqrt(format: Format, mode: Mode, a: &[u64], out: &mut [u64]) {
    apply(quotient::Sqrt, format, mode, [a], out);
}

/// C's `fmod`: the remainder of a truncating division, with the sign of `a`. It is exact, so only flushing matters.
pub fn rem(format: Format, mode: Mode, a: &[u64], b: &[u64], out: &mut [u64]) {
    apply(remainder::Rem, format, mode, [a, b], out);
}

/// `a` × 2^`exponent`, where each exponent is an `i32` in the low 32 bits.
pub fn ldexp(format: Format, mode: Mode, a: &[u64], exponent: &[u64], out: &mut [u64]) {
    apply(product::Ldexp, format, mode, [a, exponent], out);
}

/// A format as a type, with the lanes that its arithmetic needs.
trait Arithmetic {
    const FORMAT: Format;
    const FRACTION: u32 = Self::FORMAT.fraction_bits();
    const PRECISION: u32 = Self::FRACTION + 1;
    type Word: Word;
    /// Holds an exact product.
    type Product: Wide<Self::Word>;
}

macro_rules! formats {
    ($($format:ident: $word:ty, $product:ty;)+) => {$(
        struct $format;
        impl Arithmetic for $format {
            const FORMAT: Format = Format::$format;
            type Word = $word;
            type Product = $product;
        }
    )+};
}

formats! {
    F16: W32, W32;
    Bf16: W32, W32;
    F32: W32, Pair<W32>;
    F64: W64, Pair<W64>;
}

/// What an operation knows besides its operands.
struct Context<F: Arithmetic> {
    layout: Layout<F::Word>,
    /// The sign of an exact zero that comes from operands of unlike signs.
    cancelled_sign: F::Word,
}

/// One lane of an operation with `N` operands, up to the rounding.
trait Operation<const N: usize>: Copy {
    fn lane<F: Arithmetic>(self, context: &Context<F>, operands: [F::Word; N]) -> Unrounded<F::Word>;
}

fn apply<const N: usize>(op: impl Operation<N>, format: Format, mode: Mode, inputs: [&[u64]; N], out: &mut [u64]) {
    match format {
        Format::F16 => run::<F16, N>(op, mode, inputs, out),
        Format::Bf16 => run::<Bf16, N>(op, mode, inputs, out),
        Format::F32 => run::<F32, N>(op, mode, inputs, out),
        Format::F64 => run::<F64, N>(op, mode, inputs, out),
        Format::E4m3 | Format::E5m2 | Format::Tf32 => out.fill(format.quiet_nan()),
    }
}

fn run<F: Arithmetic, const N: usize>(op: impl Operation<N>, mode: Mode, inputs: [&[u64]; N], out: &mut [u64]) {
    dispatch(
        #[inline(always)]
        move |set| {
            // The commonest mode gets a loop with the masks folded away, which saves about a tenth of the time.
            if mode == Mode::default() {
                run_in_mode::<F, N>(op, Mode::default(), set, inputs, out);
            } else {
                run_in_mode::<F, N>(op, mode, set, inputs, out);
            }
        },
    );
}

#[inline(always)]
fn run_in_mode<F: Arithmetic, const N: usize>(
    op: impl Operation<N>,
    mode: Mode,
    set: InstructionSet,
    inputs: [&[u64]; N],
    out: &mut [u64],
) {
    let layout = Layout::<F::Word>::new(F::FORMAT, mode.flush_operands, set);
    let context = Context::<F> { layout, cancelled_sign: layout.sign_mask.only_if(mode.rounding == Rounding::Down) };
    let rounder = Rounder::new(F::FORMAT, mode, Overflow::Ieee);
    map(
        inputs,
        out,
        #[inline(always)]
        |operands| rounder.round(op.lane(&context, operands)),
    );
}
