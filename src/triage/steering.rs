//! Knowing beforehand that a kernel will fail its whole module.

use std::sync::{PoisonError, RwLock};

use kernels::{Kernel, Operand, Value};
use lowering::Engine;

/// The reduced kernels that have crashed or hung one target, or that it refused. All jobs share them.
#[derive(Debug, Default)]
pub struct Steering(RwLock<Vec<Kernel>>);

impl Steering {
    pub(super) fn learn(&self, reduced: &Kernel) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // A kernel that could not be reduced failed for a reason that its instructions do not show.
        if reduced.results.len() == 1 && !reduced.body.is_empty() && !known.iter().any(|other| holds(reduced, other)) {
            known.push(reduced.clone());
        }
    }

    /// Starts again with none.
    pub fn forget(&self) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Whether `kernel`, or what it is lowered to, holds one of them.
    pub fn avoids(&self, kernel: &Kernel, engine: &mut Engine) -> bool {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let holds_any = |kernel: &Kernel| known.iter().any(|pattern| holds(kernel, pattern));
        !known.is_empty() && (holds_any(kernel) || engine.lower(kernel).is_ok_and(|lowered| holds_any(&lowered.kernel)))
    }
}

fn holds(kernel: &Kernel, pattern: &Kernel) -> bool {
    let matches_at = |value: Value| {
        matches(kernel, value.into(), pattern, pattern.results[0].into(), &mut vec![None; pattern.params.len()])
    };
    pattern.ftz.iter().all(|format| kernel.ftz.contains(format))
        && kernel.instructions().any(|(value, _)| matches_at(value))
}

/// Whether `operand` is computed as `wanted` is, but for the vectors, modifiers and rules that reduction would drop.
fn matches(
    kernel: &Kernel,
    operand: Operand,
    pattern: &Kernel,
    wanted: Operand,
    bound: &mut [Option<Operand>],
) -> bool {
    let Operand::Value(value) = wanted else { return operand == wanted };
    let Some(wanted) = pattern.definition(value) else { return *bound[value.0].get_or_insert(operand) == operand };
    operand.value().and_then(|value| kernel.definition(value)).is_some_and(|instruction| {
        let form = if wanted.form.ty.is_vector() || wanted.form.source.is_vector() {
            instruction.form
        } else {
            instruction.form.with_len(1)
        };
        form.without(!wanted.form.modifiers) == wanted.form
            && instruction.via.is_superset(wanted.via)
            && instruction
                .operands
                .iter()
                .zip(&wanted.operands)
                .all(|(&operand, &wanted)| matches(kernel, operand, pattern, wanted, bound))
    })
}
