//! The unit of testing.

use std::fmt;

use generator::{Entropy, Stream, hard_inputs};
use kernels::{Columns, Constant, Kernel, shrink::Example, text::Test};

use crate::Written;

/// The most lanes of all the usual kernels in a batch, which bounds a job's memory.
const BATCH_LANES: usize = 1 << 20;

/// A kernel and its inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The kernel.
    pub kernel: Kernel,
    /// Its inputs.
    pub inputs: Columns,
    /// The function of LLVM IR that the kernel was read from. LLVM gets that, for as long as the kernel is unchanged.
    pub written: Option<Written>,
}

impl Case {
    /// The [weight](Self::weight) of a usual kernel.
    pub const USUAL_WEIGHT: usize = 32;

    /// The case of `kernel` on `inputs`.
    pub fn new(kernel: Kernel, inputs: Columns) -> Self {
        Self { kernel, inputs, written: None }
    }

    /// The same, with `count` hard inputs after its own. They depend only on the kernel and the `seed`.
    pub fn with_hard_inputs(mut self, count: usize, seed: u64) -> Self {
        self.inputs.append(hard_inputs(&self.kernel, count, &mut Entropy::seeded(seed, Stream::Inputs, 0)));
        self
    }

    /// Its share of a module's cost, in instructions.
    pub fn weight(&self) -> usize {
        const LOADS_AND_STORES: usize = 4;
        self.kernel.body.len() + LOADS_AND_STORES
    }

    /// The most kernels of this `length` that a batch can hold, on so many `lanes`. Longer ones have more columns.
    pub fn most_in_batch(length: usize, lanes: usize) -> usize {
        const FEW_COLUMNS: usize = 4 * Case::USUAL_WEIGHT;
        (BATCH_LANES / lanes.max(1) * FEW_COLUMNS / length.max(FEW_COLUMNS)).max(1)
    }

    /// The kernel with a run line for one lane.
    pub fn test(&self, lane: usize) -> Test {
        Test { kernel: self.kernel.clone(), inputs: self.inputs.gather(lane..lane + 1), expectations: Vec::new() }
    }

    /// The same kernel on some of its inputs.
    pub fn on_lanes(&self, lanes: impl ExactSizeIterator<Item = usize> + Clone) -> Self {
        Self { inputs: self.inputs.gather(lanes), kernel: self.kernel.clone(), written: self.written.clone() }
    }

    /// The kernel on its first input.
    pub(crate) fn example(&self) -> Example {
        let is_empty = self.inputs.lanes() == 0;
        let zeros = || self.kernel.params.iter().map(|&ty| Constant::splat(ty, 0)).collect();
        Example {
            kernel: self.kernel.clone(),
            inputs: if is_empty { zeros() } else { self.inputs.values(0, &self.kernel.params) },
        }
    }
}

impl From<Example> for Case {
    fn from(example: Example) -> Self {
        Self::new(example.kernel, Columns::single(&example.inputs))
    }
}

/// Prints the kernel with a run line for every input.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Test { kernel: self.kernel.clone(), inputs: self.inputs.clone(), expectations: Vec::new() }.fmt(f)
    }
}
