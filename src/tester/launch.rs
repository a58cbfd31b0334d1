//! Running a loaded module: its kernels' inputs into buffers, and their outputs back.

use std::ops::Range;

use kernels::Columns;
use lowering::Lowered;
use runtime::{Alternative, Failure, Runtime};
use targets::GROUP_SIZE;

/// The most slots in one launch, inputs and outputs together. Both this process and the worker hold a copy.
const LAUNCH_SLOTS: usize = 2 << 20;

/// The kernels of a loaded module, each with its inputs.
pub(super) struct Loaded<'a> {
    pub kernels: Vec<(&'a Lowered, &'a Columns)>,
    /// As in [`lowering::Linked`].
    pub spare_columns: usize,
}

impl Loaded<'_> {
    /// The outputs of each kernel.
    pub fn run(&self, runtime: &mut dyn Runtime) -> Result<Vec<Columns>, Failure> {
        let empty = |(lowered, _): &(&Lowered, _)| Columns::empty(lowered.kernel.output_scalars().len());
        let mut outputs: Vec<_> = self.kernels.iter().map(empty).collect();
        for lanes in self.launches() {
            let slots = runtime.run(lanes.len(), &self.inputs(&lanes), self.output_columns())?;
            outputs.iter_mut().zip(self.outputs(&lanes, &slots)).for_each(|(all, more)| all.append(more));
        }
        Ok(outputs)
    }

    /// What a simulator's other choices give for each kernel, on as many lanes as fit in one launch.
    pub fn run_otherwise(&self, runtime: &mut dyn Runtime) -> Result<Vec<(Alternative, Vec<Columns>)>, Failure> {
        let lanes = self.launches().next().unwrap_or(0..GROUP_SIZE);
        let alternatives = runtime.run_otherwise(lanes.len(), &self.inputs(&lanes), self.output_columns())?;
        let read = |alternative: Alternative| {
            let outputs = self.outputs(&lanes, &alternative.outputs);
            (alternative, outputs)
        };
        Ok(alternatives.into_iter().map(read).collect())
    }

    fn input_columns(&self) -> usize {
        self.kernels.iter().map(|(lowered, _)| lowered.input_columns()).sum()
    }

    fn output_columns(&self) -> usize {
        self.kernels.iter().map(|(lowered, _)| lowered.output_columns()).sum::<usize>() + self.spare_columns
    }

    /// The lanes of each launch, in whole groups.
    fn launches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let most_lanes = self.kernels.iter().map(|(_, inputs)| inputs.lanes()).max().unwrap_or(0).max(1);
        let columns = (self.input_columns() + self.output_columns()).max(1);
        let step = (LAUNCH_SLOTS / columns / GROUP_SIZE).clamp(1, 1 << 12) * GROUP_SIZE;
        let launch = move |start: usize| start..start + (most_lanes - start).min(step).next_multiple_of(GROUP_SIZE);
        (0..most_lanes).step_by(step).map(launch)
    }

    fn inputs(&self, lanes: &Range<usize>) -> Vec<u64> {
        let mut buffer = Vec::with_capacity(self.input_columns() * lanes.len());
        for (lowered, inputs) in &self.kernels {
            lowered.write_inputs(inputs, within(lanes, inputs), lanes.len(), &mut buffer);
        }
        buffer
    }

    fn outputs(&self, lanes: &Range<usize>, slots: &[u64]) -> Vec<Columns> {
        let mut columns = slots.chunks(lanes.len());
        let read =
            |(lowered, inputs): &(&Lowered, &Columns)| lowered.read_outputs(&mut columns, within(lanes, inputs).len());
        self.kernels.iter().map(read).collect()
    }
}

/// Those of `lanes` that a kernel has inputs for.
fn within(lanes: &Range<usize>, inputs: &Columns) -> Range<usize> {
    lanes.start.min(inputs.lanes())..lanes.end.min(inputs.lanes())
}
