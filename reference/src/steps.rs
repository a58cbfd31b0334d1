//! Evaluation an instruction at a time, for those who search for inputs and judge nothing.

use kernels::{Form, Kernel};

use crate::{
    Language,
    compute::{Choice, compute},
};

/// The kernel that computes the same on scalars, with a parameter for each input column.
pub fn scalar_kernel(kernel: &Kernel) -> Kernel {
    crate::scalarise::scalarise(kernel, Language::Ptx).kernel
}

/// Writes the preferred result of a scalar form on columns of operands. `.native` means what it does in PTX.
pub fn preferred_column(form: Form, operands: &[&[u64]], out: &mut [u64]) {
    compute(form, Language::Ptx, Choice::default(), operands, out);
}
