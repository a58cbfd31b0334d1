//! Which kernels of the files share a module, and the inputs that they get.

use std::path::Path;

use clap::Args;
use ulpfuzz::{Case, Settings, Target};

use crate::{
    options::{MAX_INPUTS, count},
    sources::Source,
};

/// The inputs that are added to the run lines.
#[derive(Args)]
pub struct HardInputs {
    /// The hard inputs to add to each kernel's run lines
    #[arg(long, value_name = "N", default_value_t = Settings::default().inputs, value_parser = count(0..=MAX_INPUTS))]
    inputs: usize,
    /// The seed of those inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// The kernels of one module, each with its file.
pub struct Batch<'s>(Vec<(&'s Source, &'s Case)>);

impl Batch<'_> {
    /// The kernels on their run lines and their `hard` inputs.
    pub fn cases(&self, hard: &HardInputs) -> Vec<Case> {
        self.0.iter().map(|&(_, case)| case.clone().with_hard_inputs(hard.inputs, hard.seed)).collect()
    }

    /// The file of each kernel.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(source, _)| source.path.as_path())
    }

    /// Whether both fit in a module of at most `size` kernels.
    fn has_room_for(&self, other: &Self, size: usize, hard: &HardInputs) -> bool {
        let (both, kernels) = (|| self.0.iter().chain(&other.0), self.0.len() + other.0.len());
        // Every kernel of a module runs on as many lanes as the one with the most.
        let lanes = both().map(|(_, case)| case.inputs.lanes()).max().unwrap_or(0) + hard.inputs;
        // A finding may fail only as it was found, and LLVM gets each `.ll` file as it is.
        both().all(|(source, case)| source.record.is_none() && case.written.is_none())
            && kernels <= size
            && kernels <= Case::most_in_batch(0, lanes)
            && both().map(|(_, case)| case.weight()).sum::<usize>() <= size * Case::USUAL_WEIGHT
    }
}

/// The kernels of `sources` in order, a module at a time. Small files share one, and a large file takes several.
pub fn batches<'s>(sources: &[&'s Source], target: &Target, hard: &HardInputs) -> Vec<Batch<'s>> {
    let fitting = |length| target.usual_batch().min(Case::most_in_batch(length, hard.inputs));
    let mut batches: Vec<Batch> = Vec::new();
    for &source in sources {
        let longest = source.cases.iter().map(|case| case.kernel.body.len()).max().unwrap_or(0);
        // A finding may need all of its kernels in one module.
        let size = if source.record.is_some() { source.cases.len() } else { fitting(longest) };
        for cases in source.cases.chunks(size.max(1)) {
            let batch = Batch(cases.iter().map(|case| (source, case)).collect());
            match batches.last_mut().filter(|last| last.has_room_for(&batch, fitting(0), hard)) {
                Some(last) => last.0.extend(batch.0),
                None => batches.push(batch),
            }
        }
    }
    batches
}
